//! What a treebank's text looks like, and sentences in other styles made to look the same.

mod case;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::codec;
use crate::corpus::{Column, Corpus};
use crate::error::Result;
use crate::lexicon::normal::is_optional_mark;
use crate::watch::Watch;
use case::Truecaser;

/// The treebank's words, as sorted hashes.
#[derive(Clone, Serialize, Deserialize)]
pub struct KnownWords(#[serde(with = "codec::raw")] Vec<u32>);

impl KnownWords {
    pub fn new(gold: &Corpus) -> Self {
        let both = Corpus::concat(&[&gold.stripped(), &unmarked(&gold.stripped())]);
        let mut hashes: Vec<u32> = both.types().iter().map(|word| word.hash as u32).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    fn has(&self, hash: u64) -> bool {
        self.0.binary_search(&(hash as u32)).is_ok()
    }

    /// How many words with letters are known, of how many, and the same for all characters.
    pub fn coverage(&self, text: &Corpus) -> [[usize; 2]; 2] {
        let (mut words, mut characters, spelling) = ([0; 2], [0; 2], text.spelling());
        let knows =
            |one: char| spelling.knows(one) || one.to_lowercase().all(|one| spelling.knows(one));
        for ((form, count), word) in text.form_counts().zip(text.types()) {
            if form.contains(char::is_alphabetic) {
                words[0] += count * usize::from(self.has(word.hash));
                words[1] += count;
            }
            characters[0] += count * form.chars().filter(|&one| knows(one)).count();
            characters[1] += count * form.chars().count();
        }
        [words, characters]
    }
}

/// All corpora here carry the treebank's spelling.
#[derive(Clone, Serialize, Deserialize)]
pub struct Style {
    pub words: KnownWords,
    truecaser: Option<Truecaser>,
}

impl Style {
    pub fn train(gold: &Corpus, raw: Option<&Corpus>, seed: u64, watch: &Watch) -> Result<Self> {
        let words = KnownWords::new(gold);
        Ok(Self { truecaser: Truecaser::train(gold, raw, &words, seed, watch)?, words })
    }

    /// The same style, with the cases that raw text taught `earlier`.
    pub fn inheriting(&self, earlier: &Self) -> Self {
        let mut style = self.clone();
        if let (Some(ours), Some(theirs)) = (&mut style.truecaser, &earlier.truecaser) {
            ours.usual.clone_from(&theirs.usual);
        }
        style
    }

    /// Gives a sentence in capitals only, or without any, the case that the treebank would. If the
    /// treebank has vowel marks, a sentence that has only a few loses them.
    pub fn restore(&self, text: &Corpus, watch: &Watch) -> Result<Corpus> {
        let text = if text.spelling().marked { without_stray_marks(text) } else { text.clone() };
        match &self.truecaser {
            Some(truecaser) => truecaser.restore(&text, &self.words, watch),
            None => Ok(text),
        }
    }
}

/// The same trees without vowel marks.
pub fn unmarked(corpus: &Corpus) -> Corpus {
    let forms = corpus.form();
    if !forms.values.iter().any(|form| form.contains(is_optional_mark)) {
        return corpus.clone();
    }
    let bare = |form: &String| match form.replace(is_optional_mark, "") {
        bare if bare.is_empty() => form.clone(),
        bare => bare,
    };
    let values = Arc::new(forms.values.iter().map(bare).collect());
    corpus.with_forms(Column { codes: forms.codes.clone(), values })
}

/// A model learns sentences with all their marks and with none.
fn without_stray_marks(text: &Corpus) -> Corpus {
    let (forms, bare) = (text.form(), unmarked(text));
    let is_marked: Vec<bool> =
        forms.values.iter().map(|form| form.contains(is_optional_mark)).collect();
    let mut changes = Vec::new();
    for rows in text.sentences() {
        let marked = rows.clone().filter(|&row| is_marked[forms.codes[row] as usize]);
        if 3 * marked.clone().count() < rows.len() {
            changes.extend(marked.filter_map(|row| Some((row, bare.form().get(row)?.to_owned()))));
        }
    }
    text.with_forms(forms.changed(changes))
}

#[cfg(test)]
mod tests;
