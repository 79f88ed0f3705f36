//! What the features need to know of each word, hashed once.

use std::ops::Range;

use crate::corpus::{Column, Corpus};
use crate::lexicon::{WordType, hash_text, mix};

/// How many different tags of one sentence are told apart between two words.
const TAG_KINDS: usize = 31;
const PUNCTUATION: usize = TAG_KINDS;

/// One entry of FEATS, such as `Case=Nom`.
#[derive(Clone, Copy)]
pub struct Property {
    pub name: u64,
    pub value: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Token<'a> {
    pub form: u64,
    /// The lemma, or else the start of the form.
    pub stem: u64,
    pub suffix: u64,
    pub shape: u64,
    /// The coarsest tag there is. `fine` adds XPOS to it and `full` FEATS too.
    pub tag: u64,
    pub fine: u64,
    pub full: u64,
    pub hint: u64,
    /// A broad and a narrow word class.
    pub classes: [u64; 2],
    pub properties: &'a [Property],
    /// The tag together with that of the word before, and of the word after.
    pub tags_before: u64,
    pub tags_after: u64,
    /// The tag together with the form of the word before, and of the word after.
    pub form_before: u64,
    pub form_after: u64,
    /// The tag together with those of the two words before, and after.
    pub wide_before: u64,
    pub wide_after: u64,
    kind: usize,
    /// How many words of each kind there are up to and including this one.
    seen: [u16; TAG_KINDS + 1],
}

/// The root, then the words.
pub struct Sentence<'a> {
    pub tokens: Vec<Token<'a>>,
    pub has_classes: bool,
    pub has_hints: bool,
    kinds: Vec<u64>,
}

impl Sentence<'_> {
    /// How many words lie between the two with the tag of the first, with that of the second, and
    /// without a letter or digit.
    #[inline(always)]
    pub fn counts_between(&self, head: usize, word: usize) -> [u64; 3] {
        let (from, to) = (&self.tokens[head.min(word)], &self.tokens[head.max(word) - 1]);
        let count = |kind: usize| u64::from(to.seen[kind].wrapping_sub(from.seen[kind]).min(3));
        [count(self.tokens[head].kind), count(self.tokens[word].kind), count(PUNCTUATION)]
    }

    /// The distinct tags between two words.
    #[inline(always)]
    pub fn tags_between(&self, head: usize, word: usize) -> impl Iterator<Item = u64> {
        let (from, to) = (&self.tokens[head.min(word)], &self.tokens[head.max(word) - 1]);
        let mut present = 0u32;
        for kind in 0..=TAG_KINDS {
            present |= u32::from(from.seen[kind] != to.seen[kind]) << kind;
        }
        std::iter::from_fn(move || {
            let tag = self.kinds.get(present.trailing_zeros() as usize)?;
            present &= present - 1;
            Some(*tag)
        })
    }
}

/// Which of the optional columns a model was trained with, and so reads.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Inputs {
    pub lemmas: bool,
    pub hints: bool,
    pub classes: bool,
}

/// The hashes of a corpus's distinct values.
pub struct Reader<'a> {
    corpus: &'a Corpus,
    inputs: Inputs,
    types: &'a [WordType],
    /// UPOS, XPOS, FEATS and hints.
    columns: [(&'a Column, Vec<u64>); 4],
    properties: Vec<Vec<Property>>,
}

impl<'a> Reader<'a> {
    pub fn new(corpus: &'a Corpus, inputs: Inputs) -> Self {
        let hashed =
            |column: &'a Column| (column, column.values.iter().map(|v| hash_text(v)).collect());
        let property = |entry: &str| Property {
            name: hash_text(entry.split_once('=').map_or(entry, |(name, _)| name)),
            value: hash_text(entry),
        };
        let properties =
            corpus.feats.values.iter().map(|all| all.split('|').map(property).collect());
        Self {
            corpus,
            inputs,
            types: corpus.types(),
            columns: [&corpus.upos, &corpus.xpos, &corpus.feats, &corpus.hint].map(hashed),
            properties: properties.collect(),
        }
    }

    fn word_type(&self, row: usize) -> &WordType {
        &self.types[self.corpus.form().codes[row] as usize]
    }

    fn token(&self, row: usize) -> Token<'_> {
        let word = self.word_type(row);
        let [upos, xpos, feats, hint] = (self.columns.each_ref())
            .map(|(column, hashes)| hashes.get(column.codes[row] as usize).copied());
        let lemma = self.corpus.lemma.get(row).filter(|_| self.inputs.lemmas);
        let tag = upos.or(xpos).unwrap_or_else(|| hash_text(word.suffix(2)));
        let fine = mix(tag, xpos.unwrap_or(0));
        let [broad, middle, narrow, _] = word.classes.map(u64::from);
        Token {
            form: word.hash,
            stem: hash_text(lemma.unwrap_or_else(|| word.prefix(5))),
            suffix: mix(tag, hash_text(word.suffix(2))),
            shape: mix(tag, word.shape.into()),
            tag,
            fine,
            full: mix(fine, feats.unwrap_or(0)),
            hint: hint.unwrap_or(0),
            classes: [mix(tag, broad), mix(broad, mix(middle, narrow))],
            properties: self
                .properties
                .get(self.corpus.feats.codes[row] as usize)
                .map_or(&[], |p| p),
            ..Token::default()
        }
    }

    /// The words for which `hide` says so look like words that were never seen.
    pub fn sentence(&self, rows: Range<usize>, mut hide: impl FnMut() -> bool) -> Sentence<'_> {
        let mut tokens = Vec::with_capacity(rows.len() + 1);
        tokens.push(Token::default());
        let (mut kinds, mut seen) = (Vec::new(), [0u16; TAG_KINDS + 1]);
        for row in rows {
            let mut token = self.token(row);
            if hide() {
                (token.form, token.stem) = (1, 1);
            }
            if !kinds.contains(&token.tag) && kinds.len() < TAG_KINDS {
                kinds.push(token.tag);
            }
            token.kind = kinds.iter().position(|&tag| tag == token.tag).unwrap_or(TAG_KINDS - 1);
            let is_mark = !self.word_type(row).key.chars().any(char::is_alphanumeric);
            seen[token.kind] = seen[token.kind].wrapping_add(1);
            seen[PUNCTUATION] = seen[PUNCTUATION].wrapping_add(is_mark.into());
            tokens.push(Token { seen, ..token });
        }
        for at in 1..tokens.len() {
            let near =
                |by| tokens.get(at.wrapping_add_signed(by)).map_or((0, 0), |t| (t.tag, t.form));
            let [far_before, before, after, far_after] = [-2, -1, 1, 2].map(near);
            let token = &mut tokens[at];
            (token.tags_before, token.tags_after) =
                (mix(token.tag, before.0), mix(token.tag, after.0));
            (token.form_before, token.form_after) =
                (mix(token.tag, before.1), mix(token.tag, after.1));
            token.wide_before = mix(token.tags_before, far_before.0);
            token.wide_after = mix(token.tags_after, far_after.0);
        }
        Sentence { tokens, has_classes: self.inputs.classes, has_hints: self.inputs.hints, kinds }
    }
}
