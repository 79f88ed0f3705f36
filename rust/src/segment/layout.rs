//! What line breaks say about sentences.

use super::characters::{Character, is_line_break};
use super::pieces::{Pieces, Spacing};
use super::unwrap::Unwrapped;
use super::{Boundary, lists};

/// Where more than this share of the line breaks end a sentence, all of them do.
pub const MOST: f64 = 0.6;
/// A line that would fill less than this share of the width with the next word was cut short.
pub const SHORT: f64 = 0.7;

/// The pieces of one line.
pub type Line = std::ops::Range<usize>;

pub fn lines(pieces: &Pieces) -> Vec<Line> {
    let all = &pieces.all;
    let starts = Vec::from_iter((0..all.len()).filter(|&at| all[at].before >= Spacing::LineBreak));
    let ends = starts.iter().skip(1).copied().chain([all.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

/// The lines of each document.
pub fn documents<'a>(pieces: &Pieces, mut lines: &'a [Line]) -> impl Iterator<Item = &'a [Line]> {
    pieces.documents.iter().map(move |document| {
        let own;
        (own, lines) = lines.split_at(lines.iter().take_while(|l| l.start < document.end).count());
        own
    })
}

pub fn paragraphs<'a>(pieces: &Pieces, lines: &'a [Line]) -> impl Iterator<Item = &'a [Line]> {
    lines.chunk_by(|_, next| pieces.all[next.start].before == Spacing::LineBreak)
}

/// How many characters of `text` take room.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.chars().filter(|&character| Character::of(character).takes_room).count()
}

/// Makes each line one sentence.
pub fn presegmented(pieces: &Pieces, boundaries: &mut [Boundary]) {
    separate_lines(&lines(pieces), boundaries, |_| true);
}

/// Ends sentences at blank lines, and at the line breaks that wrapping does not explain. With
/// `loose_lists`, blank lines may stand between the items of a list.
pub fn apply(pieces: &Pieces, text: &Unwrapped, loose_lists: bool, boundaries: &mut [Boundary]) {
    for lines in documents(pieces, &lines(pieces)) {
        match lines {
            [only] => boundaries[only.start] = Boundary::Sentence,
            _ => apply_to_document(pieces, text, lines, loose_lists, boundaries),
        }
    }
}

fn apply_to_document(
    pieces: &Pieces,
    text: &Unwrapped,
    lines: &[Line],
    loose_lists: bool,
    boundaries: &mut [Boundary],
) {
    /// For how many line breaks the rest of the document counts in judging a paragraph.
    const PRIOR: f64 = 2.0;
    if loose_lists {
        lists::separate_items(pieces, lines, boundaries);
    } else {
        paragraphs(pieces, lines)
            .for_each(|lines| lists::separate_items(pieces, lines, boundaries));
    }
    let counts =
        paragraphs(pieces, lines).map(|lines| end_short_lines(pieces, text, lines, boundaries));
    let counts: Vec<[f64; 2]> = counts.collect();
    let [endings, breaks] = [0, 1].map(|at| counts.iter().map(|count| count[at]).sum::<f64>());
    let usual = endings / (breaks + PRIOR);
    for (lines, [ending, breaks]) in paragraphs(pieces, lines).zip(counts) {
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

/// Ends a sentence with each line of a paragraph that stops well short of the others. Counts the
/// line breaks that then end one, and all that were written.
fn end_short_lines(
    pieces: &Pieces,
    text: &Unwrapped,
    lines: &[Line],
    boundaries: &mut [Boundary],
) -> [f64; 2] {
    if lines.len() < 2 {
        return [0.0; 2];
    }
    let (mut widest, mut written_lines) = (0, 0);
    // A line that broken words have joined ends as the last of its parts does.
    let last_width = |line: &Line| {
        let span = pieces.span(line);
        let written = &text.written[text.source(span.clone())];
        let is_joined = written.len() > span.len();
        let mut last = 0;
        for part in written
            .splitn(if is_joined { usize::MAX } else { 1 }, is_line_break)
            .filter(|part| !part.is_empty())
        {
            last = width(part);
            (widest, written_lines) = (widest.max(last), written_lines + 1);
        }
        last
    };
    let widths: Vec<usize> = lines.iter().map(last_width).collect();
    let breaks = || lines[1..].iter().map(|line| line.start);
    for (next, line) in breaks().zip(widths) {
        let word = width(&pieces.text[pieces.span(&(next..next + 1))]);
        let is_short = (line + 1 + word) as f64 <= SHORT * widest as f64;
        let runs_on = pieces.text_of(next).starts_with(char::is_lowercase)
            || pieces.text_of(next - 1).ends_with([',', '-']);
        if is_short && !runs_on {
            boundaries[next] = Boundary::Sentence;
        }
    }
    let endings = breaks().filter(|&at| boundaries[at] == Boundary::Sentence).count();
    [endings as f64, f64::from(written_lines - 1)]
}
