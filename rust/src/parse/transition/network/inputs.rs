//! What the network sees: features of the words in six places, and the shape of the state.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::learn::{Index, conjoin};
use crate::lexicon::mix;
use crate::parse::transition::state::{Link, State};
use crate::parse::transition::words::{Word, distance, marks_between};

/// Three on the stack and three to come. Each feature has a row of weights for each.
pub const PLACES: usize = 6;
/// Only words in the first places can have dependents.
pub const HEAD_PLACES: usize = 4;
pub const WORD_FEATURES: usize = 8;
pub const LINK_FEATURES: usize = 3;
pub const STATE_FEATURES: usize = 10;
/// How many values each feature of the state can take.
pub const STATE_VALUES: usize = 64;

const MOST_FEATURES: usize = 7000;
const RAREST_WORD_FEATURE: usize = 4;
const RAREST_LINK_FEATURE: usize = 20;

#[inline(always)]
pub fn places(state: &State) -> [usize; PLACES] {
    let [top, beneath, third] = state.top();
    [top, beneath, third, state.next, state.next + 1, state.next + 2]
}

#[inline(always)]
pub fn word_features(word: &Word) -> [u64; WORD_FEATURES] {
    [
        conjoin(0, [word.form]),
        conjoin(1, [word.stem]),
        conjoin(2, [word.tags.whole]),
        conjoin(3, [word.tags.kind]),
        conjoin(4, [word.classes[0].into()]),
        conjoin(5, [word.classes[2].into()]),
        conjoin(6, [word.tags.pos, word.shape.into()]),
        conjoin(7, [if word.hint == 0 { word.ending.into() } else { word.hint }]),
    ]
}

/// What a new dependent adds to its head's features.
#[inline(always)]
pub fn link_features(words: &[Word], link: Link, label: usize) -> [u64; LINK_FEATURES] {
    let (word, side) = (&words[link.dependent], u64::from(link.head < link.dependent));
    [
        conjoin(8, [side, label as u64]),
        conjoin(9, [side, word.form]),
        conjoin(10, [side, word.tags.kind]),
    ]
}

/// A row number for each feature of the state.
#[inline(always)]
pub fn state_rows(state: &State, words: &[Word]) -> [usize; STATE_FEATURES] {
    let ([top, beneath, _], next, nodes) = (state.top(), state.next, &state.nodes);
    let gap =
        |a: usize, b: usize| (4 * distance(a, b) + marks_between(&words[a], &words[b])) as usize;
    let agreement = |a: usize, b: usize| mix(0, words[a].tags.agreement(&words[b].tags)) as usize;
    let label = |word: u32| (nodes[word as usize].label as usize).min(STATE_VALUES - 1);
    let mut rows = [
        gap(beneath, top),
        gap(top, next),
        agreement(beneath, top),
        agreement(top, next),
        label(nodes[top].left.outermost),
        label(nodes[top].right.outermost),
        label(nodes[beneath].left.outermost),
        label(nodes[beneath].right.outermost),
        label(nodes[next].left.outermost),
        9 * state.stack().len().min(6) + distance(next, state.root) as usize,
    ];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = at * STATE_VALUES + *row % STATE_VALUES;
    }
    rows
}

/// How often each feature occurs, less the count that earns it weights.
#[derive(Default)]
pub struct FeatureCounts(HashMap<u64, isize>);

impl FeatureCounts {
    pub fn add_word(&mut self, word: &Word) {
        self.add(&word_features(word), RAREST_WORD_FEATURE);
    }

    pub fn add_link(&mut self, words: &[Word], link: Link, label: usize) {
        self.add(&link_features(words, link, label), RAREST_LINK_FEATURE);
    }

    fn add(&mut self, features: &[u64], rarest: usize) {
        features.iter().for_each(|&hash| *self.0.entry(hash).or_insert(-(rarest as isize)) += 1);
    }

    /// Numbers the commonest features from 1, and says how many there are.
    pub fn numbered(self) -> (Index, usize) {
        let mut features: Vec<_> = self.0.into_iter().filter(|&(_, count)| count >= 0).collect();
        features.sort_unstable_by_key(|&(hash, count)| (Reverse(count), hash));
        features.truncate(MOST_FEATURES);
        let mut index = Index::with_capacity(features.len());
        for (number, &(hash, _)) in (1..).zip(&features) {
            index.insert(hash, number);
        }
        (index, features.len())
    }
}
