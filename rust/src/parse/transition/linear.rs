//! The linear guide: one averaged perceptron for moves and one for labels.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::guide::{Guide, Learner, NewArc, best_open};
use super::state::State;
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
pub struct Linear<S = Weights> {
    moves: S,
    labels: S,
}

/// Borrows a frozen model, or owns one that learns.
pub struct LinearGuide<'a, M> {
    model: M,
    reading: &'a Reading,
    /// What a point of score is worth, for moves and for labels.
    scales: [f32; 2],
    /// Only in training.
    dropout: Option<Rng>,
    features: Features,
    scores: Vec<i32>,
}

pub type LinearLearner<'a> = LinearGuide<'a, Box<Linear<Perceptron>>>;

impl Linear {
    pub fn guide<'a>(&'a self, reading: &'a Reading) -> LinearGuide<'a, &'a Self> {
        let scales = [self.moves.unit() * MOVE_SHARPNESS, self.labels.unit() * LABEL_SHARPNESS];
        let (features, scores) = Default::default();
        LinearGuide { model: self, reading, scales, dropout: None, features, scores }
    }
}

impl<'a> LinearLearner<'a> {
    pub fn new(reading: &'a Reading, labels: usize, seed: u64) -> Self {
        let model =
            Box::new(Linear { moves: Perceptron::new(3), labels: Perceptron::new(labels + 1) });
        let (features, scores) = Default::default();
        Self { model, reading, scales: [1.0; 2], dropout: Some(seeded(!seed)), features, scores }
    }

    pub fn freeze(&self) -> Linear {
        let Linear { moves, labels } = &*self.model;
        Linear { moves: moves.freeze(MOVE_BYTES), labels: labels.freeze(LABEL_BYTES) }
    }
}

impl<S: Scorer, M: Deref<Target = Linear<S>>> Guide for LinearGuide<'_, M> {
    #[inline(always)]
    fn score_moves(&mut self, state: &State, words: &[Word]) -> [f32; 3] {
        templates::for_moves(&mut self.features, self.reading, state, words);
        if let Some(rng) = &mut self.dropout {
            self.features.drop_out(DROPOUT, rng);
        }
        self.model.moves.score(self.features.all(), &mut self.scores);
        [0, 1, 2].map(|step| self.scores[step] as f32 * self.scales[0])
    }

    #[inline(always)]
    fn score_labels(&mut self, arc: NewArc, scores: &mut Vec<f32>) -> f32 {
        templates::for_label(&mut self.features, self.reading, arc.state, arc.words, arc.link);
        if let Some(rng) = &mut self.dropout {
            self.features.drop_out(DROPOUT, rng);
        }
        self.model.labels.score(self.features.all(), &mut self.scores);
        let scaled = |class: usize| self.scores[class] as f32 * self.scales[1];
        scores.clear();
        scores.extend(arc.labels.iter().map(|&label| scaled(usize::from(label) + 1)));
        scaled(LIFTED)
    }
}

impl Learner for LinearLearner<'_> {
    #[inline(always)]
    fn learn_moves(&mut self, scores: [f32; 3], legal: [bool; 3], right: [bool; 3]) {
        let best = best_open(&scores, |step| right[step]);
        let rival = best_open(&scores, |step| legal[step] && !right[step]);
        if scores[rival] + MOVE_MARGIN > scores[best] {
            self.model.moves.update(self.features.all(), best, rival);
        }
        self.model.moves.tick();
    }

    #[inline(always)]
    fn learn_label(&mut self, arc: NewArc, scores: &mut [f32], right: usize, lifted: (f32, bool)) {
        let (features, class) = (self.features.all(), |at: usize| usize::from(arc.labels[at]) + 1);
        let rival = best_open(scores, |at| at != right);
        if rival != right && scores[rival] + LABEL_MARGIN > scores[right] {
            self.model.labels.update(features, class(right), class(rival));
        }
        if (lifted.0 > 0.0) != lifted.1 {
            // Lowering can undo a false alarm, but not a miss.
            self.model.labels.adjust(features, &[(LIFTED, if lifted.1 { 2 } else { -1 })]);
        }
        self.model.labels.tick();
    }
}
