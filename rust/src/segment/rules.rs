//! Boundaries that need no training: Unicode's sentence rules, and what line breaks suggest.

use unicode_segmentation::UnicodeSegmentation;

use super::Boundary;
use super::pieces::{Pieces, Spacing};
use crate::lexicon::composed;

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
    /// Where more than this share of the line breaks end a sentence, all of them do.
    const MOST: f64 = 0.6;
    /// For how many line breaks the rest of the text counts in judging a paragraph.
    const PRIOR: f64 = 2.0;
    let all = &pieces.all;
    let starts: Vec<usize> =
        (0..all.len()).filter(|&at| all[at].before >= Spacing::LineBreak).collect();
    let ends = starts.iter().skip(1).copied().chain([all.len()]);
    let lines: Vec<Line> = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();
    if presegmented {
        return separate_lines(&lines, boundaries, |_| true);
    }
    let paragraphs = || lines.chunk_by(|_, next| all[next.start].before == Spacing::LineBreak);
    let endings: Vec<f64> =
        paragraphs().map(|lines| end_short_lines(pieces, lines, boundaries) as f64).collect();
    let usual = endings.iter().sum::<f64>() / ((lines.len() - endings.len()) as f64 + PRIOR);
    for (lines, ending) in paragraphs().zip(endings) {
        let breaks = (lines.len() - 1) as f64;
        if breaks > 0.0 && ending + PRIOR * usual > MOST * (breaks + PRIOR) {
            // If most lines hold just one sentence, it takes punctuation to start a second.
            let span = lines[0].start..lines[lines.len() - 1].end;
            let sentences = boundaries[span].iter().filter(|&&b| b == Boundary::Sentence).count();
            separate_lines(lines, boundaries, |at| {
                2 * sentences < 3 * lines.len()
                    && pieces.text_of(at - 1).ends_with(char::is_alphanumeric)
            });
        }
        boundaries[lines[0].start] = Boundary::Sentence;
    }
}

/// The pieces of one line.
type Line = std::ops::Range<usize>;

/// Starts a sentence on each line, and takes back the `doubtful` starts inside the lines.
fn separate_lines(lines: &[Line], boundaries: &mut [Boundary], doubtful: impl Fn(usize) -> bool) {
    for line in lines {
        boundaries[line.start] = Boundary::Sentence;
        for at in line.clone().skip(1) {
            if boundaries[at] == Boundary::Sentence && doubtful(at) {
                boundaries[at] = Boundary::Token;
            }
        }
    }
}

/// Ends a sentence with each line of a paragraph that stops well short of the others, and counts
/// the line breaks that then end one.
fn end_short_lines(pieces: &Pieces, lines: &[Line], boundaries: &mut [Boundary]) -> usize {
    /// A line that would fill less than this share of the width with the next word was cut short.
    const SHORT: f64 = 0.7;
    if lines.len() < 2 {
        return 0;
    }
    let length = |line: &Line| {
        let (first, last) = (pieces.all[line.start], pieces.all[line.end - 1]);
        composed(&pieces.text[first.start as usize..last.end as usize]).chars().count()
    };
    let lengths: Vec<usize> = lines.iter().map(length).collect();
    let width = lengths.iter().copied().max().unwrap_or(0) as f64;
    let breaks = || lines[1..].iter().map(|line| line.start);
    for (next, line) in breaks().zip(lengths) {
        let is_short = (line + 1 + length(&(next..next + 1))) as f64 <= SHORT * width;
        let runs_on = pieces.text_of(next).starts_with(char::is_lowercase)
            || pieces.text_of(next - 1).ends_with([',', '-']);
        if is_short && !runs_on {
            boundaries[next] = Boundary::Sentence;
        }
    }
    breaks().filter(|&at| boundaries[at] == Boundary::Sentence).count()
}
