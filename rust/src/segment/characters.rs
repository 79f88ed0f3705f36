//! The sorts of characters that segmenting tells apart, looked up in a table that fills on demand.

use std::sync::OnceLock;

use icu_properties::props::{EnumeratedProperty, LineBreak};
use unicode_normalization::char::{decompose_canonical, is_combining_mark};
use unicode_normalization::{IsNormalized, is_nfc_quick};
use unicode_segmentation::UnicodeSegmentation;

use crate::lexicon::normal::{self, is_optional_mark, normal_characters};

const PAGE: usize = 128;
const PAGES: usize = char::MAX as usize / PAGE + 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Space,
    Letter,
    Digit,
    /// A letter of a script that Unicode's word rules cannot divide, such as Chinese or Thai.
    UnspacedLetter,
    Mark,
    Other,
}

#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Character {
    pub sort: Sort,
    /// The page of Unicode that its base letter is on: a stand-in for its script.
    pub script: u16,
    /// The ASCII sign that it is in the normal form, once or repeated, or 0.
    pub sign: u8,
    /// Whether it is its own normal form, and no vowel point.
    pub is_plain: bool,
    /// Whether it stands apart from the character before it, in composed text too.
    pub takes_room: bool,
    is_invisible: bool,
}

impl Character {
    #[inline(always)]
    pub fn of(character: char) -> Self {
        static TABLE: [OnceLock<Box<[Character; PAGE]>>; PAGES] =
            [const { OnceLock::new() }; PAGES];
        let (page, place) = (character as usize / PAGE, character as usize % PAGE);
        let describe =
            |place| Self::describe(char::from_u32((page * PAGE + place) as u32).unwrap_or(' '));
        TABLE[page].get_or_init(|| Box::new(std::array::from_fn(describe)))[place]
    }

    /// Goes by the base letter, so that composed and decomposed text agree.
    fn describe(character: char) -> Self {
        let mut base = None;
        decompose_canonical(character, |part| base = base.or(Some(part)));
        let base = base.unwrap_or(character);
        let is_invisible = normal::is_invisible(base) && !base.is_alphabetic();
        let sort = match base {
            // The zero-width space, and the byte order mark.
            '\u{200b}' | '\u{feff}' => Sort::Space,
            _ if base.is_whitespace() || base.is_control() => Sort::Space,
            _ if is_invisible || is_combining_mark(base) => Sort::Mark,
            _ if base.is_numeric() => Sort::Digit,
            _ if !base.is_alphabetic() => Sort::Other,
            _ if String::from_iter([base; 2]).split_word_bounds().count() > 1 => {
                Sort::UnspacedLetter
            }
            _ => Sort::Letter,
        };
        let normal = Vec::from_iter(normal_characters(character));
        let sign = normal.first().filter(|&sign| normal.iter().all(|other| other == sign));
        Self {
            sort,
            script: (base as usize / PAGE) as u16,
            sign: sign.filter(|sign| sign.is_ascii_punctuation()).map_or(0, |&sign| sign as u8),
            is_invisible,
            takes_room: sort != Sort::Mark
                && is_nfc_quick([character].into_iter()) != IsNormalized::Maybe,
            is_plain: normal == [character] && !is_optional_mark(character),
        }
    }
}

/// Soft hyphens, joiners, direction marks and the like, which belong to a neighbour.
#[inline]
pub fn is_invisible(character: char) -> bool {
    !character.is_ascii() && Character::of(character).is_invisible
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}')
}

/// Whether it is a letter of a script whose lines may break inside words, such as Chinese or Thai.
pub fn wraps_anywhere(character: char) -> bool {
    match LineBreak::for_char(character) {
        LineBreak::ComplexContext | LineBreak::ConditionalJapaneseStarter => true,
        LineBreak::Ideographic | LineBreak::Nonstarter => {
            character.is_alphabetic() && Character::of(character).is_plain
        }
        _ => false,
    }
}

#[inline]
pub fn is_space(character: char) -> bool {
    if character.is_ascii() {
        character <= ' ' || character == '\x7f'
    } else {
        Character::of(character).sort == Sort::Space
    }
}
