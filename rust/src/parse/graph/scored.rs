//! One sentence's pruned graph, scored and decoded, in training and in parsing alike.

use super::features::{self, Kin, Link};
use super::table::{LANES, Lanes, Weights};
use super::tokens::Sentence;

use crate::decode::{Edge, PrunedGraph, best_projective_tree};
use crate::math::argmax;
use crate::scheme::Scheme;
use crate::simd::vectorized;

/// Longer sentences skip Eisner's chart, which grows with the square of the length.
const CHART_LIMIT: usize = 600;
/// What a change of head must gain after Eisner's algorithm, as crossing arcs are rare.
const CROSSING_COST: f32 = 0.5;

/// Arcs are scored together with a role: one of the commonest labels, or the last role for all
/// the others. Lane 0 holds what all roles share.
pub fn role_of(label: usize) -> usize {
    (label + 1).min(LANES - 1)
}

/// The role with the highest score.
#[inline(always)]
pub fn best_role(scores: &Lanes, scheme: &Scheme) -> usize {
    1 + argmax(&scores[1..=role_of(scheme.labels.len() - 1)])
}

pub struct Scored<'a> {
    pub sentence: &'a Sentence<'a>,
    pub graph: PrunedGraph,
    /// The role that each edge takes.
    pub roles: Vec<usize>,
    higher_order: bool,
}

impl<'a> Scored<'a> {
    /// Scores single edges. `bias` may change the scores of the roles before the best is taken.
    pub fn new<T: Copy + Into<f32>>(
        weights: Weights<T>,
        sentence: &'a Sentence<'a>,
        mut graph: PrunedGraph,
        scheme: &Scheme,
        mut bias: impl FnMut(&Edge, &mut Lanes),
    ) -> Self {
        let (mut roles, mut features) = (Vec::new(), Vec::new());
        vectorized!({
            for edge in &mut graph.edges {
                features.clear();
                features::arc(&mut features, sentence, edge.head, edge.word);
                let mut scores = weights.lanes(&features, 0);

                bias(edge, &mut scores);
                let role = best_role(&scores, scheme);
                edge.score = scores[0] + scores[role];
                roles.push(role);
            }
        });
        Self { sentence, graph, roles, higher_order: false }
    }

    #[inline(always)]
    pub fn link(&self, index: usize) -> Link {
        let Edge { head, word, .. } = self.graph.edges[index];
        Link { head, word, role: self.roles[index] as u64 }
    }

    /// Adds the scores of siblings and grandparents.
    pub fn score_pairs<T: Copy + Into<f32>>(&mut self, weights: Weights<T>) {
        let (sentence, mut features) = (self.sentence, Vec::new());
        let mut score = |list: &dyn Fn(&mut Vec<u64>)| {
            features.clear();
            list(&mut features);
            weights.sum(&features)
        };
        for index in 0..self.roles.len() {
            let link = self.link(index);
            self.graph.edges[index].outermost =
                score(&|out| features::outermost(out, sentence, link));
            for (slot, parent) in self.graph.entering(link.head).enumerate() {
                let parent = self.link(parent);
                self.graph.edges[index].grandparent[slot] =
                    score(&|out| features::grandparent(out, sentence, link, parent));
            }
            for rank in 0..=self.graph.inside(&self.graph.edges[index]).len() {
                let inner = self.graph.inside(&self.graph.edges[index]).get(rank).copied();
                let other = inner.map(|inner| self.link(inner));
                let value = score(&|out| features::sibling(out, sentence, link, other));
                self.graph.set_sibling(index, inner, value);
            }
        }
        self.higher_order = true;
    }

    /// The features of the pairs of edges that `index` completes in `tree`.
    pub fn pair_features(&self, out: &mut Vec<u64>, tree: &[usize], index: usize) {
        let (link, [inner, outer]) = (self.link(index), self.graph.neighbours(tree, index));
        features::sibling(out, self.sentence, link, inner.map(|inner| self.link(inner)));
        if outer.is_none() {
            features::outermost(out, self.sentence, link);
        }
        if let Some(parent) = self.graph.parent(tree, index) {
            features::grandparent(out, self.sentence, link, self.link(parent));
        }
    }

    /// The best tree that can be found.
    pub fn decode(&self) -> Vec<usize> {
        let graph = &self.graph;
        let charted = self.higher_order && graph.words() <= CHART_LIMIT;
        let mut tree = (charted.then(|| best_projective_tree(graph)).flatten())
            .or_else(|| graph.first_order_tree())
            .unwrap_or_else(|| {
                (1..=graph.words()).map(|word| graph.entering(word).start).collect()
            });
        if self.higher_order {
            graph.rearrange(&mut tree, CROSSING_COST);
        }
        tree
    }

    /// Scores each label for an edge in the light of the rest of `tree`, and leaves the features
    /// in `out`. Labels that the scheme rules out score minus infinity.
    pub fn score_labels<T: Copy + Into<f32>>(
        &self,
        weights: Weights<T>,
        scheme: &Scheme,
        (tree, index): (&[usize], usize),
        out: &mut Vec<u64>,
    ) -> Vec<f32> {
        // A word with hundreds of siblings must not cost hundreds of times as much.
        const RELATIVES: usize = 12;
        let (graph, link) = (&self.graph, self.link(index));
        out.clear();
        features::arc(out, self.sentence, link.head, link.word);
        let children = graph.children(tree, link.word).take(RELATIVES).map(|e| (e, Kin::Child));
        let siblings = graph.children(tree, link.head).filter(|&e| e != index).take(RELATIVES);
        let parent = graph.parent(tree, index).map(|e| (e, Kin::Parent));
        for (other, kin) in children.chain(siblings.map(|e| (e, Kin::Sibling))).chain(parent) {
            features::relative(out, self.sentence, link, self.link(other), kin);
        }
        let mut scores = Vec::with_capacity(scheme.labels.len() + LANES);
        vectorized!({
            for first in (0..scheme.labels.len()).step_by(LANES) {
                scores.extend(weights.lanes(out, first));
            }
        });
        scores.truncate(scheme.labels.len());
        for (label, score) in scores.iter_mut().enumerate() {
            if !scheme.allows(label, link.head == 0) {
                *score = f32::NEG_INFINITY;
            }
        }
        scores
    }
}
