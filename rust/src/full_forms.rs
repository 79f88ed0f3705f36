//! The user's lexicon of full forms, and what learners read of it.
//!
//! A word's listing is a line for each of its analyses. Learners never compare the lexicon's tags
//! with the treebank's: they learn what each one says, so foreign tags serve too.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::codec;
use crate::corpus::{Column, Corpus, Interner};
use crate::error::{Result, ensure};
use crate::lexicon::{WordType, composed, hash_text, mix};

/// An entry is the upper bits of its word's hash, whether it has a capital, and its tags' number.
const CAPITAL: u64 = 1 << 23;
const WORD: u64 = !(2 * CAPITAL - 1);
/// Further analyses of a word are not read.
const MOST_ANALYSES: usize = 64;
const MOST_CLUES: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Lexicon {
    /// Sorted.
    #[serde(with = "codec::raw")]
    entries: Vec<u64>,
    /// For each entry, where its lemma starts in `text`.
    #[serde(with = "codec::raw")]
    lemmas: Vec<u32>,
    /// One lemma a line.
    text: String,
    /// UPOS, XPOS and features, with tabs between them.
    tags: Vec<String>,
}

/// One line of a listing. What is unknown is empty.
pub struct Analysis<'a> {
    /// `+` if the form is listed with a capital.
    case: &'a str,
    /// The endings in which form and lemma differ.
    pub edit: &'a str,
    pub lemma: &'a str,
    pub tags: [&'a str; 3],
}

impl Lexicon {
    /// From a word for each entry, in the treebank's spelling.
    pub fn new(listed: &Corpus) -> Result<Self> {
        let (mut text, mut tags) = (String::from("\n"), Interner::default());
        let mut starts = Vec::new();
        for lemma in listed.lemma.values.iter() {
            starts.push(text.len() as u32);
            text.extend([&composed(lemma), "\n"]);
        }
        let mut rows = Vec::with_capacity(listed.word_count());
        for (row, &form) in listed.form().codes.iter().enumerate() {
            let (word, number) =
                (&listed.types()[form as usize], tags.add(&tags_of(listed, row).join("\t")));
            let fits = u64::from(number) < CAPITAL && u32::try_from(text.len()).is_ok();
            ensure!(fits, "the lexicon has too many different tags or lemmas");
            // All numbers of one length are one word type, so an entry would stand for others.
            if !word.key.contains('0') {
                let capital = has_capital(&listed.form().values[form as usize]);
                let lemma = starts.get(listed.lemma.codes[row] as usize).copied().unwrap_or(0);
                rows.push((
                    word.hash & WORD | (u64::from(capital) * CAPITAL) | u64::from(number),
                    lemma,
                ));
            }
        }
        rows.sort_unstable();
        rows.dedup();
        let (entries, lemmas) = rows.into_iter().unzip();
        Ok(Self { entries, lemmas, text, tags: tags.into_values() })
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// The corpus with each word's listing.
    pub fn list(&self, corpus: &Corpus) -> Corpus {
        let words = corpus.form().values.iter().zip(corpus.types());
        let listings =
            crate::parallel::map(words, |(form, word)| self.listing(form, word, self.find(word)));
        let mut listed = corpus.clone();
        listed.listed =
            Some(Column { codes: corpus.form().codes.clone(), values: listings.into() });
        listed
    }

    /// The same for trees to learn from, as if they were new text.
    ///
    /// A lexicon that was made from these trees has the right analysis of every word in them, and
    /// a learner would trust it blindly. So what only one word attests is hidden from that word,
    /// the more often the more of the lexicon the trees attest.
    pub fn list_held_out(&self, gold: &Corpus, seed: u64) -> Corpus {
        let word_at = |row: usize| &gold.types()[gold.form().codes[row] as usize];
        let (mut uses, mut attested) = (HashMap::default(), HashMap::default());
        for (row, _) in gold.copies().into_iter().enumerate().filter(|&(_, is_copy)| !is_copy) {
            for entry in self.find(word_at(row)) {
                *uses.entry(entry).or_insert(0) += 1;
                *attested.entry(entry).or_insert(0) += usize::from(self.fits(entry, gold, row));
            }
        }
        let share = (uses.len() as f64 / self.entries.len().max(1) as f64).sqrt();
        let hidden = (0..gold.word_count()).filter_map(|row| {
            let (word, form) = (word_at(row), gold.form().get(row)?);
            let is_own = |entry: &usize| {
                uses.get(entry) == Some(&1)
                    || (attested.get(entry) == Some(&1) && self.fits(*entry, gold, row))
            };
            let is_drawn = (mix(seed, word.hash) as f64) < share * u64::MAX as f64;
            (is_drawn && self.find(word).any(|entry| is_own(&entry)))
                .then(|| (row, self.listing(form, word, self.find(word).filter(|e| !is_own(e)))))
        });
        let mut listed = self.list(gold);
        listed.listed = listed.listed.map(|column| column.changed(hidden.collect()));
        listed
    }

    /// The share of the words with letters that have an entry.
    pub fn coverage(&self, corpus: &Corpus) -> f64 {
        let (mut listed, mut all) = (0, 0);
        for ((form, count), word) in corpus.form_counts().zip(corpus.types()) {
            if form.contains(char::is_alphabetic) {
                listed += count * usize::from(!self.find(word).is_empty());
                all += count;
            }
        }
        listed as f64 / all.max(1) as f64
    }

    fn find(&self, word: &WordType) -> Range<usize> {
        let start = self.entries.partition_point(|&entry| entry < word.hash & WORD);
        let same = |&&entry: &&u64| entry & WORD == word.hash & WORD;
        start..start + self.entries[start..].iter().take(MOST_ANALYSES).take_while(same).count()
    }

    fn lemma(&self, entry: usize) -> &str {
        let rest = self.lemmas.get(entry).and_then(|&start| self.text.get(start as usize..));
        rest.and_then(|rest| rest.split('\n').next()).unwrap_or_default()
    }

    fn tags(&self, entry: usize) -> &str {
        self.tags.get((self.entries[entry] % CAPITAL) as usize).map_or("\t\t", String::as_str)
    }

    /// Whether nothing in the entry contradicts the word's annotation.
    fn fits(&self, entry: usize, gold: &Corpus, row: usize) -> bool {
        let theirs = self.tags(entry).split('\t').chain([self.lemma(entry)]);
        let ours = tags_of(gold, row).into_iter().chain(gold.lemma.get(row));
        theirs.zip(ours).all(|(theirs, ours)| theirs.is_empty() || theirs == ours)
    }

    /// A word in small letters is not the name that is listed beside it, but may be a name.
    fn listing(
        &self,
        form: &str,
        word: &WordType,
        entries: impl Iterator<Item = usize> + Clone,
    ) -> String {
        let is_small = |entry: &usize| self.entries[*entry] & CAPITAL == 0;
        let only_small = !has_capital(form) && entries.clone().any(|entry| is_small(&entry));
        let mut listing = String::new();
        for entry in entries.filter(|entry| !only_small || is_small(entry)) {
            let (lemma, case) = (self.lemma(entry), if is_small(&entry) { "" } else { "+" });
            let edit = if lemma.is_empty() { String::new() } else { edit(&word.key, lemma) };
            listing.extend([case, "\t", &edit, "\t", lemma, "\t", self.tags(entry), "\n"]);
        }
        listing
    }
}

fn has_capital(form: &str) -> bool {
    form.starts_with(char::is_uppercase)
}

pub fn tags_of(corpus: &Corpus, row: usize) -> [&str; 3] {
    [&corpus.upos, &corpus.xpos, &corpus.feats].map(|tags| tags.get(row).unwrap_or_default())
}

/// Such as `ies>y`. It says much about tags where the lexicon has none.
fn edit(key: &str, lemma: &str) -> String {
    let lemma = lemma.to_lowercase();
    let shared = key.chars().zip(lemma.chars()).take_while(|(ours, theirs)| ours == theirs);
    let stem: usize = shared.map(|(letter, _)| letter.len_utf8()).sum();
    [&key[stem..], &lemma[stem..]].join(">")
}

pub fn analyses(listing: &str) -> impl Iterator<Item = Analysis<'_>> {
    listing.split_terminator('\n').map(|line| {
        let mut fields = line.split('\t');
        let [case, edit, lemma, upos, xpos, feats] =
            std::array::from_fn(|_| fields.next().unwrap_or_default());
        Analysis { case, edit, lemma, tags: [upos, xpos, feats] }
    })
}

impl Analysis<'_> {
    /// UPOS, or XPOS without it.
    pub fn part_of_speech(&self) -> &str {
        if self.tags[0].is_empty() { self.tags[1] } else { self.tags[0] }
    }
}

/// The features of a listing. The first is its ambiguity class: all its parts of speech together.
pub fn clues(listing: &str) -> Vec<u64> {
    let (mut classes, mut whole, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for analysis in analyses(listing) {
        let Analysis { case, edit, tags: [upos, xpos, feats], .. } = analysis;
        let named = Some(analysis.part_of_speech()).filter(|name| !name.is_empty());
        classes.push(mix(hash_text(case), hash_text(named.unwrap_or(edit))));
        whole.push(analysis.tags.iter().fold(0, |hash, tag| mix(hash, hash_text(tag))));
        let atoms = [(1, upos), (2, xpos), (3, edit)].into_iter();
        let atoms = atoms.chain(feats.split('|').map(|feature| (4, feature)));
        parts.extend(
            atoms.filter(|(_, text)| !text.is_empty()).map(|(kind, text)| (kind, hash_text(text))),
        );
    }
    let [class, whole] = [(5, classes), (6, whole)].map(|(kind, mut hashes)| {
        hashes.sort_unstable();
        hashes.dedup();
        hashes.into_iter().fold(kind, mix)
    });
    parts.sort_unstable();
    parts.dedup();
    let parts = parts.into_iter().map(|(kind, hash)| mix(kind, hash));
    [class, whole].into_iter().chain(parts).take(MOST_CLUES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(rows: &[[&str; 3]]) -> Corpus {
        let column = |at: usize| rows.iter().map(|row| Some(row[at])).collect();
        let mut corpus = Corpus::new([rows.len()], column(0)).unwrap();
        (corpus.lemma, corpus.upos) = (column(1), column(2));
        corpus
    }

    fn lemmas(listed: &Corpus) -> Vec<String> {
        let column = listed.listed.as_ref().unwrap();
        let of = |row| Vec::from_iter(analyses(column.get(row).unwrap()).map(|one| one.lemma));
        (0..listed.word_count()).map(|row| of(row).join(" ")).collect()
    }

    const ENTRIES: [[&str; 3]; 5] = [
        ["saw", "see", "VERB"],
        ["saw", "saw", "NOUN"],
        ["bill", "bill", "NOUN"],
        ["Bill", "Bill", "PROPN"],
        ["10", "10", "NUM"],
    ];

    #[test]
    fn a_word_gets_the_entries_that_its_case_allows() {
        let lexicon = Lexicon::new(&words(&ENTRIES)).unwrap();
        let text = Corpus::from_lines("SAW bill Bill 25 seen").unwrap();
        assert_eq!(lemmas(&lexicon.list(&text)), ["see saw", "bill", "bill Bill", "", ""]);
    }

    #[test]
    fn a_lexicon_made_from_the_trees_tells_no_word_what_only_it_attests() {
        let gold = words(&[ENTRIES[0], ENTRIES[0], ENTRIES[1], ENTRIES[2]]);
        let listed = Lexicon::new(&gold).unwrap().list_held_out(&gold, 0);
        assert_eq!(lemmas(&listed), ["see saw", "see saw", "see", ""]);
    }
}
