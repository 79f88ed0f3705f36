//! What the heads should say. What is not annotated carries no loss.

use std::ops::Range;

use crate::corpus::{Candidate, Corpus, UNKNOWN, translate};
use crate::math::softmax;
use crate::parse::biaffine::Config;

/// The right answers for a corpus, in the model's numbering.
pub struct Answers<'a> {
    pub corpus: &'a Corpus,
    pub labels: Vec<u32>,
    pub tags: Vec<u32>,
    /// Our number for each label of the teacher's alternatives.
    teacher_labels: Vec<u32>,
}

/// A sentence of a batch: its words in the corpus, and its rows, of which the first is the root's.
pub struct Target<'a> {
    pub answers: &'a Answers<'a>,
    pub words: Range<usize>,
    pub rows: Range<usize>,
}

impl<'a> Answers<'a> {
    pub fn new(corpus: &'a Corpus, Config { scheme, tagset, .. }: &Config) -> Self {
        let ours = |name: &String| {
            scheme.labels.iter().position(|label| label == name).map_or(UNKNOWN, |at| at as u32)
        };
        let teacher_labels =
            corpus.alternatives.iter().flat_map(|all| all.labels.iter().map(ours)).collect();
        Self { corpus, labels: scheme.encode(corpus), tags: tagset.encode(corpus), teacher_labels }
    }

    pub fn head(&self, word: usize) -> u32 {
        self.corpus.head[word]
    }

    /// The heads that a teacher weighed for a word, with their probabilities.
    pub fn taught_heads(&self, word: usize) -> impl Iterator<Item = (u32, f32)> + Clone {
        self.alternatives(word).map(|arc| (arc.head.into(), arc.probability))
    }

    /// The labels that it weighed for the head that it chose.
    pub fn taught_labels(&self, word: usize) -> impl Iterator<Item = (u32, f32)> + Clone {
        self.alternatives(word)
            .filter(move |arc| u32::from(arc.head) == self.head(word))
            .map(|arc| (translate(&self.teacher_labels, arc.label.into()), arc.probability))
            .filter(|&(label, _)| label != UNKNOWN)
    }

    fn alternatives(&self, word: usize) -> impl Iterator<Item = &Candidate> + Clone {
        self.corpus.alternatives.iter().flat_map(move |all| all.words[word].iter())
    }
}

/// Turns scores into the gradient of the loss, and returns the loss. The target is `weighed`,
/// scaled to sum to 1, or if that is empty the single class `right`.
#[inline(always)]
pub fn cross_entropy(
    scores: &mut [f32],
    weighed: impl Iterator<Item = (u32, f32)> + Clone,
    right: u32,
) -> f32 {
    if right == UNKNOWN {
        scores.fill(0.0);
        return 0.0;
    }
    softmax(scores);
    let loss = -scores[right as usize].ln();
    let total: f32 = weighed.clone().map(|(_, weight)| weight).sum();
    if total == 0.0 {
        scores[right as usize] -= 1.0;
    }
    weighed.for_each(|(class, weight)| scores[class as usize] -= weight / total);
    loss
}
