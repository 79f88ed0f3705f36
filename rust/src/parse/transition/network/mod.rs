//! A guide with one hidden layer, for when there are enough taught trees to learn it from.
//!
//! The layer is a sum of rows. Each word's rows are added up once for all the places that it can
//! stand in, and a dependent's are added to its head's, so a move costs only a few additions.

mod inputs;
mod learner;
mod vector;

use serde::{Deserialize, Serialize};

pub use inputs::FeatureCounts;
pub use learner::NetworkLearner;

use super::guide::{Guide, NewArc};
use super::state::{Link, State};
use super::words::Word;
use crate::codec;
use crate::learn::Index;
use inputs::{HEAD_PLACES, LINK_FEATURES, PLACES, STATE_FEATURES, WORD_FEATURES};
use vector::{Shorts, Vector};

pub type FrozenNetwork = Network<Shorts>;

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Network<V: Vector> {
    numbers: Index,
    /// A row for each place of each feature. Those of feature 0, the unknown one, are all zero.
    #[serde(with = "codec::raw")]
    features: Vec<V::Input>,
    #[serde(with = "codec::raw")]
    states: Vec<V>,
    /// The moves; then for each side, the lifted mark and the labels.
    #[serde(with = "codec::raw")]
    outputs: Vec<V>,
    /// What one point of output is worth.
    unit: f32,
}

/// What the network has computed of the present sentence and state.
pub struct Activity<V> {
    words: Vec<[u32; WORD_FEATURES]>,
    sums: Vec<[V; PLACES]>,
    hidden: V,
}

impl<V: Vector> Default for Activity<V> {
    fn default() -> Self {
        Self { words: Vec::new(), sums: Vec::new(), hidden: V::zeroed() }
    }
}

impl<V: Vector> Network<V> {
    #[inline(always)]
    fn number<const N: usize>(&self, features: [u64; N]) -> [u32; N] {
        let mut numbers = [0; N];
        for at in 0..N {
            numbers[at] = self.numbers.get(features[at]);
        }
        numbers
    }

    #[inline(always)]
    fn add_features<const N: usize>(&self, numbers: [u32; N], sums: &mut [V], fresh: bool) {
        let features = self.features.as_chunks::<PLACES>().0;
        let rows = numbers.map(|number| &features[number as usize]);
        for (place, stored) in sums.iter_mut().enumerate().take(PLACES) {
            let mut sum = if fresh { V::zeroed() } else { *stored };
            for row in rows {
                sum.add_input(&row[place]);
            }
            *stored = sum;
        }
    }

    #[inline(always)]
    fn look_up(&self, activity: &mut Activity<V>, words: &[Word]) {
        activity.words.clear();
        for word in words {
            activity.words.push(self.number(inputs::word_features(word)));
        }
    }

    #[inline(always)]
    fn sum_words(&self, activity: &mut Activity<V>) {
        activity.sums.resize(activity.words.len().max(activity.sums.len()), [V::zeroed(); PLACES]);
        for (&numbers, sums) in activity.words.iter().zip(&mut activity.sums) {
            self.add_features(numbers, sums, true);
        }
    }

    #[inline(always)]
    fn sum_link(&self, activity: &mut Activity<V>, head: usize, numbers: [u32; LINK_FEATURES]) {
        self.add_features(numbers, &mut activity.sums[head][..HEAD_PLACES], false);
    }

    #[inline(always)]
    fn activate(
        &self,
        activity: &mut Activity<V>,
        places: [usize; PLACES],
        rows: [usize; STATE_FEATURES],
    ) {
        let mut hidden = V::zeroed();
        for (place, word) in places.into_iter().enumerate() {
            hidden.add(&activity.sums[word][place]);
        }
        for row in rows {
            hidden.add(&self.states[row]);
        }
        hidden.rectify();
        activity.hidden = hidden;
    }

    #[inline(always)]
    fn moves(&self, activity: &Activity<V>) -> [f32; 3] {
        [self.output(activity, 0), self.output(activity, 1), self.output(activity, 2)]
    }

    #[inline(always)]
    fn output(&self, activity: &Activity<V>, row: usize) -> f32 {
        activity.hidden.dot(&self.outputs[row]) * self.unit
    }

    /// The output row of the lifted mark on this arc's side. Those of the labels follow it.
    #[inline(always)]
    fn lifted_row(&self, link: Link) -> usize {
        3 + usize::from(link.head < link.dependent) * (self.outputs.len() - 3) / 2
    }

    #[inline(always)]
    fn labels(&self, activity: &Activity<V>, arc: NewArc, scores: &mut Vec<f32>) -> f32 {
        let lifted = self.lifted_row(arc.link);
        scores.clear();
        for &label in arc.labels {
            scores.push(self.output(activity, lifted + 1 + usize::from(label)));
        }
        self.output(activity, lifted)
    }
}

pub struct NetworkGuide<'a> {
    network: &'a FrozenNetwork,
    activity: Activity<Shorts>,
}

impl FrozenNetwork {
    pub fn guide(&self) -> NetworkGuide<'_> {
        NetworkGuide { network: self, activity: Activity::default() }
    }
}

impl Guide for NetworkGuide<'_> {
    #[inline(always)]
    fn begin(&mut self, words: &[Word]) {
        self.network.look_up(&mut self.activity, words);
        self.network.sum_words(&mut self.activity);
    }

    #[inline(always)]
    fn score_moves(&mut self, state: &State, words: &[Word]) -> [f32; 3] {
        let (places, rows) = (inputs::places(state), inputs::state_rows(state, words));
        self.network.activate(&mut self.activity, places, rows);
        self.network.moves(&self.activity)
    }

    #[inline(always)]
    fn score_labels(&mut self, arc: NewArc, scores: &mut Vec<f32>) -> f32 {
        self.network.labels(&self.activity, arc, scores)
    }

    #[inline(always)]
    fn attached(&mut self, words: &[Word], link: Link, label: usize) {
        let numbers = self.network.number(inputs::link_features(words, link, label));
        self.network.sum_link(&mut self.activity, link.head, numbers);
    }
}
