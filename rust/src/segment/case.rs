//! Where case says nothing, because the text has only capitals or only small letters.

use super::pieces::{Pieces, Spacing};

/// A run of so many words without a capital, or without a small letter, is in one case.
const RUN: [usize; 2] = [150, 12];

/// For each distinct string, whether it has a capital, and whether it has a small letter.
fn cases(pieces: &Pieces) -> Vec<[bool; 2]> {
    let of = |text: &str| [text.contains(char::is_uppercase), text.contains(char::is_lowercase)];
    pieces.plain.iter().map(|text| of(text)).collect()
}

/// Whether a fair share of the text is in a script with capitals.
pub fn matters(pieces: &Pieces) -> bool {
    let cases = cases(pieces);
    let cased = pieces.all.iter().filter(|piece| cases[piece.code as usize] != [false; 2]);
    4 * cased.count() > pieces.all.len()
}

/// For each piece, whether its whole paragraph or a long run around it is in one case.
pub fn caseless(pieces: &Pieces) -> Vec<bool> {
    let (cases, mut caseless) = (cases(pieces), vec![false; pieces.all.len()]);
    let mut first = 0;
    for paragraph in pieces.all.chunk_by(|_, next| next.before != Spacing::Paragraph) {
        for (absent, shortest) in RUN.into_iter().enumerate() {
            let mut at = first;
            for run in paragraph.split(|piece| cases[piece.code as usize][absent]) {
                let needed = if run.len() == paragraph.len() { 1 } else { shortest };
                let mut words = run.iter().filter(|piece| cases[piece.code as usize][1 - absent]);
                if run.len() >= needed && words.nth(needed - 1).is_some() {
                    // The gap before the run has ordinary text on one side.
                    caseless[at + 1..at + run.len()].fill(true);
                }
                at += run.len() + 1;
            }
        }
        first += paragraph.len();
    }
    caseless
}
