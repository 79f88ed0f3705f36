//! What rules and features see of a piece or a token, however it was typed.

use std::borrow::Cow;

use super::characters::Character;
use crate::lexicon::normal::is_optional_mark;
use crate::lexicon::{Spelling, WordType, composed, hash_text, mix};

/// The normal form without vowel points. Unknown signs stay, for the rules to judge.
pub fn plain<'a>(text: &'a str, spelling: &Spelling) -> Cow<'a, str> {
    if spelling.literal {
        spelling.as_written(text)
    } else if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        text.into()
    } else if text.chars().all(|character| Character::of(character).is_plain) {
        composed(text)
    } else {
        let bare = text.replace(is_optional_mark, "");
        Spelling::default().normal_form(&bare).into_owned().into()
    }
}

/// A word as dictionaries list it.
pub fn key_of(text: &str, spelling: &Spelling) -> String {
    let plain = plain(text, spelling);
    let is_word = plain.contains(char::is_alphanumeric);
    spelling.lowercase(&if is_word { spelling.normal_form(&plain) } else { plain })
}

/// What the features know of a distinct string.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub word: u64,
    /// The word itself if it is punctuation, and otherwise its case and rough length.
    pub shape: u64,
    /// As `shape`, without the length.
    pub case: u64,
    pub ending: u64,
    /// How the treebank mostly uses the word, or 0.
    pub habit: u64,
    /// Whether it is one letter of a script without spaces, where longer contexts are needed.
    pub is_letter: bool,
    pub may_start: bool,
    /// Whether it starts with a letter, and whether that is a capital.
    pub is_alphabetic: bool,
    pub has_capital: bool,
    /// Whether it has a capital here, and a small letter somewhere in the treebank.
    pub is_raised: bool,
}

impl Look {
    /// `text` is [`plain`].
    pub fn new(text: &str, spelling: &Spelling) -> Self {
        let word = WordType::new(text, spelling, None);
        let length = word.key.chars().take(6).count();
        let is_alphabetic = word.key.starts_with(char::is_alphabetic);
        let is_word = is_alphabetic || word.key.starts_with(char::is_numeric);
        Self {
            word: word.hash,
            shape: if is_word { mix(word.shape.into(), length.min(5) as u64) } else { word.hash },
            case: if is_word { word.shape.into() } else { word.hash },
            is_raised: false,
            ending: hash_text(word.suffix(2)),
            habit: 0,
            may_start: !text.starts_with(char::is_lowercase),
            is_letter: length <= 3 && is_alphabetic,
            is_alphabetic,
            has_capital: text.starts_with(char::is_uppercase),
        }
    }
}
