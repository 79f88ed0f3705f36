//! A dense vector for each word type.

use serde::{Deserialize, Serialize};

use super::sparse::Sparse;
use super::subwords::{LONGEST_ENDING, ending};
use super::svd;
use crate::codec;
use crate::error::{Result, ensure};
use crate::lexicon::{WordType, hash_text, mix, sorted_by_hash};
use crate::math::{add_scaled, dot, scale_to_unit_length};
use crate::watch::Watch;

#[derive(Serialize, Deserialize)]
pub struct WordVectors {
    pub(crate) width: usize,
    /// Sorted hashes of words and endings.
    #[serde(with = "codec::raw")]
    pub(crate) words: Vec<u64>,
    #[serde(with = "codec::raw")]
    pub(crate) rows: Vec<i8>,
}

impl WordVectors {
    /// Stored values are this many times the real ones, whose root mean square is about 1.
    pub const SCALE: f32 = 24.0;

    /// From the vectors of word keys and of endings, of which only the direction is kept.
    pub(super) fn new<'a>(
        width: usize,
        words: impl Iterator<Item = (&'a str, &'a [f32])>,
        endings: impl Iterator<Item = (&'a str, &'a [f32])>,
    ) -> Self {
        let words = words.map(|(key, vector)| (hash_text(key), vector));
        let endings = endings.map(|(letters, vector)| (hash_ending(letters), vector));
        let (words, vectors) = sorted_by_hash(words.chain(endings));
        let rows = vectors.iter().flat_map(|vector| {
            let factor = Self::SCALE * (width as f32 / dot(vector, vector).max(1e-20)).sqrt();
            vector.iter().map(move |value| (value * factor).round() as i8)
        });
        Self { width, words, rows: rows.collect() }
    }

    /// From vectors made elsewhere, commonest word first, cut to at most `width` principal
    /// components. Of the forms that share a key, the first counts.
    pub fn from_rows(
        words: &[String],
        mut rows: Vec<f32>,
        width: usize,
        watch: &Watch,
    ) -> Result<Self> {
        /// The components come from about this many values.
        const FITTED_VALUES: usize = 6_000_000;
        let given = rows.len() / words.len().max(1);
        ensure!(
            given > 0 && width > 0 && rows.len() == given * words.len(),
            "there must be one vector for each word, and at least one"
        );
        ensure!(rows.iter().all(|value| value.is_finite()), "a word vector holds NaN or infinity");
        center(&mut rows, given);
        let sparse = |rows: &[f32]| {
            let mut matrix = Sparse::default();
            rows.chunks(given).for_each(|row| matrix.push_row((0..).zip(row.iter().copied())));
            matrix
        };
        if given > width {
            let blocks = || rows.chunks(FITTED_VALUES.next_multiple_of(given)).map(sparse);
            let onto =
                svd::projection(&blocks().next().unwrap_or_default(), given, width, 1.0, watch)?;
            let reduced = blocks().map(|block| svd::multiply(&block, &onto, width, watch));
            rows = reduced.collect::<Result<Vec<_>>>()?.concat();
        }
        let width = width.min(given);
        let keys: Vec<String> = words.iter().map(|word| WordType::plain(word).key).collect();
        Ok(Self::new(
            width,
            keys.iter().map(String::as_str).zip(rows.chunks(width)),
            [].into_iter(),
        ))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The word's own vector, or else that of its longest known ending.
    pub fn of(&self, word: &WordType) -> Option<&[i8]> {
        let endings = (1..=LONGEST_ENDING).rev().filter_map(|letters| ending(&word.key, letters));
        let mut hashes = std::iter::once(word.hash).chain(endings.map(hash_ending));
        let row = hashes.find_map(|hash| self.words.binary_search(&hash).ok())?;
        self.rows.chunks_exact(self.width.max(1)).nth(row)
    }
}

fn hash_ending(letters: &str) -> u64 {
    mix(hash_text(letters), 1)
}

/// Removes the direction that all vectors share, and gives each the length 1.
pub(super) fn center(vectors: &mut [f32], width: usize) {
    let mut sum = vec![0.0; width];
    for vector in vectors.chunks_mut(width) {
        scale_to_unit_length(vector);
        add_scaled(&mut sum, 1.0, vector);
    }
    let share = width as f32 / vectors.len() as f32;
    for vector in vectors.chunks_mut(width) {
        add_scaled(vector, -share, &sum);
        scale_to_unit_length(vector);
    }
}
