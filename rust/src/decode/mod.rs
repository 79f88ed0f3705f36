//! From arc scores to trees. Heads are numbered as in CoNLL: 0 is the root, 1 the first word.

mod arborescence;
mod eisner;
#[cfg(test)]
pub mod enumerate;
mod pruned;

pub use arborescence::best_tree;
pub use eisner::best_projective_tree;
pub use pruned::{Edge, MAX_HEADS, PrunedGraph};

use crate::corpus::UNKNOWN;

/// Whether the known heads lie inside the sentence and form no cycle.
pub fn is_forest(heads: &[u32]) -> bool {
    if heads.iter().any(|&head| head != UNKNOWN && head as usize > heads.len()) {
        return false;
    }
    let mut walked_from = vec![0; heads.len() + 1];
    (1..=heads.len() as u32).all(|start| {
        let mut word = start;
        while word != 0 && word != UNKNOWN && walked_from[word as usize] == 0 {
            walked_from[word as usize] = start;
            word = heads[word as usize - 1];
        }
        word == 0 || word == UNKNOWN || walked_from[word as usize] != start
    })
}
