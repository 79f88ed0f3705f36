//! Dependency parsers, and ensembles of them.

pub mod biaffine;
pub mod graph;
pub mod transition;
mod vote;

pub use vote::vote;

use crate::corpus::Corpus;
use crate::error::Result;
use crate::watch::Watch;

pub trait Parser: Sync {
    /// Completes the tree of every sentence. Heads and labels that `corpus` already has are kept.
    /// With `scored`, the result also has its [`Corpus::alternatives`].
    fn parse(&self, corpus: &Corpus, scored: bool, watch: &Watch) -> Result<Corpus>;
}
