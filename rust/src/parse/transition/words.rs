//! Sentences as the parser reads them: hashed, in its direction, and padded at both ends.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::morphology::{Morphology, Tags, tag_codes};
use super::state::NONE;
use crate::corpus::{Column, Corpus, UNKNOWN};
use crate::lexicon::{hash_text, mix};
use crate::simd::prefetch_whole;

/// How far past the root a parser may look.
const LOOKAHEAD: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Word {
    pub form: u64,
    /// The lemma if the model uses lemmas, otherwise the last three characters.
    pub stem: u64,
    pub hint: u64,
    pub tags: Tags,
    pub ending: u32,
    pub shape: u32,
    /// The coarsest class, a middle one and the finest.
    pub classes: [u32; 3],
    /// How many words up to this one have neither letters nor digits.
    pub marks: u32,
}

/// What a model reads of a corpus, and in which direction.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    pub morphology: Morphology,
    pub reverse: bool,
    pub lemmas: bool,
    pub hints: bool,
    pub classes: bool,
}

impl Reading {
    /// The rows of a sentence in reading order.
    #[inline(always)]
    pub fn rows(&self, rows: Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let (reverse, ends) = (self.reverse, rows.start + rows.end - 1);
        rows.map(move |row| if reverse { ends - row } else { row })
    }

    /// The parser's number for a CoNLL head, in a sentence of this many words.
    #[inline(always)]
    pub fn position(&self, head: u32, words: usize) -> u32 {
        match head {
            UNKNOWN => NONE as u32,
            0 => words as u32 + 1,
            _ if self.reverse => words as u32 + 1 - head,
            _ => head,
        }
    }

    /// The inverse of [`Self::position`].
    #[inline(always)]
    pub fn head(&self, position: usize, words: usize) -> u32 {
        (if self.reverse || position > words { words + 1 - position } else { position }) as u32
    }
}

pub struct Reader<'a> {
    reading: &'a Reading,
    corpus: &'a Corpus,
    tags: HashMap<(u32, u32, u32), Tags>,
    words: Vec<Word>,
}

impl<'a> Reader<'a> {
    pub fn new(reading: &'a Reading, corpus: &'a Corpus) -> Self {
        Self { reading, corpus, tags: HashMap::default(), words: Vec::new() }
    }

    /// The words of a sentence, indexed as [`super::state::State`] numbers them.
    #[inline(always)]
    pub fn read(&mut self, rows: Range<usize>) -> &[Word] {
        let (reading, corpus, types) = (self.reading, self.corpus, self.corpus.types());
        self.words.clear();
        self.words.push(Word::default());
        // The next sentence's words, more or less.
        for &form in corpus.form().codes[rows.end..].iter().take(rows.len()) {
            prefetch_whole(&types[form as usize]);
        }
        let mut marks = 0;
        for row in reading.rows(rows) {
            let word = &types[corpus.form().codes[row] as usize];
            let hashed =
                |used: bool, column: &Column| used.then(|| column.get(row).map(hash_text))?;
            let tags = self.tags.entry(tag_codes(corpus, row).into());
            let [coarse, middle, fine, finest] = word.classes.map(u32::from);
            marks += u32::from(word.is_mark());
            self.words.push(Word {
                form: word.hash,
                stem: hashed(reading.lemmas, &corpus.lemma).unwrap_or(word.endings[2].into()),
                hint: hashed(reading.hints, &corpus.hint).unwrap_or_default(),
                tags: *tags.or_insert_with(|| reading.morphology.tags(corpus, row)),
                ending: word.endings[1],
                shape: word.shape,
                classes: [coarse, middle << 16 | coarse, (finest << 16 | fine) ^ middle << 10],
                marks,
            });
        }
        let (mut root, name) = (Word { marks, ..Word::default() }, mix(0, 0));
        let tags = &mut root.tags;
        [root.form, tags.pos, tags.kind, tags.subkind, tags.whole] = [name; 5];
        self.words.push(root);
        self.words.extend([Word::default(); LOOKAHEAD]);
        &self.words
    }
}

/// A distance between two words in one of 9 classes, of which 0 is for a missing word.
#[inline(always)]
pub fn distance(a: usize, b: usize) -> u64 {
    const CLASSES: [u8; 17] = [0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 7, 8];
    u64::from(CLASSES[a.abs_diff(b).min(16)]) * u64::from(a.min(b) != NONE)
}

/// How many marks follow the first of two words up to the second, counting no further than 3.
#[inline(always)]
pub fn marks_between(a: &Word, b: &Word) -> u64 {
    a.marks.abs_diff(b.marks).min(3).into()
}
