//! The graph parser: prune the heads, find the best tree of those left, then label it.

mod features;
mod prune;
mod scored;
mod table;
mod tokens;
mod train;

use serde::{Deserialize, Serialize};

pub use train::Settings;

use super::{Attachment, Candidates, Parser, Scheme};
use crate::corpus::{Corpus, UNKNOWN};
use crate::error::Result;
use crate::parallel;
use crate::watch::Watch;
use prune::Shortlist;
use scored::{Scored, role_of};
use table::FrozenTable;
use tokens::{Inputs, Reader, Sentence};

pub fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

/// The score of a known label in a place where the treebank never has it.
const MISPLACED: f32 = -1000.0;

#[derive(Serialize, Deserialize)]
pub struct GraphParser {
    scheme: Scheme,
    inputs: Inputs,
    higher_order: bool,
    pruner: FrozenTable,
    arcs: FrozenTable,
    labels: FrozenTable,
}

impl Parser for GraphParser {
    fn parse(&self, corpus: &Corpus, scored: bool, watch: &Watch) -> Result<Corpus> {
        let (reader, labels) = (Reader::new(corpus, self.inputs), self.scheme.encode(corpus));
        let words = parallel::map_sentences(corpus, 1000, watch, |block| {
            let mut words = Vec::new();
            for rows in block.map(|index| corpus.sentence(index)) {
                let sentence = reader.sentence(rows.clone(), || false);
                let known = (&corpus.head[rows.clone()], &labels[rows]);
                self.parse_sentence(&sentence, known, scored, &mut words);
            }
            words
        })?;
        let parse: Vec<Attachment> = words.iter().map(|word| word.0).collect();
        Ok(self.scheme.annotate(
            corpus,
            &parse,
            scored.then(|| words.iter().filter_map(|word| word.1).collect()),
        ))
    }
}

impl GraphParser {
    fn parse_sentence(
        &self,
        sentence: &Sentence,
        (heads, labels): (&[u32], &[u32]),
        with_candidates: bool,
        out: &mut Vec<(Attachment, Option<Candidates>)>,
    ) {
        let scheme = &self.scheme;
        let graph = Shortlist::new(
            self.pruner.weights(),
            sentence,
            scheme,
            (heads, labels),
            knob("BEAM", 5.0),
        )
        .graph(scheme.single_root);
        let mut scored =
            Scored::new(self.arcs.weights(), sentence, graph, scheme, |edge, scores| {
                Scored::hold(scheme, labels[edge.word - 1], edge, scores)
            });
        if self.higher_order {
            scored.score_pairs(self.arcs.weights());
        }
        scored.graph.restrict(heads);
        let tree = scored.decode(knob("TH", 0.5));
        let mut features = Vec::new();
        let share = knob("SHARE", 0.5);
        let (head_t, label_t) = (knob("HT", 0.4), knob("LT", 0.4));
        for (word, (&chosen, &known)) in (1..).zip(tree.iter().zip(labels)) {
            let mut label_scores = |edge: usize| {
                let mut scores = scored.score_labels(
                    self.labels.weights(),
                    scheme,
                    (&tree, edge),
                    &mut features,
                );
                for (label, score) in scores.iter_mut().enumerate() {
                    *score += share * scored.lanes[edge][role_of(label)];
                }
                if known != UNKNOWN {
                    scores.fill(f32::NEG_INFINITY);
                    scores[known as usize] = 0.0;
                }
                scores
            };
            let graph = &scored.graph;
            let label = argmax(&label_scores(chosen));
            let candidates = with_candidates.then(|| {
                // Each head is weighed with the rest of the tree held still. One that the decoder
                // had to pass over, as it would break the tree, counts as a close second.
                let best = graph.worth(&tree, chosen);
                let mut odds: Vec<f32> = (graph.entering(word))
                    .map(|e| if e == chosen { best } else { graph.worth(&tree, e).min(best - 0.1) })
                    .collect();
                softmax(&mut odds, head_t);
                let mut candidates = Candidates::default();
                let mut edges: Vec<_> = graph.entering(word).zip(odds).collect();
                edges.sort_by_key(|&(edge, _)| edge != chosen);
                let mut ceiling = 1.0;
                for (edge, odds) in edges.into_iter().filter(|&(_, odds)| odds > 1e-3) {
                    let mut scores = label_scores(edge);
                    softmax(&mut scores, label_t);
                    for (label, share) in scores.iter().enumerate() {
                        candidates.offer(
                            graph.edges[edge].head,
                            label,
                            (odds * share).min(ceiling),
                        );
                    }
                    ceiling = candidates.0[0].probability;
                }
                candidates
            });
            let head = graph.edges[chosen].head as u32;
            out.push((Attachment { head, label: label as u32 }, candidates));
        }
    }
}

/// The place of the first of the highest scores.
#[inline(always)]
fn argmax(scores: &[f32]) -> usize {
    let highest = scores.iter().fold(f32::NEG_INFINITY, |a, &b| a.max(b));
    scores.iter().position(|&score| score == highest).unwrap_or(0)
}

/// Turns scores into probabilities.
fn softmax(scores: &mut [f32], temperature: f32) {
    let highest = scores[argmax(scores)];
    scores.iter_mut().for_each(|score| *score = ((*score - highest) / temperature).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
