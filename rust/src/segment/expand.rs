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

use super::boundaries::Look;
use super::gold::{GoldText, GoldToken};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::learn::{Perceptron, Scorer, Weights, best, seeded};
use crate::lexicon::{WordType, composed, hash_text, mix};
use crate::rewrite::{Example, Rewriter, SEPARATORS, Word, capitalised};
use crate::watch::Watch;

/// The most analyses of one token that context chooses from.
const CHOICES: usize = 4;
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
    dictionary: BTreeMap<String, Vec<String>>,
    rewriter: Rewriter,
    context: Weights,
}

fn key_of(token: &str) -> String {
    composed(token).to_lowercase()
}

fn unseen(key: &str) -> Word<'_> {
    Word { text: key, group: 0, clues: &[] }
}

/// A token with the two on each side of it.
pub type Window<'a> = [&'a str; 5];

pub fn window<'a>(at: usize, token: impl Fn(usize) -> Option<&'a str>) -> Window<'a> {
    [-2, -1, 0, 1, 2].map(|by| token(at.wrapping_add_signed(by)).unwrap_or_default())
}

fn context_features(window: Window) -> Vec<u64> {
    let [b, a, this, x, y] = window.map(Look::new);
    let before = WordType::plain(window[1]);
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
            let analysis = key_of(&rows_of(group).map(form).collect::<Vec<_>>().join(separator));
            let stem = rows_of(group).max_by_key(|&row| form(row).len());
            let kind = stem.and_then(|row| corpus.upos.get(row)).map_or(0, hash_text) as u8;
            seen.entry(key_of(token))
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

        let mut dictionary = BTreeMap::new();
        for (key, counts) in seen {
            let mut analyses: Vec<String> = counts.keys().cloned().collect();
            analyses.sort_by_key(|analysis| Reverse(counts[analysis].0));
            analyses.truncate(CHOICES);
            if analyses != [rewriter.rewrite(unseen(&key))] {
                dictionary.insert(key, analyses);
            }
        }
        let context = learn_context(&dictionary, &tokens, seed, watch)?;
        Ok(Some(Self { dictionary, rewriter, context }))
    }

    /// What a token may stand for, where `None` is just itself.
    pub fn options(&self, token: &str) -> Vec<Option<Expansion>> {
        let key = key_of(token);
        match self.dictionary.get(&key) {
            Some(analyses) => analyses.iter().map(|analysis| spell(token, analysis)).collect(),
            None => vec![spell(token, &self.rewriter.rewrite(unseen(&key)))],
        }
    }

    /// Which of its `count` options the token in the middle of the window stands for.
    pub fn choose(&self, window: Window, count: usize) -> usize {
        let mut scores = Vec::new();
        self.context.score(&context_features(window), &mut scores);
        scores.truncate(count);
        best(&scores)
    }
}

fn learn_context(
    dictionary: &BTreeMap<String, Vec<String>>,
    tokens: &[(&str, String)],
    seed: u64,
    watch: &Watch,
) -> Result<Weights> {
    let example = |(at, (token, analysis)): (usize, &(&str, String))| {
        let analyses = dictionary.get(&key_of(token)).filter(|analyses| analyses.len() > 1)?;
        let right = analyses.iter().position(|other| other == analysis)?;
        let features = context_features(window(at, |at| Some(tokens.get(at)?.0)));
        Some((features, right, analyses.len()))
    };
    let mut examples: Vec<_> = tokens.iter().enumerate().filter_map(example).collect();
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

/// The words of an analysis as slices of the token if they spell it, and otherwise in its case.
fn spell(token: &str, analysis: &str) -> Option<Expansion> {
    if !analysis.contains(SEPARATORS) || token.contains(char::is_whitespace) {
        return None;
    }
    let words = || analysis.split(SEPARATORS);
    let mut graphemes = token.graphemes(true);
    let slices: Vec<String> = words()
        .map(|word| graphemes.by_ref().take(word.graphemes(true).count()).collect())
        .collect();
    if words().any(str::is_empty) {
        return None;
    }
    if graphemes.next().is_none() && slices.iter().map(|slice| key_of(slice)).eq(words()) {
        return Some(Expansion { words: slices, is_multiword: analysis.contains('\t') });
    }
    let cased = match token.chars().filter(|c| c.is_uppercase()).count() {
        2.. if !token.contains(char::is_lowercase) => analysis.to_uppercase(),
        _ if token.starts_with(char::is_uppercase) => capitalised(analysis),
        _ => analysis.to_owned(),
    };
    let words = cased.split(SEPARATORS).map(str::to_owned).collect();
    analysis.contains('\t').then_some(Expansion { words, is_multiword: true })
}
