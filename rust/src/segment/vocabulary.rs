//! The words of a text, and how it hyphenates them.

use std::ops::Range;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::pieces::{Pieces, Spacing};
use crate::lexicon::{Spelling, hash_text, mix};

/// Something that a text shows. The numbers are those of [`word`].
#[derive(Clone, Copy)]
pub enum Fact {
    Word(u64),
    /// The word occurs without a capital.
    Small(u64),
    Hyphenated(u64, u64),
    BeforeHyphen(u64),
    AfterHyphen(u64),
    /// It follows a hyphen and a space, as in *pre- and post-war*.
    AfterOpenHyphen(u64),
}

impl Fact {
    fn hash(self) -> u32 {
        (match self {
            Self::Word(word) => word,
            Self::Small(word) => mix(0, word),
            Self::Hyphenated(left, right) => mix(left, right),
            Self::BeforeHyphen(word) => mix(1, word),
            Self::AfterHyphen(word) => mix(2, word),
            Self::AfterOpenHyphen(word) => mix(3, word),
        }) as u32
    }
}

/// `text` is plain.
pub fn word(text: &str, spelling: &Spelling) -> u64 {
    hash_text(&spelling.lowercase(text))
}

/// The [`word`] of each distinct string that starts with a letter.
pub fn words(pieces: &Pieces, spelling: &Spelling) -> Vec<Option<u64>> {
    let of = |text: &str| text.starts_with(char::is_alphabetic).then(|| word(text, spelling));
    pieces.plain.iter().map(|text| of(text)).collect()
}

/// Sorted hashes of facts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary(Vec<u32>);

impl Vocabulary {
    pub fn of(pieces: &Pieces, spelling: &Spelling) -> Self {
        let words = words(pieces, spelling);
        let small = pieces
            .plain
            .iter()
            .zip(&words)
            .filter(|(text, _)| text.starts_with(char::is_lowercase));
        let small = small.filter_map(|(_, &word)| Some(Fact::Small(word?).hash()));
        Self::gather(pieces, 0..pieces.all.len(), &words, small.collect())
    }

    /// The words of one document, and how it hyphenates them. `words` comes from [`words`].
    pub fn of_document(pieces: &Pieces, document: Range<usize>, words: &[Option<u64>]) -> Self {
        Self::gather(pieces, document, words, HashSet::default())
    }

    fn gather(
        pieces: &Pieces,
        run: Range<usize>,
        words: &[Option<u64>],
        mut facts: HashSet<u32>,
    ) -> Self {
        let (all, mut at) = (&pieces.all[..run.end], run.start);
        let word_at = |at: usize| words[all.get(at)?.code as usize];
        while at < all.len() {
            let mut add = |fact: Fact| facts.insert(fact.hash());
            if let (Some(left), Some(right)) = (word_at(at), word_at(at + 2))
                && pieces.is_glued(at + 1, "-")
            {
                match all[at + 2].before {
                    Spacing::Nothing => {
                        add(Fact::Hyphenated(left, right));
                        add(Fact::BeforeHyphen(left));
                        add(Fact::AfterHyphen(right));
                    }
                    Spacing::Space => _ = add(Fact::AfterOpenHyphen(right)),
                    // The halves of a broken word are no evidence on themselves.
                    _ => {
                        at += 3;
                        continue;
                    }
                }
            }
            word_at(at).map(Fact::Word).map(add);
            at += 1;
        }
        let mut facts = Vec::from_iter(facts);
        facts.sort_unstable();
        Self(facts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.0.binary_search(&fact.hash()).is_ok()
    }
}
