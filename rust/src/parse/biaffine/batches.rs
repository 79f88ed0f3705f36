//! From the schedule's epochs to batches of sentences.

use std::cmp::Reverse;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::Settings;
use crate::learn::{Rng, Schedule, Sources};

#[derive(Clone, Copy)]
pub struct Example {
    pub source: usize,
    pub sentence: usize,
    words: usize,
}

fn schedule(gold_words: usize, settings: &Settings) -> Schedule {
    // Four times the words get half the passes.
    let default = (30.0 * (50_000.0 / gold_words as f32).sqrt()).clamp(8.0, 150.0);
    let epochs = settings.epoch_scale * settings.epochs.map_or(default, |epochs| epochs as f32);
    Schedule { epochs: (epochs as usize).max(1), gold_finish: 0.15, passes: 1.0 }
}

/// All batches of a training run. Each holds sentences of like length, longest first.
pub fn batches(sources: &Sources, settings: &Settings, rng: &mut Rng) -> Vec<Vec<Example>> {
    let mut examples = Vec::new();
    for (source, one) in sources.all().iter().enumerate() {
        let lengths = one.trees.sentences().map(|words| words.len()).enumerate();
        examples.extend(lengths.map(|(sentence, words)| Example { source, sentence, words }));
    }
    let mut all = Vec::new();
    for mut epoch in schedule(sources.gold().word_count(), settings).deal(sources, |_| true, rng) {
        // The noise gives each sentence other companions in each epoch.
        epoch.sort_by_cached_key(|&at| examples[at].words * rng.random_range(70..130));
        let (first, mut rest) = (all.len(), epoch.iter().map(|&at| examples[at]).peekable());
        while rest.peek().is_some() {
            let (mut batch, mut words) = (Vec::new(), 0);
            while let Some(example) = rest.next_if(|_| words < settings.batch_words) {
                words += example.words;
                batch.push(example);
            }
            batch.sort_by_key(|example| Reverse(example.words));
            all.push(batch);
        }
        all[first..].shuffle(rng);
    }
    all
}
