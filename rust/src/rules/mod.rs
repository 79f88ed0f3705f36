//! What never happens in a treebank though it had many chances, and trees that keep to that.
//!
//! Every rule bars a label from a [`Place`]. So a breach involves one word or two.

mod check;
mod learn;
mod mend;
mod rivals;
mod tally;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use check::Breach;
pub use learn::TOLERANCE;
pub use mend::Mender;
pub use rivals::{Change, LEAST_SHARE, Offers, Parse, offer_labels};

use crate::corpus::{Column, Corpus, UNKNOWN};
use tally::Tally;

/// A set of labels, one bit each.
type Labels = u64;
/// How many labels, and how many tags, can have rules: the commonest. One more stands for the rest.
const MOST_LABELS: usize = Labels::BITS as usize - 1;
const MOST_TAGS: usize = u8::MAX as usize;

/// Where a word stands. The numbers are labels and tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Place {
    Tagged(u8),
    BeforeHead,
    AfterHead,
    UnderLabel(u8),
    UnderBoth(u8, u8),
    Beside(u8),
    Crossed,
}

impl Place {
    fn has_tag(self) -> bool {
        matches!(self, Self::Tagged(_) | Self::UnderBoth(..))
    }
}

/// A word as rules see it. A sentence is a slice of them, with a stand-in for the root at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Word {
    head: u32,
    label: u8,
    tag: u8,
}

impl Word {
    /// Whether it depends on another word. Roots and words without a head have no rules.
    #[inline(always)]
    fn is_inner(self) -> bool {
        self.head != 0 && self.head != UNKNOWN
    }
}

/// The labels and parts of speech that rules speak of.
#[derive(Serialize, Deserialize)]
struct Names {
    labels: Vec<String>,
    tags: Vec<String>,
    /// The treebank has no UPOS.
    xpos: bool,
}

impl Names {
    fn tags_of<'a>(&self, corpus: &'a Corpus) -> &'a Column {
        if self.xpos { &corpus.xpos } else { &corpus.upos }
    }

    fn root(&self) -> Word {
        Word { head: UNKNOWN, label: self.labels.len() as u8, tag: self.tags.len() as u8 }
    }

    fn each_sentence(&self, corpus: &Corpus, mut visit: impl FnMut(usize, &[Word])) {
        let labels = numbers(&corpus.deprel, &self.labels);
        let tags = numbers(self.tags_of(corpus), &self.tags);
        let mut words = vec![self.root()];
        for rows in corpus.sentences() {
            words.truncate(1);
            words.extend(rows.clone().map(|row| Word {
                head: corpus.head[row],
                label: labels[row],
                tag: tags[row],
            }));
            visit(rows.start, &words);
        }
    }
}

/// The number in `new` of each name in `old`, and last that of any other name.
fn places(old: &[String], new: &[String]) -> Vec<u8> {
    let place = |name| new.iter().position(|other| other == name).unwrap_or(new.len());
    old.iter().map(place).chain([new.len()]).map(|place| place as u8).collect()
}

/// Each word's index into `names`, or their number for any other value.
fn numbers(column: &Column, names: &[String]) -> Vec<u8> {
    column.codes_in(names).into_iter().map(|code| code.min(names.len() as u32) as u8).collect()
}

#[derive(Serialize, Deserialize)]
pub struct Rules {
    names: Names,
    /// By tag, the labels barred before and after the head.
    own: Vec<[Labels; 2]>,
    /// By the head's label, then its tag, the labels barred under it.
    under: Vec<Labels>,
    /// By label, the labels barred under the same head.
    beside: Vec<Labels>,
    /// The labels whose arcs nothing may cross.
    uncrossed: Labels,
    /// The evidence, for descriptions and for a training that continues.
    tally: Tally,
}

impl Rules {
    /// Which part of a [`crate::tag::Tag`] is the part of speech.
    pub fn tag_part(&self) -> usize {
        self.names.xpos.into()
    }
}

#[inline(always)]
fn has(labels: Labels, label: u8) -> bool {
    labels >> (label % Labels::BITS as u8) & 1 != 0
}
