//! The linear guide: one averaged perceptron for moves and one for labels.

use serde::{Deserialize, Serialize};

use super::guide::{Guide, Learner, best_open};
use super::state::{Link, State};
use super::templates;
use super::words::{Reading, Word};
use crate::learn::{Features, Perceptron, Rng, Scorer, Weights, seeded};

/// The label class that marks a lifted arc. The labels follow it.
const LIFTED: usize = 0;
/// By how much the right answer must win, in updates of one weight.
const MOVE_MARGIN: f32 = 90.0;
const LABEL_MARGIN: f32 = 25.0;
const DROPOUT: f32 = 0.2;
/// From scores to logarithms of odds.
const MOVE_SHARPNESS: f32 = 0.017;
const LABEL_SHARPNESS: f32 = 0.06;
const MOVE_BYTES: usize = 1_200_000;
const LABEL_BYTES: usize = 2_500_000;

#[derive(Serialize, Deserialize)]
pub struct Linear {
    moves: Weights,
    labels: Weights,
}

#[derive(Default)]
struct Memory {
    features: Features,
    scores: Vec<i32>,
}

impl Memory {
    #[inline(always)]
    fn moves(&mut self, scorer: &impl Scorer, scale: f32) -> [f32; 3] {
        scorer.score(self.features.all(), &mut self.scores);
        [
            self.scores[0] as f32 * scale,
            self.scores[1] as f32 * scale,
            self.scores[2] as f32 * scale,
        ]
    }

    #[inline(always)]
    fn labels(
        &mut self,
        scorer: &impl Scorer,
        scale: f32,
        labels: &[u16],
        out: &mut Vec<f32>,
    ) -> f32 {
        scorer.score(self.features.all(), &mut self.scores);
        out.clear();
        out.extend(labels.iter().map(|&label| self.scores[usize::from(label) + 1] as f32 * scale));
        self.scores[LIFTED] as f32 * scale
    }
}

pub struct LinearGuide<'a> {
    model: &'a Linear,
    reading: &'a Reading,
    memory: Memory,
}

impl Linear {
    pub fn guide<'a>(&'a self, reading: &'a Reading) -> LinearGuide<'a> {
        LinearGuide { model: self, reading, memory: Memory::default() }
    }
}

impl Guide for LinearGuide<'_> {
    #[inline(always)]
    fn score_moves(&mut self, state: &State, words: &[Word]) -> [f32; 3] {
        templates::for_moves(&mut self.memory.features, self.reading, state, words);
        self.memory.moves(&self.model.moves, self.model.moves.unit() * MOVE_SHARPNESS)
    }

    #[inline(always)]
    fn score_labels(
        &mut self,
        state: &State,
        words: &[Word],
        link: Link,
        labels: &[u16],
        scores: &mut Vec<f32>,
    ) -> f32 {
        templates::for_label(&mut self.memory.features, self.reading, state, words, link);
        self.memory.labels(
            &self.model.labels,
            self.model.labels.unit() * LABEL_SHARPNESS,
            labels,
            scores,
        )
    }
}

pub struct LinearLearner<'a> {
    moves: Perceptron,
    labels: Perceptron,
    reading: &'a Reading,
    memory: Memory,
    rng: Rng,
}

impl<'a> LinearLearner<'a> {
    pub fn new(reading: &'a Reading, labels: usize, seed: u64) -> Self {
        let (moves, labels) = (Perceptron::new(3), Perceptron::new(labels + 1));
        Self { moves, labels, reading, memory: Memory::default(), rng: seeded(!seed) }
    }

    pub fn freeze(&self) -> Linear {
        Linear { moves: self.moves.freeze(MOVE_BYTES), labels: self.labels.freeze(LABEL_BYTES) }
    }
}

impl Guide for LinearLearner<'_> {
    #[inline(always)]
    fn score_moves(&mut self, state: &State, words: &[Word]) -> [f32; 3] {
        templates::for_moves(&mut self.memory.features, self.reading, state, words);
        self.memory.features.drop_out(DROPOUT, &mut self.rng);
        self.memory.moves(&self.moves, 1.0)
    }

    #[inline(always)]
    fn score_labels(
        &mut self,
        state: &State,
        words: &[Word],
        link: Link,
        labels: &[u16],
        scores: &mut Vec<f32>,
    ) -> f32 {
        templates::for_label(&mut self.memory.features, self.reading, state, words, link);
        self.memory.features.drop_out(DROPOUT, &mut self.rng);
        self.memory.labels(&self.labels, 1.0, labels, scores)
    }
}

impl Learner for LinearLearner<'_> {
    #[inline(always)]
    fn learn_moves(&mut self, scores: [f32; 3], legal: [bool; 3], right: [bool; 3]) {
        let best = best_open(&scores, |step| right[step]);
        let rival = best_open(&scores, |step| legal[step] && !right[step]);
        if scores[rival] + MOVE_MARGIN > scores[best] {
            self.moves.update(self.memory.features.all(), best, rival);
        }
        self.moves.tick();
    }

    #[inline(always)]
    fn learn_label(
        &mut self,
        labels: &[u16],
        scores: &mut [f32],
        right: usize,
        lifted: (f32, bool),
    ) {
        let (features, class) =
            (self.memory.features.all(), |at: usize| usize::from(labels[at]) + 1);
        let rival = best_open(scores, |at| at != right);
        if rival != right && scores[rival] + LABEL_MARGIN > scores[right] {
            self.labels.update(features, class(right), class(rival));
        }
        if (lifted.0 > 0.0) != lifted.1 {
            // Lowering can undo a false alarm, but not a miss.
            self.labels.adjust(features, &[(LIFTED, if lifted.1 { 2 } else { -1 })]);
        }
        self.labels.tick();
    }
}
