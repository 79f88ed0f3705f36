//! A related language's words, made as unreliable as they are for the user's.

use rand::RngExt;

use crate::corpus::Corpus;
use crate::learn::seeded;

/// The share of the words that change.
const RATE: f64 = 0.4;
/// Shorter words would become other words.
const SHORTEST: usize = 3;

/// The same trees, with a letter dropped, added or replaced in many a word. A learner then reads
/// words that only look like those it knows, and leans on their context.
pub fn misspelled(related: &Corpus, seed: u64) -> Corpus {
    let types = related.form().codes.iter().map(|&form| &related.types()[form as usize]);
    let letters = Vec::from_iter(types.flat_map(|word| word.key.chars()).filter(is_letter));
    let (mut rng, mut changes) = (seeded(seed), Vec::new());
    for row in (0..related.word_count()).filter(|_| !letters.is_empty()) {
        let mut word = Vec::from_iter(related.form().get(row).unwrap_or_default().chars());
        if word.len() >= SHORTEST && word.iter().all(is_letter) && rng.random_bool(RATE) {
            let (at, letter) =
                (rng.random_range(1..word.len()), rng.random_range(0..letters.len()));
            match rng.random_range(0..3) {
                0 => _ = word.remove(at),
                1 => word.insert(at, letters[letter]),
                _ => word[at] = letters[letter],
            }
            changes.push((row, String::from_iter(word)));
        }
    }
    related.with_forms(related.form().changed(changes))
}

fn is_letter(character: &char) -> bool {
    character.is_alphabetic() || crate::lexicon::normal::is_combining(*character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn some_long_words_change_by_one_letter() {
        let related = Corpus::from_lines(&"House жж 1234 ...\n".repeat(200)).unwrap();
        let changed = misspelled(&related, 1);
        let forms = Vec::from_iter((0..800).filter_map(|row| changed.form().get(row)));
        assert!(forms.chunks(4).all(|words| words[1..] == ["жж", "1234", "..."]));
        let others = Vec::from_iter(forms.iter().step_by(4).filter(|&&form| form != "House"));
        assert!((55..100).contains(&others.len()) && others.iter().any(|form| form.contains('ж')));
        for form in others {
            let start = form.chars().zip("House".chars()).take_while(|(a, b)| a == b).count();
            let end = form.chars().rev().zip("esuoH".chars()).take_while(|(a, b)| a == b).count();
            assert!(start >= 1 && start + end + 1 >= form.chars().count().max(5));
        }
    }
}
