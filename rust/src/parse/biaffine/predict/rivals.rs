//! What else the network would take for a word whose arc breaks a rule.

use std::ops::Range;

use super::super::heads::{Hidden, labels};
use super::{Analysis, Task};
use crate::corpus::UNKNOWN;
use crate::math::{argmax, softmax};
use crate::nn::Matrix;
use crate::rules::{Change, Mender, Offers, Parse, offer_labels};
use crate::scheme::Attachment;
use crate::simd::vectorized;

/// How many heads of a word are offered, and how likely they must be.
const HEADS: usize = 3;
const LIKELY: f32 = 1e-3;

/// A sentence's parse, with the scores behind it.
pub(super) struct Predicted<'a> {
    pub task: &'a Task<'a>,
    pub hidden: &'a Hidden<'a>,
    /// A row for each word of the sentence.
    pub heads: &'a Matrix,
    /// A row for each row of the batch, if tags are chosen.
    pub tag_scores: Option<&'a Matrix>,
    pub words: Range<usize>,
    /// The row of the batch before the first word's.
    pub root: usize,
    pub analyses: &'a mut [Analysis],
}

impl Predicted<'_> {
    pub fn mend(&mut self, mender: &mut Mender) {
        let Task { parser, part, scored, .. } = *self.task;
        let (tagset, attributes) =
            (&parser.architecture.config.tagset, &parser.architecture.attributes);
        for &(word, change) in mender.mend(self) {
            let Analysis { tag, arc, candidates } = &mut self.analyses[word];
            if let Change::Arc(new) = change {
                arc.amend(new, scored.then_some(candidates));
            } else if let (Change::Tag(new), Some(scores)) = (change, self.tag_scores) {
                let mut wanted = [UNKNOWN; 3];
                wanted[part] = new;
                *tag = attributes.best(
                    tagset,
                    scores.row(self.root + 1 + word),
                    wanted,
                    &mut Vec::new(),
                );
            }
        }
    }

    /// A word's own head and the likeliest others, with their probabilities.
    #[inline(always)]
    fn likely_heads(&self, word: usize) -> Vec<(usize, f32)> {
        let own = self.analyses[word].arc.head as usize;
        if self.task.corpus.head[self.words.start + word] != UNKNOWN {
            return vec![(own, 1.0)];
        }
        let mut shares = self.heads.row(word).to_vec();
        softmax(&mut shares);
        let mut heads = vec![(own, std::mem::take(&mut shares[own]))];
        while heads.len() < HEADS
            && let head = argmax(&shares)
            && shares[head] > LIKELY
        {
            heads.push((head, std::mem::take(&mut shares[head])));
        }
        heads
    }
}

impl Parse for Predicted<'_> {
    fn rows(&self) -> Range<usize> {
        self.words.clone()
    }

    fn arc(&self, word: usize) -> Attachment {
        self.analyses[word].arc
    }

    fn tag(&self, word: usize) -> u32 {
        let tagset = &self.task.parser.architecture.config.tagset;
        self.tag_scores.map_or(UNKNOWN, |_| tagset.part(self.analyses[word].tag, self.task.part))
    }

    fn offer_arcs(&mut self, word: usize, offers: &mut Offers) {
        let (task, row) = (self.task, self.root + 1 + word);
        let heads = vectorized!(self.likely_heads(word));
        let arcs = Vec::from_iter(heads.iter().map(|head| [row, self.root + head.0]));
        let mut scores = labels::scores(self.hidden, &arcs);
        vectorized!({
            for (at, &head) in heads.iter().enumerate() {
                task.rule_out(scores.row_mut(at), head.0);
                softmax(scores.row_mut(at));
                offer_labels(offers, head, scores.row(at));
            }
        });
    }

    fn offer_tags(&mut self, word: usize, offers: &mut Offers) {
        let (task, row) = (self.task, self.root + 1 + word);
        let given = task.given_tags.as_ref().map(|tags| tags[self.words.start + word]);
        if let Some(scores) = self.tag_scores.filter(|_| given == Some([UNKNOWN; 3])) {
            let mut shares =
                Vec::from_iter(task.part_outputs.iter().map(|tag| scores.row(row)[tag.1]));
            softmax(&mut shares);
            offers.extend(task.part_outputs.iter().map(|tag| Change::Tag(tag.0)).zip(shares));
        }
    }
}
