//! The parts of a model as bytes. The model file adds each part's name and checksum.

mod biaffine;
mod tensors;
#[cfg(test)]
mod tests;
pub mod v1;

use crate::classes::WordVectors;
use crate::codec;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::full_forms::Lexicon;
use crate::lemma::Lemmatizer;
use crate::lexicon::{Spelling, WordClasses};
use crate::parse::graph::GraphParser;
use crate::parse::transition::TransitionParser;
use crate::rules::Rules;
use crate::segment::Segmenter;
use crate::style::Style;
use crate::tag::{LabelGuesser, Tagger};

pub trait Part: Sized {
    /// The name and version. A change to the bytes, or to the features behind the weights, needs
    /// a new version and a migration from the old one.
    const NAME: &str;

    fn to_bytes(&self) -> Result<Vec<u8>>;

    fn from_bytes(bytes: &[u8]) -> Result<Self>;
}

macro_rules! postcard_part {
    ($part:ty, $name:literal) => {
        impl Part for $part {
            const NAME: &str = $name;

            fn to_bytes(&self) -> Result<Vec<u8>> {
                codec::to_bytes(self)
            }

            fn from_bytes(bytes: &[u8]) -> Result<Self> {
                codec::from_bytes(bytes)
            }
        }
    };
}

postcard_part!(Tagger, "tagger/1");
postcard_part!(LabelGuesser, "label-guesser/1");
postcard_part!(TransitionParser, "transition/1");
postcard_part!(GraphParser, "graph/1");
postcard_part!(Rules, "rules/1");
postcard_part!(Lemmatizer, "lemmatizer/1");
postcard_part!(Segmenter, "segmenter/2");
postcard_part!(Style, "style/1");
postcard_part!(Spelling, "spelling/1");
postcard_part!(Lexicon, "lexicon/1");
postcard_part!(WordClasses, "classes/1");
postcard_part!(WordVectors, "vectors/1");
postcard_part!(Corpus, "corpus/1");
