//! From running text to sentences, tokens and words.

mod boundaries;
mod characters;
mod document;
mod expand;
mod gold;
mod pieces;
mod rules;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use document::Document;
pub use gold::{Multiword, Writing};

use crate::corpus::Corpus;
use crate::error::Result;
use crate::parallel;
use crate::watch::Watch;
use boundaries::BoundaryModel;
use document::Builder;
use expand::{Expander, Expansion};
use gold::GoldText;
use pieces::{Cut, Pieces, Strings};

#[derive(Clone, Copy, PartialEq)]
enum Boundary {
    Token,
    None,
    Sentence,
}

/// The default is Unicode's rules alone.
#[derive(Default, Serialize, Deserialize)]
pub struct Segmenter {
    boundaries: Option<BoundaryModel>,
    expander: Option<Expander>,
}

pub struct Options {
    /// Each line is one sentence.
    pub presegmented: bool,
    pub first_id: usize,
    /// A sentence is cut off before it has more words.
    pub longest_sentence: usize,
}

struct Token {
    start: u32,
    end: u32,
    code: u32,
    starts_sentence: bool,
}

/// The codes of a token's words, and for those that are tokens themselves, their lengths.
struct Reading {
    words: Vec<u32>,
    lengths: Option<Vec<usize>>,
}

impl Segmenter {
    pub fn train(corpus: &Corpus, writing: &Writing, seed: u64, watch: &Watch) -> Result<Self> {
        let gold = GoldText::new(corpus, writing)?;
        let unspaced = boundaries::unspaced_scripts(&gold);
        let pieces = Pieces::new(&gold.text, Cut::Runs { unspaced: &unspaced }, watch)?;
        let expander = Expander::train(corpus, &gold, &gold.groups(&pieces), seed, watch)?;
        let learn = || {
            BoundaryModel::train(corpus, &pieces, &gold.boundaries(&pieces), unspaced, seed, watch)
        };
        Ok(Self { boundaries: gold.records_spacing().then(learn).transpose()?, expander })
    }

    pub fn segment(&self, text: &str, options: &Options, watch: &Watch) -> Result<Document> {
        let (tokens, mut strings) = self.tokens(text, options.presegmented, watch)?;
        let readings = self.readings(&tokens, &mut strings, watch)?;
        let mut builder = Builder::new(text, options.first_id);
        for (at, token) in tokens.iter().enumerate() {
            let reading =
                match (readings.get(token.code as usize).map(Vec::as_slice), &self.expander) {
                    (Some([only]), _) => Some(only),
                    (Some(several @ [_, ..]), Some(expander)) => {
                        let window = expand::window(at, |at| Some(&text[tokens.get(at)?.span()]));
                        several.get(expander.choose(window, several.len()))
                    }
                    _ => None,
                };
            let words = reading.map_or(std::slice::from_ref(&token.code), |reading| &reading.words);
            if token.starts_sentence
                || builder.words_in_sentence() + words.len() > options.longest_sentence
            {
                builder.end_sentence();
            }
            let next = tokens.get(at + 1).map_or(text.len(), |next| next.start as usize);
            let Some(lengths) = reading.and_then(|reading| reading.lengths.as_ref()) else {
                builder.token(token.span(), words, next);
                continue;
            };
            let mut start = token.start as usize;
            for (&word, length) in words.iter().zip(lengths) {
                let end = start + length;
                builder.token(
                    start..end,
                    &[word],
                    if end == token.end as usize { next } else { end },
                );
                start = end;
            }
        }
        builder.finish(strings.values.into_iter().map(String::from).collect())
    }

    fn tokens<'a>(
        &self,
        text: &'a str,
        presegmented: bool,
        watch: &Watch,
    ) -> Result<(Vec<Token>, Strings<'a>)> {
        let pieces = Pieces::new(
            text,
            self.boundaries.as_ref().map_or(Cut::Words, BoundaryModel::cut),
            watch,
        )?;
        let mut boundaries = match &self.boundaries {
            Some(model) => model.predict(&pieces, watch)?,
            None => rules::boundaries(&pieces),
        };
        rules::apply_layout(&pieces, &mut boundaries, presegmented);
        let Pieces { all, mut strings, .. } = pieces;
        let (mut tokens, mut first) = (Vec::with_capacity(all.len()), 0);
        for run in boundaries.chunk_by(|_, &next| next == Boundary::None) {
            let (start, end) = (all[first].start, all[first + run.len() - 1].end);
            let code = match run.len() {
                1 => all[first].code,
                _ => strings.add(&text[start as usize..end as usize]),
            };
            tokens.push(Token { start, end, code, starts_sentence: run[0] == Boundary::Sentence });
            first += run.len();
        }
        Ok((tokens, strings))
    }

    /// For each distinct token, the ways to read it; none if it is always one word.
    fn readings(
        &self,
        tokens: &[Token],
        strings: &mut Strings,
        watch: &Watch,
    ) -> Result<Vec<Vec<Reading>>> {
        let Some(expander) = &self.expander else { return Ok(Vec::new()) };
        let mut is_token = vec![false; strings.values.len()];
        tokens.iter().for_each(|token| is_token[token.code as usize] = true);
        let blocks = parallel::map(
            strings.values.chunks(1024).zip(is_token.chunks(1024)),
            |(texts, wanted)| {
                watch.advance(0)?;
                let options = |(text, &wanted): (&std::borrow::Cow<str>, &bool)| {
                    wanted
                        .then(|| expander.options(text))
                        .filter(|options| options.iter().any(Option::is_some))
                };
                Ok(texts.iter().zip(wanted).map(options).collect::<Vec<_>>())
            },
        );
        let blocks = blocks.into_iter().collect::<Result<Vec<_>>>()?;
        let mut reading = |code: u32, expansion: Option<Expansion>| match expansion {
            None => Reading { words: vec![code], lengths: None },
            Some(Expansion { words, is_multiword }) => Reading {
                lengths: (!is_multiword).then(|| words.iter().map(String::len).collect()),
                words: words.into_iter().map(|word| strings.add(word)).collect(),
            },
        };
        let all = (0..).zip(blocks.into_iter().flatten());
        Ok(all
            .map(|(code, options)| {
                options.into_iter().flatten().map(|o| reading(code, o)).collect()
            })
            .collect())
    }
}

impl Token {
    fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
