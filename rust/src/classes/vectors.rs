//! A dense vector for each word type.

use serde::{Deserialize, Serialize};

use crate::lexicon::WordType;
use crate::store;

#[derive(Serialize, Deserialize)]
pub struct WordVectors {
    width: usize,
    /// Sorted word hashes.
    #[serde(with = "store::raw")]
    words: Vec<u64>,
    #[serde(with = "store::raw")]
    rows: Vec<i8>,
}

impl WordVectors {
    /// Stored values are this many times the real ones, whose root mean square is about 1.
    pub const SCALE: f32 = 24.0;

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn of(&self, word: &WordType) -> Option<&[i8]> {
        let row = self.words.binary_search(&word.hash).ok()?;
        self.rows.get(row * self.width..(row + 1) * self.width)
    }
}
