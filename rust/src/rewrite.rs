//! Learns to rewrite the two ends of words that it has not seen: the common ground of lemmas and
//! multiword tokens.
//!
//! Edits are read off the examples, and a perceptron ranks those that fit a word. Its best clue is
//! whether the result is a word that it knows.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::codec;
use crate::error::Result;
use crate::learn::{Perceptron, Scorer, Weights, seeded};
use crate::lexicon::{hash_text, mix};
use crate::simd::vectorized;
use crate::watch::Watch;

/// A target may hold several words, with any of these between them.
pub const SEPARATORS: [char; 2] = ['\t', '\n'];
/// Longer strings, in bytes, are addresses and the like, and stay as they are.
const LONGEST_WORD: usize = 120;
/// The most characters that an edit removes.
const LONGEST_AFFIX: usize = 8;
/// The first template of an offer's features.
const OFFERED: u64 = 100;
const EPOCHS: usize = 6;
const MARGIN: i32 = 30;
const MODEL_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    /// Words of different groups, such as parts of speech, have different edits.
    pub group: u64,
    /// Hashes of whatever else is known of the word.
    pub clues: &'a [u64],
    pub offers: &'a [Offer<'a>],
}

/// A target from elsewhere, such as a lexicon. The ranker learns how far to trust it.
pub struct Offer<'a> {
    pub target: Cow<'a, str>,
    pub clues: [u64; 4],
}

impl Word<'_> {
    /// Adds the features of the offers of this result, if there are any.
    fn vouch_for(&self, result: &str, features: &mut Vec<u64>) {
        let first = features.len();
        let is_sole = u64::from(self.offers.iter().all(|offer| offer.target == result));
        for offer in self.offers.iter().filter(|offer| offer.target == result) {
            for (number, clue) in (0..).step_by(3).zip([0].into_iter().chain(offer.clues)) {
                let with = (OFFERED + number..).zip([0, self.group, is_sole]);
                for feature in with.map(|(template, other)| mix(mix(template, clue), other)) {
                    if !features[first..].contains(&feature) {
                        features.push(feature);
                    }
                }
            }
        }
    }
}

pub struct Example<'a> {
    pub word: Word<'a>,
    pub target: &'a str,
    /// What kind of word the target's longest word is.
    pub kind: u8,
}

/// An edit that fits a word: how many bytes it removes, what it adds, and its hash.
type Fit<'a> = (usize, &'a str, u64);

/// The hash of a group, one end of a word, and the text that an edit removes there.
fn trigger(group: u64, at_back: bool, removes: &str) -> u64 {
    let (start, step) = (mix(group, at_back.into()), |hash, c: char| mix(hash, c.into()));
    if at_back { removes.chars().rfold(start, step) } else { removes.chars().fold(start, step) }
}

/// The word as it is, in small letters, and capitalised; each spelling once.
fn spellings(text: &str) -> Vec<(u64, String)> {
    let mut found = vec![(0, text.to_lowercase())];
    if found[0].1 != text {
        found.push((1, text.to_owned()));
        let title = capitalised(&found[0].1);
        found.extend((title != text).then_some((2, title)));
    }
    found
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The longest run of characters in both: its length in bytes, and where it starts in each.
fn overlap(a: &str, b: &str) -> (usize, usize, usize) {
    let mut best = (0, 0, 0);
    for (i, _) in a.char_indices() {
        for (j, _) in b.char_indices() {
            let shared = a[i..].chars().zip(b[j..].chars()).take_while(|(x, y)| x == y);
            let length = shared.map(|(x, _)| x.len_utf8()).sum();
            if length > best.0 {
                best = (length, i, j);
            }
        }
    }
    best
}

fn stem_key(group: u64, target: &str) -> u64 {
    let longest = target.split(SEPARATORS).max_by_key(|word| word.len()).unwrap_or(target);
    mix(group, hash_text(longest))
}

#[derive(Serialize, Deserialize)]
struct Inventory {
    /// What may be added after each [`trigger`].
    #[serde(serialize_with = "codec::sorted")]
    edits: HashMap<u64, Vec<String>>,
    /// For each [`stem_key`], how many examples have it, and the kind of the first.
    #[serde(serialize_with = "codec::sorted")]
    stems: HashMap<u64, (u8, u8)>,
}

impl Inventory {
    fn collect(examples: &[&Example]) -> Self {
        let mut counts: BTreeMap<(u64, &str), usize> = BTreeMap::new();
        let (mut edits, mut stems) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        for Example { word, target, kind } in examples {
            let (count, _) = stems.entry(stem_key(word.group, target)).or_insert((0u8, *kind));
            *count = count.saturating_add(1);
            let options =
                spellings(word.text).into_iter().map(|(_, text)| (overlap(&text, target), text));
            let Some(((length, from, to), text)) = options.rev().max_by_key(|option| option.0.0)
            else {
                continue;
            };
            let front = (false, &text[..from], &target[..to]);
            let back = (true, &text[from + length..], &target[to + length..]);
            for (at_back, removes, adds) in [front, back] {
                if length > 0 && removes != adds {
                    let trigger = trigger(word.group, at_back, removes);
                    *counts.entry((trigger, adds)).or_default() += 1;
                }
            }
        }

        // An edit that only one word needs is an irregularity, for the caller's dictionary.
        for ((trigger, adds), _) in counts.into_iter().filter(|&(_, count)| count > 1) {
            edits.entry(trigger).or_default().push(adds.to_owned());
        }
        Self { edits, stems }
    }

    /// The edits for one end of a word, the one that changes nothing first.
    fn fitting(&self, text: &str, group: u64, at_back: bool) -> Vec<Fit<'_>> {
        let (mut hash, mut rest) = (trigger(group, at_back, ""), text.chars());
        let mut fits = Vec::with_capacity(8);
        fits.push((0, "", hash));
        for _ in 0..=LONGEST_AFFIX {
            let removed = text.len() - rest.as_str().len();
            let edits = (1..).zip(self.edits.get(&hash).into_iter().flatten());
            fits.extend(edits.map(|(number, adds)| (removed, &**adds, mix(number, hash))));
            let Some(next) = (if at_back { rest.next_back() } else { rest.next() }) else { break };
            hash = mix(hash, next.into());
        }
        fits
    }

    /// Shows `visit` each result and its features. In training, `own` is the example's target,
    /// which must not count as known because of that example.
    fn candidates(&self, word: Word, own: Option<&str>, mut visit: impl FnMut(&str, &[u64])) {
        let own = own.map(|target| stem_key(word.group, target));
        let (mut result, mut features) = (String::with_capacity(64), Vec::with_capacity(64));
        let spellings = spellings(word.text);
        let mut unmade = Vec::from_iter(word.offers.iter().map(|offer| &*offer.target));
        let lower = &spellings[0].1;
        let start = running_hashes(lower.chars());
        let end = running_hashes(lower.chars().rev());
        for (case, text) in &spellings {
            let backs = self.fitting(text, word.group, true);
            let fronts = self.fitting(text, word.group, false);
            for front in &fronts {
                for back in backs.iter().filter(|back| front.0 + back.0 < text.len()) {
                    let kept = &text[front.0..text.len() - back.0];
                    result.clear();
                    result.extend([front.1, kept, back.1]);
                    let key = stem_key(word.group, &result);
                    let (count, kind) = self.stems.get(&key).copied().unwrap_or_default();
                    let count = u64::from(count.saturating_sub((own == Some(key)).into()).min(2));
                    let kind = if count > 0 { 1 + u64::from(kind) } else { 0 };
                    let length = kept.chars().take(7).count() as u64;
                    let (kept_start, kept_end) =
                        (running_hashes(kept.chars()), running_hashes(kept.chars().rev()));

                    features.clear();
                    let mut add = |subject: u64, values: &[u64]| {
                        let first = features.len() as u64;
                        features.extend((first..).zip(values).map(|(n, &v)| mix(subject ^ n, v)));
                    };
                    add(0, &[count, mix(count, length), kept_end[2], kept_start[1]]);
                    add(back.2, &[0, kind, length, kept_end[0], kept_end[1], kept_end[2]]);
                    add(back.2, &[end[0], end[1], end[2], end[3], end[4], start[0]]);
                    add(back.2, word.clues);
                    add(mix(0, *case), &[word.group, mix(word.group, count), end[1], key]);
                    add(mix(word.group, *case), word.clues);
                    if fronts.len() > 1 {
                        add(
                            front.2,
                            &[0, kind, length, kept_start[0], kept_start[1], kept_start[2]],
                        );
                        add(front.2, &[end[0], end[1], back.2, start[3]]);
                        add(front.2, word.clues);
                    }
                    word.vouch_for(&result, &mut features);
                    unmade.retain(|&offered| offered != result);
                    visit(&result, &features);
                }
            }
        }
        for offered in unmade {
            features.clear();
            word.vouch_for(offered, &mut features);
            // No edit speaks for an irregular target, so its offers also count by themselves.
            let count = features.len();
            features.extend_from_within(..);
            features[..count].iter_mut().for_each(|one| *one = mix(OFFERED, *one));
            visit(offered, &features);
        }
    }
}

/// The hashes of the first one, two, … characters.
fn running_hashes(mut characters: impl Iterator<Item = char>) -> [u64; 5] {
    let mut hash = 0;
    std::array::from_fn(|_| {
        hash = mix(hash, characters.next().map_or(0, u64::from));
        hash
    })
}

#[derive(Serialize, Deserialize)]
pub struct Rewriter {
    inventory: Inventory,
    weights: Weights,
}

impl Rewriter {
    /// Give each word once, however common it is: unseen words are like the rare ones.
    pub fn train(examples: &[Example], seed: u64, watch: &Watch) -> Result<Self> {
        let is_short = |e: &&Example| e.word.text.len().max(e.target.len()) <= LONGEST_WORD;
        let mut examples: Vec<&Example> = examples.iter().filter(is_short).collect();
        let inventory = Inventory::collect(&examples);
        let (mut model, mut rng, mut scores) = (Perceptron::new(1), seeded(seed), Vec::new());
        watch.expect(EPOCHS * examples.len());
        for _ in 0..EPOCHS {
            examples.shuffle(&mut rng);
            for example in &examples {
                watch.advance(1)?;
                // The best wrong candidate, and the best right one.
                let mut best = [(i32::MIN, Vec::new()), (i32::MIN, Vec::new())];
                inventory.candidates(example.word, Some(example.target), |result, features| {
                    model.score(features, &mut scores);
                    let best = &mut best[usize::from(result == example.target)];
                    if scores[0] > best.0 {
                        *best = (scores[0], features.to_vec());
                    }
                });
                let [wrong, right] = best;
                if !right.1.is_empty() && wrong.0 + MARGIN > right.0 {
                    model.adjust(&right.1, &[(0, 1)]);
                    model.adjust(&wrong.1, &[(0, -1)]);
                }
                model.tick();
            }
        }
        Ok(Self { inventory, weights: model.freeze(MODEL_BYTES) })
    }

    pub fn rewrite(&self, word: Word) -> String {
        let (mut best, mut highest, mut scores) = (word.text.to_owned(), i32::MIN, Vec::new());
        if word.text.len() <= LONGEST_WORD {
            self.inventory.candidates(word, None, |result, features| {
                vectorized!(self.weights.score(features, &mut scores));
                if scores[0] > highest {
                    highest = scores[0];
                    best.replace_range(.., result);
                }
            });
        }
        best
    }
}
