//! Boundaries that need no training: Unicode's sentence rules, and the ends of addresses.

use unicode_segmentation::UnicodeSegmentation;

use super::Boundary;
use super::pieces::{ADDRESS, Pieces, Spacing};

pub fn can_end_sentence(text: &str) -> bool {
    !text.starts_with(char::is_alphanumeric)
        && format!("a{text} A").split_sentence_bounds().count() > 1
}

/// The boundary before each piece by Unicode's rules, with line breaks read as spaces. Where
/// the text is `caseless`, any word may start a sentence. With `quotes`, a quoted question or
/// exclamation does not end one that goes on in small letters.
pub fn boundaries(pieces: &Pieces, caseless: &[bool], quotes: bool) -> Vec<Boundary> {
    // The rules look at closing marks and for a small letter; this many pieces are enough.
    const LOOKAHEAD: usize = 8;
    let ends: Vec<bool> = pieces.plain.iter().map(|text| can_end_sentence(text)).collect();
    let all = &pieces.all;
    let mut boundaries = vec![Boundary::Token; all.len()];
    let (mut window, mut starts) = (String::new(), Vec::new());
    for (at, document) in pieces.in_documents(0..all.len()) {
        if at == document.start || !ends[all[at].code as usize] {
            continue;
        }
        window.clear();
        starts.clear();
        let mut seen_word = false;
        for (index, piece) in all[..document.end].iter().enumerate().skip(at - 1).take(LOOKAHEAD) {
            if seen_word {
                break;
            }
            window.extend((piece.before >= Spacing::Space).then_some(' '));
            starts.push(window.len());
            let text = pieces.text_of(index);
            if index < at {
                window.extend(text.chars().rfind(|c| c.is_alphanumeric()));
            } else {
                window.extend(text.chars().take(2));
                seen_word = text.starts_with(char::is_alphabetic);
            }
        }
        if caseless[at] {
            // The same length keeps `starts` true.
            let capital =
                |c: char| if c.is_lowercase() { "A".repeat(c.len_utf8()) } else { c.into() };
            window = window.chars().map(capital).collect();
        }
        let end = window.split_sentence_bounds().next().map_or(0, str::len);
        if let Some(offset) = starts.iter().position(|&start| start == end) {
            let first = at - 1 + offset;
            let runs_on = quotes
                && window[end..].starts_with(char::is_lowercase)
                && !ends[all[first - 1].code as usize];
            if !runs_on {
                boundaries[first] = Boundary::Sentence;
            }
        }
    }
    for (boundary, piece) in boundaries.iter_mut().zip(all) {
        if piece.before == Spacing::Address && *boundary == Boundary::Sentence {
            *boundary = Boundary::Token;
        }
    }
    boundaries
}

/// Keeps `168.000` and `1970s` whole, as Unicode's word rules do.
pub fn join_numbers(pieces: &Pieces, boundaries: &mut [Boundary]) {
    let numbers = Vec::from_iter(pieces.plain.iter().map(|text| text.ends_with(char::is_numeric)));
    let is_glued = |at: usize| pieces.all.get(at).is_some_and(|one| one.before == Spacing::Nothing);
    let is_number = |at: usize| numbers[pieces.all[at].code as usize];
    for at in (1..pieces.all.len()).filter(|&at| is_glued(at) && is_number(at - 1)) {
        let next = pieces.text_of(at);
        if next.starts_with(char::is_lowercase) {
            boundaries[at] = Boundary::None;
        } else if matches!(next, "." | ",") && is_glued(at + 1) && is_number(at + 1) {
            boundaries[at..=at + 1].fill(Boundary::None);
        }
    }
}

/// Makes each address a token, unless an apostrophe or a hyphen may tie it to a word.
pub fn part_addresses(pieces: &Pieces, boundaries: &mut [Boundary]) {
    let addresses = Vec::from_iter(pieces.plain.iter().map(|text| text == ADDRESS));
    for (at, pair) in (1..).zip(pieces.all.windows(2)) {
        if boundaries[at] == Boundary::None
            && pair.iter().any(|piece| addresses[piece.code as usize])
            && ![at - 1, at].iter().any(|&at| matches!(pieces.text_of(at), "'" | "-"))
        {
            boundaries[at] = Boundary::Token;
        }
    }
}
