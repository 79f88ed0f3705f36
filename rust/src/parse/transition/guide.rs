//! What the parser asks of the model that scores its moves and labels.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::state::{Link, NONE, State};
use super::words::Word;
use crate::math::softmax;
use crate::scheme::Scheme;

/// An arc that a move could make, with the labels that are worth scoring for it.
#[derive(Clone, Copy)]
pub struct NewArc<'a> {
    pub state: &'a State,
    pub words: &'a [Word],
    pub link: Link,
    pub labels: &'a [u16],
}

/// A model with its working memory. Scores are logarithms of odds, more or less.
pub trait Guide {
    fn begin(&mut self, _words: &[Word]) {}

    /// A score for each of [`super::state::MOVES`].
    fn score_moves(&mut self, state: &State, words: &[Word]) -> [f32; 3];

    /// Scores an arc's labels, after [`Self::score_moves`].
    /// Returns the score for its being a crossing arc that was lifted.
    fn score_labels(&mut self, arc: NewArc, scores: &mut Vec<f32>) -> f32;

    fn attached(&mut self, _words: &[Word], _link: Link, _label: usize) {}
}

/// A guide that is told the right answer to the question that it has just scored.
pub trait Learner: Guide {
    fn learn_moves(&mut self, scores: [f32; 3], legal: [bool; 3], right: [bool; 3]);

    /// `right` is a place among the labels. `lifted` is the score and the truth. Spends `scores`.
    fn learn_label(&mut self, arc: NewArc, scores: &mut [f32], right: usize, lifted: (f32, bool));

    /// Ends a sentence, with the share of the training that is done.
    fn finish(&mut self, _done: f32) {}
}

/// The place of the highest score among those that are `open`.
#[inline(always)]
pub fn best_open(scores: &[f32], open: impl Fn(usize) -> bool) -> usize {
    let mut best = (f32::NEG_INFINITY, 0);
    for (at, &score) in scores.iter().enumerate() {
        best = std::hint::select_unpredictable(open(at) & (score > best.0), (score, at), best);
    }
    best.1
}

/// The probability of each move, which is 0 unless it is `open`.
#[inline(always)]
pub fn move_probabilities(scores: [f32; 3], open: [bool; 3]) -> [f32; 3] {
    let mut scores =
        [0, 1, 2].map(|step| if open[step] { scores[step] } else { f32::NEG_INFINITY });
    softmax(&mut scores);
    scores
}

/// The labels worth scoring for an arc: those seen with its direction and its dependent's part
/// of speech, which are a few even when the treebank has hundreds.
#[derive(Serialize, Deserialize)]
pub struct LabelChoices {
    /// Sorted.
    parts_of_speech: Vec<u64>,
    /// For each of them, the labels of dependents before and after their heads.
    seen: Vec<[Vec<u16>; 2]>,
    /// The labels of inner words, and of roots.
    allowed: [Vec<u16>; 2],
}

/// How often each label is seen with each part of speech, before and after its head.
#[derive(Default)]
pub struct LabelCounts(BTreeMap<u64, [BTreeMap<u16, usize>; 2]>);

impl LabelCounts {
    pub fn add(&mut self, words: &[Word], link: Link, label: usize) {
        if link.head != NONE {
            let sides = self.0.entry(words[link.dependent].tags.pos).or_default();
            *sides[usize::from(link.head < link.dependent)].entry(label as u16).or_default() += 1;
        }
    }

    pub fn choices(self, scheme: &Scheme) -> LabelChoices {
        let allowed = [false, true].map(|on_root| {
            let labels = (0..scheme.labels.len()).filter(|&label| scheme.allows(label, on_root));
            labels.map(|label| label as u16).collect::<Vec<_>>()
        });
        let common = |counts: BTreeMap<u16, usize>| {
            let rare = counts.values().sum::<usize>() / 2000;
            let common = |label: &u16| counts.get(label).is_some_and(|&count| count > rare);
            let labels: Vec<u16> = allowed[0].iter().copied().filter(common).collect();
            if labels.is_empty() { allowed[0].clone() } else { labels }
        };
        let (parts_of_speech, seen) =
            self.0.into_iter().map(|(pos, sides)| (pos, sides.map(common))).unzip();
        LabelChoices { parts_of_speech, seen, allowed }
    }
}

impl LabelChoices {
    #[inline(always)]
    pub fn arc<'a>(&'a self, state: &'a State, words: &'a [Word], link: Link) -> NewArc<'a> {
        let labels = match self.parts_of_speech.binary_search(&words[link.dependent].tags.pos) {
            Ok(at) if link.head != state.root => {
                &self.seen[at][usize::from(link.head < link.dependent)]
            }
            _ => self.allowed(link.head == state.root),
        };
        NewArc { state, words, link, labels }
    }

    pub fn allowed(&self, on_root: bool) -> &[u16] {
        &self.allowed[usize::from(on_root)]
    }
}
