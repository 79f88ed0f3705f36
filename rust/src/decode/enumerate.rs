//! Every tree of a short sentence, which is what decoders are tested against.

use crate::corpus::is_forest;

pub fn all_trees(words: usize) -> Vec<Vec<u32>> {
    let base = words as u32 + 1;
    (0..base.pow(words as u32))
        .map(|number| (0..words as u32).map(|place| number / base.pow(place) % base).collect())
        .filter(|heads: &Vec<u32>| is_forest(heads))
        .collect()
}

pub fn root_count(heads: &[u32]) -> usize {
    heads.iter().filter(|&&head| head == 0).count()
}
