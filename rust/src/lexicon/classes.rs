//! The classes that raw text gave each word.

use serde::{Deserialize, Serialize};

use crate::codec;

/// A word's class in each of up to four clusterings, coarsest first. 0 stands for no class.
pub type ClassIds = [u16; 4];

/// The classes of each word, as taggers and parsers look them up.
#[derive(Serialize, Deserialize)]
pub struct WordClasses {
    /// Sorted word hashes.
    #[serde(with = "codec::raw")]
    words: Vec<u64>,
    #[serde(with = "codec::raw")]
    classes: Vec<ClassIds>,
}

impl WordClasses {
    /// From word hashes and their classes. Of equal hashes, the first counts.
    pub fn new(entries: impl IntoIterator<Item = (u64, ClassIds)>) -> Self {
        let (words, classes) = sorted_by_hash(entries);
        Self { words, classes }
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// The classes of the word with this [`super::WordType::hash`].
    pub fn of(&self, hash: u64) -> ClassIds {
        let row = self.words.binary_search(&hash).ok();
        row.and_then(|row| self.classes.get(row)).copied().unwrap_or_default()
    }
}

/// Sorts entries for binary search, keeping the first of each hash.
pub fn sorted_by_hash<T>(entries: impl IntoIterator<Item = (u64, T)>) -> (Vec<u64>, Vec<T>) {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by_key(|entry| entry.0);
    entries.into_iter().unzip()
}
