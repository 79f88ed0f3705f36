//! Probabilities for arcs, from how close the parser came to making other moves.

use super::guide::{Guide, LabelChoices, move_probabilities};
use super::state::{MOVES, Move, State};
use super::words::Word;
use crate::corpus::{ALTERNATIVES, Candidates};
use crate::math::softmax;
use crate::scheme::Attachment;

/// Less likely arcs are not worth labelling.
const NEGLIGIBLE: f32 = 0.01;

#[derive(Default)]
pub struct ArcProbabilities {
    /// For each word, the probability that it has not yet been given a head.
    free: Vec<f32>,
    /// For each word, the probability of the shift that put it on the word beneath.
    pushed: Vec<f32>,
    /// For each word, heads and labels with their probabilities.
    arcs: Vec<Vec<(usize, usize, f32)>>,
    scores: Vec<f32>,
}

impl ArcProbabilities {
    pub fn start(&mut self, state: &State) {
        self.free = vec![1.0; state.root + 1];
        self.pushed.clone_from(&self.free);
        self.arcs.iter_mut().for_each(Vec::clear);
        self.arcs.resize(state.root, Vec::new());
    }

    /// Shares out what is left of the top word's probability among the moves that are `open`.
    #[inline(always)]
    pub fn weigh(
        &mut self,
        guide: &mut impl Guide,
        choices: &LabelChoices,
        (state, words): (&State, &[Word]),
        moves: [f32; 3],
        open: [bool; 3],
    ) {
        let moves = move_probabilities(moves, open);
        let top = state.top()[0];
        for (step, chance) in MOVES.into_iter().zip(moves) {
            let Some(link) = state.link(step) else { continue };
            let chance =
                chance * self.free[top] * if step == Move::Right { self.pushed[top] } else { 1.0 };
            if chance > NEGLIGIBLE {
                let arc = choices.arc(state, words, link);
                guide.score_labels(arc, &mut self.scores);
                softmax(&mut self.scores);
                for (&label, &share) in arc.labels.iter().zip(&self.scores) {
                    if chance * share > NEGLIGIBLE {
                        add(&mut self.arcs[top], (link.head, label.into(), chance * share));
                    }
                }
            }
        }
        let shift = moves[Move::Shift as usize];
        self.free[top] *= shift;
        self.pushed[state.next] = shift;
    }

    /// The word went from one head to another after the parse, and its probabilities follow.
    pub fn moved(&mut self, word: usize, from: usize, to: usize, share: f32) {
        for (head, label, chance) in std::mem::take(&mut self.arcs[word]) {
            let moved = if head == from { chance * share } else { 0.0 };
            add(&mut self.arcs[word], (head, label, chance - moved));
            add(&mut self.arcs[word], (to, label, moved));
        }
    }

    /// The likeliest arcs of a word that agree with what is `given` of its head and label. The
    /// `chosen` one is always among them. `head` gives CoNLL numbers.
    pub fn candidates(
        &self,
        word: usize,
        chosen: Attachment,
        given: [bool; 2],
        head: impl Fn(usize) -> u32,
    ) -> Candidates {
        let chosen = (chosen.head as usize, chosen.label as usize);
        let mut arcs = vec![(chosen.0, chosen.1, NEGLIGIBLE)];
        for &(other, label, chance) in &self.arcs[word] {
            let other = if given[0] { chosen.0 } else { head(other) as usize };
            add(&mut arcs, (other, if given[1] { chosen.1 } else { label }, chance));
        }
        arcs[1..].sort_by(|a, b| b.2.total_cmp(&a.2));
        arcs.truncate(ALTERNATIVES);
        // What is missing belongs to heads that the parser never met, unless the head is given.
        let total: f32 = arcs.iter().map(|arc| arc.2).sum();
        let total = if given[0] { total } else { total.max(1.0) };
        let mut candidates = Candidates::default();
        arcs.iter()
            .for_each(|&(head, label, chance)| candidates.offer(head, label, chance / total));
        candidates
    }
}

fn add(arcs: &mut Vec<(usize, usize, f32)>, arc: (usize, usize, f32)) {
    match arcs.iter_mut().find(|other| (other.0, other.1) == (arc.0, arc.1)) {
        Some(same) => same.2 += arc.2,
        None => arcs.push(arc),
    }
}
