//! The Chu-Liu-Edmonds algorithm, in Tarjan's quadratic form for dense graphs.

use crate::corpus::{UNKNOWN, is_forest};

/// Scores are clamped to this size, so that a penalty can outweigh any difference between trees.
const SCORE_LIMIT: f32 = 1e5;

/// The best tree, crossing arcs allowed. `scores` has a row for each word and a column for each
/// head. Heads in `known` (a forest, with [`UNKNOWN`] for the others) are kept. With
/// `single_root` the tree has one root, or as many as `known` demands.
pub fn best_tree(scores: &[f32], known: &[u32], single_root: bool) -> Vec<u32> {
    let width = known.len() + 1;
    let greedy: Vec<u32> = (1..)
        .zip(scores.chunks_exact(width).zip(known))
        .map(|(word, (row, &head))| if head == UNKNOWN { best_head(row, word) } else { head })
        .collect();
    let roots = greedy.iter().filter(|&&head| head == 0).count();
    if is_forest(&greedy) && (roots == 1 || !single_root) {
        return greedy;
    }
    // Every tree needs one root arc, so a large penalty on each makes one the cheapest number.
    let penalty = if single_root { 4.0 * f64::from(SCORE_LIMIT) * width as f64 } else { 0.0 };
    let mut weights = vec![f64::NEG_INFINITY; width * width];
    for word in 1..width {
        let (row, fixed) = (&scores[(word - 1) * width..word * width], known[word - 1]);
        for head in (0..width).filter(|&head| head != word) {
            if fixed == UNKNOWN || fixed as usize == head {
                let score = if row[head] > -SCORE_LIMIT {
                    row[head].min(SCORE_LIMIT)
                } else {
                    -SCORE_LIMIT
                };
                weights[word * width + head] =
                    f64::from(score) - if head == 0 { penalty } else { 0.0 };
            }
        }
    }
    contract_and_expand(weights, width)
}

fn best_head(row: &[f32], word: usize) -> u32 {
    let mut best = 0;
    for (head, &score) in row.iter().enumerate() {
        if score > row[best] && head != word {
            best = head;
        }
    }
    best as u32
}

/// `weights[group * width + source]` is the best arc from a word into a group of words. A cycle
/// becomes a new group that takes over the row of one member, so each costs linear time.
fn contract_and_expand(mut weights: Vec<f64>, width: usize) -> Vec<u32> {
    const NONE: usize = usize::MAX;
    let mut entry: Vec<u32> = (0..width * width).map(|cell| (cell / width) as u32).collect();
    let mut group_of: Vec<usize> = (0..width).collect();
    let mut row_of = group_of.clone();
    let mut parent = vec![NONE; 2 * width];
    // The arc into each group: its source, the word that it enters, and its weight.
    let mut chosen = vec![(0, 0, 0.0); 2 * width];
    let mut rooted = vec![false; 2 * width];
    rooted[0] = true;
    let mut path: Vec<usize> = Vec::new();
    for start in 1..width {
        let mut group = group_of[start];
        while !rooted[group] {
            if let Some(at) = path.iter().position(|&member| member == group) {
                let (cycle, row) = (row_of.len(), row_of[group] * width);
                for member in path.drain(at..) {
                    parent[member] = cycle;
                    let from = row_of[member] * width;
                    for source in 0..width {
                        let gain = weights[from + source] - chosen[member].2;
                        if from == row || gain > weights[row + source] {
                            weights[row + source] = gain;
                            entry[row + source] = entry[from + source];
                        }
                    }
                }
                row_of.push(row_of[group]);
                group_of
                    .iter_mut()
                    .filter(|group| parent[**group] == cycle)
                    .for_each(|group| *group = cycle);
                group = cycle;
            }
            let row = row_of[group] * width;
            let source =
                (1..width).filter(|&source| group_of[source] != group).fold(0, |best, source| {
                    if weights[row + source] > weights[row + best] { source } else { best }
                });
            chosen[group] = (source, entry[row + source] as usize, weights[row + source]);
            path.push(group);
            group = group_of[source];
        }
        path.drain(..).for_each(|group| rooted[group] = true);
    }
    // From the outermost group inwards: an arc into a group replaces those on the way to its word.
    let mut heads = vec![0; width - 1];
    let mut replaced = vec![false; row_of.len()];
    for group in (1..row_of.len()).rev() {
        if !replaced[group] {
            let (source, word, _) = chosen[group];
            heads[word - 1] = source as u32;
            let mut inner = word;
            while inner != group {
                replaced[inner] = true;
                inner = parent[inner];
            }
        }
    }
    heads
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::decode::enumerate::{all_trees, root_count};
    use crate::learn::seeded;

    #[test]
    fn matches_enumeration_with_ties_and_constraints() {
        let mut rng = seeded(1);
        for words in 1..=5 {
            let trees = all_trees(words);
            for round in 0..400 {
                let levels = if round % 2 == 0 { 3 } else { 1000 };
                let scores: Vec<f32> =
                    (0..words * (words + 1)).map(|_| rng.random_range(0..levels) as f32).collect();
                let source = &trees[rng.random_range(0..trees.len())];
                let known: Vec<u32> = source
                    .iter()
                    .map(|&head| if rng.random_bool(0.2) { head } else { UNKNOWN })
                    .collect();
                let single_root = round % 3 > 0;
                let allowed = |tree: &Vec<u32>| {
                    tree.iter().zip(&known).all(|(&head, &fixed)| fixed == UNKNOWN || fixed == head)
                        && (!single_root || root_count(tree) == root_count(&known).max(1))
                };
                let total = |tree: &Vec<u32>| -> f32 {
                    tree.iter()
                        .zip(scores.chunks(words + 1))
                        .map(|(&head, row)| row[head as usize])
                        .sum()
                };
                let found = best_tree(&scores, &known, single_root);
                assert!(is_forest(&found) && allowed(&found), "{found:?} for {known:?}");
                let best =
                    trees.iter().filter(|tree| allowed(tree)).map(total).fold(f32::MIN, f32::max);
                assert_eq!(total(&found), best);
            }
        }
    }

    #[test]
    fn gives_a_tree_whatever_the_scores() {
        for score in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let tree = best_tree(&[score; 20], &[UNKNOWN; 4], true);
            assert!(is_forest(&tree) && root_count(&tree) == 1);
        }
    }
}
