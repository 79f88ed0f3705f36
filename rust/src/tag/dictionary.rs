//! The tags that each word has been seen with.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::TagSet;
use crate::corpus::{Corpus, UNKNOWN};
use crate::learn::Index;
use crate::lexicon::mix;

/// A part of speech counts as one of a word's own if it has one use in this many.
const RAREST: usize = 20;
const MOST_WORDS: usize = 50_000;

/// Maps a word's hash to its commonest tag in the lower 16 bits, and to a hash of its parts of
/// speech, commonest first, in the upper 16. `tags` has a number in `set` for each word.
pub fn dictionary(set: &TagSet, corpus: &Corpus, tags: &[u32], sentences: &[usize]) -> Index {
    let (types, mut counts) = (corpus.types(), HashMap::<_, usize>::default());
    for word in sentences.iter().flat_map(|&at| corpus.sentence(at)) {
        if tags[word] != UNKNOWN {
            *counts
                .entry((types[corpus.form().codes[word] as usize].hash, tags[word]))
                .or_default() += 1;
        }
    }
    let part_of_speech = |tag: u32| TagSet::part_of_speech(set.tags[tag as usize]);
    let mut uses: Vec<_> = counts
        .into_iter()
        .map(|((hash, tag), count)| (hash, part_of_speech(tag), tag, count))
        .collect();
    uses.sort_unstable();
    let sum = |uses: &[(u64, u32, u32, usize)]| uses.iter().map(|case| case.3).sum::<usize>();
    let entries = uses.chunk_by(|a, b| a.0 == b.0).map(|uses| {
        let total = sum(uses);
        let commonest =
            uses.iter().min_by_key(|case| (Reverse(case.3), case.2)).map_or(0, |case| case.2);
        let parts = uses.chunk_by(|a, b| a.1 == b.1).filter(|uses| sum(uses) * RAREST >= total);
        let first = part_of_speech(commonest).into();
        let parts = parts.fold(first, |hash, uses| mix(hash, uses[0].1.into()));
        (Reverse(total), uses[0].0, (parts as u32 | 1) << 16 | commonest & 0xffff)
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable();
    entries.truncate(MOST_WORDS);
    let mut index = Index::with_capacity(entries.len());
    for (_, hash, entry) in entries {
        index.insert(hash, entry);
    }
    index
}
