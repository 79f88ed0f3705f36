//! Takes out the line breaks that stand inside words, and remembers where they were.

use std::cell::LazyCell;
use std::ops::Range;

use super::characters::{is_line_break, wraps_anywhere};
use super::layout::{self, MOST, SHORT};
use super::pieces::{Cut, Pieces, Spacing};
use super::rules::can_end_sentence;
use super::vocabulary::{Fact, Vocabulary, word, words};
use crate::lexicon::Spelling;

/// What was taken out: perhaps a hyphen, and then spacing.
struct Break {
    /// Its place in the text without breaks.
    at: usize,
    /// The spacing, in the text as written.
    spacing: Range<usize>,
}

pub struct Unwrapped<'a> {
    pub written: &'a str,
    /// Where in [`Self::text`] each document starts, and where the last one ends.
    pub bounds: Vec<usize>,
    joined: String,
    breaks: Vec<Break>,
}

impl<'a> Unwrapped<'a> {
    pub fn unchanged(written: &'a str, bounds: Vec<usize>) -> Self {
        Self { written, bounds, joined: String::new(), breaks: Vec::new() }
    }

    pub fn new(pieces: &Pieces<'a>, bounds: Vec<usize>, cut: Cut) -> Self {
        let words = LazyCell::new(|| words(pieces, cut.spelling));
        let mut text = Self::unchanged(pieces.text, bounds);
        for (at, lines) in layout::documents(pieces, &layout::lines(pieces)).enumerate() {
            let document = pieces.documents[at].clone();
            let own = LazyCell::new(|| Vocabulary::of_document(pieces, document, &words));
            let has = |fact| cut.vocabulary.has(fact) || own.has(fact);
            layout::paragraphs(pieces, lines).for_each(|lines| text.join(pieces, lines, cut, has));
            text.bounds[at + 1] -= text.copied() - text.joined.len();
        }
        if text.is_changed() {
            text.joined.push_str(&pieces.text[text.copied()..]);
        }
        text
    }

    /// How much of the written text `joined` covers so far.
    fn copied(&self) -> usize {
        self.breaks.last().map_or(0, |last| last.spacing.end)
    }

    /// Takes the breaks out of one paragraph.
    fn join(
        &mut self,
        pieces: &Pieces,
        lines: &[layout::Line],
        cut: Cut,
        has: impl Fn(Fact) -> bool,
    ) {
        let full = LazyCell::new(|| full_lines(pieces, lines));
        for (number, line) in lines[1..].iter().enumerate() {
            let at = line.start;
            let spacing = pieces.all[at - 1].end as usize..pieces.all[at].start as usize;
            let from = if let Some(from) = hyphenation(pieces, at, cut.spelling, &has) {
                from
            } else if parts_unspaced_script(pieces, at)
                && self.written[spacing.clone()].starts_with(is_line_break)
                && full[number]
            {
                spacing.start
            } else {
                continue;
            };
            self.joined.push_str(&self.written[self.copied()..from]);
            self.breaks.push(Break { at: self.joined.len(), spacing });
        }
    }

    pub fn is_changed(&self) -> bool {
        !self.breaks.is_empty()
    }

    pub fn text(&self) -> &str {
        if self.is_changed() { &self.joined } else { self.written }
    }

    /// Where a span of [`Self::text`] was written: with a hyphen at its end, but no spacing.
    #[inline]
    pub fn source(&self, span: Range<usize>) -> Range<usize> {
        let place = |at: usize, is_end: bool| match self.breaks
            [..self.breaks.partition_point(|one| one.at <= at)]
            .last()
        {
            Some(last) if is_end && last.at == at => last.spacing.start,
            Some(last) => last.spacing.end + at - last.at,
            None => at,
        };
        place(span.start, false)..place(span.end, true)
    }
}

/// If a word is hyphenated at the line break before piece `at`, where the part to take out starts.
fn hyphenation(
    pieces: &Pieces,
    at: usize,
    spelling: &Spelling,
    has: impl Fn(Fact) -> bool,
) -> Option<usize> {
    let (last, right) = (pieces.all[at - 1], pieces.text_of(at));
    let (start, end) = (last.start as usize, last.end as usize);
    let written = &pieces.text[start..end];
    if !right.starts_with(char::is_alphanumeric) {
        return None;
    }
    if let Some(rest) = written.strip_suffix('\u{ad}') {
        return Some(start + rest.len());
    }
    if !pieces.is_glued(at - 1, "-") {
        return None;
    }
    let left = Some(pieces.text_of(at - 2)).filter(|left| {
        left.ends_with(char::is_alphanumeric) || left.starts_with(char::is_alphabetic)
    })?;
    let [first, second, whole] =
        [left, right, &[left, right].concat()].map(|text| word(text, spelling));
    // Typesetters add only a hyphen, and only between letters of one word.
    let may_be_added = !written.contains(['–', '‑', '−'])
        && !left.ends_with(char::is_numeric)
        && !right.starts_with(char::is_numeric)
        && right.starts_with(char::is_uppercase)
            == (left.chars().count() > 1 && left.chars().all(char::is_uppercase));
    if has(Fact::Hyphenated(first, second)) {
        return Some(end);
    }
    if may_be_added && has(Fact::Word(whole)) {
        return Some(start);
    }
    if has(Fact::AfterOpenHyphen(second)) && !right.starts_with(char::is_uppercase) {
        return None;
    }
    let is_compound = has(Fact::Word(first))
        && has(Fact::Word(second))
        && (has(Fact::BeforeHyphen(first))
            || has(Fact::AfterHyphen(second))
            || (pieces.all[at - 2].before == Spacing::Nothing && pieces.is_glued(at - 3, "-")));
    Some(if may_be_added && !is_compound { start } else { end })
}

/// Whether the line break before piece `at` stands where its script would have no space.
fn parts_unspaced_script(pieces: &Pieces, at: usize) -> bool {
    let sides = [pieces.text_of(at - 1), pieces.text_of(at)];
    let is_unspaced = |text: &&str| text.starts_with(wraps_anywhere);
    sides.iter().any(is_unspaced)
        && sides.iter().all(|text| is_unspaced(text) || !text.starts_with(char::is_alphanumeric))
}

/// For each line of a paragraph but the last, whether it ends only for lack of room.
fn full_lines(pieces: &Pieces, lines: &[layout::Line]) -> Vec<bool> {
    let lengths =
        Vec::from_iter(lines.iter().map(|line| layout::width(&pieces.text[pieces.span(line)])));
    let width = lengths.iter().copied().max().unwrap_or(0) as f64;
    let is_full = |(line, length): (&layout::Line, usize)| {
        length as f64 > SHORT * width && !can_end_sentence(pieces.text_of(line.end - 1))
    };
    let mut full = Vec::from_iter(lines[..lines.len() - 1].iter().zip(lengths).map(is_full));
    let ended = full.iter().filter(|&&full| !full).count();
    if ended > 2 && ended as f64 > MOST * full.len() as f64 {
        full.fill(false);
    }
    full
}
