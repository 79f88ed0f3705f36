//! Finding breaches.

use super::tally::{Evidence, side, under};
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

#[inline(always)]
fn cross((word, head): (u32, u32), (other, its_head): (u32, u32)) -> bool {
    let (a, b, c, d) = (word.min(head), word.max(head), other.min(its_head), other.max(its_head));
    (a < c) & (c < b) & (b < d) | (c < a) & (a < d) & (d < b)
}

impl Rules {
    #[inline(always)]
    fn barred_alone(&self, at: usize, word: Word) -> Labels {
        self.own[word.tag as usize][usize::from(at > word.head as usize)]
    }

    #[inline(always)]
    fn barred_under(&self, head: Word) -> Labels {
        self.under[head.label as usize * self.own.len() + head.tag as usize]
    }

    /// Lists a word of each breach, in linear time for all but very long sentences.
    #[inline(always)]
    pub(super) fn suspects(&self, words: &[Word], checker: &mut Checker, found: &mut Vec<usize>) {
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
        crossings.each(words, |at| {
            if has(self.uncrossed, words[at].label) {
                found.push(at);
            }
        });
    }

    /// Visits each breach that a word is part of, as the word whose label is barred, the other
    /// word (or the same), and the places in question.
    #[inline(always)]
    pub(super) fn conflicts(
        &self,
        words: &[Word],
        at: usize,
        mut visit: impl FnMut(usize, usize, &[Place]),
    ) {
        let word = words[at];
        let (below, mut beside, mut uncrossed) = (self.barred_under(word), 0, false);
        if word.is_inner() {
            let head = word.head as usize;
            if has(self.barred_alone(at, word), word.label) {
                visit(at, at, &[Place::Tagged(word.tag), side(at, word)]);
            }
            if has(self.barred_under(words[head]), word.label) {
                visit(at, head, &under(words[head]));
            }
            (beside, uncrossed) =
                (self.beside[word.label as usize], has(self.uncrossed, word.label));
        }
        for (number, &other) in words.iter().enumerate().skip(1) {
            if other.head as usize == at && has(below, other.label) {
                visit(number, at, &under(word));
            }
            if other.head == word.head && has(beside, other.label) && number != at {
                visit(
                    number.max(at),
                    number.min(at),
                    &[Place::Beside(words[number.min(at)].label)],
                );
            }
            if cross((at as u32, word.head), (number as u32, other.head))
                && word.head.max(other.head) != UNKNOWN
            {
                if uncrossed {
                    visit(at, number, &[Place::Crossed]);
                }
                if other.head != 0 && has(self.uncrossed, other.label) {
                    visit(number, at, &[Place::Crossed]);
                }
            }
        }
    }

    /// Each word that breaks a rule, once, with the rule that has the most evidence.
    pub fn breaches(&self, corpus: &Corpus) -> Vec<Breach> {
        let (mut checker, mut suspects, mut breaches) =
            (Checker::default(), Vec::new(), Vec::new());
        self.names.each_sentence(corpus, |first, words| {
            self.suspects(words, &mut checker, &mut suspects);
            suspects.sort_unstable();
            suspects.dedup();
            for &at in &suspects {
                let label = words[at].label;
                let mut worst: Option<(f32, usize, Place, Evidence)> = None;
                self.conflicts(words, at, |barred, other, places| {
                    for &place in places.iter().filter(|_| barred == at) {
                        let evidence = self.tally.evidence(place, label);
                        let surprise = (evidence.expected + 1.0) / (evidence.seen + 0.1);
                        if worst.is_none_or(|(most, ..)| surprise > most) {
                            worst = Some((surprise, other, place, evidence));
                        }
                    }
                });
                breaches.extend(worst.map(|(_, other, place, Evidence { seen, expected })| {
                    let (word, other) = (first + at - 1, first + other - 1);
                    Breach { word, other, rule: self.describe(label, place), seen, expected }
                }));
            }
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
            Place::UnderTag(t) => format!("under a word tagged {}", tag(t)),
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
