//! What the tagger sees of a lexicon's listings.

use crate::corpus::{Column, Corpus};
use crate::full_forms::clues;
use crate::learn::{Scorer, conjoin};
use crate::parallel;

pub struct Listed<K> {
    listings: Column,
    /// For each listing, its ambiguity class and its features.
    profiles: Vec<(u64, Vec<K>)>,
}

impl<K: Copy + Send + Sync> Listed<K> {
    pub fn new(corpus: &Corpus, scorer: &(impl Scorer<Key = K> + Sync)) -> Option<Self> {
        let listings = corpus.listed.clone()?;
        let profiles = parallel::map(listings.values.iter(), |listing| {
            let clues = clues(listing);
            (clues[0], clues.iter().map(|&clue| scorer.key(conjoin(200, [clue]))).collect())
        });
        Some(Self { listings, profiles })
    }

    /// Adds the features of the word `at` of the sentence in `words`. `context` has the word's
    /// shape, the parts of speech that the treebank gives it, and that of the word before it.
    pub fn add(
        &self,
        scorer: &impl Scorer<Key = K>,
        words: &std::ops::Range<usize>,
        at: usize,
        context: [u32; 3],
        keys: &mut Vec<K>,
    ) {
        let codes = &self.listings.codes[words.clone()];
        let profile = |at: usize| self.profiles.get(*codes.get(at)? as usize);
        let Some((class, own)) = profile(at) else { return };
        let [before, after, further] =
            [at.wrapping_sub(1), at + 1, at + 2].map(|at| profile(at).map_or(0, |near| near.0));
        let [shape, seen, previous] = context.map(u64::from);
        let pairs = [
            [*class, shape << 1 | u64::from(at == 0)],
            [*class, seen],
            [*class, previous],
            [*class, after],
            [after, 0],
            [before, 0],
            [after, further],
            [after, previous],
        ];
        keys.extend_from_slice(own);
        keys.extend((201..).zip(pairs).map(|(template, pair)| scorer.key(conjoin(template, pair))));
    }
}
