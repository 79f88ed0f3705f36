//! The size of the network and how it is trained. The defaults were chosen on dev data.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    /// The width of a word's input vector.
    pub input: usize,
    /// LSTM units in each direction.
    pub units: usize,
    pub layers: usize,
    /// The widths of the hidden layers before arc, label and tag scores.
    pub arc: usize,
    pub label: usize,
    pub tag: usize,
}

impl Default for Shape {
    fn default() -> Self {
        Self { input: 128, units: 128, layers: 2, arc: 128, label: 64, tag: 128 }
    }
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    pub shape: Shape,
    /// Passes over the gold trees. By default, the smaller the treebank the more.
    pub epochs: Option<usize>,
    /// Passes over the silver trees, spread among those over the gold ones.
    pub silver_passes: f32,
    /// Always read tags and lemmas from the input, and predict no tags.
    pub given_tags: bool,
    pub batch_words: usize,
    pub rate: f32,
    pub embedding_rate: f32,
    pub caution: f32,
    pub weight_decay: f32,
    pub embedding_decay: f32,
    pub dropout: f32,
    pub input_dropout: f32,
    pub feature_dropout: f32,
    pub word_dropout: f32,
    pub vector_dropout: f32,
    pub tag_dropout: f32,
    pub tag_weight: f32,
    pub finish: f32,
    pub soft: bool,
    /// Scales the default number of passes.
    pub effort: f32,
    /// Scales the learning rates.
    pub pace: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            shape: Shape::default(),
            epochs: None,
            silver_passes: 1.0,
            given_tags: false,
            batch_words: 400,
            rate: 0.01,
            embedding_rate: 0.01,
            caution: 1e-6,
            weight_decay: 0.15,
            embedding_decay: 0.0,
            dropout: 0.28,
            input_dropout: 0.2,
            feature_dropout: 0.35,
            word_dropout: 0.5,
            vector_dropout: 0.1,
            tag_dropout: 0.15,
            tag_weight: 0.7,
            finish: 0.0,
            soft: true,
            effort: 1.0,
            pace: 1.0,
        }
    }
}
