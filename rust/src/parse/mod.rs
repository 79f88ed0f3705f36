//! Dependency parsers, and ensembles of them.
//!
//! Each `parse` completes the tree of every sentence, and keeps the heads and labels that the
//! corpus already has. With `scored`, the result also lists each word's likeliest arcs.

pub mod biaffine;
pub mod graph;
pub mod transition;
mod vote;

pub use vote::vote;
