//! Truecasing: a tagger that reads small letters, and gives each word its case.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::KnownWords;
use crate::codec;
use crate::corpus::{Column, Corpus};
use crate::error::Result;
use crate::learn::Sources;
use crate::lexicon::normal::is_combining;
use crate::lexicon::{Spelling, WordType, hash_text};
use crate::tag::Tagger;
use crate::watch::Watch;

const TAGGER_BYTES: usize = 1 << 18;
/// How many words of the raw text are remembered with their case.
const RAW_WORDS: usize = 40_000;
/// The tagger's feature for each case: small letters, a first capital, and capitals only.
const CASES: [Option<&str>; 3] = [None, Some("Case=Title"), Some("Case=Capitals")];

/// Whether a form has capitals, and small letters that could have been capitals, unlike `ß`.
fn cases(form: &str) -> [bool; 2] {
    let is_small = |one: char| {
        one.is_lowercase()
            && one.to_uppercase().next() != Some(one)
            && one.to_uppercase().len() == 1
    };
    [form.contains(char::is_uppercase), form.contains(is_small)]
}

/// An index into [`CASES`].
fn case_of(form: &str) -> usize {
    match cases(form) {
        [true, false] if form.chars().nth(1).is_some() => 2,
        [has_capital, _] => has_capital.into(),
    }
}

/// The commonest words that the treebank lacks, and that nearly always have the same case inside a
/// sentence, for [`Truecaser::usual`].
fn usual_cases(raw: &Corpus, known: &KnownWords) -> Vec<u32> {
    let (mut uses, forms) = (vec![0; raw.form().values.len()], raw.form());
    for (rows, _) in raw.sentences().zip(count_cases(raw)).filter(|one| !is_caseless(one.1)) {
        forms.codes[rows][1..].iter().for_each(|&code| uses[code as usize] += 1);
    }
    let mut counts = HashMap::<u32, [usize; 3]>::default();
    for ((form, word), uses) in forms.values.iter().zip(raw.types()).zip(uses) {
        if uses > 0 && cases(form) != [false; 2] && !known.has(word.hash) {
            counts.entry(word.hash as u32 & !3).or_default()[case_of(form)] += uses;
        }
    }
    let settled = counts.into_iter().filter_map(|(hash, counts)| {
        let total: usize = counts.iter().sum();
        let case = counts.iter().position(|&count| 5 * count >= 4 * total)?;
        Some((Reverse(total), hash | case as u32))
    });
    let mut settled = Vec::from_iter(settled);
    settled.sort_unstable();
    let mut usual = Vec::from_iter(settled.iter().take(RAW_WORDS).map(|word| word.1));
    usual.sort_unstable();
    usual
}

/// For each sentence, how many words have capitals, how many small letters, and how many either.
fn count_cases(text: &Corpus) -> impl Iterator<Item = [usize; 3]> {
    let of_form: Vec<[bool; 2]> = text.form().values.iter().map(|form| cases(form)).collect();
    text.sentences().map(move |rows| {
        let words = text.form().codes[rows].iter().map(|&code| of_form[code as usize]);
        words.fold([0; 3], |[capitals, small, either], [has_capital, has_small]| {
            let add = |count: usize, has: bool| count + usize::from(has);
            [
                add(capitals, has_capital),
                add(small, has_small),
                add(either, has_capital | has_small),
            ]
        })
    })
}

/// Whether the sentence's case tells nothing. The words of a multiword token may be small ones
/// among capitals.
fn is_caseless([capitals, small, either]: [usize; 3]) -> bool {
    either > 0 && (capitals == 0 || (capitals > 1 && 4 * small < either))
}

/// The same for `Straße` and `STRASSE`, and for `État` and `ETAT`.
fn capitals_key(form: &str, spelling: &Spelling) -> u64 {
    hash_text(&String::from_iter(spelling.uppercase(form).nfd().filter(|&one| !is_combining(one))))
}

fn title(lower: &str, spelling: &Spelling) -> String {
    lower.split_inclusive('-').map(|part| spelling.capitalised(part)).collect()
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Truecaser {
    /// None for a treebank without capitals, whose models must see none.
    tagger: Option<Arc<Tagger>>,
    /// The treebank's words that their capitals and their case do not spell, by [`capitals_key`].
    #[serde(serialize_with = "codec::sorted")]
    irregular: HashMap<u64, String>,
    /// From raw text: sorted hashes of words, whose last two bits give way to their case.
    #[serde(with = "codec::raw")]
    pub usual: Vec<u32>,
}

impl Truecaser {
    /// None for a script without case.
    pub fn train(
        gold: &Corpus,
        raw: Option<&Corpus>,
        known: &KnownWords,
        seed: u64,
        watch: &Watch,
    ) -> Result<Option<Self>> {
        let (counts, spelling) = (Vec::from_iter(count_cases(gold)), gold.spelling());
        if 4 * counts.iter().map(|count| count[2]).sum::<usize>() < gold.word_count() {
            return Ok(None);
        }
        let cased = Vec::from_iter((0..counts.len()).filter(|&at| !is_caseless(counts[at])));
        let mut forms = Vec::from_iter(gold.form_counts());
        forms.sort_by_key(|&(form, count)| (Reverse(count), form));
        let mut irregular = HashMap::default();
        for (form, _) in forms {
            let (lower, key) = (spelling.lowercase(form), capitals_key(form, spelling));
            let capitals = spelling.uppercase(form);
            let is_regular =
                [&lower, &capitals, &title(&lower, spelling)].iter().any(|one| *one == form);
            if !is_regular || key != hash_text(&capitals) || spelling.lowercase(&capitals) != lower
            {
                irregular.entry(key).or_insert_with(|| form.to_owned());
            }
        }
        if !cased.iter().any(|&at| counts[at][0] > 0) {
            return Ok(Some(Self { tagger: None, irregular, usual: Vec::new() }));
        }
        let gold = gold.select(&cased);
        let lower = Vec::from_iter(gold.form().values.iter().map(|form| spelling.lowercase(form)));
        let case = |row| CASES[case_of(gold.form().get(row)?)];
        let mut words = gold.stripped().with_forms(Column::new(gold.form().codes.to_vec(), lower));
        // Learning the part of speech too helps, since it decides much of the case.
        let part_of_speech = |row| gold.upos.get(row).or(gold.xpos.get(row)).or(Some("_"));
        words.upos = (0..gold.word_count()).map(part_of_speech).collect();
        words.feats = (0..gold.word_count()).map(case).collect();
        let tagger = Tagger::train(&Sources::only(&words), seed, TAGGER_BYTES, watch)?;
        let usual = raw.map_or_else(Vec::new, |raw| usual_cases(raw, known));
        Ok(Some(Self { tagger: Some(tagger.into()), irregular, usual }))
    }

    pub fn restore(&self, text: &Corpus, known: &KnownWords, watch: &Watch) -> Result<Corpus> {
        let is_wrong = |count: [usize; 3]| {
            if self.tagger.is_some() { is_caseless(count) } else { count[0] > 0 }
        };
        let wrong = count_cases(text).zip(0..).filter(|&(count, _)| is_wrong(count));
        let sentences: Vec<usize> = wrong.map(|(_, at)| at).collect();
        if sentences.is_empty() {
            return Ok(text.clone());
        }
        let (words, spelling) =
            (text.stripped().with_classes(None).select(&sentences), text.spelling());
        let irregular = |form: &str| self.irregular.get(&capitals_key(form, spelling));
        let lower = words.form().values.iter().map(|form| {
            let lower = spelling.lowercase(form);
            let is_lossy = lower != *form && !known.has(WordType::new(form, spelling, None).hash);
            irregular(form).filter(|_| is_lossy).map_or(lower, |usual| spelling.lowercase(usual))
        });
        let mut words =
            words.with_forms(Column::new(words.form().codes.to_vec(), Vec::from_iter(lower)));
        if let Some(tagger) = &self.tagger {
            words = tagger.tag(&words, watch)?;
        }
        let rows = sentences.iter().flat_map(|&at| text.sentence(at).enumerate());
        let restored = rows.enumerate().filter_map(|(word, (place, row))| {
            let lower = words.form().get(word)?;
            let hash = words.types()[words.form().codes[word] as usize].hash as u32 & !3;
            let usual = self.usual.binary_search_by_key(&hash, |entry| entry & !3).ok();
            // The first word of a sentence has a capital that says nothing of the word.
            let usual =
                usual.map(|at| self.usual[at] as usize & 3).filter(|&case| case > 0 || place > 0);
            let tagged = || CASES.iter().position(|&case| case == words.feats.get(word));
            let form = match usual.or_else(tagged)? {
                0 => lower.to_owned(),
                1 => {
                    let mixed = irregular(lower).filter(|usual| cases(usual) == [true; 2]);
                    let mixed = mixed.filter(|usual| spelling.lowercase(usual) == lower);
                    mixed.cloned().unwrap_or_else(|| title(lower, spelling))
                }
                _ => spelling.uppercase(lower),
            };
            (Some(&*form) != text.form().get(row)).then_some((row, form))
        });
        Ok(text.with_forms(text.form().changed(restored.collect())))
    }
}
