//! Text cut into pieces so small that every token is a run of them.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use super::addresses;
use super::characters::{Character, Sort, is_invisible, is_line_break, is_space};
use super::look::plain;
use super::vocabulary::{Fact, Vocabulary, word};
use crate::error::{Result, ensure};
use crate::lexicon::Spelling;
use crate::watch::Watch;

/// What features see of any address.
pub const ADDRESS: &str = "www.0";

/// What stands between two pieces, or what that amounts to.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Spacing {
    /// Nothing, inside what looks like a web or mail address.
    Address,
    Nothing,
    /// One space, which may stand inside a token.
    Space,
    /// Nothing, beside a long dash.
    Dash,
    Wide,
    LineBreak,
    /// A blank line, or the start of a document.
    Paragraph,
}

impl Spacing {
    fn of(spaces: &str) -> Self {
        if spaces == " " {
            return Self::Space;
        }
        match spaces.matches(is_line_break).count() - spaces.matches("\r\n").count() {
            _ if spaces.contains('\u{2029}') => Self::Paragraph,
            0 if matches!(spaces, "\u{a0}" | "\u{2009}" | "\u{202f}") => Self::Space,
            0 => Self::Wide,
            1 => Self::LineBreak,
            _ => Self::Paragraph,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    pub end: u32,
    /// Its number among the distinct strings.
    pub code: u32,
    pub before: Spacing,
}

/// Numbers strings, most of which are slices of the text, as they first occur.
#[derive(Default)]
pub struct Strings<'a> {
    codes: HashMap<Cow<'a, str>, u32>,
    pub values: Vec<Cow<'a, str>>,
}

impl<'a> Strings<'a> {
    #[inline]
    pub fn add(&mut self, value: impl Into<Cow<'a, str>>) -> u32 {
        *self.codes.entry(value.into()).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}

/// How to cut what stands between spaces.
#[derive(Clone, Copy)]
pub struct Cut<'a> {
    /// `None` cuts into words by Unicode's rules. Otherwise the pieces are runs of letters, runs
    /// of digits and single graphemes, and letters of these scripts stand alone too.
    pub unspaced: Option<&'a [u16]>,
    /// A literal one has the pieces of format 1: no whole addresses, and no runs of signs.
    pub spelling: &'a Spelling,
    pub vocabulary: &'a Vocabulary,
}

impl Cut<'_> {
    /// The length of the first piece of `text`, which starts with something visible.
    #[inline]
    fn length(&self, text: &str) -> usize {
        let literal = self.spelling.literal;
        if self.unspaced.is_none_or(|scripts| !scripts.contains(&0))
            && text.bytes().all(|byte| byte.is_ascii_alphabetic())
        {
            return text.len();
        }
        match (if literal { 0 } else { repeated_sign(text) }, self.unspaced) {
            (length @ 1.., _) => length,
            (_, Some(unspaced)) => run_length(text, unspaced, literal),
            _ if is_one_word(text) => text.len(),
            _ => text.split_word_bounds().next().map_or(text.len(), str::len),
        }
    }

    fn addresses(&self, chunk: &str) -> Vec<Range<usize>> {
        if self.spelling.literal {
            return Vec::new();
        }
        addresses::find(chunk, |text| {
            self.vocabulary.has(Fact::Word(word(&plain(text, self.spelling), self.spelling)))
        })
    }
}

pub struct Pieces<'a> {
    pub text: &'a str,
    pub all: Vec<Piece>,
    /// The pieces of each document. They share their strings, but none may sway another's cut.
    pub documents: Vec<Range<usize>>,
    pub strings: Strings<'a>,
    /// The [`plain`] form of each of the strings, or [`ADDRESS`].
    pub plain: Vec<Cow<'a, str>>,
}

impl<'a> Pieces<'a> {
    pub fn new(text: &'a str, cut: Cut, watch: &Watch) -> Result<Self> {
        Self::of_documents(text, &[0, text.len()], cut, watch)
    }

    /// Each document reaches from one of the `bounds` to the next.
    pub fn of_documents(text: &'a str, bounds: &[usize], cut: Cut, watch: &Watch) -> Result<Self> {
        ensure!(u32::try_from(text.len()).is_ok(), "the text is over 4 GB; pass it in parts");
        let (all, strings) = (Vec::with_capacity(text.len() / 5), Strings::default());
        let mut pieces = Self { text, all, documents: Vec::new(), strings, plain: Vec::new() };
        for bounds in bounds.windows(2) {
            let (text, mut end, first) = (&text[..bounds[1]], bounds[0], pieces.all.len());
            while let Some(skipped) = text[end..].find(|c| !is_space(c)) {
                let start = end + skipped;
                end = start + text[start..].bytes().take_while(u8::is_ascii_graphic).count();
                end = text[end..].find(is_space).map_or(text.len(), |length| end + length);
                // Invisible marks with no neighbour to join count as spacing.
                if !text[start..end].chars().all(is_invisible) {
                    let spacing = |last: &Piece| Spacing::of(&text[last.end as usize..start]);
                    let before = pieces.all[first..].last().map_or(Spacing::Paragraph, spacing);
                    pieces.add_chunk(start, &text[start..end], before, cut, watch)?;
                }
            }
            pieces.documents.push(first..pieces.all.len());
        }
        pieces.respace(cut.spelling);
        Ok(pieces)
    }

    fn add_chunk(
        &mut self,
        start: usize,
        chunk: &'a str,
        mut before: Spacing,
        cut: Cut,
        watch: &Watch,
    ) -> Result<()> {
        let (first, is_ascii, mut at) = (self.all.len(), chunk.is_ascii(), 0);
        let visible = |at| if is_ascii { at } else { skip_invisible(chunk, at) };
        let mut length = cut.length(&chunk[visible(0)..]);
        let addresses = if length < chunk.len() { cut.addresses(chunk) } else { Vec::new() };
        let mut addresses = addresses.into_iter().peekable();
        while at < chunk.len() {
            let from = visible(at);
            if at > 0 {
                length = cut.length(&chunk[from..]);
            }
            let address = addresses.next_if(|address| address.start <= from);
            let limit = addresses.peek().map_or(chunk.len(), |next| next.start);
            let mut end = address.as_ref().map_or(limit.min(from + length), |address| address.end);
            if !is_ascii && end < chunk.len() {
                end =
                    at + piece_end(&chunk[at..], end.max(from + first_length(&chunk[from..])) - at);
            }
            let code = self.strings.add(&chunk[at..end]);
            if code as usize == self.plain.len() {
                let text = address.map_or(&chunk[at..end], |_| ADDRESS);
                self.plain.push(plain(text, cut.spelling));
            }
            let piece =
                Piece { start: (start + at) as u32, end: (start + end) as u32, code, before };
            self.all.push(piece);
            (at, before) = (end, Spacing::Nothing);
            if self.all.len().is_multiple_of(1 << 16) {
                watch.advance(0)?;
            }
        }
        let pieces = &mut self.all[first..];
        if pieces.len() > 2
            && is_ascii
            && ["://", "www.", "@"].iter().any(|sign| chunk.contains(sign))
        {
            let is_word =
                |piece: &Piece| self.text.as_bytes()[piece.start as usize].is_ascii_alphanumeric();
            if let (Some(from), Some(to)) =
                (pieces.iter().position(is_word), pieces.iter().rposition(is_word))
            {
                pieces[from + 1..=to].iter_mut().for_each(|piece| piece.before = Spacing::Address);
            }
        }
        Ok(())
    }

    /// Restores what the normal form loses: a long dash parts words as if it had spaces, and the
    /// spaces inside guillemets only show which way they face.
    fn respace(&mut self, spelling: &Spelling) {
        let mark = |(written, plain): (&Cow<str>, &Cow<str>)| {
            let text = written.trim_matches(is_invisible);
            let mark = if text.starts_with("--") { Some('—') } else { text.chars().next() };
            mark.filter(|mark| "—―«»".contains(*mark) && !(spelling.literal && written == plain))
        };
        let marks = Vec::from_iter(self.strings.values.iter().zip(&self.plain).map(mark));
        for at in 0..self.all.len() {
            let Some(mark) = marks[self.all[at].code as usize] else { continue };
            let is_spaced = |at: usize| self.all.get(at).is_none_or(|p| p.before >= Spacing::Space);
            let (gaps, from, to) = match mark {
                '«' if is_spaced(at) => (at + 1..at + 2, Spacing::Space, Spacing::Nothing),
                '»' if is_spaced(at + 1)
                    || !self.text_of(at + 1).starts_with(char::is_alphanumeric) =>
                {
                    (at..at + 1, Spacing::Space, Spacing::Nothing)
                }
                '«' | '»' => continue,
                _ => (at..at + 2, Spacing::Nothing, Spacing::Dash),
            };
            for gap in gaps {
                if let Some(piece) = self.all.get_mut(gap).filter(|piece| piece.before == from) {
                    piece.before = to;
                }
            }
        }
    }

    /// The plain form of a piece.
    pub fn text_of(&self, index: usize) -> &str {
        &self.plain[self.all[index].code as usize]
    }

    /// Whether the piece is `text`, and touches the one before it.
    pub fn is_glued(&self, index: usize, text: &str) -> bool {
        self.all[index].before == Spacing::Nothing && self.text_of(index) == text
    }

    /// Each piece of `run`, with the pieces of its document.
    #[inline]
    pub fn in_documents(&self, run: Range<usize>) -> impl Iterator<Item = (usize, &Range<usize>)> {
        let mut document = self.documents.partition_point(|pieces| pieces.end <= run.start);
        run.map(move |at| {
            while self.documents[document].end <= at {
                document += 1;
            }
            (at, &self.documents[document])
        })
    }

    /// Where a run of pieces stands in the text.
    pub fn span(&self, run: &Range<usize>) -> Range<usize> {
        self.all[run.start].start as usize..self.all[run.end - 1].end as usize
    }
}

/// A quick answer for most of what Unicode's word rules leave whole.
#[inline]
fn is_one_word(text: &str) -> bool {
    text.char_indices().all(|(at, character)| match Character::of(character).sort {
        // Katakana, which parts from other letters, comes later.
        Sort::Letter => character < '\u{3000}',
        Sort::Mark => at > 0,
        _ => character.is_ascii_digit(),
    })
}

#[inline]
fn first_length(text: &str) -> usize {
    text.chars().next().map_or(0, char::len_utf8)
}

#[inline]
fn skip_invisible(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(is_invisible).len()
}

/// The length of a leading `...`, `--` or `''`, which others type as one character; or 0.
#[inline]
fn repeated_sign(text: &str) -> usize {
    let Some(first) = text.chars().next() else { return 0 };
    let rest = match Character::of(first).sign {
        sign @ (b'.' | b'-') => text.trim_start_matches(|c| Character::of(c).sign == sign),
        b'\'' => text.trim_start_matches(first),
        _ => text,
    };
    text.len() - rest.len()
}

/// Moves the end of the first piece of `text` from `end` to a boundary between graphemes. Invisible
/// marks there go with it, unless they stand between a sign and a word.
#[inline]
fn piece_end(text: &str, mut end: usize) -> usize {
    while end < text.len() {
        let visible = skip_invisible(text, end);
        if text[visible..].starts_with(char::is_alphanumeric)
            && !text[..end].contains(char::is_alphanumeric)
        {
            return grapheme_end(text, text[..end].trim_end_matches(is_invisible).len());
        }
        end = grapheme_end(text, visible);
        if end == visible {
            break;
        }
    }
    end
}

#[inline(always)]
fn sort_in_run(character: char, unspaced: &[u16], literal: bool) -> Sort {
    match Character::of(character) {
        // One of the apostrophes counts as a letter in Unicode.
        Character { sign: 1.., .. } if !literal => Sort::Other,
        Character { sort: Sort::Letter, script, .. } if unspaced.contains(&script) => {
            Sort::UnspacedLetter
        }
        other => other.sort,
    }
}

#[inline]
fn run_length(text: &str, unspaced: &[u16], literal: bool) -> usize {
    let mut characters = text.char_indices();
    let first = characters.next().map(|(_, character)| sort_in_run(character, unspaced, literal));
    let run = first.filter(|sort| matches!(sort, Sort::Letter | Sort::Digit));
    let ends_run = |&(_, next): &(usize, char)| {
        let sort = sort_in_run(next, unspaced, literal);
        Some(sort) != run && sort != Sort::Mark
    };
    characters.find(ends_run).map_or(text.len(), |(at, _)| at)
}

/// The first boundary between graphemes at or after `at`.
#[inline]
fn grapheme_end(text: &str, at: usize) -> usize {
    if at == text.len() || text.as_bytes()[at - 1..=at].is_ascii() {
        return at;
    }
    let mut cursor = GraphemeCursor::new(at, text.len(), true);
    if cursor.is_boundary(text, 0) == Ok(true) {
        return at;
    }
    text.grapheme_indices(true)
        .map(|(start, _)| start)
        .find(|&start| start > at)
        .unwrap_or(text.len())
}
