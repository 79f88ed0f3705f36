//! From arc scores to trees. Heads are numbered as in CoNLL: 0 is the root, 1 the first word.

mod arborescence;
mod eisner;
#[cfg(test)]
pub mod enumerate;
mod pruned;

pub use arborescence::best_tree;
pub use eisner::best_projective_tree;
pub use pruned::{Edge, MAX_HEADS, PrunedGraph};
