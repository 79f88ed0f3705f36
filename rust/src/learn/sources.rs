//! Training data. In every source, unknown heads, labels and tags carry no loss.

use std::ops::Range;

use crate::corpus::Corpus;
use crate::error::{Result, ensure};

const MAX_WEIGHT: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The user's own trees, which alone set the labels and tags that a model writes.
    Gold,
    /// Trees made by another parser.
    Taught,
    /// Trees of another language or annotation scheme.
    Related,
}

pub struct Source {
    pub trees: Corpus,
    pub role: Role,
    /// Multiplies how often the sentences are seen.
    pub weight: f32,
}

/// At least one is gold. Sentences are numbered through all of them in turn.
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn new(sources: Vec<Source>) -> Result<Self> {
        ensure!(sources.iter().any(|one| one.role == Role::Gold), "training needs a gold source");
        ensure!(
            sources.iter().all(|one| one.weight > 0.0 && one.weight <= MAX_WEIGHT),
            "a source's weight must be above 0, and at most {MAX_WEIGHT}"
        );
        Ok(Self(sources))
    }

    pub fn only(gold: &Corpus) -> Self {
        Self(vec![Source { trees: gold.clone(), role: Role::Gold, weight: 1.0 }])
    }

    pub fn all(&self) -> &[Source] {
        &self.0
    }

    /// Each source with the numbers of its sentences.
    pub fn numbered(&self) -> impl Iterator<Item = (&Source, Range<usize>)> {
        self.0.iter().scan(0, |end, source| {
            let start = std::mem::replace(end, *end + source.trees.sentence_count());
            Some((source, start..*end))
        })
    }

    pub fn gold(&self) -> Corpus {
        self.join(|source| source.role == Role::Gold)
    }

    pub fn joined(&self) -> Corpus {
        self.join(|_| true)
    }

    fn join(&self, wanted: fn(&&Source) -> bool) -> Corpus {
        match self.0.iter().filter(wanted).map(|source| &source.trees).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            ref parts => Corpus::concat(parts),
        }
    }
}
