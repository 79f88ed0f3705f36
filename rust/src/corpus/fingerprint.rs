//! Recognising a sentence again.

use super::Corpus;
use crate::lexicon::normal::{is_optional_mark, normal_characters};
use crate::lexicon::{composed, mix};

/// A polynomial hash, so that those of words combine into that of their joined letters. The
/// second number is the base raised to the count of letters.
fn hash_letters(form: &str) -> (u64, u64) {
    const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
    let form = composed(form);
    let is_letter = |&one: &char| one.is_alphanumeric() && !is_optional_mark(one);
    // Capitals make one of `ß` and `ss`, and of `ı` and `i`.
    let capitals =
        form.chars().flat_map(normal_characters).filter(is_letter).flat_map(char::to_uppercase);
    let letters = capitals.filter_map(|capital| capital.to_lowercase().next());
    letters.fold((0, 1), |(hash, power), letter| {
        (hash.wrapping_mul(BASE).wrapping_add(mix(1, letter.into())), power.wrapping_mul(BASE))
    })
}

impl Corpus {
    /// A hash of each sentence that ignores case, punctuation, vowel marks and where words are cut.
    pub fn fingerprints(&self) -> Vec<u64> {
        let forms: Vec<_> = self.form.values.iter().map(|form| hash_letters(form)).collect();
        let join = |hash: u64, &code: &u32| {
            let (letters, power) = forms[code as usize];
            hash.wrapping_mul(power).wrapping_add(letters)
        };
        self.sentences().map(|words| self.form.codes[words].iter().fold(0, join)).collect()
    }

    /// A number for each sentence, counting up from 0, which its copies share.
    pub fn originals(&self) -> Vec<usize> {
        let mut numbers = foldhash::HashMap::default();
        let number = |print| {
            let next = numbers.len();
            *numbers.entry(print).or_insert(next)
        };
        self.fingerprints().into_iter().map(number).collect()
    }

    /// For each word, whether its sentence came before, in whatever style.
    pub fn copies(&self) -> Vec<bool> {
        let (mut copies, mut distinct) = (Vec::new(), 0);
        for (rows, original) in self.sentences().zip(self.originals()) {
            copies.resize(rows.end, original < distinct);
            distinct = distinct.max(original + 1);
        }
        copies
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_letters_and_their_order_count() {
        let sentences = ["Don't stop , café !", "do n't stop cafe\u{301}", "stop don't café"];
        let corpus = Corpus::from_words(&sentences.map(|text| text.split(' ').collect::<Vec<_>>()));
        let prints = corpus.unwrap().fingerprints();
        assert!(prints[0] == prints[1] && prints[0] != prints[2]);
        let styles = [
            ["Straße", "ﬁl\u{ad}m", "كَتَبَ", "ılık", "iki"],
            ["STRASSE", "FILM", "كتب", "ILIK", "İKİ"],
        ];
        assert_eq!(Corpus::from_words(&styles.map(Vec::from)).unwrap().originals(), [0, 0]);
    }
}
