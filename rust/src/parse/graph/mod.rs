//! The graph parser: prune the heads, find the best tree of those left, then label it.

mod features;
mod prune;
mod scored;
mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod train;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use train::Settings;

use crate::corpus::{Candidates, Corpus, UNKNOWN};
use crate::error::Result;
use crate::math::{argmax, softmax};
use crate::rules::{Change, Mender, Offers, Parse, Rules, offer_labels};
use crate::scheme::{Attachment, Scheme};
use crate::watch::Watch;
use prune::Shortlist;
use scored::Scored;
use table::FrozenTable;
use tokens::{Inputs, Reader, Sentence};

/// How far a head's log probability may fall below the best one's. A wider beam is only slower.
const BEAM: f32 = 4.0;
/// The score of a known label in a place where the treebank never has it.
const MISPLACED: f32 = -1000.0;
/// The difference in score that makes one head or label e times as likely as another.
const HEAD_TEMPERATURE: f32 = 0.5;
const LABEL_TEMPERATURE: f32 = 0.3;
/// What a head loses if taking it would force other words to change theirs.
const UPHEAVAL: f32 = 1.0;
/// Training leaves all wrong labels just beyond the margin, so only the best few may count.
const RIVAL_LABELS: usize = 3;
const NEGLIGIBLE: f32 = 1e-3;
/// Less likely heads are not offered to the rules.
const LIKELY: f32 = 0.02;

#[derive(Serialize, Deserialize)]
pub struct GraphParser {
    scheme: Scheme,
    inputs: Inputs,
    /// Whether pairs of arcs have weights. Only format 1 could leave them out.
    higher_order: bool,
    pruner: FrozenTable,
    arcs: FrozenTable,
    labels: FrozenTable,
}

impl GraphParser {
    pub fn parse(
        &self,
        corpus: &Corpus,
        rules: Option<&Rules>,
        scored: bool,
        watch: &Watch,
    ) -> Result<Corpus> {
        let (reader, labels) = (Reader::new(corpus, self.inputs), self.scheme.encode(corpus));
        let words = corpus.map_sentences(1000, watch, |block| {
            let (mut words, mut features) = (Vec::new(), Vec::new());
            let mut mender =
                rules.map(|rules| Mender::new(rules, corpus, &self.scheme.labels, &[]));
            for rows in block.map(|index| corpus.sentence(index)) {
                let (sentence, labels) =
                    (reader.sentence(rows.clone(), || false), &labels[rows.clone()]);
                let graph = self.score(&sentence, &corpus.head[rows.clone()], labels);
                let (tree, start) = (graph.decode(), words.len());
                for (&edge, &known) in tree.iter().zip(labels) {
                    let mut label_scores =
                        |edge| self.label_scores(&graph, (&tree, edge), known, &mut features);
                    let (head, label) =
                        (graph.link(edge).head as u32, argmax(&label_scores(edge)) as u32);
                    let candidates = scored.then(|| candidates(&graph, &tree, edge, label_scores));
                    words.push((Attachment { head, label }, candidates));
                }
                let Some(mender) = &mut mender else { continue };
                let mut parse = Decoded {
                    parser: self,
                    graph: &graph,
                    tree: &tree,
                    labels,
                    rows,
                    words: &words[start..],
                };
                for &(at, change) in mender.mend(&mut parse) {
                    if let (Change::Arc(new), (arc, candidates)) = (change, &mut words[start + at])
                    {
                        arc.amend(new, candidates.as_mut());
                    }
                }
            }
            words
        })?;
        let parse: Vec<Attachment> = words.iter().map(|word| word.0).collect();
        let alternatives = scored.then(|| words.iter().filter_map(|word| word.1).collect());
        Ok(self.scheme.annotate(corpus, &parse, alternatives))
    }

    /// The pruned graph of a sentence, held to the heads and labels that are known.
    fn score<'a>(&self, sentence: &'a Sentence, heads: &[u32], labels: &[u32]) -> Scored<'a> {
        let scheme = &self.scheme;
        let root_bonus = |word: usize| match labels[word - 1] {
            UNKNOWN => 0.0,
            label => misplacement(scheme, label, true) - misplacement(scheme, label, false),
        };
        let shortlist = Shortlist::new(
            self.pruner.weights(),
            sentence,
            heads,
            scheme.single_root,
            BEAM,
            root_bonus,
        );
        let mut scored = Scored::new(
            self.arcs.weights(),
            sentence,
            shortlist.graph(),
            scheme,
            |edge, scores| {
                let label = labels[edge.word - 1];
                if label != UNKNOWN {
                    let role = scored::role_of(label as usize);
                    let score = scores[role] + misplacement(scheme, label, edge.head == 0);
                    scores[1..].fill(f32::NEG_INFINITY);
                    scores[role] = score;
                }
            },
        );
        if self.higher_order {
            scored.score_pairs(self.arcs.weights());
        }
        scored.graph.restrict(heads);
        scored
    }

    fn label_scores(
        &self,
        graph: &Scored,
        place: (&[usize], usize),
        known: u32,
        features: &mut Vec<u64>,
    ) -> Vec<f32> {
        if known == UNKNOWN {
            return graph.score_labels(self.labels.weights(), &self.scheme, place, features);
        }
        let mut scores = vec![f32::NEG_INFINITY; self.scheme.labels.len()];
        scores[known as usize] = 0.0;
        scores
    }
}

/// A finished parse, as rules see it.
struct Decoded<'a> {
    parser: &'a GraphParser,
    graph: &'a Scored<'a>,
    tree: &'a [usize],
    /// The known ones.
    labels: &'a [u32],
    rows: Range<usize>,
    words: &'a [(Attachment, Option<Candidates>)],
}

impl Parse for Decoded<'_> {
    fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    fn arc(&self, word: usize) -> Attachment {
        self.words[word].0
    }

    fn offer_arcs(&mut self, word: usize, offers: &mut Offers) {
        let (Self { parser, graph, tree, labels, .. }, mut features) = (&*self, Vec::new());
        for (edge, odds) in head_odds(graph, tree, tree[word]).filter(|head| head.1 > LIKELY) {
            let mut shares = parser.label_scores(graph, (tree, edge), labels[word], &mut features);
            shares.iter_mut().for_each(|score| *score /= LABEL_TEMPERATURE);
            softmax(&mut shares);
            offer_labels(offers, (graph.link(edge).head, odds), &shares);
        }
    }
}

fn misplacement(scheme: &Scheme, label: u32, on_root: bool) -> f32 {
    if scheme.allows(label as usize, on_root) { 0.0 } else { MISPLACED }
}

/// Weighs a word's heads with the rest of the tree held still. None counts as likelier than the
/// chosen one, which comes first.
fn head_odds(
    scored: &Scored,
    tree: &[usize],
    chosen: usize,
) -> impl Iterator<Item = (usize, f32)> + use<> {
    let graph = &scored.graph;
    let others = graph.entering(graph.edges[chosen].word).filter(|&edge| edge != chosen);
    let edges: Vec<usize> = std::iter::once(chosen).chain(others).collect();
    let best = graph.worth(tree, chosen);
    let weigh = |&edge: &usize| {
        let fits = edge == chosen || graph.stays_a_tree(tree, edge);
        (graph.worth(tree, edge).min(best) - if fits { 0.0 } else { UPHEAVAL }) / HEAD_TEMPERATURE
    };
    let mut odds: Vec<f32> = edges.iter().map(weigh).collect();
    softmax(&mut odds);
    edges.into_iter().zip(odds)
}

fn candidates(
    scored: &Scored,
    tree: &[usize],
    chosen: usize,
    mut label_scores: impl FnMut(usize) -> Vec<f32>,
) -> Candidates {
    let (mut candidates, mut ceiling) = (Candidates::default(), 1.0);
    for (edge, odds) in head_odds(scored, tree, chosen).filter(|&(_, odds)| odds > NEGLIGIBLE) {
        let mut scores = label_scores(edge);

        let mut shares = [0.0; RIVAL_LABELS];
        let labels: [usize; RIVAL_LABELS] = std::array::from_fn(|rank| {
            let label = argmax(&scores);
            shares[rank] =
                std::mem::replace(&mut scores[label], f32::NEG_INFINITY) / LABEL_TEMPERATURE;
            label
        });
        softmax(&mut shares);
        for (label, share) in labels.into_iter().zip(shares) {
            candidates.offer(scored.link(edge).head, label, (odds * share).min(ceiling));
        }
        ceiling = candidates.0[0].probability;
    }
    candidates
}
