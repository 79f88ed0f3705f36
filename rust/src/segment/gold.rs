//! The running text that a treebank was made from, rebuilt from what the treebank records.

use std::ops::Range;

use super::Boundary;
use super::characters::is_space;
use super::pieces::Pieces;
use crate::corpus::Corpus;
use crate::error::{Result, ensure};
use crate::lexicon::Spelling;

/// A multiword token: the row of its first word, its number of words, and its form.
pub type Multiword = (usize, usize, String);

/// What a treebank says about how it was written.
pub struct Writing {
    pub multiwords: Vec<Multiword>,
    /// For each word, whether the token that starts with it has `SpaceAfter=No`.
    pub glued: Vec<bool>,
    /// For each sentence, its `# text` or nothing, and whether it starts a paragraph.
    pub sentences: Vec<(String, bool)>,
}

pub struct GoldToken {
    pub span: Range<usize>,
    pub rows: Range<usize>,
    pub is_multiword: bool,
    starts_sentence: bool,
}

#[derive(Default)]
pub struct GoldText {
    pub text: String,
    pub tokens: Vec<GoldToken>,
}

/// Whether each form but the last runs into the next, if the forms spell out `text`.
fn glue_in<'a>(mut text: &str, forms: impl Iterator<Item = &'a str>) -> Option<Vec<bool>> {
    let mut glued = Vec::new();
    for form in forms {
        text = text.trim_start_matches(is_space).strip_prefix(form)?;
        glued.extend(text.chars().next().map(|next| !is_space(next)));
    }
    text.is_empty().then_some(glued)
}

impl GoldText {
    pub fn new(corpus: &Corpus, writing: &Writing) -> Result<Self> {
        ensure!(
            writing.glued.len() == corpus.word_count()
                && writing.sentences.len() == corpus.sentence_count(),
            "the spacing is not that of these sentences"
        );
        let mut gold = Self::default();
        let mut multiwords = writing.multiwords.iter().peekable();
        for (sentence, (text, starts_paragraph)) in corpus.sentences().zip(&writing.sentences) {
            let (mut tokens, mut row) = (Vec::new(), sentence.start);
            while row < sentence.end {
                while multiwords.next_if(|token| token.0 < row).is_some() {}
                let (count, form) = match multiwords.next_if(|token| token.0 == row) {
                    Some((_, count, form)) => ((*count).clamp(1, sentence.end - row), &**form),
                    None => (1, corpus.form().get(row).unwrap_or_default()),
                };
                tokens.push((row..row + count, form.trim_matches(is_space)));
                row += count;
            }
            tokens.retain(|token| !token.1.is_empty());
            // A heading ends with its paragraph, and says nothing about where sentences end.
            if *starts_paragraph && gold.text.trim_end().ends_with(char::is_alphanumeric) {
                gold.text.push_str("\n\n");
            }
            let recorded = glue_in(text, tokens.iter().map(|token| token.1)).unwrap_or_default();
            for (at, (rows, form)) in tokens.into_iter().enumerate() {
                let start = gold.text.len();
                gold.text.push_str(form);
                let span = start..gold.text.len();
                if !(writing.glued[rows.start] || recorded.get(at) == Some(&true)) {
                    gold.text.push(' ');
                }
                let is_multiword = rows.len() > 1;
                gold.tokens.push(GoldToken { span, rows, is_multiword, starts_sentence: at == 0 });
            }
        }
        Ok(gold)
    }

    pub fn spelling(&self) -> Spelling {
        let mut counts = foldhash::HashMap::default();
        for token in &self.tokens {
            *counts.entry(&self.text[token.span.clone()]).or_default() += 1;
        }
        Spelling::learn(counts)
    }

    /// Whether any two tokens of a sentence touch; if none do, the spacing was not recorded.
    pub fn records_spacing(&self) -> bool {
        let touch = |pair: &[GoldToken]| pair[0].span.end == pair[1].span.start;
        self.tokens.windows(2).any(|pair| touch(pair) && !pair[1].starts_sentence)
    }

    /// The boundary before each piece.
    pub fn boundaries(&self, pieces: &Pieces) -> Vec<Boundary> {
        let mut tokens = self.tokens.iter().peekable();
        let boundary = |start: usize| {
            while tokens.next_if(|token| token.span.start < start).is_some() {}
            match tokens.next_if(|token| token.span.start == start) {
                Some(token) if token.starts_sentence => Boundary::Sentence,
                Some(_) => Boundary::Token,
                None => Boundary::None,
            }
        };
        pieces.all.iter().map(|piece| piece.start as usize).map(boundary).collect()
    }

    /// The tokens in groups: those that part inside a piece, as `do|n't`, stay together.
    pub fn groups(&self, pieces: &Pieces) -> Vec<&[GoldToken]> {
        let starts_piece = |token: &GoldToken| {
            pieces.all.binary_search_by_key(&token.span.start, |piece| piece.start as usize).is_ok()
        };
        self.tokens.chunk_by(|_, next| !starts_piece(next)).collect()
    }
}
