//! A cheap first pass that leaves each word a few likely heads.

use super::features;
use super::table::{TableTrainer, Weights};
use super::tokens::Sentence;
use crate::corpus::UNKNOWN;
use crate::decode::{MAX_HEADS, PrunedGraph, best_tree};
use crate::math::softmax;

use crate::simd::vectorized;

/// Heads further away than this, other than the root, are taken only if nothing else will do.
const WINDOW: usize = 120;
const OUT_OF_REACH: f32 = -100.0;

/// The heads that are left to each word.
pub struct Shortlist {
    heads: Vec<u32>,
    counts: Vec<u8>,
    single_root: bool,
}

impl Shortlist {
    /// Keeps the heads that score within `beam` of a word's best, and those of a whole tree that
    /// has the `known` heads . `root_bonus` adds to a word's score as a root.
    pub fn new(
        weights: Weights<i8>,
        sentence: &Sentence,
        known: &[u32],
        single_root: bool,
        beam: f32,
        root_bonus: impl Fn(usize) -> f32,
    ) -> Self {
        let width = known.len() + 1;
        let mut scores = vec![OUT_OF_REACH; known.len() * width];
        let mut features = Vec::new();
        for (word, row) in (1..).zip(scores.chunks_exact_mut(width)) {
            score_heads(weights, sentence, word, row, &mut features);
            row[0] += root_bonus(word);
        }
        let tree = best_tree(&scores, known, single_root);
        let mut list =
            Self { heads: Vec::with_capacity(4 * width), counts: Vec::new(), single_root };
        let mut likely = Vec::new();
        for ((word, row), anchor) in (1..).zip(scores.chunks_exact(width)).zip(tree) {
            let others = reachable(word, width).filter(|&head| head != anchor as usize);
            let floor =
                others.clone().fold(row[anchor as usize], |a, head| a.max(row[head])) - beam;
            likely.clear();
            likely.extend(others.filter(|&head| row[head] > floor).map(|head| head as u32));
            likely.sort_by(|&a, &b| row[b as usize].total_cmp(&row[a as usize]));
            likely.truncate(MAX_HEADS - 1);
            list.heads.push(anchor);
            list.heads.extend(&likely);
            list.counts.push(likely.len() as u8 + 1);
        }
        list
    }

    /// The first edges of all words form a tree.
    pub fn graph(&self) -> PrunedGraph {
        let mut rest = &self.heads[..];
        let heads = self.counts.iter().filter_map(|&count| rest.split_off(..usize::from(count)));
        PrunedGraph::new(heads, self.single_root)
    }
}

fn reachable(word: usize, width: usize) -> impl Iterator<Item = usize> + Clone {
    let window = word.saturating_sub(WINDOW).max(1)..width.min(word + WINDOW + 1);
    std::iter::once(0).chain(window).filter(move |&head| head != word)
}

fn score_heads<T: Copy + Into<f32>>(
    weights: Weights<T>,
    sentence: &Sentence,
    word: usize,
    row: &mut [f32],
    features: &mut Vec<u64>,
) {
    vectorized!({
        for head in reachable(word, row.len()) {
            features.clear();
            features::rough_arc(features, sentence, head, word);
            row[head] = weights.sum(features);
        }
    });
}

/// One step of logistic regression over each word's heads.
pub fn learn(trainer: &mut TableTrainer, sentence: &Sentence, gold: &[u32]) {
    // Updates for the many heads that are already unlikely would take most of the time.
    const NEGLIGIBLE: f32 = 0.02;
    let (mut row, mut features) = (vec![0.0; gold.len() + 1], Vec::new());
    for (word, &truth) in (1..).zip(gold).filter(|(_, head)| **head != UNKNOWN) {
        row.fill(OUT_OF_REACH);
        score_heads(trainer.weights(), sentence, word, &mut row, &mut features);
        softmax(&mut row);
        for (head, probability) in row.iter().enumerate() {
            let gradient = f32::from(head == truth as usize) - probability;
            if gradient.abs() > NEGLIGIBLE {
                features.clear();
                features::rough_arc(&mut features, sentence, head, word);
                trainer.push(&features, 0, gradient);
            }
        }
    }
    trainer.step();
}
