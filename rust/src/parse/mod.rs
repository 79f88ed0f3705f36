//! Dependency parsers, behind one interface.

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

/// What a parser learns from. Unknown heads and labels carry no loss.
#[derive(Clone, Copy)]
pub struct Lessons<'a> {
    pub gold: &'a Corpus,
    /// Trees made by another parser, which count for less.
    pub silver: Option<&'a Corpus>,
}
