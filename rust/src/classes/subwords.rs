//! What a word's ending and beginning say about it.

use foldhash::HashMap;

use crate::corpus::UNKNOWN;
use crate::math::{add_scaled, scale_to_unit_length};

pub const LONGEST_ENDING: usize = 6;
const LONGEST_BEGINNING: usize = 8;
/// An affix's mean is drawn toward that of the next shorter one, as by this many words.
const SHRINKAGE: f32 = 3.0;

/// The last `letters` characters, if the word has that many.
pub fn ending(word: &str, letters: usize) -> Option<&str> {
    word.char_indices().nth_back(letters - 1).map(|(at, _)| &word[at..])
}

fn beginning(word: &str, letters: usize) -> Option<&str> {
    word.char_indices().nth(letters - 1).map(|(at, last)| &word[..at + last.len_utf8()])
}

/// Numbers the affixes that several words share.
pub struct Affixes {
    longest: usize,
    /// For each word and length, the affix's number or [`UNKNOWN`].
    numbers: Vec<u32>,
    /// For each affix, how many words have it.
    sizes: Vec<u32>,
}

impl Affixes {
    pub fn new<'a>(
        words: impl Iterator<Item = &'a str>,
        longest: usize,
        min_words: u32,
        affix: fn(&str, usize) -> Option<&str>,
    ) -> Self {
        let mut index = HashMap::default();
        let (mut numbers, mut sizes) = (Vec::new(), Vec::new());
        for word in words {
            numbers.extend((1..=longest).map(|letters| {
                let Some(affix) = affix(word, letters) else { return UNKNOWN };
                let number = *index.entry(affix).or_insert_with(|| {
                    sizes.push(0);
                    sizes.len() - 1
                });
                sizes[number] += 1;
                number as u32
            }));
        }
        let mut renumbered = vec![UNKNOWN; sizes.len()];
        for (new, old) in (0..).zip((0..sizes.len()).filter(|&old| sizes[old] >= min_words)) {
            renumbered[old] = new;
        }
        for number in &mut numbers {
            *number = crate::corpus::translate(&renumbered, *number);
        }
        sizes.retain(|&size| size >= min_words);
        Self { longest, numbers, sizes }
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The word's affixes, shortest first; [`UNKNOWN`] where it is too short or too unusual.
    #[inline(always)]
    pub fn of(&self, word: usize) -> &[u32] {
        &self.numbers[word * self.longest..][..self.longest]
    }

    fn shared(&self, word: usize) -> impl Iterator<Item = usize> {
        self.of(word).iter().take_while(|&&number| number != UNKNOWN).map(|&number| number as usize)
    }
}

/// The sum of the vectors of the words that have each affix.
struct AffixSums {
    affixes: Affixes,
    sums: Vec<f32>,
}

impl AffixSums {
    fn new(affixes: Affixes, vectors: &[f32], width: usize) -> Self {
        let mut sums = vec![0.0; affixes.count() * width];
        for (word, vector) in vectors.chunks(width).enumerate() {
            for affix in affixes.shared(word) {
                add_scaled(&mut sums[affix * width..][..width], 1.0, vector);
            }
        }
        Self { affixes, sums }
    }

    /// Turns the estimate from the next shorter affix into this one's, leaving out `own`.
    fn refine(&self, estimate: &mut [f32], affix: usize, own: Option<&[f32]>) {
        let width = estimate.len();
        let others = self.affixes.sizes[affix] - u32::from(own.is_some());
        let share = 1.0 / (others as f32 + SHRINKAGE);
        estimate.iter_mut().for_each(|value| *value *= SHRINKAGE * share);
        add_scaled(estimate, share, &self.sums[affix * width..][..width]);
        add_scaled(estimate, -share, own.unwrap_or_default());
    }

    /// For each word, what the other words with its affixes suggest.
    fn estimates(&self, vectors: &[f32], width: usize) -> Vec<f32> {
        let mut estimates = vec![0.0; vectors.len()];
        let rows = estimates.chunks_mut(width).zip(vectors.chunks(width));
        for (word, (estimate, own)) in rows.enumerate() {
            self.affixes.shared(word).for_each(|affix| self.refine(estimate, affix, Some(own)));
        }
        estimates
    }
}

/// Draws each word's unit vector toward those of the words that end and begin like it, as
/// `weight` further occurrences would. Returns the vectors of the commonest `max_endings` endings.
pub fn smooth<'a>(
    words: &[(&'a str, u32)],
    vectors: &mut [f32],
    width: usize,
    weight: f32,
    max_endings: usize,
) -> Vec<(&'a str, Vec<f32>)> {
    let keys = || words.iter().map(|word| word.0);
    let endings = AffixSums::new(Affixes::new(keys(), LONGEST_ENDING, 2, ending), vectors, width);
    let mut priors = endings.estimates(vectors, width);
    // The beginning explains what the ending leaves: the stem's part, apart from inflection.
    let rests: Vec<f32> = vectors.iter().zip(&priors).map(|(own, prior)| own - prior).collect();
    let beginnings = Affixes::new(keys(), LONGEST_BEGINNING, 2, beginning);
    let stems = AffixSums::new(beginnings, &rests, width).estimates(&rests, width);
    add_scaled(&mut priors, 1.0, &stems);
    for ((vector, prior), word) in vectors.chunks_mut(width).zip(priors.chunks(width)).zip(words) {
        add_scaled(vector, weight / word.1 as f32, prior);
        scale_to_unit_length(vector);
    }

    let mut sizes = endings.affixes.sizes.clone();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let too_few = sizes.get(max_endings).map_or(0, |&size| size).max(3);
    let mut wanted: Vec<bool> = endings.affixes.sizes.iter().map(|&size| size > too_few).collect();
    let mut found = Vec::new();
    for (word, key) in keys().enumerate() {
        for (shorter, affix) in endings.affixes.shared(word).enumerate() {
            if std::mem::take(&mut wanted[affix]) {
                let mut estimate = vec![0.0; width];
                for affix in endings.affixes.shared(word).take(shorter + 1) {
                    endings.refine(&mut estimate, affix, None);
                }
                found.extend(ending(key, shorter + 1).map(|letters| (letters, estimate)));
            }
        }
    }
    found
}
