//! From counts to rules.

use std::cmp::Reverse;

use super::tally::{Evidence, Tally, under};
use super::{Labels, MOST_NAMES, Names, Place, Rules, Word, has};
use crate::corpus::{Column, UNKNOWN};
use crate::learn::{Role, Sources};

/// What happens at most this share of the times that chance would have it, all but never happens.
pub const TOLERANCE: f32 = 0.01;
/// How often a label must be expected in a place for its absence to be a rule.
const MANY: f32 = 4.0;
/// With this many expected in the gold trees, other trees cannot overturn a rule.
const CERTAIN: f32 = 20.0;
/// Other trees make no rule that the gold ones break more than this share of the times expected.
const GOLD_TOLERANCE: f32 = 0.1;
/// A place that lacks labels of this share of all words takes no new ones, however rare.
const CHOOSY: f32 = 0.7;

impl Rules {
    /// Learns from the gold trees. Related ones, and those behind the `earlier` rules, only add
    /// evidence where the gold ones have too little. Taught trees are ignored.
    pub fn learn(sources: &Sources, earlier: Option<&Rules>, tolerance: f32) -> Self {
        let gold = sources.gold();
        let xpos = !gold.upos.has_any();
        let earlier = earlier.filter(|earlier| earlier.names.xpos == xpos);
        let mut names = Names { labels: Vec::new(), tags: Vec::new(), xpos };
        names.labels = commonest(&gold.deprel, earlier.map(|rules| &rules.names.labels));
        names.tags = commonest(names.tags_of(&gold), earlier.map(|rules| &rules.names.tags));
        let (labels, tags) =
            (places(&names.labels, &names.labels), places(&names.tags, &names.tags));

        let own = Tally::of(&gold, &names);
        let mut all = own.clone();
        for related in sources.all().iter().filter(|source| source.role == Role::Related) {
            all.include(&Tally::of(&related.trees, &names), &labels, &tags);
        }
        if let Some(Rules { names: old, tally, .. }) = earlier {
            all.include(
                tally,
                &places(&old.labels, &names.labels),
                &places(&old.tags, &names.tags),
            );
        }
        let families = families(&names.labels);
        let judge =
            Judge { grouped: all.grouped(&families, &tags), own, all, families, tags, tolerance };
        judge.rules(names)
    }
}

/// The column's values, commonest first, then those of `more` that it lacks.
fn commonest(column: &Column, more: Option<&Vec<String>>) -> Vec<String> {
    let mut counts = vec![0usize; column.values.len()];
    let codes = column.codes_in(&column.values);
    codes.iter().filter(|&&code| code != UNKNOWN).for_each(|&code| counts[code as usize] += 1);
    let mut used = Vec::from_iter(counts.into_iter().map(Reverse).zip(column.values.iter()));
    used.retain(|(count, _)| count.0 > 0);
    used.sort_unstable();
    let mut names = Vec::new();
    for name in used.into_iter().map(|(_, name)| name).chain(more.into_iter().flatten()) {
        if names.len() < MOST_NAMES && !names.contains(name) {
            names.push(name.clone());
        }
    }
    names
}

/// The number in `new` of each name in `old`, and last that of any other name.
fn places(old: &[String], new: &[String]) -> Vec<u8> {
    let place = |name| new.iter().position(|other| other == name).unwrap_or(new.len());
    old.iter().map(place).chain([new.len()]).map(|place| place as u8).collect()
}

/// For each label, the first one that is the same up to a colon.
fn families(labels: &[String]) -> Vec<u8> {
    let stem = |label: &String| label.split(':').next().unwrap_or_default().to_owned();
    let stems = Vec::from_iter(labels.iter().map(stem));
    places(&stems, &stems)
}

struct Judge {
    own: Tally,
    all: Tally,
    /// `all`, by families of labels.
    grouped: Tally,
    families: Vec<u8>,
    tags: Vec<u8>,
    tolerance: f32,
}

impl Judge {
    fn is_absent(&self, Evidence { seen, expected }: Evidence, many: f32) -> bool {
        expected >= many && seen <= self.tolerance * expected
    }

    fn barred(&self, place: Place) -> Labels {
        let labels = 0..self.families.len() as u8 - 1;
        let all = Vec::from_iter(labels.clone().map(|label| self.all.evidence(place, label)));
        let expected = |unseen: bool| -> f32 {
            all.iter().filter(|one| !unseen || one.seen == 0.0).map(|one| one.expected).sum()
        };
        let choosy = expected(true) >= CERTAIN.max(CHOOSY * expected(false));
        let barred = labels.filter(|&label| {
            let (own, all) = (self.own.evidence(place, label), all[label as usize]);
            let family = self
                .grouped
                .evidence(place.renamed(&self.families, &self.tags), self.families[label as usize]);
            let absent = self.is_absent(all, MANY)
                || all.seen == 0.0 && (choosy || self.is_absent(family, MANY));
            absent && own.seen <= GOLD_TOLERANCE * own.expected || self.is_absent(own, CERTAIN)
        });
        barred.map(|label| 1 << label).sum()
    }

    fn rules(self, names: Names) -> Rules {
        let Word { label: other_label, tag: other_tag, .. } = names.root();
        let barred = |place| match place {
            Place::Tagged(tag) | Place::UnderTag(tag) | Place::UnderBoth(_, tag)
                if tag == other_tag =>
            {
                0
            }
            Place::Beside(label) | Place::UnderLabel(label) | Place::UnderBoth(label, _)
                if label == other_label =>
            {
                0
            }
            _ => self.barred(place),
        };
        let sides = [Place::BeforeHead, Place::AfterHead].map(barred);
        let own = (0..=other_tag).map(|tag| sides.map(|side| side | barred(Place::Tagged(tag))));
        let heads = (0..=other_label)
            .flat_map(|label| (0..=other_tag).map(move |tag| Word { head: UNKNOWN, label, tag }));
        let under = heads.map(|head| under(head).into_iter().fold(0, |all, at| all | barred(at)));
        let one_way = Vec::from_iter((0..=other_label).map(|label| barred(Place::Beside(label))));
        let beside = (0..).zip(&one_way).map(|(label, own)| {
            (0..)
                .zip(&one_way)
                .fold(*own, |all, (at, &other)| all | Labels::from(has(other, label)) << at)
        });
        Rules {
            own: own.collect(),
            under: under.collect(),
            beside: beside.collect(),
            uncrossed: barred(Place::Crossed),
            names,
            tally: self.all,
        }
    }
}
