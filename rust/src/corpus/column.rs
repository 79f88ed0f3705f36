//! A column of strings, held as codes into the list of its distinct values.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::UNKNOWN;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Column {
    /// One per word: an index into `values`, or [`UNKNOWN`].
    pub codes: Arc<Vec<u32>>,
    /// May hold values that no word uses.
    pub values: Arc<Vec<String>>,
}

impl Column {
    pub fn new(codes: Vec<u32>, values: impl Into<Arc<Vec<String>>>) -> Self {
        Self { codes: Arc::new(codes), values: values.into() }
    }

    pub fn unknown(words: usize) -> Self {
        Self::new(vec![UNKNOWN; words], Vec::new())
    }

    #[inline]
    pub fn get(&self, word: usize) -> Option<&str> {
        self.values.get(self.codes[word] as usize).map(String::as_str)
    }

    pub fn has_any(&self) -> bool {
        self.codes.iter().any(|&code| code != UNKNOWN)
    }

    /// For each of this column's values, its index in `names`, or [`UNKNOWN`].
    pub fn positions_in(&self, names: &[String]) -> Vec<u32> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let index: HashMap<&str, u32> = names.iter().map(String::as_str).zip(0..).collect();
        self.values.iter().map(|value| *index.get(value.as_str()).unwrap_or(&UNKNOWN)).collect()
    }

    /// For each word, the index of its value in `names`, or [`UNKNOWN`].
    pub fn codes_in(&self, names: &[String]) -> Vec<u32> {
        let positions = self.positions_in(names);
        self.codes.iter().map(|&code| translate(&positions, code)).collect()
    }

    /// `predicted`, except where this column already has a value.
    pub fn or(&self, predicted: Column) -> Column {
        if !self.has_any() {
            return predicted;
        }
        let mut names = Interner::default();
        let theirs = names.add_all(&predicted.values);
        let ours = names.add_all(&self.values);
        let codes = self.codes.iter().zip(predicted.codes.iter()).map(|(&known, &guess)| {
            if known == UNKNOWN { translate(&theirs, guess) } else { ours[known as usize] }
        });
        Column::new(codes.collect(), names.into_values())
    }

    /// The same column with other values for some words. A value may then be listed twice.
    pub fn changed(&self, changes: Vec<(usize, String)>) -> Column {
        if changes.is_empty() {
            return self.clone();
        }
        let (mut codes, mut added) = (self.codes.to_vec(), Interner::default());
        for (word, value) in changes {
            codes[word] = self.values.len() as u32 + added.add(&value);
        }
        Column::new(codes, Vec::from_iter(self.values.iter().cloned().chain(added.into_values())))
    }

    /// The given words of each column in turn. Values are numbered as they first occur, so the
    /// result depends on the strings alone.
    pub fn gather<'a>(
        parts: impl IntoIterator<Item = (&'a Column, impl Iterator<Item = usize>)>,
    ) -> Column {
        let mut names = Interner::default();
        let mut codes = Vec::new();
        for (column, words) in parts {
            let mut renumbered = vec![UNKNOWN; column.values.len()];
            codes.extend(words.map(|word| {
                let code = column.codes[word] as usize;
                let Some(new) = renumbered.get_mut(code) else { return UNKNOWN };
                if *new == UNKNOWN {
                    *new = names.add(&column.values[code]);
                }
                *new
            }));
        }
        Column::new(codes, names.into_values())
    }
}

impl<'a> FromIterator<Option<&'a str>> for Column {
    fn from_iter<I: IntoIterator<Item = Option<&'a str>>>(words: I) -> Self {
        let mut names = Interner::default();
        let codes = words.into_iter().map(|word| word.map_or(UNKNOWN, |word| names.add(word)));
        Column::new(codes.collect(), names.into_values())
    }
}

/// Looks `code` up in `table`, leaving [`UNKNOWN`] as it is.
#[inline]
pub fn translate(table: &[u32], code: u32) -> u32 {
    *table.get(code as usize).unwrap_or(&UNKNOWN)
}

/// Numbers strings in the order in which they first occur.
#[derive(Default)]
pub struct Interner {
    codes: HashMap<String, u32>,
}

impl Interner {
    pub fn add(&mut self, value: &str) -> u32 {
        if let Some(&code) = self.codes.get(value) {
            return code;
        }
        let code = self.codes.len() as u32;
        self.codes.insert(value.to_owned(), code);
        code
    }

    pub fn add_all(&mut self, values: &[String]) -> Vec<u32> {
        values.iter().map(|value| self.add(value)).collect()
    }

    pub fn into_values(self) -> Vec<String> {
        let mut values = vec![String::new(); self.codes.len()];
        for (value, code) in self.codes {
            values[code as usize] = value;
        }
        values
    }
}
