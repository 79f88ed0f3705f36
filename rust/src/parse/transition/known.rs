//! What a sentence's annotation already says: answers in training, constraints in parsing.

use std::ops::Range;

use super::crossing::projectivise;
use super::state::NONE;
use super::words::Reading;
use crate::corpus::{Corpus, UNKNOWN};
use crate::scheme::Scheme;

/// Indexed and numbered as a [`super::state::State`]'s words are.
pub struct Known {
    pub heads: Vec<u32>,
    /// The heads to aim for: without crossings, if the tree is complete.
    pub reachable: Vec<u32>,
    pub labels: Vec<u32>,
}

impl Known {
    /// `labels` are the corpus's, as [`Scheme::encode`] gives them.
    pub fn new(
        reading: &Reading,
        scheme: &Scheme,
        corpus: &Corpus,
        labels: &[u32],
        rows: Range<usize>,
    ) -> Self {
        let words = rows.len();
        let (mut heads, mut own_labels) = (vec![NONE as u32; words + 2], vec![UNKNOWN; words + 2]);
        for (word, row) in (1..).zip(reading.rows(rows)) {
            let (head, label) = (corpus.head[row], labels[row]);
            let root_label = label != UNKNOWN && !scheme.allows(label as usize, false);
            heads[word] =
                reading.position(if head == UNKNOWN && root_label { 0 } else { head }, words);
            own_labels[word] = label;
        }
        let complete = !heads[1..=words].contains(&(NONE as u32));
        let reachable = if complete { projectivise(&heads) } else { heads.clone() };
        Self { heads, reachable, labels: own_labels }
    }

    #[inline(always)]
    pub fn label(&self, word: usize) -> Option<usize> {
        Some(self.labels[word] as usize).filter(|_| self.labels[word] != UNKNOWN)
    }
}
