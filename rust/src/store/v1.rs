//! Opens the neural parser of format 1 as `biaffine/2`, and its segmenter as `segmenter/2`.
//!
//! These structs are that format's postcard layout, frozen: never change one. The tagger inside
//! has the bytes of `tagger/1`.

use std::collections::BTreeMap;

use safetensors::Dtype::{BF16, F32, I8, U64};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::tensors::Tensors;
use crate::codec;
use crate::error::{Error, Result, ensure};
use crate::learn::Weights;
use crate::lemma::Lemmatizer;
use crate::lexicon::{Spelling, hash_text};
use crate::parse::biaffine::Biaffine;
use crate::rewrite::Rewriter;
use crate::segment;
use crate::tag::Tagger;

#[derive(Deserialize)]
struct NeuralParser<'a> {
    shape: Shape,
    tagger: Option<Tagger>,
    context_width: usize,
    scheme: Scheme,
    tagset: TagSet,
    vocabulary: &'a [u8],
    vectors: Option<WordVectors<'a>>,
    embedding: Embedding<'a>,
    weights: Vec<HalfMatrix<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Shape {
    input: usize,
    units: usize,
    layers: usize,
    arc: usize,
    label: usize,
    tag: usize,
}

#[derive(Serialize, Deserialize)]
struct Scheme {
    labels: Vec<String>,
    places: Vec<[bool; 2]>,
    single_root: bool,
}

#[derive(Serialize, Deserialize)]
struct TagSet {
    names: [Vec<String>; 3],
    tags: Vec<[u32; 3]>,
}

#[derive(Deserialize)]
struct WordVectors<'a> {
    width: usize,
    words: &'a [u8],
    rows: &'a [u8],
}

#[derive(Deserialize)]
struct Embedding<'a> {
    scales: &'a [u8],
    values: &'a [u8],
}

#[derive(Deserialize)]
struct HalfMatrix<'a> {
    rows: usize,
    columns: usize,
    values: &'a [u8],
}

#[derive(Deserialize)]
struct Segmenter {
    boundaries: Option<BoundaryModel>,
    expander: Option<Expander>,
}

#[derive(Deserialize)]
struct BoundaryModel {
    unspaced: Vec<u16>,
    habits: foldhash::HashMap<u64, u64>,
    weights: Weights,
}

#[derive(Deserialize)]
struct Expander {
    dictionary: BTreeMap<String, Vec<String>>,
    rewriter: Rewriter,
    context: Weights,
}

/// `spelling` must be literal, which gives the pieces and features that the weights were made for.
pub fn segmenter(bytes: &[u8], spelling: Spelling) -> Result<segment::Segmenter> {
    ensure!(spelling.literal, "a segmenter of format 1 needs a literal spelling");
    let old: Segmenter = codec::from_bytes(bytes)?;
    let boundaries =
        old.boundaries.map(|BoundaryModel { unspaced, habits, weights }| segment::BoundaryModel {
            unspaced,
            habits,
            weights,
            caseless_weights: None,
            exceptions: None,
        });
    let expander = old.expander.map(|Expander { dictionary, rewriter, context }| {
        segment::Expander { dictionary, rewriter, context, clitics: Default::default() }
    });
    Ok(segment::Segmenter::from_models(spelling, boundaries, expander))
}

/// The name of the matrix at this place in [`NeuralParser::weights`].
fn layer_name(place: usize) -> String {
    const FIRST: [&str; 5] = ["projection", "hidden", "arcs", "labels", "tags"];
    const LSTM: [&str; 4] =
        ["forward.input", "forward.recurrent", "backward.input", "backward.recurrent"];
    match place.checked_sub(FIRST.len()) {
        None => FIRST[place].to_owned(),
        Some(at) => format!("lstm.{}.{}", at / 4, LSTM[at % 4]),
    }
}

/// The network, and the tagger whose guesses it reads, unless its tags are given.
pub fn neural_parser(bytes: &[u8]) -> Result<(Biaffine, Option<Tagger>)> {
    let old: NeuralParser = codec::from_bytes(bytes)?;
    let config = json!({
        "shape": old.shape,
        "predicts_tags": old.tagger.is_some(),
        "context_width": old.context_width,
        "scheme": old.scheme,
        "tagset": old.tagset,
    });
    let mut tensors = Tensors { config: config.to_string(), ..Tensors::default() };
    let mut insert = |name: &str, dtype, shape: &[usize], bytes| {
        if shape.iter().try_fold(64usize, |bits, &size| bits.checked_mul(size)).is_none() {
            return Err(Error::damaged(format!("{name} is too large")));
        }
        tensors.insert(name, dtype, shape, bytes)
    };
    let rows = old.vocabulary.len() / 8;
    insert("embedding.features", U64, &[rows], old.vocabulary)?;
    insert("embedding.scales", F32, &[rows], old.embedding.scales)?;
    insert("embedding.values", I8, &[rows, old.shape.input], old.embedding.values)?;
    if let Some(WordVectors { width, words, rows }) = old.vectors {
        insert("vectors.words", U64, &[words.len() / 8], words)?;
        insert("vectors.values", I8, &[words.len() / 8, width], rows)?;
    }
    for (place, matrix) in old.weights.iter().enumerate() {
        insert(&layer_name(place), BF16, &[matrix.rows, matrix.columns], matrix.values)?;
    }
    Ok((super::biaffine::read(&tensors)?, old.tagger))
}

/// Format 1 kept no list of characters. The lemmas have most, and the tagger knows the signs.
pub fn spelling(lemmatizer: Option<&Lemmatizer>, tagger: Option<&Tagger>) -> Spelling {
    let signs = ('!'..='\u{2bc}').chain('\u{5be}'..='\u{5f4}').chain('\u{2010}'..='\u{2040}');
    let signs =
        signs.chain('\u{3001}'..='\u{301f}').chain('\u{ff01}'..='\u{ff65}').map(String::from);
    let signs: Vec<String> =
        signs.filter(|sign| tagger.is_some_and(|tagger| tagger.knows(hash_text(sign)))).collect();
    let lemmas = lemmatizer.map_or(&[][..], Lemmatizer::lemmas);
    Spelling::literal(lemmas.iter().chain(&signs).map(String::as_str))
}
