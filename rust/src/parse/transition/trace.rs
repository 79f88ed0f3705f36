//! The scores behind a parse, kept so that rules can ask afterwards what else the parser would take.
//!
//! Labels are scored only for the arcs that are made, so other heads get the same ones.

use std::ops::Range;

use super::Grammar;
use super::guide::move_probabilities;
use super::state::{Link, State};
use super::words::Word;
use crate::math::softmax;
use crate::rules::{Change, LEAST_SHARE, Offers, Parse};
use crate::scheme::Attachment;
use crate::simd::vectorized;

/// Multiplies the scores of labels, which are less often wrong than they say.
const SHARPNESS: f32 = 1.4;
/// Other heads get the labels with this share, and count this much for want of scores of their own.
const LIKELY: f32 = 0.02;
const UNSCORED: f32 = 0.5;
/// How often a word that waited longer would end up under its head's head; and the least for that.
const HIGHER: f32 = 0.3;
const LEAST: f32 = 1e-4;

#[derive(Clone, Copy)]
struct Decision {
    /// The top of the stack, the word beneath it, and the next word.
    words: [u32; 3],
    scores: [f32; 3],
    open: [bool; 3],
}

#[derive(Default)]
pub struct Trace {
    decisions: Vec<Decision>,
    /// For each word, the head that a move gave it, and the scores of the labels for that arc.
    arcs: Vec<(usize, Vec<f32>)>,
    heads: Vec<(u32, f32)>,
    shares: Vec<f32>,
}

impl Trace {
    #[inline(always)]
    pub fn start(&mut self, state: &State) {
        self.decisions.clear();
        self.arcs.resize(self.arcs.len().max(state.root), Default::default());
    }

    #[inline(always)]
    pub fn decide(&mut self, state: &State, scores: [f32; 3], open: [bool; 3]) {
        let [top, beneath, _] = state.top();
        let words = [top, beneath, state.next].map(|word| word as u32);
        self.decisions.push(Decision { words, scores, open });
    }

    /// Where the scores of an arc's labels go.
    #[inline(always)]
    pub fn label_scores(&mut self, link: Link) -> &mut Vec<f32> {
        let (head, scores) = &mut self.arcs[link.dependent];
        *head = link.head;
        scores
    }

    /// Leaves in `heads` those that a word of the finished parse could have had.
    fn weigh_heads(&mut self, state: &State, word: usize) {
        let Self { decisions, arcs, heads, .. } = self;
        heads.clear();
        let mut add = |head: u32, chance: f32| match heads.iter_mut().find(|one| one.0 == head) {
            Some(same) => same.1 += chance,
            None => heads.push((head, chance)),
        };
        let (mut free, mut pushed) = (1.0, 1.0);
        let (word, head) = (word as u32, state.nodes[word].head);
        // Of the decisions with this word next, the last one pushed it.
        let start = decisions.partition_point(|one| one.words[2] <= word);
        if let Some(push) = decisions[..start].last().filter(|one| one.words[2] == word) {
            [pushed, _, _] = move_probabilities(push.scores, push.open);
        }
        for decision in decisions[start..].iter().take_while(|one| one.words[0] >= word) {
            let [top, beneath, next] = decision.words;
            if top == word {
                let [shift, left, right] = move_probabilities(decision.scores, decision.open);
                add(next, free * left);
                add(beneath, free * right * pushed);
                free *= shift;
            }
        }
        add(state.nodes[head as usize].head, HIGHER * free + LEAST);
        if head as usize != arcs[word as usize].0 {
            add(head, 1.0);
        }
    }
}

/// A finished parse, as rules see it.
pub(super) struct Traced<'a> {
    pub grammar: &'a Grammar,
    pub trace: &'a mut Trace,
    pub state: &'a State,
    pub words: &'a [Word],
    pub rows: Range<usize>,
    pub arcs: &'a [Attachment],
    pub may_cross: bool,
}

impl Parse for Traced<'_> {
    fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    fn arc(&self, word: usize) -> Attachment {
        self.arcs[word]
    }

    fn may_cross(&self) -> bool {
        self.may_cross
    }

    /// The probabilities are too rough for more.
    fn longest_chain(&self) -> usize {
        1
    }

    fn offer_arcs(&mut self, word: usize, offers: &mut Offers) {
        let Self { grammar: Grammar { reading, choices, .. }, state, words, .. } = *self;
        let (trace, count) = (&mut *self.trace, self.rows.len());
        let dependent = reading.position(word as u32 + 1, count) as usize;
        let labels_for = |head| choices.arc(state, words, Link { head, dependent }).labels;
        trace.weigh_heads(state, dependent);
        let (attached, scores) = &trace.arcs[dependent];
        let labels = labels_for(*attached);
        trace.shares.clear();
        trace.shares.extend(scores.iter().map(|score| score * SHARPNESS));
        // To whole vectors, since what is left over would be done one by one.
        trace.shares.resize(scores.len().next_multiple_of(16), f32::NEG_INFINITY);
        vectorized!(softmax(&mut trace.shares));
        for &(head, chance) in trace.heads.iter().filter(|one| one.0 != 0 && one.1 > 0.0) {
            let head = head as usize;
            let mut offer = |label: u16, share: f32| {
                let arc = Attachment { head: reading.head(head, count), label: label.into() };
                offers.push((Change::Arc(arc), chance * share));
            };
            if (head == state.root) == (*attached == state.root) {
                let (least, trust) =
                    if head == *attached { (LEAST_SHARE, 1.0) } else { (LIKELY, UNSCORED) };
                let likely = labels.iter().zip(&trace.shares).filter(|one| *one.1 > least);
                likely.for_each(|(&label, share)| offer(label, share * trust));
            } else {
                let labels = labels_for(head);
                offer(labels[0], UNSCORED / labels.len() as f32);
            }
        }
    }
}
