//! The lemmatiser: a dictionary of the treebank's words, and learned edits for all others.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::corpus::{Column, Corpus, Interner, UNKNOWN};
use crate::error::Result;
use crate::lexicon::{composed, hash_text, mix};
use crate::rewrite::{Example, Rewriter, Word};
use crate::watch::Watch;
use crate::{codec, parallel};

#[derive(Serialize, Deserialize)]
pub struct Lemmatizer {
    /// The commonest lemma for each of the [`Tagged::keys`], as an index into `lemmas`.
    #[serde(serialize_with = "codec::sorted")]
    dictionary: HashMap<u64, u32>,
    lemmas: Vec<String>,
    rewriter: Rewriter,
}

/// A form with its tags, which is all that decides a lemma.
struct Tagged<'a> {
    form: Cow<'a, str>,
    part_of_speech: u64,
    /// XPOS, FEATS, and the shape of the form.
    clues: [u64; 3],
}

impl<'a> Tagged<'a> {
    fn new(corpus: &'a Corpus, row: usize) -> Self {
        let [upos, xpos, feats] =
            [&corpus.upos, &corpus.xpos, &corpus.feats].map(|tags| tags.get(row).map(hash_text));
        let code = corpus.form().codes[row] as usize;
        Self {
            form: composed(&corpus.form().values[code]),
            part_of_speech: upos.or(xpos).unwrap_or(0),
            clues: [xpos.unwrap_or(0), feats.unwrap_or(0), corpus.types()[code].shape.into()],
        }
    }

    /// Where to look in the dictionary, the most telling key first.
    fn keys(&self) -> [u64; 2] {
        let coarse = mix(hash_text(&self.form), self.part_of_speech);
        [mix(coarse, mix(self.clues[0], self.clues[1])), coarse]
    }

    fn word(&self) -> Word<'_> {
        Word { text: &self.form, group: self.part_of_speech, clues: &self.clues }
    }
}

impl Lemmatizer {
    pub fn train(gold: &Corpus, seed: u64, watch: &Watch) -> Result<Self> {
        let mut lemmas = Interner::default();
        let mut counts: HashMap<(u64, u32), usize> = HashMap::default();
        let mut distinct = BTreeMap::new();
        for row in 0..gold.word_count() {
            if let Some(lemma) = gold.lemma.get(row) {
                let (word, lemma) = (Tagged::new(gold, row), lemmas.add(&composed(lemma)));
                let keys = word.keys();
                keys.iter().for_each(|&key| *counts.entry((key, lemma)).or_default() += 1);
                distinct.entry((keys[1], lemma)).or_insert(word);
            }
        }
        let lemmas = lemmas.into_values();
        let examples: Vec<Example> = (distinct.iter())
            .map(|(&(_, lemma), word)| Example {
                word: word.word(),
                target: &lemmas[lemma as usize],
                kind: 0,
            })
            .collect();
        let rewriter = Rewriter::train(&examples, seed, watch)?;
        let mut entries: Vec<(u64, u32)> = counts.keys().copied().collect();
        entries.sort_by_cached_key(|entry| (entry.0, Reverse(counts[entry]), entry.1));
        entries.dedup_by_key(|entry| entry.0);
        Ok(Self { dictionary: entries.into_iter().collect(), lemmas, rewriter })
    }

    /// Fills the blanks in the lemma column, unless the treebank had no lemmas.
    pub fn lemmatize(&self, corpus: &Corpus, watch: &Watch) -> Result<Corpus> {
        if self.lemmas.is_empty() {
            return Ok(corpus.clone());
        }
        let columns = [corpus.form(), &corpus.upos, &corpus.xpos, &corpus.feats];
        let (mut numbers, mut first_rows) = (HashMap::default(), Vec::new());
        let mut codes = vec![UNKNOWN; corpus.word_count()];
        for (row, code) in codes.iter_mut().enumerate() {
            let key = columns.iter().fold(0u128, |key, c| key << 32 | u128::from(c.codes[row]));
            *code = *numbers.entry(key).or_insert_with(|| {
                first_rows.push(row);
                first_rows.len() as u32 - 1
            });
        }
        watch.expect(first_rows.len());
        let parts = parallel::map(first_rows.chunks(1024), |rows| -> Result<Vec<Cow<str>>> {
            watch.advance(rows.len())?;
            Ok(rows.iter().map(|&row| self.lemma_of(&Tagged::new(corpus, row))).collect())
        });
        let (mut lemmas, mut renumbered) = (Interner::default(), Vec::new());
        for part in parts {
            renumbered.extend(part?.iter().map(|lemma| lemmas.add(lemma)));
        }
        codes.iter_mut().for_each(|code| *code = renumbered[*code as usize]);
        let mut result = corpus.clone();
        result.lemma = corpus.lemma.or(Column::new(codes, lemmas.into_values()));
        Ok(result)
    }

    fn lemma_of(&self, word: &Tagged) -> Cow<'_, str> {
        let entry = word.keys().iter().find_map(|key| self.dictionary.get(key));
        let known = entry.and_then(|&lemma| self.lemmas.get(lemma as usize));
        known.map_or_else(|| self.rewriter.rewrite(word.word()).into(), Cow::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planted::treebank;

    fn lemmatize(gold: &Corpus, input: &Corpus) -> Corpus {
        let model = Lemmatizer::train(gold, 0, &Watch::default()).unwrap();
        let model: Lemmatizer = codec::from_bytes(&codec::to_bytes(&model).unwrap()).unwrap();
        model.lemmatize(input, &Watch::default()).unwrap()
    }

    fn words(rows: &[[&str; 3]]) -> Corpus {
        let column =
            |at: usize| rows.iter().map(|row| Some(row[at]).filter(|&v| v != "_")).collect();
        let mut corpus = Corpus::new([rows.len()], column(0)).unwrap();
        (corpus.upos, corpus.lemma) = (column(1), column(2));
        corpus
    }

    #[test]
    fn finds_the_stems_of_unseen_words() {
        let test = treebank(100, 2);
        let mut input = test.clone();
        input.lemma = Column::unknown(test.word_count());
        let result = lemmatize(&treebank(50, 1), &input);
        assert!((0..test.word_count()).all(|word| result.lemma.get(word) == test.lemma.get(word)));
    }

    #[test]
    fn edits_prefixes_and_case_and_keeps_what_is_given() {
        let gold = words(&[
            ["gesagt", "VERB", "sagen"],
            ["Gefragt", "VERB", "fragen"],
            ["gehört", "VERB", "hören"],
            ["war", "VERB", "sein"],
            ["Hunde", "NOUN", "Hund"],
            ["Tage", "NOUN", "Tag"],
        ]);
        let input = words(&[
            ["Gesto\u{308}rt", "VERB", "_"],
            ["war", "VERB", "_"],
            ["Wege", "NOUN", "_"],
            ["Tage", "NOUN", "given"],
        ]);
        let result = lemmatize(&gold, &input);
        let lemmas: Vec<_> = (0..4).filter_map(|word| result.lemma.get(word)).collect();
        assert_eq!(lemmas, ["stören", "sein", "Weg", "given"]);
        assert!(!lemmatize(&gold.stripped(), &input.stripped()).lemma.has_any());
    }
}
