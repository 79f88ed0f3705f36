//! The normal form of text, by Unicode's properties alone. Stored models depend on it.

use std::borrow::Cow;

use icu_properties::props::{
    BinaryProperty, Dash, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory,
    QuotationMark,
};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Unicode's composed form, so that accents count the same however they were typed.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// Soft hyphens, joiners, direction marks and the like, and the stroke that stretches Arabic words.
pub fn is_invisible(character: char) -> bool {
    !character.is_ascii()
        && (DefaultIgnorableCodePoint::for_char(character) || character == '\u{640}')
}

/// The vowel points of Hebrew, Arabic and Syriac, which writers mostly leave out. Unicode gives
/// each a combining class of its own.
pub fn is_optional_mark(character: char) -> bool {
    character >= '\u{591}' && (10..=36).contains(&canonical_combining_class(character))
}

pub fn is_combining(character: char) -> bool {
    GeneralCategory::for_char(character) == GeneralCategory::NonspacingMark
}

/// Ligatures and positional shapes of letters, which belong to a font and not to a spelling.
pub fn is_presentation_form(character: char) -> bool {
    matches!(character, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Composed, and without soft hyphens and ligatures.
pub fn unprinted(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.chars().any(is_print) {
        return composed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        if is_print(character) {
            plain.extend(normal_characters(character))
        } else {
            plain.push(character)
        }
    }
    composed(if plain.is_empty() { text } else { &plain }).into_owned().into()
}

/// What a printer adds to a word.
pub fn is_print(character: char) -> bool {
    character == '\u{ad}' || is_presentation_form(character)
}

/// What a character is written as in the normal form: nothing if it is invisible, `'`, `"` or `-`
/// for any quote or dash, and otherwise its compatibility form, such as `...` for `…`.
pub fn normal_characters(character: char) -> impl Iterator<Item = char> {
    let mark = |character: char| match character {
        '`' | '´' | 'ʹ' | 'ʼ' | '׳' | '′' | '‘' | '’' | '‚' | '‛' | '‹' | '›' | '\'' => {
            '\''
        }
        '״' | '″' => '"',
        _ if QuotationMark::for_char(character) => '"',
        _ if Dash::for_char(character) => '-',
        _ => character,
    };
    // A full-width apostrophe is first made plain, but an acute accent must not be taken apart.
    let first = if character >= '\u{ff00}' { character } else { mark(character) };
    Some(first).filter(|&first| !is_invisible(first)).into_iter().nfkc().map(mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_of_one_kind_meet_and_letters_stay() {
        let normal = |text: &str| String::from_iter(text.chars().flat_map(normal_characters));
        assert_eq!(
            normal("«l’an» – „ﬁn\u{ad}i“ … ＇Ａ＇！\u{200f}"),
            "\"l'an\" - \"fini\" ... 'A'!"
        );
        assert_eq!(normal("Größe क़िला 한국 كَتَبَ"), "Größe क़िला 한국 كَتَبَ");
    }
}
