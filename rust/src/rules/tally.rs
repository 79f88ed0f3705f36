//! How often each label stands in each place, and how often it would by chance.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::check::{Crossings, tangles};
use super::{Names, Place, Word};
use crate::corpus::Corpus;

/// Where no arcs cross, they still had chances to: this share of them.
const LEAST_CROSSED: f32 = 0.05;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Row {
    /// How many words the place would hold if it were like any other.
    chances: u32,
    /// By label. Missing ones are 0.
    seen: Vec<u32>,
}

impl Row {
    fn count(&mut self, label: u8) -> &mut u32 {
        self.seen.resize(self.seen.len().max(usize::from(label) + 1), 0);
        &mut self.seen[usize::from(label)]
    }

    fn seen(&self, label: u8) -> f32 {
        self.seen.get(label as usize).map_or(0.0, |&seen| seen as f32)
    }

    fn widen(&mut self, other: &Row, labels: &[u8], join: fn(u32, u32) -> u32) {
        self.chances = join(self.chances, other.chances);
        for (&label, &seen) in labels.iter().zip(&other.seen) {
            let count = self.count(label);
            *count = join(*count, seen);
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub seen: f32,
    /// If the label were as common in this place as anywhere.
    pub expected: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    anywhere: Row,
    places: BTreeMap<Place, Row>,
}

impl Tally {
    /// Unknown heads, labels and tags count for nothing, and nor do repeated sentences.
    pub fn of(trees: &Corpus, names: &Names) -> Self {
        let (mut tally, mut crossings) = (Self::default(), Crossings::default());
        let (prints, mut met) = (trees.fingerprints(), foldhash::HashSet::default());
        let distinct = Vec::from_iter((0..prints.len()).filter(|&at| met.insert(prints[at])));
        names.each_sentence(&trees.select(&distinct), |_, words| {
            tally.add_words(words);
            tally.add_siblings(words);
            crossings.each(words, |at| {
                if (1..words.len()).any(|other| tangles(words, at, other)) {
                    tally.add(Place::Crossed, words[at].label);
                }
            });
        });
        let least = (LEAST_CROSSED * tally.anywhere.chances as f32) as u32;
        let crossed = tally.row(Place::Crossed);
        crossed.chances = crossed.chances.max(least);
        tally
    }

    fn row(&mut self, place: Place) -> &mut Row {
        self.places.entry(place).or_default()
    }

    fn add(&mut self, place: Place, label: u8) {
        let row = self.row(place);
        row.chances += 1;
        *row.count(label) += 1;
    }

    fn add_words(&mut self, words: &[Word]) {
        for (at, word) in words.iter().enumerate().skip(1) {
            self.anywhere.chances += 1;
            // A word has one dependent on average.
            under(*word).into_iter().for_each(|place| self.row(place).chances += 1);
            if word.is_inner() {
                *self.anywhere.count(word.label) += 1;
                self.add(Place::Tagged(word.tag), word.label);
                self.add(side(at, *word), word.label);
                for place in under(words[word.head as usize]) {
                    *self.row(place).count(word.label) += 1;
                }
            }
        }
    }

    fn add_siblings(&mut self, words: &[Word]) {
        let inner = words.iter().filter(|word| word.is_inner());
        let mut arcs = Vec::from_iter(inner.map(|word| (word.head, word.label)));
        arcs.sort_unstable();
        for family in arcs.chunk_by(|a, b| a.0 == b.0) {
            let alike = Vec::from_iter(family.chunk_by(|a, b| a == b));
            for own in &alike {
                let row = self.row(Place::Beside(own[0].1));
                row.chances += family.len() as u32 - 1;
                for other in alike.iter().filter(|other| other[0] != own[0] || own.len() > 1) {
                    *row.count(other[0].1) += 1;
                }
            }
        }
    }

    /// Takes the larger of each count, so that trees which both have seen count once.
    pub fn include(&mut self, other: &Tally, labels: &[u8], tags: &[u8]) {
        self.merge(other, labels, tags, u32::max);
    }

    /// With each label counted as the one that `labels` gives for it.
    pub fn grouped(&self, labels: &[u8], tags: &[u8]) -> Self {
        let mut grouped = Self::default();
        grouped.merge(self, labels, tags, u32::saturating_add);
        grouped
    }

    fn merge(&mut self, other: &Tally, labels: &[u8], tags: &[u8], join: fn(u32, u32) -> u32) {
        self.anywhere.widen(&other.anywhere, labels, join);
        for (place, row) in &other.places {
            self.row(place.renamed(labels, tags)).widen(row, labels, join);
        }
    }

    pub fn evidence(&self, place: Place, label: u8) -> Evidence {
        let share = self.anywhere.seen(label) / self.anywhere.chances.max(1) as f32;
        self.places.get(&place).map_or_else(Evidence::default, |row| Evidence {
            seen: row.seen(label),
            expected: row.chances as f32 * share,
        })
    }
}

impl Place {
    pub(super) fn renamed(self, labels: &[u8], tags: &[u8]) -> Self {
        let (label, tag) = (|old: u8| labels[old as usize], |old: u8| tags[old as usize]);
        match self {
            Self::Tagged(t) => Self::Tagged(tag(t)),
            Self::UnderLabel(l) => Self::UnderLabel(label(l)),
            Self::UnderBoth(l, t) => Self::UnderBoth(label(l), tag(t)),
            Self::Beside(l) => Self::Beside(label(l)),
            Self::BeforeHead | Self::AfterHead | Self::Crossed => self,
        }
    }
}

pub(super) fn under(head: Word) -> [Place; 2] {
    let Word { label, tag, .. } = head;
    [Place::UnderLabel(label), Place::UnderBoth(label, tag)]
}

pub(super) fn side(at: usize, word: Word) -> Place {
    if at < word.head as usize { Place::BeforeHead } else { Place::AfterHead }
}
