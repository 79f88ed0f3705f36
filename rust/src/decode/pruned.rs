//! A few possible heads for each word, with scores for arcs and for pairs of arcs.

use std::ops::Range;

use super::best_tree;
use crate::corpus::UNKNOWN;

/// The most heads that a word may choose from: as many as one vector register holds scores.
pub const MAX_HEADS: usize = 8;

/// A score for each possible head of some word.
pub type ByHead = [f32; MAX_HEADS];

#[derive(Clone, Default)]
pub struct Edge {
    pub head: usize,
    pub word: usize,
    /// Its place among the edges into `word`.
    pub slot: usize,
    /// Its place among the edges that leave `head` on the same side, nearest first.
    rank: usize,
    /// Where its sibling scores start.
    row: usize,
    pub score: f32,
    /// Added according to the edge into `head`.
    pub grandparent: ByHead,
    /// Added if no sibling lies further out.
    pub outermost: f32,
}

/// A tree is the index of the chosen edge of each word.
#[derive(Clone)]
pub struct PrunedGraph {
    pub edges: Vec<Edge>,
    pub single_root: bool,
    /// The first edge into each word, the root included, then the number of edges.
    starts: Vec<usize>,
    /// The edges by head, side and length, and where each head's left and right side starts.
    outgoing: Vec<usize>,
    sides: Vec<usize>,
    siblings: Vec<f32>,
}

impl PrunedGraph {
    /// A graph with all scores 0, from at most [`MAX_HEADS`] distinct heads for each word.
    pub fn new<'a>(heads: impl Iterator<Item = &'a [u32]>, single_root: bool) -> Self {
        let (mut edges, mut starts) = (Vec::new(), vec![0, 0]);
        for (word, heads) in (1..).zip(heads) {
            let edge = |(slot, &head)| Edge { head: head as usize, word, slot, ..Edge::default() };
            edges.extend(heads.iter().enumerate().map(edge));
            starts.push(edges.len());
        }
        let side_of = |edge: &Edge| 2 * edge.head + usize::from(edge.word > edge.head);
        let mut sides = vec![0; 2 * starts.len() - 1];
        for edge in &mut edges {
            edge.rank = sides[side_of(edge) + 1];
            sides[side_of(edge) + 1] += 1;
        }
        for side in 1..sides.len() {
            sides[side] += sides[side - 1];
        }
        let (mut outgoing, mut rows) = (vec![0; edges.len()], 0);
        for (index, edge) in edges.iter_mut().enumerate() {
            let side = side_of(edge);
            if edge.word < edge.head {
                edge.rank = sides[side + 1] - sides[side] - 1 - edge.rank;
            }
            outgoing[sides[side] + edge.rank] = index;
            edge.row = rows;
            rows += edge.rank + 1;
        }
        Self { edges, single_root, starts, outgoing, sides, siblings: vec![0.0; rows] }
    }

    pub fn words(&self) -> usize {
        self.starts.len() - 2
    }

    #[inline(always)]
    pub fn entering(&self, word: usize) -> Range<usize> {
        self.starts[word]..self.starts[word + 1]
    }

    /// The edges from `head` to one side, nearest first.
    #[inline(always)]
    pub fn leaving(&self, head: usize, rightwards: bool) -> &[usize] {
        let side = 2 * head + usize::from(rightwards);
        &self.outgoing[self.sides[side]..self.sides[side + 1]]
    }

    /// The edges from the same head that end between it and this edge's word.
    #[inline(always)]
    pub fn inside(&self, edge: &Edge) -> &[usize] {
        &self.leaving(edge.head, edge.word > edge.head)[..edge.rank]
    }

    #[inline(always)]
    fn sibling_cell(&self, edge: usize, inner: Option<usize>) -> usize {
        self.edges[edge].row + inner.map_or(0, |inner| self.edges[inner].rank + 1)
    }

    /// The score of an edge whose next sibling towards the head is `inner`.
    #[inline(always)]
    pub fn sibling(&self, edge: usize, inner: Option<usize>) -> f32 {
        self.siblings[self.sibling_cell(edge, inner)]
    }

    #[inline(always)]
    pub fn set_sibling(&mut self, edge: usize, inner: Option<usize>, score: f32) {
        let cell = self.sibling_cell(edge, inner);
        self.siblings[cell] = score;
    }

    /// The tree with these heads, if the graph has all its edges.
    pub fn tree_of(&self, heads: &[u32]) -> Option<Vec<usize>> {
        let find =
            |(word, &head)| self.entering(word).find(|&e| self.edges[e].head == head as usize);
        (1..).zip(heads).map(find).collect()
    }

    /// Rules out the edges that contradict `known`, on the terms of [`best_tree`].
    pub fn restrict(&mut self, known: &[u32]) {
        let roots_settled = self.single_root && known.contains(&0);
        self.single_root &= !roots_settled;
        for edge in &mut self.edges {
            let allowed = match known[edge.word - 1] {
                UNKNOWN => edge.head != 0 || !roots_settled,
                head => edge.head == head as usize,
            };
            if !allowed {
                edge.score = f32::NEG_INFINITY;
            }
        }
    }

    /// The best tree by the scores of single edges, crossing ones allowed.
    pub fn first_order_tree(&self) -> Option<Vec<usize>> {
        let words = self.words();
        let mut scores = vec![f32::NEG_INFINITY; words * (words + 1)];
        for edge in &self.edges {
            scores[(edge.word - 1) * (words + 1) + edge.head] = edge.score;
        }
        self.tree_of(&best_tree(&scores, &vec![UNKNOWN; words], self.single_root))
            .filter(|tree| tree.iter().all(|&edge| self.edges[edge].score.is_finite()))
    }

    /// The edge of `tree` into the head of `edge`.
    pub fn parent(&self, tree: &[usize], edge: usize) -> Option<usize> {
        self.edges[edge].head.checked_sub(1).map(|head| tree[head])
    }

    /// The edges of `tree` that leave `word`.
    pub fn children(&self, tree: &[usize], word: usize) -> impl Iterator<Item = usize> {
        let edges = &self.outgoing[self.sides[2 * word]..self.sides[2 * word + 2]];
        edges.iter().copied().filter(move |&edge| tree[self.edges[edge].word - 1] == edge)
    }

    /// The siblings in `tree` next to `edge`: towards the head, and away from it.
    pub fn neighbours(&self, tree: &[usize], edge: usize) -> [Option<usize>; 2] {
        let Edge { head, word, rank, .. } = self.edges[edge];
        let side = self.leaving(head, word > head);
        let chosen = |&other: &usize| tree[self.edges[other].word - 1] == other;
        [side[..rank].iter().copied().rfind(chosen), side[rank + 1..].iter().copied().find(chosen)]
    }

    /// All that `edge` would add to the score of `tree`, if its word had no head there.
    pub fn worth(&self, tree: &[usize], edge: usize) -> f32 {
        let this = &self.edges[edge];
        let above = self.parent(tree, edge).map_or(0, |parent| self.edges[parent].slot);
        let below = self.children(tree, this.word).map(|c| self.edges[c].grandparent[this.slot]);
        let [inner, outer] = self.neighbours(tree, edge);
        let beyond = match outer {
            Some(outer) => self.sibling(outer, Some(edge)) - self.sibling(outer, inner),
            None => this.outermost - inner.map_or(0.0, |inner| self.edges[inner].outermost),
        };
        this.score
            + this.grandparent[above]
            + below.sum::<f32>()
            + self.sibling(edge, inner)
            + beyond
    }

    /// Gives words other heads, crossing ones too, while that gains more than `threshold`
    /// (McDonald and Pereira 2006).
    pub fn rearrange(&self, tree: &mut [usize], threshold: f32) {
        // Later sweeps hardly ever change anything, and a limit keeps the time bounded.
        const SWEEPS: usize = 10;
        for _ in 0..SWEEPS {
            let mut changed = false;
            for word in (1..=self.words()).filter(|&word| self.entering(word).len() > 1) {
                let current = tree[word - 1];
                let mut to_beat = self.worth(tree, current) + threshold;
                for edge in self.entering(word).filter(|&edge| edge != current) {
                    let worth = self.worth(tree, edge);
                    if worth > to_beat && self.stays_a_tree(tree, edge) {
                        (tree[word - 1], to_beat, changed) = (edge, worth, true);
                    }
                }
            }
            if !changed {
                break;
            }
        }
    }

    /// Whether `tree` is still a valid one if the word of `edge` changes to it.
    pub fn stays_a_tree(&self, tree: &[usize], edge: usize) -> bool {
        let Edge { head, word, .. } = self.edges[edge];
        let mut upwards = std::iter::successors(Some(edge), |&edge| self.parent(tree, edge));
        !(self.single_root && head == 0) && upwards.all(|edge| self.edges[edge].head != word)
    }
}
