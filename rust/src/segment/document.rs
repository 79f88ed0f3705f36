//! The result of segmenting: words, and all that CoNLL-U needs to give back the text.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use super::characters::{is_invisible, is_space};
use super::unwrap::Unwrapped;
use crate::corpus::{Column, Corpus, Interner, UNKNOWN};
use crate::error::Result;

pub struct Segmented {
    pub corpus: Corpus,
    /// For each sentence, its comment lines.
    pub comments: Vec<String>,
    pub misc: Column,
    /// The row of each multiword token's first word, its number of words, its form and its MISC.
    pub multiwords: Vec<(usize, usize, String, String)>,
    /// For each sentence, the number of its document.
    pub documents: Vec<u32>,
    /// For each word, where its token starts and ends, in characters of its document.
    pub spans: Vec<[u32; 2]>,
}

/// Takes documents and their tokens in order.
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
    documents: Vec<u32>,
    spans: Vec<[u32; 2]>,
    document: u32,
    /// How far the document has been read: in bytes of all written text, and in its own characters.
    read: (usize, u32),
    /// The comment lines that the next sentence starts with.
    opening: &'a str,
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
            documents: Vec::new(),
            spans: Vec::new(),
            document: 0,
            read: (0, 0),
            opening: "",
            first_row: 0,
            comment: String::new(),
        }
    }

    pub fn start_document(&mut self, number: usize, opening: Option<&'a str>) {
        self.end_sentence();
        let start = self.text.bounds[number];
        self.read = (self.text.source(start..start).start, 0);
        (self.document, self.opening) = (number as u32, opening.unwrap_or_default());
    }

    pub fn start_paragraph(&mut self) {
        self.opening = "# newpar\n";
    }

    /// Reads on to this byte of the written text, and says which character of the document it is.
    #[inline]
    fn read_to(&mut self, byte: usize) -> u32 {
        let passed = &self.text.written.as_bytes()[self.read.0..byte];
        // Counts the first byte of each character, which on a few bytes beats `chars().count()`.
        self.read =
            (byte, self.read.1 + passed.iter().map(|&b| u32::from(b as i8 >= -64)).sum::<u32>());
        self.read.1
    }

    pub fn words_in_sentence(&self) -> usize {
        self.forms.len() - self.first_row
    }

    /// Adds the token at `span`, which stands for these words. The next one starts at `next`.
    #[inline]
    pub fn token(&mut self, span: Range<usize>, words: &[u32], next: usize) {
        let (form, written) = (&self.text.text()[span.clone()], self.text.written);
        let (span, next) = (self.text.source(span), self.text.source(next..next).start);
        let before = if self.read.1 == 0 { &written[self.read.0..span.start] } else { "" };
        let characters = [self.read_to(span.start), self.read_to(span.end)];
        let after = &written[span.end..next];
        let inside = if span.len() == form.len() { "" } else { &written[span] };
        if self.comment.is_empty() {
            let id = self.first_id.saturating_add(self.lengths.len());
            self.comment.push_str(std::mem::take(&mut self.opening));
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
            self.spans.push(characters);
            self.misc.push(if words.len() > 1 { UNKNOWN } else { code });
        }
    }

    pub fn end_sentence(&mut self) {
        if self.words_in_sentence() > 0 {
            self.lengths.push(self.words_in_sentence());
            self.comments.push(self.comment.trim_end().to_owned());
            self.documents.push(self.document);
            self.comment.clear();
            self.first_row = self.forms.len();
        }
    }

    /// `strings` is what the numbers of the words refer to.
    pub fn finish(mut self, strings: Vec<String>) -> Result<Segmented> {
        self.end_sentence();
        Ok(Segmented {
            corpus: Corpus::new(self.lengths, Column::new(self.forms, strings))?,
            comments: self.comments,
            misc: Column::new(self.misc, self.misc_values.into_values()),
            multiwords: self.multiwords,
            documents: self.documents,
            spans: self.spans,
        })
    }
}
