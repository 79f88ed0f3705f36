//! What is known of a word type, computed once however often the type occurs.

mod classes;
pub mod normal;
mod spelling;

use xxhash_rust::xxh3::xxh3_64;

pub use classes::{ClassIds, WordClasses, sorted_by_hash};
pub use normal::composed;
pub use spelling::Spelling;

pub struct WordType {
    /// In the normal form, in lower case, and with every digit written as 0.
    pub key: String,
    /// The hash of `key`, under which models know the word.
    pub hash: u64,
    /// The first few runs of capitals, small letters, digits and other characters, and whether it
    /// has vowel marks.
    pub shape: u32,
    pub classes: ClassIds,
    /// Hashes of the last one to five characters of `key`.
    pub endings: [u32; 5],
}

impl WordType {
    /// As word classes and vectors know the word, which belong to no treebank.
    pub fn plain(form: &str) -> Self {
        Self::new(form, &Spelling::default(), None)
    }

    /// As a class file lists the word, which may tell apart what the normal form does not.
    pub fn literal(form: &str) -> Self {
        let mut spelling = Spelling::default();
        spelling.literal = true;
        Self::of_normal_form(&composed(form), &spelling, None)
    }

    pub fn new(form: &str, spelling: &Spelling, classes: Option<&WordClasses>) -> Self {
        Self::of_normal_form(&spelling.normal_form(form), spelling, classes)
    }

    fn of_normal_form(form: &str, spelling: &Spelling, classes: Option<&WordClasses>) -> Self {
        let mut key = String::with_capacity(form.len());
        let mut shape = 0;
        for character in form.chars() {
            let kind = if character.is_uppercase() {
                spelling.push_lowercase(character, &mut key);
                // Tells a capitalised word from one in capitals.
                if shape == 0 { 1 } else { 2 }
            } else if character.is_numeric() {
                key.push('0');
                3
            } else {
                key.push(character);
                match character {
                    _ if character.is_lowercase() => 4,
                    _ if character.is_ascii() => 5,
                    _ if character.is_alphabetic() || shape & 7 == 6 => 6,
                    _ => 7,
                }
            };
            if kind != shape & 7 && shape < 1 << 12 {
                shape = shape << 3 | kind;
            }
        }
        if spelling.marked && !spelling.literal && key.contains(normal::is_optional_mark) {
            shape |= 1 << 15;
        }
        let hash = hash_text(&key);
        let classes = classes.map_or_else(ClassIds::default, |classes| classes.of(hash));
        let endings = running_hashes(key.chars().rev());
        Self { key, hash, shape, classes, endings }
    }

    /// Whether the word has neither letters nor digits.
    #[inline]
    pub fn is_mark(&self) -> bool {
        self.shape == 5 || self.shape == 7
    }

    /// The last `count` characters of the key, or all of it.
    pub fn suffix(&self, count: usize) -> &str {
        let start = self.key.char_indices().rev().take(count).last();
        &self.key[start.map_or(self.key.len(), |(at, _)| at)..]
    }

    /// The first `count` characters of the key, or all of it.
    pub fn prefix(&self, count: usize) -> &str {
        &self.key[..self.key.char_indices().nth(count).map_or(self.key.len(), |(at, _)| at)]
    }
}

/// Hashes of the first one, two, three and so on of `characters`.
pub fn running_hashes<const N: usize>(mut characters: impl Iterator<Item = char>) -> [u32; N] {
    let mut hash = 0;
    std::array::from_fn(|_| {
        hash = mix(hash, characters.next().map_or(0, u64::from));
        hash as u32
    })
}

/// A hash that stays the same across releases and machines, as stored models need.
#[inline]
pub fn hash_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Combines two hashes or small numbers into one well-spread hash; the order matters.
#[inline(always)]
pub fn mix(seed: u64, value: u64) -> u64 {
    let wide = u128::from(seed ^ 0x243f_6a88_85a3_08d3) * u128::from(value ^ 0x9e37_79b9_7f4a_7c15);
    wide as u64 ^ (wide >> 64) as u64
}
