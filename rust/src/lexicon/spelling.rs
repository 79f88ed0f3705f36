//! How a treebank spells, and other text spelled the same way.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use icu_properties::props::{
    BinaryProperty, EnumeratedProperty, ExtendedPictographic, GeneralCategory, SentenceTerminal,
};
use serde::{Deserialize, Serialize};

use super::normal::{
    composed, is_combining, is_invisible, is_optional_mark, is_presentation_form, normal_characters,
};

/// Turkish has about half as many `ı` as `i`, and a language that only quotes it next to none.
const I_PER_DOTLESS: usize = 20;

/// A treebank writes vowel marks if one word in so many has any.
const WORDS_PER_MARKED: usize = 5;

/// A bit for each character.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Characters(Vec<u64>);

impl Characters {
    #[inline]
    fn has(&self, character: char) -> bool {
        self.0
            .get(character as usize / 64)
            .is_some_and(|bits| bits >> (character as u32 % 64) & 1 > 0)
    }

    fn add(&mut self, character: char) {
        self.0.resize(self.0.len().max(character as usize / 64 + 1), 0);
        self.0[character as usize / 64] |= 1 << (character as u32 % 64);
    }
}

/// The kinds of punctuation and symbols that behave alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Sign {
    Terminal,
    Opening,
    Closing,
    Currency,
    Mathematical,
    Pictograph,
    Other,
}

impl Sign {
    fn of(character: char) -> Self {
        match GeneralCategory::for_char(character) {
            _ if SentenceTerminal::for_char(character) => Self::Terminal,
            _ if ExtendedPictographic::for_char(character) => Self::Pictograph,
            GeneralCategory::OpenPunctuation => Self::Opening,
            GeneralCategory::ClosePunctuation => Self::Closing,
            GeneralCategory::CurrencySymbol => Self::Currency,
            GeneralCategory::MathSymbol => Self::Mathematical,
            _ => Self::Other,
        }
    }
}

/// The default knows no treebank, and gives the normal form alone.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    /// The characters of the treebank, and those of its normal form.
    written: Characters,
    normal: Characters,
    /// How the treebank mostly writes a character of the normal form, where it writes another.
    usual: BTreeMap<char, char>,
    /// The commonest sign of each kind that stands as a word.
    signs: BTreeMap<Sign, char>,
    /// `I` is the capital of `ı`, and `İ` that of `i`.
    pub dotless: bool,
    /// The treebank writes the vowel marks that most text leaves out.
    pub marked: bool,
    /// The features are of words as the treebank wrote them, as in models of format 1.
    pub literal: bool,
}

impl Spelling {
    /// From each distinct form with its count.
    pub fn learn<'a>(forms: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let (mut spelling, mut counts) = (Self::default(), BTreeMap::<char, usize>::new());
        let (mut signs, mut words, mut marked) = (BTreeMap::<char, usize>::new(), 0, 0);
        for (form, count) in forms.into_iter().filter(|&(_, count)| count > 0) {
            let form = composed(form);
            words += count;
            marked += count * usize::from(form.contains(is_optional_mark));
            form.chars().for_each(|character| *counts.entry(character).or_default() += count);
            if let Some(sign) = only(form.chars().flat_map(normal_characters))
                && !sign.is_alphanumeric()
            {
                *signs.entry(sign).or_default() += count;
            }
        }
        spelling.marked = WORDS_PER_MARKED * marked > words;
        counts.retain(|&character, _| spelling.marked || !is_optional_mark(character));
        for character in commonest_first(&counts) {
            spelling.written.add(character);
            normal_characters(character).for_each(|normal| spelling.normal.add(normal));
            if let Some(normal) = only(normal_characters(character)) {
                spelling.usual.entry(normal).or_insert(character);
            }
        }
        spelling.usual.retain(|normal, usual| normal != usual);
        for sign in commonest_first(&signs) {
            spelling.signs.entry(Sign::of(sign)).or_insert(sign);
        }
        let [dotless, dotted] = ['ı', 'i'].map(|letter| counts.get(&letter).copied().unwrap_or(0));
        Self { dotless: I_PER_DOTLESS * dotless > dotted, ..spelling }
    }

    /// For a model of format 1, whose treebank had these forms among others. Only characters that
    /// they lack are respelled, and only as their equals.
    pub fn literal<'a>(forms: impl IntoIterator<Item = &'a str>) -> Self {
        let ascii = String::from_iter(('!'..='~').filter(|sign| !"'\"-".contains(*sign)));
        let learned = Self::learn(forms.into_iter().map(|form| (form, 1)));
        let mut spelling =
            Self { dotless: false, literal: true, signs: BTreeMap::new(), ..learned };
        ascii.chars().for_each(|character| spelling.written.add(character));
        spelling
    }

    /// Whether the treebank has the character, or one that is the same in the normal form.
    pub fn knows(&self, character: char) -> bool {
        self.normal.has(character)
            || normal_characters(character).all(|one| self.normal.has(one) || !self.keeps(one))
    }

    /// What features see of a word: its normal form, without combining marks that the treebank
    /// never has, and with its commonest sign of the kind in place of an unknown one.
    pub fn normal_form<'a>(&self, form: &'a str) -> Cow<'a, str> {
        if self.literal {
            return self.as_written(form);
        }
        let form = composed(form);
        let normal = if form.chars().all(|character| self.normal.has(character)) {
            form
        } else {
            let normal = form.chars().flat_map(normal_characters).filter(|&one| self.keeps(one));
            let normal = composed(&String::from_iter(normal)).into_owned();
            self.with_known_signs(normal).into()
        };
        match &*normal {
            "--" | "---" => "-".into(),
            "''" => "\"".into(),
            _ => normal,
        }
    }

    /// The word as the treebank would have it: characters that it lacks give way to their equals,
    /// and ligatures and soft hyphens go in any case.
    pub fn as_written<'a>(&self, form: &'a str) -> Cow<'a, str> {
        let is_print = |one| !self.literal && super::normal::is_print(one);
        let stays = |one| self.written.has(one) && !is_print(one);
        let form = composed(form);
        if form.chars().all(stays) {
            return form;
        }
        let has_letters = form.chars().any(char::is_alphanumeric);
        let mut written = String::with_capacity(form.len());
        for character in form.chars() {
            let equal = normal_characters(character).filter(|&one| self.keeps(one));
            // What is invisible in a word joins the parts of an emoji.
            let is_sign = !has_letters && (is_invisible(character) || is_combining(character));
            let is_known = is_print(character) || self.knows(character);
            if stays(character) || is_sign || !is_known || is_figure(character) {
                written.push(character);
            } else {
                written.extend(equal.map(|one| *self.usual.get(&one).unwrap_or(&one)));
            }
        }
        if written.is_empty() { form } else { composed(&written).into_owned().into() }
    }

    fn keeps(&self, character: char) -> bool {
        let is_spare = if self.literal { is_optional_mark } else { is_combining };
        self.normal.0.is_empty() || self.normal.has(character) || !is_spare(character)
    }

    fn with_known_signs(&self, normal: String) -> String {
        if normal.chars().any(|one| one.is_alphanumeric() || one.is_whitespace()) {
            return normal;
        }
        let (mut known, mut was_known) = (String::new(), true);
        for character in normal.chars() {
            let is_known = self.normal.has(character);
            let like = || self.signs.get(&Sign::of(character)).or(self.signs.get(&Sign::Other));
            // One sign stands for a run of unknown ones, such as the parts of an emoji.
            match like().filter(|_| !is_known) {
                Some(&sign) => known.extend(was_known.then_some(sign)),
                None => known.push(character),
            }
            was_known = is_known;
        }
        known
    }

    /// Adds the small letter, or letters, of a capital.
    #[inline]
    pub fn push_lowercase(&self, capital: char, text: &mut String) {
        match capital {
            'I' if self.dotless => text.push('ı'),
            'İ' if !self.literal => text.push('i'),
            _ => text.extend(capital.to_lowercase()),
        }
    }

    pub fn lowercase(&self, text: &str) -> String {
        if !text.contains(['I', 'İ']) {
            // This also knows the final sigma.
            return text.to_lowercase();
        }
        let mut lower = String::with_capacity(text.len());
        text.chars().for_each(|character| self.push_lowercase(character, &mut lower));
        lower
    }

    /// With its first letter as a capital.
    pub fn capitalised(&self, text: &str) -> String {
        let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
        self.uppercase(first) + rest
    }

    pub fn uppercase(&self, text: &str) -> String {
        if self.dotless { text.replace('i', "İ").to_uppercase() } else { text.to_uppercase() }
    }
}

/// `²`, `½`, `™` and `º` mean more than their compatibility forms.
fn is_figure(character: char) -> bool {
    let is_wide = character >= '\u{ff00}';
    !is_wide
        && !is_presentation_form(character)
        && normal_characters(character).any(|one| one != character && one.is_alphanumeric())
}

fn only(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}

fn commonest_first(counts: &BTreeMap<char, usize>) -> Vec<char> {
    let mut characters = Vec::from_iter(counts.keys().copied());
    characters.sort_by_key(|character| Reverse(counts[character]));
    characters
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMS: &str = "l'office , , , . ( « » - café ma² %";

    fn spelling() -> Spelling {
        Spelling::learn(FORMS.split(' ').map(|form| (form, 1)))
    }

    #[test]
    fn features_see_one_form_however_a_word_is_typed() {
        let cases = [
            ("l’of\u{ad}ﬁce", "l'office"),
            ("cafe\u{301}", "café"),
            ("ca\u{5b7}\u{200e}", "ca"),
            ("“", "\""),
            ("»", "\""),
            ("``", "\""),
            ("—", "-"),
            ("…", "..."),
            ("。", "."),
            ("【", "("),
            ("👍🏽", ","),
            ("a@b", "a@b"),
        ];
        for (form, normal) in cases {
            assert_eq!(spelling().normal_form(form), normal);
        }
        assert_eq!(Spelling::default().normal_form("שָׁלוֹם’👍"), composed("שָׁלוֹם'👍"));
    }

    #[test]
    fn lemmas_start_from_the_treebanks_own_characters() {
        let same = ["»", "👨\u{200d}👩", "a²", "ma™", "Жук"].map(|form| (form, form));
        for (form, written) in [("l’of\u{ad}ﬁce", "l'office"), ("“", "«")].into_iter().chain(same)
        {
            assert_eq!(spelling().as_written(form), written);
        }
    }

    #[test]
    fn a_literal_spelling_changes_only_what_its_treebank_lacks() {
        let spelling = Spelling::literal(["l’an", "“", "”"]);
        let cases = [("l'an", "l’an"), ("”", "”"), ("a\u{ad}n", "an"), ("--", "--"), ("😀", "😀")];
        for (form, seen) in cases {
            assert_eq!(spelling.normal_form(form), seen);
        }
    }

    #[test]
    fn the_treebank_says_which_letter_a_capital_i_is() {
        let turkish = Spelling::learn([("ılık", 1), ("iki", 3)]);
        assert_eq!(
            [turkish.lowercase("IŞIK İKİ"), turkish.uppercase("ılık iki")],
            ["ışık iki", "ILIK İKİ"]
        );
        assert_eq!(spelling().lowercase("İZMIR"), "izmir");
    }
}
