//! The result of segmenting: words, and all that CoNLL-U needs to give back the text.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::characters::{is_invisible, is_space};
use super::unwrap::Unwrapped;
use crate::corpus::{Column, Corpus, Interner, UNKNOWN};
use crate::error::Result;

pub struct Document {
    pub corpus: Corpus,
    /// For each sentence, its `sent_id` and `text` lines.
    pub comments: Vec<String>,
    pub misc: Column,
    /// The row of each multiword token's first word, its number of words, its form and its MISC.
    pub multiwords: Vec<(usize, usize, String, String)>,
}

/// Takes the tokens of a text in order.
pub struct Builder<'a> {
    text: &'a Unwrapped<'a>,
    first_id: usize,
    lengths: Vec<usize>,
    forms: Vec<u32>,
    misc: Vec<u32>,
    misc_values: Interner,
    misc_of_spaces: HashMap<[&'a str; 3], (u32, String)>,
    comments: Vec<String>,
    multiwords: Vec<(usize, usize, String, String)>,
    /// The open sentence: its first row, and its comments so far.
    first_row: usize,
    comment: String,
}

/// As UDPipe writes spacing in MISC.
fn escaped(text: &str) -> String {
    let escape = |character| match character {
        ' ' => r"\s".to_owned(),
        '\t' => r"\t".to_owned(),
        '\r' => r"\r".to_owned(),
        '\n' => r"\n".to_owned(),
        '|' => r"\p".to_owned(),
        '\\' => r"\\".to_owned(),
        ..='\u{ffff}' if is_space(character) || is_invisible(character) => {
            format!(r"\u{:04X}", character as u32)
        }
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

/// `inside` is the token as it was written, if that is not its form.
fn describe([before, inside, after]: [&str; 3]) -> String {
    let mut items = Vec::new();
    match after {
        " " => {}
        "" => items.push("SpaceAfter=No".to_owned()),
        _ => items.push(format!("SpacesAfter={}", escaped(after))),
    }
    items.extend((!before.is_empty()).then(|| format!("SpacesBefore={}", escaped(before))));
    items.extend((!inside.is_empty()).then(|| format!("SpacesInToken={}", escaped(inside))));
    items.join("|")
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a Unwrapped<'a>, first_id: usize) -> Self {
        Self {
            text,
            first_id,
            lengths: Vec::new(),
            forms: Vec::new(),
            misc: Vec::new(),
            misc_values: Interner::default(),
            misc_of_spaces: HashMap::default(),
            comments: Vec::new(),
            multiwords: Vec::new(),
            first_row: 0,
            comment: String::new(),
        }
    }

    pub fn words_in_sentence(&self) -> usize {
        self.forms.len() - self.first_row
    }

    /// Adds the token at `span`, which stands for these words. The next one starts at `next`.
    #[inline]
    pub fn token(&mut self, span: Range<usize>, words: &[u32], next: usize) {
        let (form, written) = (&self.text.text()[span.clone()], self.text.written);
        let (span, next) = (self.text.source(span), self.text.source(next..next).start);
        let before = &written[..if self.forms.is_empty() { span.start } else { 0 }];
        let after = &written[span.end..next];
        let inside = if span.len() == form.len() { "" } else { &written[span] };
        if self.comment.is_empty() {
            let id = self.first_id.saturating_add(self.lengths.len());
            let _ = write!(self.comment, "# sent_id = {id}\n# text = ");
        }
        self.comment.push_str(form);
        if !after.is_empty() {
            self.comment.push(' ');
        }
        let (code, misc) = if after == " " && before.is_empty() && inside.is_empty() {
            (UNKNOWN, "_")
        } else {
            let spacing = [before, inside, after];
            let (code, misc) = self.misc_of_spaces.entry(spacing).or_insert_with(|| {
                let misc = describe(spacing);
                (self.misc_values.add(&misc), misc)
            });
            (*code, misc.as_str())
        };
        if words.len() > 1 {
            self.multiwords.push((self.forms.len(), words.len(), form.to_owned(), misc.to_owned()));
        }
        for &word in words {
            self.forms.push(word);
            self.misc.push(if words.len() > 1 { UNKNOWN } else { code });
        }
    }

    pub fn end_sentence(&mut self) {
        if self.words_in_sentence() > 0 {
            self.lengths.push(self.words_in_sentence());
            self.comments.push(self.comment.trim_end().to_owned());
            self.comment.clear();
            self.first_row = self.forms.len();
        }
    }

    /// `strings` is what the numbers of the words refer to.
    pub fn finish(mut self, strings: Vec<String>) -> Result<Document> {
        self.end_sentence();
        Ok(Document {
            corpus: Corpus::new(self.lengths, Column::new(self.forms, strings))?,
            comments: self.comments,
            misc: Column::new(self.misc, self.misc_values.into_values()),
            multiwords: self.multiwords,
        })
    }
}
