//! The lemmatiser: a dictionary of the treebank's words, and learned edits for all others.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::corpus::{Column, Corpus, Interner, UNKNOWN};
use crate::error::Result;
use crate::full_forms::{Analysis, analyses, tags_of};
use crate::lexicon::normal::unprinted;
use crate::lexicon::{Spelling, hash_text, mix};
use crate::rewrite::{Example, Offer, Rewriter, Word};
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
    /// As the treebank would write it.
    form: Cow<'a, str>,
    /// The hash that it shares with its other cases and spellings, if it is made of letters.
    normal: Option<u64>,
    part_of_speech: u64,
    /// XPOS, FEATS, and the shape of the form.
    clues: [u64; 3],
    offers: Vec<Offer<'a>>,
}

impl<'a> Tagged<'a> {
    fn new(corpus: &'a Corpus, row: usize) -> Self {
        let [upos, xpos, feats] =
            [&corpus.upos, &corpus.xpos, &corpus.feats].map(|tags| tags.get(row).map(hash_text));
        let code = corpus.form().codes[row] as usize;
        let (spelling, word) = (corpus.spelling(), &corpus.types()[code]);
        let is_plain = !(spelling.literal || word.is_mark() || word.key.contains('0'));
        Self {
            form: spelling.as_written(&corpus.form().values[code]),
            normal: is_plain.then_some(word.hash),
            part_of_speech: upos.or(xpos).unwrap_or(0),
            clues: [xpos.unwrap_or(0), feats.unwrap_or(0), word.shape.into()],
            offers: offers(corpus, row),
        }
    }

    /// Where to look in the dictionary, the most telling key first.
    fn keys(&self) -> [u64; 2] {
        let coarse = mix(hash_text(&self.form), self.part_of_speech);
        [mix(coarse, mix(self.clues[0], self.clues[1])), coarse]
    }

    fn last_key(&self) -> Option<u64> {
        self.normal.map(|hash| mix(hash, self.part_of_speech))
    }

    fn word<'b>(&'b self, text: &'b str) -> Word<'b> {
        Word { text, group: self.part_of_speech, clues: &self.clues, offers: &self.offers }
    }
}

/// A lexicon's lemmas for a word, each with how its entry's tags go with the word's.
fn offers(corpus: &Corpus, row: usize) -> Vec<Offer<'_>> {
    let Some(listing) = corpus.listed.as_ref().and_then(|listed| listed.get(row)) else {
        return Vec::new();
    };
    let ours = tags_of(corpus, row);
    let offer = |analysis: Analysis<'_>| {
        let agrees = |at: usize| match analysis.tags[at] {
            "" => 0,
            theirs => 1 + u64::from(theirs == ours[at]),
        };
        let (coarse, fine) = (agrees(0), agrees(1) << 2 | agrees(2));
        [coarse, coarse << 4 | fine, hash_text(analysis.part_of_speech()), hash_text(analysis.edit)]
    };
    let listed = analyses(listing).filter(|analysis| !analysis.lemma.is_empty());
    listed
        .map(|analysis| Offer {
            target: exchange_dotless(analysis.lemma.into(), corpus.spelling(), false),
            clues: offer(analysis),
        })
        .collect()
}

/// Edits change case by Unicode's default rules. Where `I` is the capital of `ı`, the two therefore
/// take the place of an unused pair of letters, and `İ` that of `I`.
fn exchange_dotless<'a>(text: Cow<'a, str>, spelling: &Spelling, back: bool) -> Cow<'a, str> {
    const PAIRS: [[char; 2]; 3] = [['I', 'Ɩ'], ['ı', 'ɩ'], ['İ', 'I']];
    let [from, to] = [usize::from(back), usize::from(!back)];
    let exchange = |one| PAIRS.iter().find(|pair| pair[from] == one).map_or(one, |pair| pair[to]);
    if spelling.dotless { text.chars().map(exchange).collect() } else { text }
}

/// The words whose lemma is that of another spelling: typing errors, and words written in parts.
fn mistyped(gold: &Corpus) -> Vec<bool> {
    let has_typo = |row| gold.feats.get(row).is_some_and(|feats| feats.contains("Typo=Yes"));
    let mut mistyped = Vec::from_iter((0..gold.word_count()).map(has_typo));
    for rows in gold.sentences() {
        for row in rows.clone().filter(|&row| gold.deprel.get(row) == Some("goeswith")) {
            mistyped[row] = true;
            if let Some(head) = rows.clone().nth((gold.head[row] as usize).wrapping_sub(1)) {
                mistyped[head] = true;
            }
        }
    }
    mistyped
}

impl Lemmatizer {
    pub fn train(gold: &Corpus, seed: u64, watch: &Watch) -> Result<Self> {
        let mut lemmas = Interner::default();
        let mut counts: HashMap<(u64, u32), usize> = HashMap::default();
        let mut distinct = BTreeMap::new();
        let (spelling, mut by_last_key) = (gold.spelling(), HashMap::default());
        // In a copy without vowel marks, a word would make its own lemma seem known.
        let is_copy = gold.copies();
        for (row, mistyped) in mistyped(gold).into_iter().enumerate() {
            if let Some(lemma) = gold.lemma.get(row).filter(|_| !mistyped) {
                let (word, lemma) = (Tagged::new(gold, row), lemmas.add(&unprinted(lemma)));
                let keys = word.keys();
                keys.iter().for_each(|&key| *counts.entry((key, lemma)).or_default() += 1);
                word.last_key()
                    .into_iter()
                    .for_each(|key| *by_last_key.entry((key, lemma)).or_default() += 1);
                if !is_copy[row] {
                    distinct.entry((keys[1], lemma)).or_insert(word);
                }
            }
        }
        let lemmas = lemmas.into_values();
        let regular = |text| exchange_dotless(Cow::Borrowed(text), spelling, false);
        let texts =
            distinct.iter().map(|(key, word)| [&*word.form, &lemmas[key.1 as usize]].map(regular));
        let texts: Vec<_> = texts.collect();
        let examples: Vec<Example> = (distinct.values().zip(&texts))
            .map(|(word, [form, target])| Example { word: word.word(form), target, kind: 0 })
            .collect();
        let rewriter = Rewriter::train(&examples, seed, watch)?;
        // A word in small letters has the same last key as its own, which then wins.
        let dictionary = commonest(&by_last_key).chain(commonest(&counts)).collect();
        Ok(Self { dictionary, lemmas, rewriter })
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
            Ok(rows.iter().map(|&row| self.lemma_of(corpus, row)).collect())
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

    fn lemma_of(&self, corpus: &Corpus, row: usize) -> Cow<'_, str> {
        let (word, spelling) = (Tagged::new(corpus, row), corpus.spelling());
        let mut keys = word.keys().into_iter().chain(word.last_key());
        let entry = keys.find_map(|key| self.dictionary.get(&key));
        if let Some(known) = entry.and_then(|&lemma| self.lemmas.get(lemma as usize)) {
            return known.into();
        }
        let form = exchange_dotless(Cow::Borrowed(&word.form), spelling, false);
        exchange_dotless(self.rewriter.rewrite(word.word(&form)).into(), spelling, true)
    }

    /// A sample of the treebank's characters.
    pub fn lemmas(&self) -> &[String] {
        &self.lemmas
    }
}

/// The commonest lemma for each key.
fn commonest(counts: &HashMap<(u64, u32), usize>) -> impl Iterator<Item = (u64, u32)> {
    let mut entries: Vec<(u64, u32)> = counts.keys().copied().collect();
    entries.sort_by_cached_key(|entry| (entry.0, Reverse(counts[entry]), entry.1));
    entries.dedup_by_key(|entry| entry.0);
    entries.into_iter()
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
