//! Pairing the words of two tokenisations of one text, by the rules of the CoNLL 2018 shared task
//! (Zeman et al. 2018): by character span, and by longest common subsequence of forms where a
//! multiword token is involved.

use std::ops::Range;

use crate::corpus::UNKNOWN;
use crate::error::{Result, ensure};

/// Caps the table of one common subsequence at 100 MB.
const MOST_PAIRS: usize = 25_000_000;

#[derive(Clone, Copy)]
pub struct Word {
    /// The characters of the word's token.
    pub start: i64,
    pub end: i64,
    pub in_multiword: bool,
    /// Equal for forms that differ only in case.
    pub form: i64,
}

impl Word {
    /// Whether it belongs to a stretch of multiword tokens that ends at `end`.
    fn joins(&self, end: i64) -> bool {
        if self.in_multiword { self.start < end } else { self.end <= end }
    }
}

/// For each gold word, the index of its system word, or [`UNKNOWN`].
pub fn align(gold: &[Word], system: &[Word]) -> Result<Vec<u32>> {
    let mut partners = vec![UNKNOWN; gold.len()];
    let (mut g, mut s) = (0, 0);
    while let (Some(ours), Some(theirs)) = (gold.get(g), system.get(s)) {
        if ours.in_multiword || theirs.in_multiword {
            let (golds, systems) = stretch(gold, system, g, s);
            ensure!(
                golds.len() * systems.len() <= MOST_PAIRS,
                "overlapping multiword tokens span too many words to align"
            );
            for (i, j) in common_forms(&gold[golds.clone()], &system[systems.clone()]) {
                partners[golds.start + i] = (systems.start + j) as u32;
            }
            // Tokens of nothing but spaces cover no character, and so open an empty stretch.
            let stuck = (golds.end, systems.end) == (g, s);
            g = golds.end + usize::from(stuck && ours.in_multiword);
            s = systems.end + usize::from(stuck && theirs.in_multiword);
        } else if (ours.start, ours.end) == (theirs.start, theirs.end) {
            partners[g] = s as u32;
            (g, s) = (g + 1, s + 1);
        } else if ours.start <= theirs.start {
            g += 1;
        } else {
            s += 1;
        }
    }
    Ok(partners)
}

/// The shortest runs of words from `g` and `s` on that no multiword token sticks out of.
fn stretch(gold: &[Word], system: &[Word], g: usize, s: usize) -> (Range<usize>, Range<usize>) {
    let opener = if gold[g].in_multiword { gold[g] } else { system[s] };
    let skip = |word: Word| usize::from(!word.in_multiword && word.start < opener.start);
    let (g, s) = (g + skip(gold[g]), s + skip(system[s]));
    let (mut golds, mut systems, mut end) = (g..g, s..s, opener.end);
    loop {
        let next = [gold.get(golds.end), system.get(systems.end)];
        let (run, word) = match next {
            _ if !next.iter().flatten().any(|word| word.joins(end)) => return (golds, systems),
            [Some(ours), Some(theirs)] if theirs.start < ours.start => (&mut systems, theirs),
            [Some(ours), _] => (&mut golds, ours),
            [None, Some(theirs)] => (&mut systems, theirs),
            [None, None] => return (golds, systems),
        };
        run.end += 1;
        if word.in_multiword {
            end = end.max(word.end);
        }
    }
}

/// A longest common subsequence; in a tie, the gold word is the one passed over.
fn common_forms(gold: &[Word], system: &[Word]) -> Vec<(usize, usize)> {
    let width = system.len() + 1;
    let mut longest = vec![0u32; (gold.len() + 1) * width];
    for (i, ours) in gold.iter().enumerate().rev() {
        for (j, theirs) in system.iter().enumerate().rev() {
            let at = i * width + j;
            longest[at] = if ours.form == theirs.form {
                longest[at + width + 1] + 1
            } else {
                longest[at + width].max(longest[at + 1])
            };
        }
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < gold.len() && j < system.len() {
        if gold[i].form == system[j].form {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if longest[i * width + j] == longest[(i + 1) * width + j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}
