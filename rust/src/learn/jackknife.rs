//! Predictions for the training data, from models that never saw it.

use crate::corpus::{Corpus, UNKNOWN};
use crate::error::Result;
use crate::parallel;

/// A code for each word, from a model that never saw its sentence or a copy of it. `predict` gets
/// the sentences to learn from and those held out, and returns the codes of the latter's words.
pub fn jackknife(
    corpus: &Corpus,
    folds: usize,
    predict: impl Fn(&[usize], &[usize]) -> Result<Vec<u32>> + Sync + Send,
) -> Result<Vec<u32>> {
    let originals = corpus.originals();
    let distinct = originals.iter().max().map_or(0, |last| last + 1);
    let predictions = parallel::map(0..folds.min(distinct), |fold| {
        let (held, rest): (Vec<_>, Vec<_>) =
            (0..originals.len()).partition(|&at| originals[at] % folds == fold);
        // A single sentence has only itself to learn from.
        predict(if rest.is_empty() { &held } else { &rest }, &held).map(|codes| (held, codes))
    });
    let mut all = vec![UNKNOWN; corpus.word_count()];
    for prediction in predictions {
        let (held, codes) = prediction?;
        for (word, code) in held.iter().flat_map(|&at| corpus.sentence(at)).zip(codes) {
            all[word] = code;
        }
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planted;

    #[test]
    fn copies_of_a_sentence_share_their_fold() {
        let once = planted::treebank(23, 1);
        let twice = Corpus::concat(&[&once, &once]);
        let leaks = jackknife(&twice, 5, |rest, held| {
            let leaks = |&at: &usize| u32::from(rest.contains(&((at + 23) % 46)));
            Ok(held.iter().flat_map(|at| vec![leaks(at); twice.sentence(*at).len()]).collect())
        });
        assert_eq!(leaks.unwrap(), vec![0; twice.word_count()]);
    }
}
