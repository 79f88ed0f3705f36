//! What raw text tells about words: classes and vectors.

mod vectors;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub use vectors::WordVectors;

/// A word's class in each of up to four clusterings, coarsest first. 0 stands for no class.
pub type ClassIds = [u16; 4];

/// The classes of each word, as taggers and parsers look them up.
#[derive(Serialize, Deserialize)]
pub struct WordClasses {
    classes: HashMap<u64, ClassIds>,
}

impl WordClasses {
    /// The classes of the word with this [`crate::lexicon::WordType::hash`].
    pub fn of(&self, hash: u64) -> ClassIds {
        self.classes.get(&hash).copied().unwrap_or_default()
    }
}
