//! Words whose full stop seldom ends a sentence, found by counting, after Punkt (Kiss and Strunk
//! 2006): they are short, mostly have the stop, and are not followed by what starts sentences.

use std::collections::BTreeSet;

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

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Abbreviations {
    words: BTreeSet<u64>,
    /// Words that have a capital mostly because they start a sentence.
    starters: BTreeSet<u64>,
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
}

#[derive(Default)]
struct Counts {
    all: usize,
    stops: usize,
    inner_stops: usize,
}

fn stem_key(stem: &str, spelling: &Spelling) -> Option<u64> {
    let length = stem.chars().take(LONGEST + 1).count();
    let is_word = stem.starts_with(char::is_alphabetic)
        && !stem.ends_with('.')
        && !stem.contains(|c: char| c.is_ascii() && !c.is_alphabetic() && c != '.');
    let is_initial = length == 1 && stem.starts_with(char::is_uppercase);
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

        let mut capitals = HashMap::<u64, [usize; 2]>::default();
        for rows in corpus.sentences() {
            watch.advance(0)?;
            for row in rows.clone() {
                if let Some(form) = form(row).filter(|form| form.is_capitalised && !form.has_stop) {
                    capitals.entry(form.word).or_default()[usize::from(row == rows.start)] += 1;
                }
            }
        }
        capitals.retain(|_, [inner, first]| *first > fewest && *first > *inner);
        self.starters.extend(capitals.into_keys());

        let (mut counts, mut attached) = (HashMap::<u64, Counts>::default(), HashMap::default());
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
                        !self.starters.contains(&next.word)
                    }
                    // A closing quote may follow the stop that ends a sentence.
                    _ => next + 1 < rows.end,
                };
                counts.stops += 1;
                counts.inner_stops += usize::from(is_inner);
                *attached.entry(stem).or_insert(0) += if has_stop { 1 } else { -1 };
            }
        }
        counts.retain(|&stem, &mut Counts { all, stops, inner_stops }| {
            inner_stops >= fewest
                && inner_stops as f64 >= INNER_SHARE * stops as f64
                && (2 * stops > all || stem == INITIAL)
        });
        if evidence == Evidence::Treebank {
            self.keep_stop = counts.keys().map(|stem| attached[stem]).sum::<i64>() >= 0;
        }
        self.words.extend(counts.into_keys());
        Ok(())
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
            let may_start = caseless[stop] || !next.starts_with(char::is_lowercase);
            if boundaries[first] != Boundary::None
                && stem_key(&stem, spelling).is_some_and(|key| self.words.contains(&key))
                && !(may_start && self.starters.contains(&word(next, spelling)))
            {
                boundaries[stop + 1].continue_sentence();
                if self.keep_stop {
                    boundaries[stop] = Boundary::None;
                }
            }
        }
    }
}
