//! Eisner's algorithm with siblings and grandparents (Koo and Collins 2010), over pruned heads.
//!
//! Each chart cell holds one score for each possible head of its own head, so grandparents cost
//! one vector operation where a first-order chart has a scalar one.

use super::pruned::{ByHead, Edge, MAX_HEADS, PrunedGraph};
use crate::simd::vectorized;

const IMPOSSIBLE: ByHead = [f32::NEG_INFINITY; MAX_HEADS];

struct Chart<'a> {
    graph: &'a PrunedGraph,
    width: usize,
    /// By head and end: the head with all its descendants on one side, which reach to that end.
    complete: Vec<ByHead>,
    /// By edge: the edge with everything between its two words.
    incomplete: Vec<ByHead>,
}

/// The best tree without crossing edges, if the graph has one.
pub fn best_projective_tree(graph: &PrunedGraph) -> Option<Vec<usize>> {
    let width = graph.words() + 1;
    let mut chart = Chart {
        graph,
        width,
        complete: vec![[0.0; MAX_HEADS]; width * width],
        incomplete: vec![IMPOSSIBLE; graph.edges.len()],
    };
    vectorized!({
        for right in 1..width {
            for left in (0..right).rev() {
                chart.fill(left, right);
                chart.fill(right, left);
            }
        }
    });
    chart.complete[width - 1][0].is_finite().then(|| chart.trace())?
}

#[inline(always)]
fn raise(best: &mut ByHead, scores: &ByHead, bonus: f32) {
    *best = std::array::from_fn(|slot| {
        let score = scores[slot] + bonus;
        if score > best[slot] { score } else { best[slot] }
    });
}

fn best_of<T>(options: impl Iterator<Item = (T, f32)>) -> Option<T> {
    options.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(option, _)| option)
}

/// The position next to `from`, on the side of `to`.
#[inline(always)]
fn towards(from: usize, to: usize) -> usize {
    if to > from { from + 1 } else { from - 1 }
}

impl Chart<'_> {
    /// The descendants of an edge's word on one side, up to `end`.
    #[inline(always)]
    fn below(&self, edge: &Edge, end: usize) -> f32 {
        self.complete[edge.word * self.width + end][edge.slot]
    }

    /// What lies under an edge that is the first on its side.
    #[inline(always)]
    fn as_first(&self, index: usize) -> f32 {
        let edge = &self.graph.edges[index];
        self.graph.sibling(index, None) + self.below(edge, towards(edge.head, edge.word))
    }

    /// The edges that may come just before this one.
    #[inline(always)]
    fn inner_siblings(&self, edge: &Edge) -> &[usize] {
        if edge.head == 0 && self.graph.single_root { &[] } else { self.graph.inside(edge) }
    }

    /// The best way to share out the words between two siblings: where the descendants of the
    /// inner one end, and the score.
    #[inline(always)]
    fn after(&self, index: usize, inner: usize) -> (usize, f32) {
        let (edge, before) = (&self.graph.edges[index], &self.graph.edges[inner]);
        let (left, right) = if before.word < edge.word { (before, edge) } else { (edge, before) };
        let mut best = (left.word, f32::NEG_INFINITY);
        for split in left.word..right.word {
            let score = self.below(left, split) + self.below(right, split + 1);
            if score > best.1 {
                best = (split, score);
            }
        }
        let end = best.0 + usize::from(before.word > edge.word);
        (end, best.1 + self.graph.sibling(index, Some(inner)))
    }

    #[inline(always)]
    fn fill(&mut self, head: usize, end: usize) {
        let graph = self.graph;
        let mut complete = IMPOSSIBLE;
        for &index in graph.leaving(head, end > head) {
            let edge = &graph.edges[index];
            if edge.word.abs_diff(head) > end.abs_diff(head) {
                break;
            }
            if edge.word == end {
                let mut best = [self.as_first(index); MAX_HEADS];
                for &inner in self.inner_siblings(edge) {
                    raise(&mut best, &self.incomplete[inner], self.after(index, inner).1);
                }
                self.incomplete[index] =
                    std::array::from_fn(|slot| best[slot] + edge.score + edge.grandparent[slot]);
            }
            raise(&mut complete, &self.incomplete[index], edge.outermost + self.below(edge, end));
        }
        self.complete[head * self.width + end] = complete;
    }

    /// Finds the best choices again, which is cheaper than recording them for every cell.
    fn trace(&self) -> Option<Vec<usize>> {
        let graph = self.graph;
        let mut tree = vec![0; graph.words()];
        let mut pending = vec![(0, 0, graph.words())];
        while let Some((head, slot, mut end)) = pending.pop() {
            if head == end {
                continue;
            }
            let outermost = graph.leaving(head, end > head).iter().filter_map(|&index| {
                let edge = &graph.edges[index];
                let score = self.incomplete[index][slot] + edge.outermost + self.below(edge, end);
                (edge.word.abs_diff(head) <= end.abs_diff(head)).then_some((index, score))
            });
            let mut next = Some(best_of(outermost)?);
            while let Some(index) = next {
                let edge = &graph.edges[index];
                tree[edge.word - 1] = index;
                pending.push((edge.word, edge.slot, end));
                let later = self.inner_siblings(edge).iter().map(|&inner| {
                    let (end, score) = self.after(index, inner);
                    ((Some(inner), end), self.incomplete[inner][slot] + score)
                });
                (next, end) = best_of(later.chain([((None, head), self.as_first(index))]))?;
                pending.push((edge.word, edge.slot, towards(end, edge.word)));
            }
        }
        Some(tree)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::corpus::UNKNOWN;
    use crate::decode::enumerate::{all_trees, root_count};
    use crate::learn::{Rng, seeded};

    fn random_graph(rng: &mut Rng, words: u32, levels: u32) -> PrunedGraph {
        let heads: Vec<Vec<u32>> = (1..=words)
            .map(|word| (0..=words).filter(|&head| head != word && rng.random_bool(0.8)).collect())
            .collect();
        let mut graph = PrunedGraph::new(heads.iter().map(Vec::as_slice), rng.random_bool(0.7));
        let mut score = || rng.random_range(0..levels) as f32;
        for index in 0..graph.edges.len() {
            let edge = &mut graph.edges[index];
            (edge.score, edge.outermost) = (score(), score());
            edge.grandparent.fill_with(&mut score);
            let inside = graph.inside(&graph.edges[index]).to_vec();
            for inner in inside.into_iter().map(Some).chain([None]) {
                graph.set_sibling(index, inner, score());
            }
        }
        graph
    }

    fn total(graph: &PrunedGraph, tree: &[usize]) -> f32 {
        let part = |&index: &usize| {
            let edge = &graph.edges[index];
            let [inner, outer] = graph.neighbours(tree, index);
            let above = graph.parent(tree, index).map_or(0, |parent| graph.edges[parent].slot);
            let outermost = if outer.is_none() { edge.outermost } else { 0.0 };
            edge.score + edge.grandparent[above] + graph.sibling(index, inner) + outermost
        };
        tree.iter().map(part).sum()
    }

    fn crosses(heads: &[u32]) -> bool {
        let spans = || (1..).zip(heads).map(|(word, &head)| (head.min(word), head.max(word)));
        spans().any(|(a, b)| spans().any(|(c, d)| a < c && c < b && b < d))
    }

    /// Runs `check` on small graphs with ties and constraints, and all the trees that they allow.
    fn on_small_graphs(check: impl Fn(&PrunedGraph, &[Vec<usize>], &[Vec<usize>])) {
        let mut rng = seeded(2);
        for words in 1..=5 {
            let trees = all_trees(words);
            for round in 0..300 {
                let mut graph = random_graph(&mut rng, words as u32, [2, 1000][round % 2]);
                let known: Vec<u32> = trees[rng.random_range(0..trees.len())]
                    .iter()
                    .map(|&head| if rng.random_bool(0.2) { head } else { UNKNOWN })
                    .collect();
                let allowed = trees.iter().filter(|tree| {
                    tree.iter().zip(&known).all(|(&head, &fixed)| fixed == UNKNOWN || fixed == head)
                        && (!graph.single_root || root_count(tree) == root_count(&known).max(1))
                });
                let all: Vec<_> = allowed.clone().filter_map(|tree| graph.tree_of(tree)).collect();
                let projective: Vec<_> = allowed
                    .filter(|tree| !crosses(tree))
                    .filter_map(|tree| graph.tree_of(tree))
                    .collect();
                graph.restrict(&known);
                check(&graph, &all, &projective);
            }
        }
    }

    #[test]
    fn matches_enumeration_with_ties_and_constraints() {
        on_small_graphs(|graph, _, projective| {
            let best = projective.iter().map(|tree| total(graph, tree)).reduce(f32::max);
            let found = best_projective_tree(graph);
            assert!(found.iter().all(|tree| projective.contains(tree)));
            assert_eq!(found.map(|tree| total(graph, &tree)), best);
        });
    }

    #[test]
    fn rearranging_ends_where_no_single_change_helps() {
        on_small_graphs(|graph, all, _| {
            let Some(mut tree) = graph.first_order_tree() else { return assert!(all.is_empty()) };
            let before = total(graph, &tree);
            graph.rearrange(&mut tree, 0.0);
            assert!(all.contains(&tree) && total(graph, &tree) >= before);
            for other in all {
                let changes = other.iter().zip(&tree).filter(|(a, b)| a != b).count();
                assert!(changes > 1 || total(graph, other) <= total(graph, &tree));
            }
        });
    }
}
