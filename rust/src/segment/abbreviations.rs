//! Words whose full stop seldom ends a sentence, found by counting, after Punkt (Kiss and Strunk
//! 2006): they are short, mostly have the stop, and are not followed by what starts sentences.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Boundary;
use super::look::plain;
use super::pieces::{Pieces, Spacing};
use super::vocabulary::word;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::lexicon::Spelling;
use crate::watch::Watch;

/// In characters, with any inner stops.
const LONGEST: usize = 7;
/// The key of every single capital.
const INITIAL: u64 = 0;
/// At least this share of an abbreviation's stops must lie inside a sentence.
const INNER_SHARE: f64 = 0.75;

/// How far the sentence ends of a corpus can be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Treebank,
    Raw,
}

/// What one corpus shows.
#[derive(Clone, Serialize, Deserialize)]
struct Findings {
    /// Each abbreviation, and whether a sentence goes on even before a capital, as after a title.
    words: BTreeMap<u64, bool>,
    /// Words that have a capital mostly because they start a sentence.
    starters: BTreeSet<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Abbreviations {
    /// The treebank's come first, and are kept apart so that raw text cannot undo them.
    findings: Vec<Findings>,
    /// Whether the treebank writes the stop as part of the token.
    keep_stop: bool,
}

/// What counting needs to know of a distinct form.
struct Form {
    word: u64,
    /// Its key without a final stop, if it could be an abbreviation.
    stem: Option<u64>,
    has_stop: bool,
    is_stop: bool,
    is_capitalised: bool,
    is_small: bool,
    is_word: bool,
}

#[derive(Default)]
struct Counts {
    all: usize,
    /// The stops that are part of its token, less those that are not.
    attached: i64,
    stops: Stops,
    /// Before a word that could start a sentence.
    before_capitals: Stops,
}

/// How often a word is written in each way.
#[derive(Default)]
struct Cases {
    small: usize,
    capital_inside: usize,
    capital_first: usize,
}

#[derive(Default)]
struct Stops {
    all: usize,
    inner: usize,
}

impl Stops {
    fn add(&mut self, is_inner: bool) {
        self.all += 1;
        self.inner += usize::from(is_inner);
    }

    fn are_inner(&self, fewest: usize) -> bool {
        self.inner >= fewest && self.inner as f64 >= INNER_SHARE * self.all as f64
    }
}

fn stem_key(stem: &str, spelling: &Spelling) -> Option<u64> {
    let length = stem.chars().take(LONGEST + 1).count();
    let is_word = stem.starts_with(char::is_alphabetic)
        && !stem.ends_with('.')
        && !stem.contains(|c: char| c.is_ascii() && !c.is_alphabetic() && c != '.');
    let is_capital = |part: &str| part.parse().is_ok_and(char::is_uppercase);
    let is_initial = stem.split('.').all(is_capital);
    (is_word && length <= LONGEST).then(|| if is_initial { INITIAL } else { word(stem, spelling) })
}

impl Form {
    fn new(form: &str, spelling: &Spelling) -> Self {
        let text = plain(form, spelling);
        let stem = text.strip_suffix('.');
        Self {
            // Running text comes in pieces, of which `L'` has the first.
            word: word(text.split(['\'', '-']).next().unwrap_or_default(), spelling),
            stem: stem_key(stem.unwrap_or(&text), spelling),
            has_stop: stem.is_some(),
            is_stop: stem == Some(""),
            is_small: text.starts_with(char::is_lowercase),
            is_word: text.starts_with(char::is_alphabetic),
            is_capitalised: text.starts_with(char::is_uppercase),
        }
    }
}

impl Abbreviations {
    /// Adds what `corpus` shows. Its stops may be tokens or parts of tokens.
    pub fn learn(
        &mut self,
        corpus: &Corpus,
        evidence: Evidence,
        spelling: &Spelling,
        watch: &Watch,
    ) -> Result<()> {
        let forms = Vec::from_iter(corpus.form().values.iter().map(|f| Form::new(f, spelling)));
        let form = |row: usize| forms.get(*corpus.form().codes.get(row)? as usize);
        let fewest = if evidence == Evidence::Raw { 4 } else { 1 };

        let mut cases = HashMap::<u64, Cases>::default();
        for rows in corpus.sentences() {
            watch.advance(0)?;
            for row in rows.clone() {
                let Some(form) = form(row).filter(|form| !form.has_stop) else { continue };
                let cases = cases.entry(form.word).or_default();
                cases.small += usize::from(form.is_small);
                cases.capital_first += usize::from(form.is_capitalised && row == rows.start);
                cases.capital_inside += usize::from(form.is_capitalised && row > rows.start);
            }
        }
        let is_starter = |cases: &Cases| cases.capital_first > cases.capital_inside.max(fewest);
        let is_name = |word| {
            cases.get(&word).is_none_or(|all| !is_starter(all) && all.small <= all.capital_inside)
        };

        let mut counts = HashMap::<u64, Counts>::default();
        for rows in corpus.sentences() {
            watch.advance(0)?;
            for row in rows.clone() {
                let Some(&Form { stem: Some(stem), has_stop, .. }) = form(row) else { continue };
                let counts = counts.entry(stem).or_default();
                counts.all += 1;
                if !has_stop && !form(row + 1).is_some_and(|next| next.is_stop) {
                    continue;
                }
                let next = row + 2 - usize::from(has_stop);
                // A name after the stop speaks against a sentence end that a program has guessed.
                let is_inner = match form(next) {
                    Some(next) if evidence == Evidence::Raw && next.is_capitalised => {
                        is_name(next.word)
                    }
                    Some(word) if word.is_word => next < rows.end,
                    // A closing quote may follow the stop that ends a sentence.
                    _ => next + 1 < rows.end,
                };
                counts.stops.add(is_inner);
                if form(next).is_some_and(|next| next.is_word && !next.is_small) {
                    counts.before_capitals.add(is_inner);
                }
                counts.attached += if has_stop { 1 } else { -1 };
            }
        }
        // A single capital is an initial, unless its stop mostly ends a sentence.
        let Stops { all, inner } = counts.remove(&INITIAL).unwrap_or_default().before_capitals;
        let initial =
            (evidence == Evidence::Treebank && 2 * inner + 1 >= all).then_some((INITIAL, true));
        counts
            .retain(|_, Counts { all, stops, .. }| stops.are_inner(fewest) && 2 * stops.all > *all);
        if evidence == Evidence::Treebank {
            self.keep_stop = counts.values().map(|counts| counts.attached).sum::<i64>() >= 0;
        }
        let words =
            counts.into_iter().map(|(stem, all)| (stem, all.before_capitals.are_inner(fewest)));
        let starters =
            cases.iter().filter(|(_, cases)| is_starter(cases)).map(|(&word, _)| word).collect();
        self.findings.push(Findings { words: words.chain(initial).collect(), starters });
        Ok(())
    }

    /// Adds what raw text showed to `earlier`.
    pub fn inherit(&mut self, earlier: &Self) {
        self.findings.extend(earlier.findings.iter().skip(1).cloned());
    }

    /// Goes on with the sentence after each abbreviation, unless a word that starts sentences
    /// follows: that case is left to the model.
    pub fn apply(
        &self,
        pieces: &Pieces,
        caseless: &[bool],
        spelling: &Spelling,
        boundaries: &mut [Boundary],
    ) {
        let all = &pieces.all;
        let stops = Vec::from_iter(pieces.plain.iter().map(|text| text == "."));
        for stop in (1..all.len().saturating_sub(1)).filter(|&at| stops[all[at].code as usize]) {
            let next = pieces.text_of(stop + 1);
            if all[stop].before != Spacing::Nothing
                || all[stop + 1].before < Spacing::Space
                || all[stop + 1].before == Spacing::Paragraph
                || !next.starts_with(char::is_alphanumeric)
            {
                continue;
            }
            // Back over the inner stops of `e.g.`
            let mut first = stop - 1;
            while stop - first < LONGEST
                && all[first].before == Spacing::Nothing
                && pieces.is_glued(first - 1, ".")
            {
                first -= 2;
            }
            let stem = String::from_iter((first..stop).map(|at| pieces.text_of(at)));
            // The last of `J.-P.`
            let is_joined =
                pieces.is_glued(first.saturating_sub(1), "-") && pieces.is_glued(first - 2, ".");
            let may_start = caseless[stop] || !next.starts_with(char::is_lowercase);
            let Some(key) = stem_key(&stem, spelling) else { continue };
            let goes_on = |Findings { words, starters }: &Findings| match words.get(&key) {
                Some(&is_title) if may_start => {
                    (is_title || next.starts_with(char::is_numeric))
                        && !starters.contains(&word(next, spelling))
                }
                found => found.is_some(),
            };
            if (is_joined || boundaries[first] != Boundary::None)
                && self.findings.iter().any(goes_on)
            {
                boundaries[stop + 1].continue_sentence();
                if self.keep_stop {
                    boundaries[stop] = Boundary::None;
                }
            }
        }
    }
}
