//! What is settled before any weight is learnt: the network's inputs, widths and outputs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::heads::Attributes;
use super::{Vocabulary, encoder, heads};
use crate::classes::WordVectors;
use crate::corpus::Corpus;
use crate::error::{Result, ensure};
use crate::nn::{LayerSize, Named};
use crate::scheme::Scheme;
use crate::tag::TagSet;

const MAX_WIDTH: usize = 1 << 16;

#[derive(Clone, Copy, Serialize, Deserialize)]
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

/// Stored as JSON, so a new field needs only `#[serde(default)]`.
#[derive(Serialize, Deserialize)]
pub struct Config {
    pub shape: Shape,
    /// Whether it corrects a tagger's guesses. Otherwise tags and lemmas come from the input.
    pub predicts_tags: bool,
    /// How many numbers a pretrained encoder gives for each word.
    pub context_width: usize,
    pub scheme: Scheme,
    pub tagset: TagSet,
}

pub struct Architecture {
    pub config: Config,
    pub vocabulary: Vocabulary,
    pub vectors: Option<Arc<WordVectors>>,
    pub(super) attributes: Attributes,
}

impl Architecture {
    pub fn new(
        config: Config,
        vocabulary: Vocabulary,
        vectors: Option<Arc<WordVectors>>,
    ) -> Result<Self> {
        let Shape { input, units, layers, arc, label, tag } = config.shape;
        let widths = [input, units, layers, arc, label, tag, config.context_width.max(1)];
        let mut widths = widths.into_iter().chain(vectors.as_deref().map(WordVectors::width));
        ensure!(
            widths.all(|width| (1..=MAX_WIDTH).contains(&width)),
            "the network's sizes must lie between 1 and {MAX_WIDTH}"
        );
        ensure!(config.scheme.is_sound(), "the network's labels do not fit their places");
        ensure!(config.tagset.is_sound(), "the network has tags without names");
        Ok(Self { attributes: Attributes::new(&config.tagset), config, vocabulary, vectors })
    }

    pub fn vector_width(&self) -> usize {
        self.vectors.as_deref().map_or(0, WordVectors::width)
    }

    /// Every layer but the embedding, under the name that it is stored by.
    pub fn layers(&self) -> Named<LayerSize> {
        let shape = &self.config.shape;
        let projection =
            encoder::projection(shape, self.vector_width() + self.config.context_width);
        let layers = [projection].into_iter().chain(heads::layers(self));
        Named(
            layers
                .map(|(name, size)| (name.to_owned(), size))
                .chain(encoder::lstms(shape))
                .collect(),
        )
    }

    pub(super) fn check_input(&self, corpus: &Corpus) -> Result<()> {
        let (expected, found) = (self.config.context_width, corpus.context_width());
        ensure!(
            found == expected || corpus.word_count() == 0,
            "this parser takes {expected} numbers a word from its encoder, but got {found}; \
             use the encoder that it was trained with"
        );
        Ok(())
    }
}
