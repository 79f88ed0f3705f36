//! The neural parser, which tags and parses in one pass over the sentence.

mod attributes;
mod inputs;
mod loss;
mod network;
mod predict;
mod schedule;
mod settings;
mod train;

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize, Serializer};

pub use settings::{Settings, Shape};

use self::attributes::Attributes;
use self::inputs::Vocabulary;
use crate::classes::WordVectors;
use crate::corpus::Corpus;
use crate::ensure;
use crate::error::Result;
use crate::nn::{Dense, HalfMatrix, StoredEmbedding};
use crate::scheme::Scheme;
use crate::tag::{TagSet, Tagger};

#[derive(Serialize, Deserialize)]
struct Stored {
    shape: Shape,
    /// Makes a first guess at the tags. Without one, tags and lemmas come from the input.
    tagger: Option<Tagger>,
    context_width: usize,
    scheme: Scheme,
    tagset: TagSet,
    vocabulary: Vocabulary,
    vectors: Option<Arc<WordVectors>>,
    embedding: StoredEmbedding,
    weights: Vec<HalfMatrix>,
}

/// The frozen predictor: what is stored, and what is derived from it for speed.
#[derive(Deserialize)]
#[serde(from = "Stored")]
pub struct NeuralParser {
    stored: Stored,
    layers: Vec<Dense>,
    attributes: Attributes,
    index: HashMap<u64, u32>,
}

impl From<Stored> for NeuralParser {
    fn from(stored: Stored) -> Self {
        Self {
            layers: stored
                .weights
                .iter()
                .map(|weights| Dense::new(&weights.widened(), false))
                .collect(),
            attributes: Attributes::new(&stored.tagset),
            index: stored.vocabulary.index(),
            stored,
        }
    }
}

impl Serialize for NeuralParser {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.stored.serialize(serializer)
    }
}

/// What the network may read of `corpus`: no lemmas, and the tags of `tagged`.
fn with_tags_of(corpus: &Corpus, tagged: Corpus) -> Corpus {
    let mut seen = corpus.stripped();
    seen.hint = corpus.hint.clone();
    (seen.upos, seen.xpos, seen.feats) = (tagged.upos, tagged.xpos, tagged.feats);
    seen
}

fn check_input(corpus: &Corpus, context_width: usize) -> Result<()> {
    ensure!(
        corpus.context_width() == context_width || corpus.word_count() == 0,
        "this parser takes {context_width} numbers a word from its encoder, but got {}; \
         use the encoder that it was trained with",
        corpus.context_width()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::UNKNOWN;
    use crate::parse::{Lessons, Parser};
    use crate::watch::Watch;
    use crate::{codec, planted};

    fn train(gold: &Corpus, earlier: Option<&NeuralParser>, epochs: usize) -> NeuralParser {
        let shape = Shape { input: 32, units: 32, layers: 2, arc: 32, label: 16, tag: 16 };
        let settings =
            Settings { shape, epochs: Some(epochs), batch_words: 60, ..Settings::default() };
        NeuralParser::train(
            Lessons { gold, silver: None },
            None,
            earlier,
            &settings,
            &Watch::default(),
        )
        .unwrap()
    }

    #[test]
    fn learns_a_planted_grammar_from_partial_trees_and_continues_from_it() {
        let (gold, test) = (planted::treebank(300, 1), planted::treebank(100, 2));
        let heads = gold
            .head
            .iter()
            .enumerate()
            .map(|(word, &head)| if word % 3 == 0 { UNKNOWN } else { head });
        let parser = train(&gold.with_heads(heads.collect()).unwrap(), None, 15);
        let parser: NeuralParser = codec::from_bytes(&codec::to_bytes(&parser).unwrap()).unwrap();
        for parser in [&train(&planted::treebank(20, 3), Some(&parser), 1), &parser] {
            let parsed = parser.parse(&test.stripped(), true, &Watch::default()).unwrap();
            assert!(planted::attachment_score(&test, &parsed) > 0.97);
            assert!(
                (0..test.word_count()).all(|word| parsed.upos.get(word) == test.upos.get(word))
            );
        }
    }
}
