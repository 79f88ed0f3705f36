//! Text cut into pieces so small that every token is a run of them.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use super::characters::{Character, Sort, is_space};
use crate::error::{Result, ensure};
use crate::watch::Watch;

/// What stands between two pieces.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Spacing {
    /// Nothing, inside what looks like a web or mail address.
    Address,
    Nothing,
    /// One space, which may stand inside a token.
    Space,
    Wide,
    LineBreak,
    /// A blank line, or the start of the text.
    Paragraph,
}

impl Spacing {
    fn of(spaces: &str) -> Self {
        if spaces == " " {
            return Self::Space;
        }
        let is_break = |c| matches!(c, '\n' | '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}');
        match spaces.matches(is_break).count() - spaces.matches("\r\n").count() {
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
pub enum Cut<'a> {
    /// Into words by Unicode's rules.
    Words,
    /// Into runs of letters, runs of digits, and single graphemes otherwise. Letters of these
    /// scripts stand alone too.
    Runs { unspaced: &'a [u16] },
}

pub struct Pieces<'a> {
    pub text: &'a str,
    pub all: Vec<Piece>,
    pub strings: Strings<'a>,
}

impl<'a> Pieces<'a> {
    pub fn new(text: &'a str, cut: Cut, watch: &Watch) -> Result<Self> {
        ensure!(u32::try_from(text.len()).is_ok(), "the text is over 4 GB; pass it in parts");
        let mut pieces =
            Self { text, all: Vec::with_capacity(text.len() / 5), strings: Strings::default() };
        let mut end = 0;
        while let Some(skipped) = text[end..].find(|c| !is_space(c)) {
            let start = end + skipped;
            let before = if end == 0 { Spacing::Paragraph } else { Spacing::of(&text[end..start]) };
            end = text[start..].find(is_space).map_or(text.len(), |length| start + length);
            pieces.add_chunk(start, &text[start..end], before, cut, watch)?;
        }
        Ok(pieces)
    }

    fn add_chunk(
        &mut self,
        mut start: usize,
        chunk: &'a str,
        mut before: Spacing,
        cut: Cut,
        watch: &Watch,
    ) -> Result<()> {
        let (first, mut rest) = (self.all.len(), chunk);
        while !rest.is_empty() {
            let length = match cut {
                Cut::Words if rest.bytes().all(|byte| byte.is_ascii_alphanumeric()) => rest.len(),
                Cut::Words => rest.split_word_bounds().next().map_or(rest.len(), str::len),
                Cut::Runs { unspaced } => run_length(rest, unspaced),
            };
            let length = grapheme_end(rest, length);
            let code = self.strings.add(&rest[..length]);
            self.all.push(Piece {
                start: start as u32,
                end: (start + length) as u32,
                code,
                before,
            });
            (start, rest, before) = (start + length, &rest[length..], Spacing::Nothing);
            if self.all.len().is_multiple_of(1 << 16) {
                watch.advance(0)?;
            }
        }
        let pieces = &mut self.all[first..];
        if pieces.len() > 2
            && chunk.is_ascii()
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

    pub fn text_of(&self, index: usize) -> &str {
        &self.strings.values[self.all[index].code as usize]
    }
}

#[inline]
fn run_length(text: &str, unspaced: &[u16]) -> usize {
    let sort_of = |character| match Character::of(character) {
        Character { sort: Sort::Letter, script } if unspaced.contains(&script) => {
            Sort::UnspacedLetter
        }
        other => other.sort,
    };
    let mut characters = text.char_indices();
    let first = characters.next().map(|(_, character)| sort_of(character));
    let run = first.filter(|sort| matches!(sort, Sort::Letter | Sort::Digit));
    let ends_run = |&(_, next): &(usize, char)| {
        let sort = sort_of(next);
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
