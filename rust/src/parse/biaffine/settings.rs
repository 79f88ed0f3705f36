//! What a training can be told.

use std::sync::Arc;

use super::{Biaffine, Shape};
use crate::classes::WordVectors;
use crate::error::{Result, ensure};

/// The defaults were chosen on dev data.
pub struct Settings<'a> {
    pub seed: u64,
    pub shape: Shape,
    pub vectors: Option<Arc<WordVectors>>,
    /// A network to continue, with its shape and vectors. New words, tags and labels are added.
    pub init: Option<&'a Biaffine>,
    /// By default, the smaller the treebank the more.
    pub epochs: Option<usize>,
    /// Scales the epochs, also where they are given.
    pub epoch_scale: f32,
    pub learning_rate_scale: f32,
    pub batch_words: usize,
    /// The share of units dropped above the input.
    pub dropout: f32,
    /// How often a word loses each feature but itself, and all its tags.
    pub feature_dropout: f32,
    pub tag_dropout: f32,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            seed: 0,
            shape: Shape::default(),
            vectors: None,
            init: None,
            epochs: None,
            epoch_scale: 1.0,
            learning_rate_scale: 1.0,
            batch_words: 400,
            dropout: 0.3,
            feature_dropout: 0.35,
            tag_dropout: 0.3,
        }
    }
}

impl Settings<'_> {
    pub(super) fn check(&self) -> Result<()> {
        let counts = self.batch_words > 0 && self.epochs != Some(0);
        ensure!(counts, "training needs at least one epoch, and one word in a batch");
        for scale in [self.epoch_scale, self.learning_rate_scale] {
            ensure!(scale > 0.0 && scale.is_finite(), "a scale must be above 0, not {scale}");
        }
        for rate in [self.dropout, self.feature_dropout, self.tag_dropout] {
            ensure!((0.0..=1.0).contains(&rate), "dropout must lie between 0 and 1, not {rate}");
        }
        Ok(())
    }
}
