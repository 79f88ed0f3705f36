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
    /// Scales the epochs, also where they are given.
    pub effort: f32,
    /// Scales the learning rates.
    pub pace: f32,
    /// Passes over the silver trees, spread among those over the gold ones.
    pub silver_passes: f32,
    /// Read tags and lemmas from the input, and predict no tags.
    pub given_tags: bool,
    pub batch_words: usize,
    /// The share of units dropped in the input vector, and in the layers above it.
    pub input_dropout: f32,
    pub dropout: f32,
    /// How often a word loses its own embedding, each other feature, all its tags, each vector.
    pub word_dropout: f32,
    pub feature_dropout: f32,
    pub tag_dropout: f32,
    pub vector_dropout: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            shape: Shape::default(),
            epochs: None,
            effort: 1.0,
            pace: 1.0,
            silver_passes: 1.0,
            given_tags: false,
            batch_words: 400,
            input_dropout: 0.2,
            dropout: 0.3,
            word_dropout: 0.5,
            feature_dropout: 0.35,
            tag_dropout: 0.3,
            vector_dropout: 0.1,
        }
    }
}
