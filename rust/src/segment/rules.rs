//! Boundaries that need no training: Unicode's sentence rules, and what line breaks suggest.

use unicode_segmentation::UnicodeSegmentation;

use super::Boundary;
use super::pieces::{Pieces, Spacing};

/// The boundary before each piece by Unicode's rules, with line breaks read as spaces.
pub fn boundaries(pieces: &Pieces) -> Vec<Boundary> {
    // The rules look at closing marks and for a small letter; this many pieces are enough.
    const LOOKAHEAD: usize = 8;
    let can_end = |text: &str| {
        !text.starts_with(char::is_alphanumeric)
            && format!("a{text} A").split_sentence_bounds().count() > 1
    };
    let ends: Vec<bool> = pieces.strings.values.iter().map(|text| can_end(text)).collect();
    let all = &pieces.all;
    let mut boundaries = vec![Boundary::Token; all.len()];
    let (mut window, mut starts) = (String::new(), Vec::new());
    for at in (1..all.len()).filter(|&at| ends[all[at].code as usize]) {
        window.clear();
        starts.clear();
        let mut seen_word = false;
        for (index, piece) in all.iter().enumerate().skip(at - 1).take(LOOKAHEAD) {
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
        let end = window.split_sentence_bounds().next().map_or(0, str::len);
        if let Some(offset) = starts.iter().position(|&start| start == end) {
            boundaries[at - 1 + offset] = Boundary::Sentence;
        }
    }
    for (boundary, piece) in boundaries.iter_mut().zip(all) {
        if piece.before == Spacing::Address && *boundary == Boundary::Sentence {
            *boundary = Boundary::Token;
        }
    }
    boundaries
}

/// Ends sentences at blank lines, and at the line breaks that wrapping does not explain.
pub fn apply_layout(pieces: &Pieces, boundaries: &mut [Boundary], presegmented: bool) {
    let mut lines = Vec::new();
    for (at, piece) in pieces.all.iter().enumerate() {
        if piece.before == Spacing::Paragraph {
            weigh_line_breaks(pieces, &lines, at, boundaries);
            lines.clear();
        }
        if piece.before >= Spacing::LineBreak {
            lines.push(at);
        }
        if piece.before >= if presegmented { Spacing::LineBreak } else { Spacing::Paragraph } {
            boundaries[at] = Boundary::Sentence;
        } else if presegmented && boundaries[at] == Boundary::Sentence {
            boundaries[at] = Boundary::Token;
        }
    }
    weigh_line_breaks(pieces, &lines, pieces.all.len(), boundaries);
}

/// `lines` holds the first piece of each line of a paragraph, which stops before the piece `end`.
fn weigh_line_breaks(pieces: &Pieces, lines: &[usize], end: usize, boundaries: &mut [Boundary]) {
    /// A line that would fill less than this share of the width with the next word was cut short.
    const SHORT: f64 = 0.7;
    /// Where more than this share of the lines end a sentence, all of them do.
    const MOST: f64 = 0.6;
    if lines.len() < 2 {
        return;
    }
    let all = &pieces.all;
    let length = |from: usize, to: usize| {
        let text = &pieces.text[all[from].start as usize..all[to - 1].end as usize];
        crate::lexicon::composed(text).chars().count()
    };
    let ends = lines[1..].iter().copied().chain([end]);
    let lengths: Vec<usize> = lines.iter().zip(ends).map(|(&from, to)| length(from, to)).collect();
    let width = lengths.iter().copied().max().unwrap_or(0) as f64;
    for (&next, &line) in lines[1..].iter().zip(&lengths) {
        let is_short = (line + 1 + length(next, next + 1)) as f64 <= SHORT * width;
        let runs_on = pieces.text_of(next).starts_with(char::is_lowercase)
            || pieces.text_of(next - 1).ends_with([',', '-']);
        if is_short && !runs_on {
            boundaries[next] = Boundary::Sentence;
        }
    }
    let ending = lines[1..].iter().filter(|&&at| boundaries[at] == Boundary::Sentence).count();
    if ending as f64 > MOST * (lines.len() + 1) as f64 {
        lines.iter().for_each(|&at| boundaries[at] = Boundary::Sentence);
    }
}
