//! Lines that start with a bullet or a number.

use icu_properties::props::{
    BinaryProperty, EnumeratedProperty, GeneralCategory, QuotationMark, TerminalPunctuation,
};

use super::Boundary;
use super::layout::Line;
use super::pieces::{Pieces, Spacing};

/// How many lines apart two items may start. Wrapping puts a dash first on a line by chance.
const REACH: usize = 8;
const REACH_OF_DASH: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Bullet(char),
    /// A number, or the code of a letter.
    Count(u32),
}

impl Marker {
    /// The marker that a line starts with, and the first piece after it.
    fn of(pieces: &Pieces, line: &Line) -> Option<(Self, usize)> {
        let is_spaced = |&at: &usize| pieces.all[at].before >= Spacing::Space;
        let after = line.clone().skip(1).take(3).find(is_spaced)?;
        let only = |at: usize| pieces.text_of(at).parse::<char>().ok();
        let count = |at: usize| {
            let number = pieces.text_of(at).parse().ok().filter(|&number| number < 1000);
            number.or(only(at).filter(|c| c.is_lowercase()).map(|c| 1000 + u32::from(c)))
        };
        let marker = match (after - line.start, only(line.start), only(after - 1)?) {
            (1, _, sign) if is_bullet(sign) => Self::Bullet(sign),
            (2, _, '.' | ')') => Self::Count(count(line.start)?),
            (3, Some('('), ')') => Self::Count(count(line.start + 1)?),
            _ => return None,
        };
        Some((marker, after))
    }

    fn next(self) -> Self {
        match self {
            Self::Count(count) => Self::Count(count + 1),
            bullet => bullet,
        }
    }
}

fn is_bullet(sign: char) -> bool {
    use GeneralCategory as Category;
    // `>` quotes the wrapped lines of a mail, and word processors keep bullets in private use.
    !(sign == '>' || QuotationMark::for_char(sign) || TerminalPunctuation::for_char(sign))
        && matches!(
            Category::for_char(sign),
            Category::OtherPunctuation
                | Category::DashPunctuation
                | Category::OtherSymbol
                | Category::MathSymbol
                | Category::PrivateUse
        )
}

/// Starts a sentence with each item of a list, which takes two, and keeps its marker in it.
pub fn separate_items(pieces: &Pieces, lines: &[Line], boundaries: &mut [Boundary]) {
    let marked = lines.iter().enumerate();
    let marked: Vec<_> =
        marked.filter_map(|(n, line)| Some((n, Marker::of(pieces, line)?))).collect();
    for (place, &(number, (marker, after))) in marked.iter().enumerate() {
        let reach = if marker == Marker::Bullet('-') { REACH_OF_DASH } else { REACH };
        let mut near = marked[place + 1..].iter().take_while(|other| other.0 <= number + reach);
        let Some(&(other, (_, end))) = near.find(|other| other.1.0 == marker.next()) else {
            continue;
        };
        for (start, after) in [(lines[number].start, after), (lines[other].start, end)] {
            boundaries[start] = Boundary::Sentence;
            boundaries[start + 1..after].iter_mut().for_each(Boundary::continue_sentence);
            boundaries[after] = Boundary::Token;
        }
    }
}
