//! Tokens that hold several words: a dictionary, context where that offers a choice, and learned
//! edits for unseen tokens.
//!
//! An analysis is a token's words in small letters. Between them stand tabs if they form a
//! multiword token, and line feeds if they are tokens of their own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::clitics::Clitics;
use super::gold::{GoldText, GoldToken};
use super::look::{Look, key_of, plain};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::learn::{Perceptron, Scorer, Weights, best, seeded};
use crate::lexicon::{Spelling, WordType, hash_text, mix};
use crate::rewrite::{Example, Rewriter, SEPARATORS, Word};
use crate::watch::Watch;

/// The most analyses of one token that context chooses from.
const CHOICES: usize = 4;
/// Longer tokens, in bytes, stay whole.
const LONGEST_TOKEN: usize = 400;
const EPOCHS: usize = 10;
const MARGIN: i32 = 10;
const MODEL_BYTES: usize = 1 << 20;

/// The words of a token, spelt to match it.
pub struct Expansion {
    pub words: Vec<String>,
    pub is_multiword: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Expander {
    /// The analyses, commonest first, of the tokens that the rewriter would not get right.
    pub dictionary: BTreeMap<String, Vec<String>>,
    pub rewriter: Rewriter,
    pub context: Weights,
    pub clitics: Clitics,
}

/// The analysis of a token that the dictionary lacks.
fn guess(rewriter: &Rewriter, clitics: &Clitics, key: &str) -> String {
    let analysis = rewriter.rewrite(unseen(key));
    if analysis.contains(SEPARATORS) { analysis } else { clitics.split(key).unwrap_or(analysis) }
}

fn unseen(key: &str) -> Word<'_> {
    Word { text: key, group: 0, clues: &[], offers: &[] }
}

/// A token with the two on each side of it.
pub type Window<'a> = [&'a str; 5];

pub fn window<'a>(at: usize, token: impl Fn(usize) -> Option<&'a str>) -> Window<'a> {
    [-2, -1, 0, 1, 2].map(|by| token(at.wrapping_add_signed(by)).unwrap_or_default())
}

fn context_features(window: Window, spelling: &Spelling) -> Vec<u64> {
    let window = window.map(|text| plain(text, spelling));
    let [b, a, this, x, y] = std::array::from_fn(|at| {
        // Words in capitals only are read as if in small letters.
        let text = &window[at];
        let keeps_case = spelling.literal || text.contains(char::is_lowercase);
        Look::new(
            &if keeps_case { text.clone() } else { spelling.lowercase(text).into() },
            spelling,
        )
    });
    let before = WordType::new(&window[1], spelling, None);
    let [short, long] = [1, 3].map(|count| hash_text(before.suffix(count)));
    let values = [
        0,
        this.shape,
        a.word,
        x.word,
        b.word,
        y.word,
        a.ending,
        x.ending,
        a.shape,
        x.shape,
        short,
        long,
        mix(a.word, b.word),
        mix(a.ending, b.word),
        mix(a.shape, b.word),
        mix(a.shape, b.shape),
    ];
    (0..).zip(values).map(|(number, value)| mix(this.word ^ number, value)).collect()
}

impl Expander {
    /// `None` if no token of the treebank needs splitting.
    pub fn train(
        corpus: &Corpus,
        gold: &GoldText,
        groups: &[&[GoldToken]],
        spelling: &Spelling,
        seed: u64,
        watch: &Watch,
    ) -> Result<Option<Self>> {
        let rows_of = |group: &[GoldToken]| group[0].rows.start..group[group.len() - 1].rows.end;
        if groups.iter().all(|group| rows_of(group).len() == 1) {
            return Ok(None);
        }
        let form = |row| corpus.form().get(row).unwrap_or_default();
        let mut tokens = Vec::new();
        // For each token and analysis: how often it occurs, and the part of speech of its stem.
        let mut seen: BTreeMap<String, BTreeMap<String, (usize, u8)>> = BTreeMap::new();
        for &group in groups {
            let token = &gold.text[group[0].span.start..group[group.len() - 1].span.end];
            let separator = if group.iter().any(|token| token.is_multiword) { "\t" } else { "\n" };
            let words = rows_of(group).map(|row| key_of(form(row), spelling));
            let analysis = words.collect::<Vec<_>>().join(separator);
            let stem = rows_of(group).max_by_key(|&row| form(row).len());
            let kind = stem.and_then(|row| corpus.upos.get(row)).map_or(0, hash_text) as u8;
            seen.entry(key_of(token, spelling))
                .or_default()
                .entry(analysis.clone())
                .or_insert((0, kind))
                .0 += 1;
            tokens.push((token, analysis));
        }
        let examples: Vec<Example> = (seen.iter())
            .flat_map(|(key, analyses)| {
                analyses.iter().map(|(target, &(_, kind))| Example {
                    word: unseen(key),
                    target,
                    kind,
                })
            })
            .collect();
        let rewriter = Rewriter::train(&examples, seed, watch)?;

        let ranked = |(key, counts): (String, BTreeMap<String, (usize, u8)>)| {
            let mut analyses: Vec<String> = counts.keys().cloned().collect();
            analyses.sort_by_key(|analysis| Reverse(counts[analysis].0));
            analyses.truncate(CHOICES);
            (key, analyses)
        };
        let mut dictionary = BTreeMap::from_iter(seen.into_iter().map(ranked));
        let clitics = Clitics::learn(dictionary.iter().map(|(key, all)| (&**key, &*all[0])));
        dictionary.retain(|key, analyses| *analyses != [guess(&rewriter, &clitics, key)]);
        let context = learn_context(&dictionary, &tokens, spelling, seed, watch)?;
        Ok(Some(Self { dictionary, rewriter, context, clitics }))
    }

    /// What a token may stand for, where `None` is just itself.
    pub fn options(&self, token: &str, spelling: &Spelling) -> Vec<Option<Expansion>> {
        let key = key_of(token, spelling);
        let spell = |analysis: &String| spell(token, &key, analysis, spelling);
        match self.dictionary.get(&key) {
            Some(analyses) => analyses.iter().map(spell).collect(),
            None => vec![spell(&guess(&self.rewriter, &self.clitics, &key))],
        }
    }

    /// Which of its `count` options the token in the middle of the window stands for.
    pub fn choose(&self, window: Window, count: usize, spelling: &Spelling) -> usize {
        let mut scores = Vec::new();
        self.context.score(&context_features(window, spelling), &mut scores);
        scores.truncate(count);
        best(&scores)
    }
}

fn learn_context(
    dictionary: &BTreeMap<String, Vec<String>>,
    tokens: &[(&str, String)],
    spelling: &Spelling,
    seed: u64,
    watch: &Watch,
) -> Result<Weights> {
    let example = |(at, (token, analysis)): (usize, &(&str, String))| {
        let analyses =
            dictionary.get(&key_of(token, spelling)).filter(|analyses| analyses.len() > 1)?;
        let right = analyses.iter().position(|other| other == analysis)?;
        let window = window(at, |at| Some(tokens.get(at)?.0));
        // In small letters too, so that the choice does not hang on a capital.
        let lower = window.map(|text| spelling.lowercase(text));
        let views = [window, lower.each_ref().map(String::as_str)];
        Some(views.map(|window| (context_features(window, spelling), right, analyses.len())))
    };
    let mut examples: Vec<_> = tokens.iter().enumerate().filter_map(example).flatten().collect();
    let (mut model, mut rng, mut scores) = (Perceptron::new(CHOICES), seeded(seed), Vec::new());
    for _ in 0..EPOCHS {
        watch.advance(0)?;
        examples.shuffle(&mut rng);
        for (features, right, count) in &examples {
            model.score(features, &mut scores);
            scores[*right] -= MARGIN;
            let guess = best(&scores[..*count]);
            if guess != *right {
                model.update(features, *right, guess);
            }
            model.tick();
        }
    }
    Ok(model.freeze(MODEL_BYTES))
}

/// The words of an analysis: as slices of the token where they spell its start or end, and
/// otherwise in its case.
fn spell(token: &str, key: &str, analysis: &str, spelling: &Spelling) -> Option<Expansion> {
    if !analysis.contains(SEPARATORS)
        || token.len() > LONGEST_TOKEN
        || token.contains(char::is_whitespace)
        || analysis.split(SEPARATORS).any(str::is_empty)
    {
        return None;
    }
    // Where each grapheme starts in the key and in the token. Invisible ones go with the last.
    let is_aligned = key == token || token.is_ascii();
    let in_key = |at: usize| if is_aligned { at } else { key_of(&token[..at], spelling).len() };
    let starts = token.grapheme_indices(true).skip(1).map(|(at, _)| (in_key(at), at));
    let mut places = BTreeMap::from_iter(starts);
    places.extend([(0, 0), (key.len(), token.len())]);
    let slice = |start: usize, word: &str| {
        let end = start + word.len();
        let span = *places.get(&start)?..*places.get(&end)?;
        let text = token.get(span).filter(|text| !text.is_empty())?;
        (key.get(start..end)?.replace('ς', "σ") == word.replace('ς', "σ")).then(|| text.to_owned())
    };

    let mut parts = Vec::from_iter(analysis.split(SEPARATORS)).into_iter();
    let (mut front, mut back, mut rest) = (Vec::new(), Vec::new(), 0..key.len());
    while let Some(&word) = parts.as_slice().first()
        && let Some(text) = slice(rest.start, word)
    {
        front.push(text);
        rest.start += word.len();
        parts.next();
    }
    while let Some(&word) = parts.as_slice().last()
        && word.len() <= rest.len()
        && let Some(text) = slice(rest.end - word.len(), word)
    {
        back.push(text);
        rest.end -= word.len();
        parts.next_back();
    }
    let is_multiword = analysis.contains('\t');
    if !is_multiword && (parts.len() > 0 || !rest.is_empty()) {
        return None;
    }
    let plain = plain(token, spelling);
    let in_capitals =
        plain.matches(char::is_uppercase).count() > 1 && !plain.contains(char::is_lowercase);
    for word in parts {
        let word = spelling.as_written(word);
        front.push(match &*word {
            word if in_capitals => spelling.uppercase(word),
            word if front.is_empty() && plain.starts_with(char::is_uppercase) => {
                spelling.capitalised(word)
            }
            word => word.to_owned(),
        });
    }
    front.extend(back.into_iter().rev());
    Some(Expansion { words: front, is_multiword })
}
