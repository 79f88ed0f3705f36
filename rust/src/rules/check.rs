//! Finding breaches.

use std::hint::select_unpredictable;

use super::tally::{Evidence, side};
use super::{Labels, Place, Rules, Word, has};
use crate::corpus::{Corpus, UNKNOWN};

/// Finds the arcs that others cross, 64 others at a time. Roots hang from a place before word 1.
#[derive(Default)]
pub struct Crossings {
    /// For each word, a bit for each arc that ends there, and for each that passes just after it.
    arcs: Vec<[u64; 2]>,
    crossed: Vec<bool>,
}

impl Crossings {
    /// Visits the dependent of each crossed arc between two words.
    #[inline(always)]
    pub(super) fn each(&mut self, words: &[Word], mut visit: impl FnMut(usize)) {
        let Self { arcs, crossed } = self;
        crossed.clear();
        crossed.resize(words.len(), false);
        let span = |at: usize| {
            let head = if words[at].head == UNKNOWN { at } else { words[at].head as usize };
            (at.min(head), at.max(head))
        };
        for first in (1..words.len()).step_by(64) {
            arcs.clear();
            arcs.resize(words.len(), [0; 2]);
            for at in first..words.len().min(first + 64) {
                let (left, right) = span(at);
                arcs[left][0] ^= 1 << (at - first);
                arcs[right][0] ^= 1 << (at - first);
            }
            let mut open = 0;
            for [ends, passing] in arcs.iter_mut() {
                open ^= *ends;
                *passing = open;
            }
            for (at, crossed) in crossed.iter_mut().enumerate().skip(1) {
                let (left, right) = span(at);
                let (left, right) = (arcs[left], arcs[right]);
                *crossed |= (left[1] ^ right[1]) & !(left[0] | right[0]) != 0;
            }
        }
        (1..words.len()).filter(|&at| crossed[at] && words[at].is_inner()).for_each(&mut visit);
    }
}

/// Working memory for [`Rules::suspects`].
#[derive(Default)]
pub struct Checker {
    barred: Vec<Labels>,
    crossings: Crossings,
}

/// A word whose label stands where a rule bars it.
pub struct Breach {
    /// Its row in the corpus.
    pub word: usize,
    /// The row of its head, its sibling or the word whose arc crosses its own; or its own again.
    pub other: usize,
    pub rule: String,
    /// How often the treebank has this, and how often it would by chance.
    pub seen: f32,
    pub expected: f32,
}

/// Whether the arcs of two words cross.
#[inline(always)]
fn cross(words: &[Word], one: usize, other: usize) -> bool {
    let ends = |at: usize| (words[at].head.min(at as u32), words[at].head.max(at as u32));
    let ((a, b), (c, d)) = (ends(one), ends(other));
    ((a < c) & (c < b) & (b < d) | (c < a) & (a < d) & (d < b)) & (b.max(d) != UNKNOWN)
}

/// Whether another word's arc crosses that of the word `at`. One that comes from beneath the word's
/// head, and passes over that head alone, does not count: the word plays no part in that.
#[inline(always)]
pub(super) fn tangles(words: &[Word], at: usize, other: usize) -> bool {
    cross(words, at, other)
        && ((other < at) != ((words[other].head as usize) < at)
            || above(words, other).all(|word| word != words[at].head as usize))
}

/// A word's head, that one's head, and so on. Ends even in a cycle.
#[inline(always)]
pub(super) fn above(words: &[Word], at: usize) -> impl Iterator<Item = usize> + Clone {
    let head = |&at: &usize| words[at].is_inner().then(|| words[at].head as usize);
    std::iter::successors(head(&at), head).take(words.len())
}

/// The label of `word` is barred from `place`, where it stands because of `other`, or of itself.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    pub word: usize,
    pub other: usize,
    pub place: Place,
}

impl Rules {
    #[inline(always)]
    pub(super) fn barred_alone(&self, at: usize, word: Word) -> Labels {
        self.own[word.tag as usize][usize::from(at > word.head as usize)]
    }

    #[inline(always)]
    fn barred_under(&self, head: Word) -> Labels {
        self.under[head.label as usize * self.own.len() + head.tag as usize]
    }

    /// Lists a word of each breach, in linear time for all but very long sentences.
    #[inline(always)]
    pub(super) fn suspects(
        &self,
        words: &[Word],
        may_cross: bool,
        checker: &mut Checker,
        found: &mut Vec<usize>,
    ) {
        let Checker { barred, crossings } = checker;
        found.clear();
        barred.clear();
        barred.extend(words.iter().map(|&head| self.barred_under(head)));
        for (at, &word) in words.iter().enumerate().filter(|(_, word)| word.is_inner()) {
            let barred = &mut barred[word.head as usize];
            if has(*barred | self.barred_alone(at, word), word.label) {
                found.push(at);
            }
            *barred |= self.beside[word.label as usize];
        }
        if may_cross {
            crossings.each(words, |at| {
                if has(self.uncrossed, words[at].label) {
                    found.push(at);
                }
            });
        }
    }

    /// The first breach that a word is part of, among those that are `wanted`.
    #[inline(always)]
    pub(super) fn conflict(
        &self,
        words: &[Word],
        at: usize,
        may_cross: bool,
        mut wanted: impl FnMut(Conflict) -> bool,
    ) -> Option<Conflict> {
        let mut found =
            |word, other, place| Some(Conflict { word, other, place }).filter(|&one| wanted(one));
        let (word, untagged) = (words[at], |word| Word { tag: self.names.root().tag, ..word });
        let under = |head: Word, label| {
            if has(self.barred_under(untagged(head)), label) {
                Place::UnderLabel(head.label)
            } else {
                Place::UnderBoth(head.label, head.tag)
            }
        };
        let (below, mut beside) = (self.barred_under(word), 0);
        if word.is_inner() {
            let (head, label) = (word.head as usize, word.label);
            if has(self.barred_alone(at, word), label) {
                let sided = has(self.barred_alone(at, untagged(word)), label);
                let place = if sided { side(at, word) } else { Place::Tagged(word.tag) };
                if let found @ Some(_) = found(at, at, place) {
                    return found;
                }
            }
            if has(self.barred_under(words[head]), label)
                && let found @ Some(_) = found(at, head, under(words[head], label))
            {
                return found;
            }
            beside = self.beside[label as usize];
        }
        for (number, &other) in words.iter().enumerate().skip(1) {
            // Without branches, since it is seldom so.
            let barred = select_unpredictable(other.head as usize == at, below, 0)
                | select_unpredictable((other.head == word.head) & (number != at), beside, 0);
            if !(has(barred, other.label) || may_cross && cross(words, at, number)) {
                continue;
            }
            let conflict = if has(barred, other.label) && other.head == word.head {
                let (first, second) = (number.min(at), number.max(at));
                found(second, first, Place::Beside(words[first].label))
            } else if has(barred, other.label) {
                found(number, at, under(word, other.label))
            } else {
                [(at, number), (number, at)].into_iter().find_map(|(own, other)| {
                    let barred = words[own].is_inner() && has(self.uncrossed, words[own].label);
                    (barred && tangles(words, own, other))
                        .then(|| found(own, other, Place::Crossed))?
                })
            };
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    /// Each word that breaks a rule, once.
    pub fn breaches(&self, corpus: &Corpus) -> Vec<Breach> {
        let (mut checker, mut suspects, mut breaches) =
            (Checker::default(), Vec::new(), Vec::new());
        self.names.each_sentence(corpus, |first, words| {
            self.suspects(words, true, &mut checker, &mut suspects);
            suspects.sort_unstable();
            suspects.dedup();
            let conflicts = suspects
                .iter()
                .filter_map(|&at| self.conflict(words, at, true, |one| one.word == at));
            breaches.extend(conflicts.map(|Conflict { word, other, place }| {
                let label = words[word].label;
                let Evidence { seen, expected } = self.tally.evidence(place, label);
                let (word, other) = (first + word - 1, first + other - 1);
                Breach { word, other, rule: self.describe(label, place), seen, expected }
            }));
        });
        breaches
    }

    fn describe(&self, own: u8, place: Place) -> String {
        let label = |number: u8| self.names.labels.get(number as usize).map_or("_", String::as_str);
        let tag = |number: u8| self.names.tags.get(number as usize).map_or("_", String::as_str);
        let place = match place {
            Place::Tagged(t) => format!("on a word tagged {}", tag(t)),
            Place::BeforeHead => "before its head".to_owned(),
            Place::AfterHead => "after its head".to_owned(),
            Place::UnderLabel(l) => format!("under a word labelled {}", label(l)),
            Place::UnderBoth(l, t) => {
                format!("under a word tagged {} and labelled {}", tag(t), label(l))
            }
            Place::Beside(l) if l == own => "twice under one head".to_owned(),
            Place::Beside(l) => format!("under the same head as {}", label(l)),
            Place::Crossed => "on an arc that crosses another".to_owned(),
        };
        format!("{} {place}", label(own))
    }
}
