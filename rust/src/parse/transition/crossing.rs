//! Crossing arcs. Training lifts them until none cross, the parser marks arcs that look lifted,
//! and a small model then lowers each marked arc to the best word under its head.

use super::state::{NONE, State};
use super::words::{Word, distance};
use crate::learn::{Features, Perceptron, Scorer};

const MOST_CANDIDATES: usize = 48;
const DEEPEST: u64 = 4;

/// Moves each crossing arc up to the nearest ancestor where it crosses nothing. `heads` is
/// numbered as a [`State`]'s words are, and complete. An arc that would reach the root is dropped.
pub fn projectivise(heads: &[u32]) -> Vec<u32> {
    let root = heads.len() - 1;
    let mut dependents = vec![Vec::new(); root + 1];
    (1..root).for_each(|word| dependents[heads[word] as usize].push(word));
    // Depth first, so that a word's descendants follow it.
    let (mut order, mut rank, mut pending) = (Vec::new(), vec![0; root + 1], vec![root]);
    while let Some(word) = pending.pop() {
        rank[word] = order.len();
        order.push(word);
        pending.extend(&dependents[word]);
    }
    let mut lifted: Vec<u32> =
        heads.iter().map(|&head| if head as usize == root { head } else { NONE as u32 }).collect();
    let mut sizes = vec![1; root + 1];
    // At both ends of each finished run of words: its top word and its other end.
    let mut runs = vec![(NONE, NONE); root + 1];
    for &word in order[1..].iter().rev() {
        let descendants = rank[word] + 1..rank[word] + sizes[word];
        let ends = [-1, 1].map(|way| {
            let mut end = word;
            loop {
                let (top, far_end) = runs[end.wrapping_add_signed(way)];
                if top == NONE || !descendants.contains(&rank[top]) {
                    break end;
                }
                (lifted[top], end) = (word as u32, far_end);
            }
        });
        (runs[ends[0]], runs[ends[1]]) = ((word, ends[1]), (word, ends[0]));
        sizes[heads[word] as usize] += sizes[word];
    }
    lifted
}

/// The heads that a marked word could have: the one that it has, then the words beneath that,
/// each with its depth.
fn candidates(state: &State, word: usize) -> Vec<(usize, u64)> {
    let mut found = vec![(state.nodes[word].head as usize, 0)];
    let mut at = 0;
    while let Some(&(head, depth)) = found.get(at).filter(|&&(_, depth)| depth < DEEPEST) {
        let dependents = (1..state.root)
            .filter(|&other| state.nodes[other].head as usize == head && other != word);
        found
            .extend(dependents.take(MOST_CANDIDATES - found.len()).map(|other| (other, depth + 1)));
        at += 1;
    }
    found
}

fn describe(f: &mut Features, state: &State, words: &[Word], at: usize, (to, depth): (usize, u64)) {
    let (word, head, node) = (&words[at], &words[to], &state.nodes[to]);
    let from = state.nodes[at].head as usize;
    let (label, head_label) = (state.nodes[at].label.into(), node.label.into());
    let order = u64::from(to < at) | u64::from(to < from) << 1 | u64::from(at < from) << 2;
    let (moved, first) = (depth.min(1), &words[state.nodes[at].left.outermost as usize]);
    f.clear();
    f.add([depth, order]);
    f.add([depth, label]);
    f.add([order, distance(at, to), moved]);
    f.add([label, head_label, moved]);
    f.add([label, head_label, order, depth]);
    f.add([label, head.tags.pos, moved]);
    f.add([label, head.form, moved]);
    f.add([label, head.classes[1].into(), moved]);
    f.add([word.form, head_label, moved]);
    f.add([word.tags.kind, head.tags.kind, moved]);
    f.add([label, word.tags.agreement(&head.tags), moved]);
    f.add([label, node.left.labels.into(), moved]);
    f.add([label, node.right.labels.into(), moved]);
    f.add([label, words[node.left.outermost as usize].form, moved]);
    f.add([first.form, head.tags.kind, moved]);
    f.add([label, words[from].form, head_label, moved]);
}

/// The best-scoring candidate for a marked word, and all of them.
fn choose(
    scorer: &impl Scorer,
    state: &State,
    words: &[Word],
    word: usize,
) -> (usize, Vec<(usize, u64)>) {
    let (mut features, mut score) = (Features::default(), Vec::new());
    let candidates = candidates(state, word);
    let scores = candidates.iter().map(|&candidate| {
        describe(&mut features, state, words, word, candidate);
        scorer.score(features.all(), &mut score);
        score[0]
    });
    (crate::learn::best(&scores.collect::<Vec<_>>()), candidates)
}

/// Gives a marked word of a finished parse its final head. The result is still a tree.
pub fn lower(scorer: &impl Scorer, state: &mut State, words: &[Word], word: usize) {
    let (chosen, candidates) = choose(scorer, state, words, word);
    state.nodes[word].head = candidates[chosen].0 as u32;
}

/// Learns that `word` goes to `head`, or stays where it is if that is out of reach.
pub fn learn(model: &mut Perceptron, state: &State, words: &[Word], word: usize, head: usize) {
    let (chosen, candidates) = choose(model, state, words, word);
    let right = candidates.iter().position(|&(candidate, _)| candidate == head).unwrap_or(0);
    if chosen != right {
        let mut features = Features::default();
        for (candidate, amount) in [(right, 1), (chosen, -1)] {
            describe(&mut features, state, words, word, candidates[candidate]);
            model.adjust(features.all(), &[(0, amount)]);
        }
    }
    model.tick();
}
