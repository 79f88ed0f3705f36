//! The order in which sentences are learned.

use std::cmp::Reverse;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Settings;
use crate::corpus::Corpus;
use crate::learn::Rng;
use crate::parse::Lessons;

/// The last share of the epochs has no silver trees.
const GOLD_FINISH: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct Example {
    pub silver: bool,
    pub sentence: usize,
    pub words: usize,
}

fn examples(corpus: &Corpus, silver: bool) -> Vec<Example> {
    corpus
        .sentences()
        .enumerate()
        .map(|(sentence, words)| Example { silver, sentence, words: words.len() })
        .collect()
}

/// Four times the words get half the passes.
fn default_epochs(words: usize) -> f32 {
    (30.0 * (50_000.0 / words as f32).sqrt()).clamp(8.0, 150.0)
}

/// All batches of a training run. Each holds sentences of like length, longest first.
pub fn batches(lessons: Lessons, settings: &Settings, rng: &mut Rng) -> Vec<Vec<Example>> {
    let gold = examples(lessons.gold, false);
    let mut silver = lessons.silver.map_or_else(Vec::new, |silver| examples(silver, true));
    silver.shuffle(rng);
    let full = settings.epochs.map_or(default_epochs(lessons.gold.word_count()), |n| n as f32);
    let epochs = ((settings.effort * full) as usize).max(1);
    let mixed = epochs - (GOLD_FINISH * epochs as f32) as usize;
    let share = (silver.len() as f32 * settings.silver_passes / mixed as f32).ceil() as usize;
    let mut silver = silver.into_iter().cycle();
    let mut all = Vec::new();
    for epoch in 0..epochs {
        let mut pool = gold.clone();
        pool.extend(silver.by_ref().take(if epoch < mixed { share } else { 0 }));
        // The noise gives each sentence other companions in each epoch.
        pool.sort_by_cached_key(|example| example.words * rng.random_range(70..130));
        let (first, mut words) = (all.len(), settings.batch_words);
        for example in pool {
            if words >= settings.batch_words {
                all.push(Vec::new());
                words = 0;
            }
            words += example.words;
            all.last_mut().into_iter().for_each(|batch: &mut Vec<_>| batch.push(example));
        }
        all[first..].shuffle(rng);
    }
    all.iter_mut().for_each(|batch| batch.sort_by_key(|example| Reverse(example.words)));
    all
}

/// The share of the full learning rate at a step: a short rise, then a straight fall to nothing.
pub fn rate(step: usize, steps: usize) -> f32 {
    let progress = (step as f32 + 0.5) / steps as f32;
    (progress / 0.04).min(1.0 - progress)
}
