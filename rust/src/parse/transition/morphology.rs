//! What a parser takes from a word's tags, whatever the tag set.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::corpus::{Corpus, UNKNOWN};
use crate::lexicon::{hash_text, mix};
use crate::tag::xpos_parts;

/// How many attributes are compared between words.
const COMPARED: usize = 8;
/// A rare value's labels are smoothed by this many words' worth of its part of speech's.
const SMOOTHING: f64 = 10.0;

/// Hashes of a word's tags, coarsest first.
#[derive(Clone, Copy, Default)]
pub struct Tags {
    /// UPOS, or XPOS without it.
    pub pos: u64,
    /// `pos` and the attribute that says most about its label, such as a noun's case.
    pub kind: u64,
    /// `pos` and the next most telling attribute.
    pub subkind: u64,
    pub whole: u64,
    /// A byte for the value of each common attribute, or 0 without one.
    values: u64,
}

impl Tags {
    /// Which attributes both words have, and in which of those they differ.
    #[inline(always)]
    pub fn agreement(&self, other: &Tags) -> u64 {
        const LOW: u64 = u64::from_ne_bytes([0x7f; 8]);
        let shared = self.values & other.values & !LOW;
        let differing = (((self.values ^ other.values) & LOW) + LOW) & shared;
        shared | differing >> 1
    }
}

#[derive(Serialize, Deserialize)]
pub struct Morphology {
    /// For each part of speech, the names of its two most telling attributes.
    telling: BTreeMap<u64, [u64; 2]>,
    compared: Vec<u64>,
}

/// The codes of a word's UPOS, XPOS and FEATS.
#[inline(always)]
pub fn tag_codes(corpus: &Corpus, word: usize) -> [u32; 3] {
    [corpus.upos.codes[word], corpus.xpos.codes[word], corpus.feats.codes[word]]
}

fn part_of_speech(corpus: &Corpus, word: usize) -> u64 {
    hash_text(corpus.upos.get(word).or(corpus.xpos.get(word)).unwrap_or_default())
}

/// The names below this stand for XPOS: the whole, its first part and its last part.
const XPOS_NAMES: u64 = 3;

/// The hashed names and values of a word's features and XPOS. A feature without a name is
/// named after its position.
fn attributes(corpus: &Corpus, word: usize) -> impl Iterator<Item = (u64, u64)> {
    let xpos = corpus.xpos.get(word).into_iter().flat_map(|xpos| {
        let views = [Some(xpos), xpos_parts(xpos).next(), xpos_parts(xpos).next_back()];
        (0..XPOS_NAMES).zip(views.map(|view| hash_text(view.unwrap_or_default())))
    });
    let feats = corpus.feats.get(word).into_iter().flat_map(|feats| feats.split('|'));
    xpos.chain((XPOS_NAMES..).zip(feats).map(|(position, feature)| {
        (feature.split_once('=').map_or(position, |(name, _)| hash_text(name)), hash_text(feature))
    }))
}

impl Morphology {
    /// Learns from as many words as there are `labels`.
    pub fn collect(corpus: &Corpus, labels: &[u32]) -> Self {
        // For each distinct tag and label, a word that has them and how many do.
        let mut cases: HashMap<_, (usize, f64)> = HashMap::default();
        for (word, &label) in labels.iter().enumerate().filter(|&(_, &label)| label != UNKNOWN) {
            cases.entry((tag_codes(corpus, word), label)).or_insert((word, 0.0)).1 += 1.0;
        }
        type Counts = BTreeMap<u32, f64>;
        let mut by_pos: BTreeMap<u64, Counts> = BTreeMap::new();
        let mut by_value: BTreeMap<(u64, u64), BTreeMap<u64, Counts>> = BTreeMap::new();
        let mut uses: BTreeMap<u64, f64> = BTreeMap::new();
        for (&(_, label), &(word, count)) in &cases {
            let pos = part_of_speech(corpus, word);
            *by_pos.entry(pos).or_default().entry(label).or_default() += count;
            for (name, value) in attributes(corpus, word) {
                let counts = by_value.entry((pos, name)).or_default().entry(value).or_default();
                *counts.entry(label).or_default() += count;
                *uses.entry(name).or_default() += count;
            }
        }
        let mut gains: BTreeMap<u64, Vec<(u64, f64)>> = BTreeMap::new();
        for (&(pos, name), values) in &by_value {
            let gain = values.values().map(|counts| gain(counts, &by_pos[&pos])).sum();
            gains.entry(pos).or_default().push((name, gain));
        }
        let telling = gains.into_iter().map(|(pos, gains)| {
            let mut names = highest_first(gains);
            let first = names.next().unwrap_or_default();
            let second = names.find(|&name| name.max(first) >= XPOS_NAMES);
            (pos, [first, second.unwrap_or_default()])
        });
        let compared = highest_first(uses.into_iter().collect()).filter(|&name| name >= XPOS_NAMES);
        Self { telling: telling.collect(), compared: compared.take(COMPARED).collect() }
    }

    pub fn tags(&self, corpus: &Corpus, word: usize) -> Tags {
        let pos = part_of_speech(corpus, word);
        let telling = self.telling.get(&pos).copied().unwrap_or_default();
        let mut tags = Tags { pos, kind: pos, subkind: pos, whole: pos, values: 0 };
        for (name, value) in attributes(corpus, word) {
            tags.whole = mix(tags.whole, value);
            if name == telling[0] {
                tags.kind = mix(pos, value);
            } else if name == telling[1] {
                tags.subkind = mix(pos, value);
            }
            if let Some(at) = self.compared.iter().position(|&compared| compared == name) {
                tags.values |= (value & 0xff | 0x80) << (8 * at);
            }
        }
        tags
    }
}

fn highest_first(mut scored: Vec<(u64, f64)>) -> impl Iterator<Item = u64> {
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.into_iter().map(|(name, _)| name)
}

/// How much likelier the labels of some words become when each is predicted from the others,
/// instead of from `all` words with their part of speech.
fn gain(counts: &BTreeMap<u32, f64>, all: &BTreeMap<u32, f64>) -> f64 {
    let (total, all_total): (f64, f64) = (counts.values().sum(), all.values().sum());
    let gains = counts.iter().map(|(label, count)| {
        let prior = all[label] / all_total;
        count * ((count - 1.0 + SMOOTHING * prior) / (total - 1.0 + SMOOTHING) / prior).ln()
    });
    gains.sum()
}
