//! From running text to sentences, tokens and words.

mod abbreviations;
mod addresses;
mod boundaries;
mod case;
mod characters;
mod clitics;
mod document;
mod expand;
mod gold;
mod layout;
mod lists;
mod look;
mod pieces;
mod rules;
mod unwrap;
mod vocabulary;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use boundaries::BoundaryModel;
pub use document::Segmented;
pub use expand::Expander;
pub use gold::{Multiword, Writing};

use crate::corpus::Corpus;
use crate::error::Result;
use crate::lexicon::Spelling;
use crate::parallel;
use crate::watch::Watch;
use abbreviations::{Abbreviations, Evidence};
use document::Builder;
use expand::Expansion;
use gold::GoldText;
use pieces::{ADDRESS, Cut, Pieces, Spacing, Strings};
use unwrap::Unwrapped;
use vocabulary::Vocabulary;

#[derive(Clone, Copy, PartialEq)]
pub enum Boundary {
    Token,
    None,
    Sentence,
}

impl Boundary {
    fn continue_sentence(&mut self) {
        if *self == Self::Sentence {
            *self = Self::Token;
        }
    }
}

/// The default is Unicode's rules alone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Segmenter {
    spelling: Spelling,
    vocabulary: Vocabulary,
    abbreviations: Abbreviations,
    boundaries: Option<Arc<BoundaryModel>>,
    expander: Option<Arc<Expander>>,
}

pub struct Options<'a> {
    /// Each line is one sentence.
    pub presegmented: bool,
    pub first_id: usize,
    /// A sentence is cut off before it has more words.
    pub longest_sentence: usize,
    /// The comment lines that open each document. With them, later paragraphs are marked too.
    pub openings: Option<&'a [&'a str]>,
}

struct Token {
    start: u32,
    end: u32,
    code: u32,
    starts_sentence: bool,
    starts_paragraph: bool,
    is_address: bool,
}

/// The codes of a token's words, and for those that are tokens themselves, their lengths.
struct Reading {
    words: Vec<u32>,
    lengths: Option<Vec<usize>>,
}

impl Segmenter {
    pub fn train(corpus: &Corpus, writing: &Writing, seed: u64, watch: &Watch) -> Result<Self> {
        let gold = GoldText::new(corpus, writing)?;
        let (spelling, unspaced) = (gold.spelling(), boundaries::unspaced_scripts(&gold));
        let nothing = Vocabulary::default();
        let cut = Cut { unspaced: Some(&unspaced), spelling: &spelling, vocabulary: &nothing };
        // What counts as a domain depends on the words, which a first cut finds.
        let vocabulary = Vocabulary::of(&Pieces::new(&gold.text, cut, watch)?, &spelling);
        let cut = Cut { vocabulary: &vocabulary, ..cut };
        let pieces = Pieces::new(&gold.text, cut, watch)?;
        let expander =
            Expander::train(corpus, &gold, &gold.groups(&pieces), &spelling, seed, watch)?;
        let learn = || {
            let truth = gold.boundaries(&pieces);
            BoundaryModel::train(corpus, &pieces, &truth, cut, seed, watch)
        };
        let boundaries = gold.records_spacing().then(learn).transpose()?;
        let mut abbreviations = Abbreviations::default();
        abbreviations.learn(corpus, Evidence::Treebank, &spelling, watch)?;
        Ok(Self { vocabulary, abbreviations, ..Self::from_models(spelling, boundaries, expander) })
    }

    pub fn from_models(
        spelling: Spelling,
        boundaries: Option<BoundaryModel>,
        expander: Option<Expander>,
    ) -> Self {
        let (boundaries, expander) = (boundaries.map(Arc::new), expander.map(Arc::new));
        Self { spelling, boundaries, expander, ..Self::default() }
    }

    /// The same segmenter, which also knows the abbreviations of raw text, however that was cut.
    pub fn with_abbreviations(&self, raw: &Corpus, watch: &Watch) -> Result<Self> {
        let mut segmenter = self.clone();
        segmenter.abbreviations.learn(raw, Evidence::Raw, &self.spelling, watch)?;
        Ok(segmenter)
    }

    /// The same segmenter, which also knows what raw text taught `earlier`.
    pub fn inheriting(&self, earlier: &Self) -> Self {
        let mut segmenter = self.clone();
        segmenter.abbreviations.inherit(&earlier.abbreviations);
        segmenter
    }

    /// Whether its boundaries come from a treebank, and not from Unicode's rules.
    pub fn has_learned_boundaries(&self) -> bool {
        self.boundaries.is_some()
    }

    /// Each text is cut just as it would be alone, but the work on distinct strings is shared.
    pub fn segment(&self, texts: &[&str], options: &Options, watch: &Watch) -> Result<Segmented> {
        let written = if let [only] = texts { Cow::from(*only) } else { texts.concat().into() };
        let mut bounds = vec![0];
        texts.iter().for_each(|text| bounds.push(bounds[bounds.len() - 1] + text.len()));
        let unspaced = self.boundaries.as_ref().map(|model| &*model.unspaced);
        let cut = Cut { unspaced, spelling: &self.spelling, vocabulary: &self.vocabulary };
        let pieces = Pieces::of_documents(&written, &bounds, cut, watch)?;
        let unwrapped = match options.presegmented {
            true => Unwrapped::unchanged(&written, bounds),
            false => Unwrapped::new(&pieces, bounds, cut),
        };
        let pieces = if unwrapped.is_changed() {
            drop(pieces);
            Pieces::of_documents(unwrapped.text(), &unwrapped.bounds, cut, watch)?
        } else {
            pieces
        };
        let mut boundaries = self.boundaries(&pieces, cut, watch)?;
        if options.presegmented {
            layout::presegmented(&pieces, &mut boundaries);
        } else {
            layout::apply(&pieces, &unwrapped, !self.spelling.literal, &mut boundaries);
        }
        let (tokens, mut strings) = tokens(pieces, &boundaries);
        let readings = self.readings(&tokens, &mut strings, watch)?;
        let (mut builder, mut rest) = (Builder::new(&unwrapped, options.first_id), &tokens[..]);
        for (at, &end) in unwrapped.bounds[1..].iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|t| t.span().start < end).count());
            builder.start_document(at, options.openings.and_then(|all| all.get(at).copied()));
            self.add(own, &unwrapped.text()[..end], &readings, options, &mut builder);
        }
        builder.finish(strings.values.into_iter().map(String::from).collect())
    }

    /// Gives `builder` the tokens of the document with which `text` ends.
    fn add(
        &self,
        tokens: &[Token],
        text: &str,
        readings: &[Vec<Reading>],
        options: &Options,
        builder: &mut Builder,
    ) {
        for (at, token) in tokens.iter().enumerate() {
            let reading =
                match (readings.get(token.code as usize).map(Vec::as_slice), &self.expander) {
                    (Some([only]), _) => Some(only),
                    (Some(several @ [_, ..]), Some(expander)) => {
                        let window = expand::window(at, |at| Some(&text[tokens.get(at)?.span()]));
                        several.get(expander.choose(window, several.len(), &self.spelling))
                    }
                    _ => None,
                };
            let words = reading.map_or(std::slice::from_ref(&token.code), |reading| &reading.words);
            if token.starts_sentence
                || builder.words_in_sentence() + words.len() > options.longest_sentence
            {
                builder.end_sentence();
            }
            if token.starts_paragraph && at > 0 && options.openings.is_some() {
                builder.start_paragraph();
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
    }

    /// The boundary before each piece, with line breaks read as spaces.
    fn boundaries(&self, pieces: &Pieces, cut: Cut, watch: &Watch) -> Result<Vec<Boundary>> {
        let may_ignore_case = match &self.boundaries {
            Some(model) => model.caseless_weights.is_some(),
            // The rules need a treebank's abbreviations to end a sentence before a small letter.
            None => !self.vocabulary.is_empty(),
        };
        let caseless =
            if may_ignore_case { case::caseless(pieces) } else { vec![false; pieces.all.len()] };
        let mut boundaries = match &self.boundaries {
            Some(model) => model.predict(pieces, &caseless, cut, watch)?,
            None => rules::boundaries(pieces, &caseless, !self.spelling.literal),
        };
        self.abbreviations.apply(pieces, &caseless, &self.spelling, &mut boundaries);
        rules::part_addresses(pieces, &mut boundaries);
        Ok(boundaries)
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
        tokens.iter().for_each(|token| is_token[token.code as usize] = !token.is_address);
        let blocks = parallel::map(
            strings.values.chunks(1024).zip(is_token.chunks(1024)),
            |(texts, wanted)| {
                watch.advance(0)?;
                let options = |(text, &wanted): (&Cow<str>, &bool)| {
                    wanted
                        .then(|| expander.options(text, &self.spelling))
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

fn tokens<'a>(pieces: Pieces<'a>, boundaries: &[Boundary]) -> (Vec<Token>, Strings<'a>) {
    let Pieces { text, all, mut strings, plain, .. } = pieces;
    let addresses = Vec::from_iter(plain.into_iter().map(|text| text == ADDRESS));
    let (mut tokens, mut first) = (Vec::with_capacity(all.len()), 0);
    for run in boundaries.chunk_by(|_, &next| next == Boundary::None) {
        let (start, end) = (all[first].start, all[first + run.len() - 1].end);
        let (code, is_address) = match run.len() {
            1 => (all[first].code, addresses[all[first].code as usize]),
            _ => (strings.add(&text[start as usize..end as usize]), false),
        };
        let starts_sentence = run[0] == Boundary::Sentence;
        let starts_paragraph = all[first].before == Spacing::Paragraph;
        tokens.push(Token { start, end, code, starts_sentence, starts_paragraph, is_address });
        first += run.len();
    }
    (tokens, strings)
}

impl Token {
    fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
