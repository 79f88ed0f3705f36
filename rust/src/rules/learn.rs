//! From counts to rules.

use std::cmp::Reverse;

use super::tally::{Evidence, Tally, under};
use super::{Labels, MOST_LABELS, MOST_TAGS, Names, Place, Rules, Word, has, places};
use crate::corpus::{Column, UNKNOWN};
use crate::learn::{Role, Sources};

/// What happens at most this share of the times that chance would have it, all but never happens.
pub const TOLERANCE: f32 = 0.003;
/// The same for a label twice under one head, where the parsers' own scores are of least use.
const REPEAT_TOLERANCE: f32 = 0.06;
/// With this many expected in the gold trees, other trees cannot overturn a rule.
const CERTAIN: f32 = 20.0;
/// Other trees make no rule that the gold ones break more than this share of the times expected.
const GOLD_TOLERANCE: f32 = 0.1;
/// A tag or head that lacks labels worth this share of all words, and this many of its own, takes
/// no new ones however rare they are.
const CLOSED_SHARE: f32 = 0.5;
const CLOSED_WORDS: f32 = 12.0;

/// How often a label must be expected in a place for its absence to be a rule. Most tags and heads
/// lack many labels by accident, so they need more, and a head's label alone must be closed.
fn many(place: Place) -> f32 {
    match place {
        Place::BeforeHead | Place::AfterHead | Place::Beside(_) | Place::Crossed => 3.0,
        Place::Tagged(_) => 12.0,
        Place::UnderBoth(..) => 30.0,
        Place::UnderLabel(_) => f32::INFINITY,
    }
}

impl Rules {
    /// Learns from the gold trees. Related ones, and those behind the `earlier` rules, only add
    /// evidence where the gold ones have too little. Taught trees are ignored.
    pub fn learn(sources: &Sources, earlier: Option<&Rules>, tolerance: f32) -> Self {
        let gold = sources.gold();
        let xpos = !gold.upos.has_any();
        let earlier = earlier.filter(|earlier| earlier.names.xpos == xpos);
        let mut names = Names { labels: Vec::new(), tags: Vec::new(), xpos };
        names.labels =
            commonest(&gold.deprel, earlier.map(|rules| &rules.names.labels), MOST_LABELS);
        names.tags =
            commonest(names.tags_of(&gold), earlier.map(|rules| &rules.names.tags), MOST_TAGS);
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
fn commonest(column: &Column, more: Option<&Vec<String>>, most: usize) -> Vec<String> {
    let mut counts = vec![0usize; column.values.len()];
    let codes = column.codes_in(&column.values);
    codes.iter().filter(|&&code| code != UNKNOWN).for_each(|&code| counts[code as usize] += 1);
    let mut used = Vec::from_iter(counts.into_iter().map(Reverse).zip(column.values.iter()));
    used.retain(|(count, _)| count.0 > 0);
    used.sort_unstable();
    let mut names = Vec::new();
    for name in used.into_iter().map(|(_, name)| name).chain(more.into_iter().flatten()) {
        if names.len() < most && !names.contains(name) {
            names.push(name.clone());
        }
    }
    names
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
    fn barred(&self, place: Place) -> Labels {
        let labels = 0..self.families.len() as u8 - 1;
        let of_families = place.renamed(&self.families, &self.tags);
        let is_absent = |label: u8, Evidence { seen, expected }, many: f32| {
            let repeats = of_families == Place::Beside(self.families[label as usize]);
            let least = if repeats { REPEAT_TOLERANCE } else { 0.0 };
            expected >= many && seen <= self.tolerance.max(least) * expected
        };
        let (mut lacking, mut whole) = (0.0, 0.0);
        for label in labels.clone() {
            let all = self.all.evidence(place, label);
            whole += all.expected;
            lacking += if is_absent(label, all, 0.0) { all.expected } else { 0.0 };
        }
        let closed = matches!(place, Place::Tagged(_) | Place::UnderLabel(_))
            && lacking >= CLOSED_WORDS.max(CLOSED_SHARE * whole);
        let many = if closed { 0.0 } else { many(place) };
        let barred = labels.filter(|&label| {
            let (own, all) = (self.own.evidence(place, label), self.all.evidence(place, label));
            let family = self.grouped.evidence(of_families, self.families[label as usize]);
            let absent =
                is_absent(label, all, many) || all.seen == 0.0 && is_absent(label, family, many);
            absent && own.seen <= GOLD_TOLERANCE * own.expected
                || is_absent(label, own, many.max(CERTAIN))
        });
        barred.map(|label| 1 << label).sum()
    }

    fn rules(self, names: Names) -> Rules {
        let Word { label: other_label, tag: other_tag, .. } = names.root();
        let barred = |place| match place {
            Place::Tagged(tag) | Place::UnderBoth(_, tag) if tag == other_tag => 0,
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
        let beside = (0..=other_label).zip(&one_way).map(|(label, own)| {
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
