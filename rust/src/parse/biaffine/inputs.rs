//! What the network sees of a word: sparse features, its type's vector, its vector in context.

use std::ops::Range;

use foldhash::HashMap;

use super::Architecture;
use crate::classes::WordVectors;
use crate::corpus::{Column, Corpus, UNKNOWN};
use crate::error::{Result, ensure};
use crate::full_forms::clues;
use crate::learn::Role;
use crate::lexicon::{WordType, composed, hash_text, mix};
use crate::nn::Matrix;
use crate::parallel;

/// Keeps the model file small, however much text is taught.
const MAX_FEATURES: usize = 36_000;
/// How many a model that is continued may add, though it is full.
const NEW_FEATURES: usize = 2_000;
/// The feature of the artificial word that stands for the root.
const ROOT: u64 = 0;
/// That of each word of a related treebank, which takes up what holds only there.
const RELATED: u64 = 1;

/// The word itself comes first.
fn word_features(word: &WordType) -> Vec<u64> {
    let mut features = Vec::with_capacity(24);
    features.extend([mix(1, word.hash), mix(2, u64::from(word.shape))]);
    let classes = (3..).zip(word.classes).filter(|&(_, class)| class != 0);
    features.extend(classes.map(|(level, class)| mix(level, u64::from(class))));
    let key = word.key.as_str();
    let starts: Vec<usize> = key.char_indices().map(|(at, _)| at).collect();
    let letters = starts.len();
    features.extend(
        (1..=letters.min(5)).map(|count| mix(7, hash_text(&key[starts[letters - count]..]))),
    );
    features.extend((1..letters.min(5)).map(|count| mix(8, hash_text(&key[..starts[count]]))));
    features
}

/// The annotation that the network reads, with the features of each distinct value.
fn annotation(corpus: &Corpus) -> Vec<(&Column, Vec<Vec<u64>>)> {
    let columns = [&corpus.hint, &corpus.upos, &corpus.xpos, &corpus.feats, &corpus.lemma];
    let tags = (10..).zip(columns).map(|(place, column)| {
        let feature = |part: &str| mix(place, hash_text(&composed(part)));
        let features = |value: &String| value.split('|').map(feature).collect();
        (column, column.values.iter().map(features).collect())
    });
    tags.collect()
}

/// The same for a lexicon's listings.
fn listings(corpus: &Corpus) -> Option<(&Column, Vec<Vec<u64>>)> {
    let column = corpus.listed.as_ref()?;
    Some((column, parallel::map(column.values.iter(), |listing| clues(listing))))
}

/// What the network reads of `corpus`: all of it, or else its hints and the tags of `guesses`.
pub fn visible(corpus: &Corpus, guesses: Option<&Corpus>) -> Result<Corpus> {
    let Some(guesses) = guesses else { return Ok(corpus.clone()) };
    ensure!(guesses.sentences().eq(corpus.sentences()), "the guessed tags are of other sentences");
    let mut seen = corpus.stripped().with_tags_of(guesses);
    seen.hint = corpus.hint.clone();
    Ok(seen)
}

/// The features that have a row of the embedding.
pub struct Vocabulary {
    features: Vec<u64>,
    rows: HashMap<u64, u32>,
}

impl Vocabulary {
    /// From the hashes of the features, in rising order.
    pub fn new(features: Vec<u64>) -> Result<Self> {
        ensure!(
            features.first() == Some(&ROOT) && features.is_sorted_by(|a, b| a < b),
            "the network's features are out of order"
        );
        Ok(Self { rows: features.iter().copied().zip(0..).collect(), features })
    }

    /// All `earlier` features, and the commonest others. One in a gold tree counts for several.
    pub fn collect<'a>(
        corpora: impl IntoIterator<Item = (&'a Corpus, Role)>,
        earlier: &[u64],
    ) -> Result<Self> {
        const GOLD_WEIGHT: usize = 3;
        const MIN_WEIGHT: usize = 2 * GOLD_WEIGHT;
        let mut weights: HashMap<u64, usize> = HashMap::default();
        weights.insert(ROOT, usize::MAX);
        for (corpus, role) in corpora {
            let weight = if role == Role::Gold { GOLD_WEIGHT } else { 1 };
            weights.extend((role == Role::Related).then_some((RELATED, usize::MAX)));
            let forms = (corpus.form(), corpus.types().iter().map(word_features).collect());
            for (column, features) in
                annotation(corpus).into_iter().chain(listings(corpus)).chain([forms])
            {
                let mut counts = vec![0; features.len()];
                column
                    .codes
                    .iter()
                    .filter(|&&code| code != UNKNOWN)
                    .for_each(|&code| counts[code as usize] += weight);
                for (features, count) in features.iter().zip(counts) {
                    features
                        .iter()
                        .for_each(|&feature| *weights.entry(feature).or_default() += count);
                }
            }
        }
        earlier.iter().for_each(|feature| _ = weights.remove(feature));
        let mut kept: Vec<u64> =
            weights.keys().copied().filter(|feature| weights[feature] >= MIN_WEIGHT).collect();
        kept.sort_by_cached_key(|feature| (std::cmp::Reverse(weights[feature]), *feature));
        // A network that starts on a related treebank leaves room for the user's words.
        let most =
            MAX_FEATURES >> usize::from(earlier.is_empty() && weights.contains_key(&RELATED));
        kept.truncate(most.saturating_sub(earlier.len()).max(NEW_FEATURES));
        kept.extend(earlier);
        kept.sort_unstable();
        Self::new(kept)
    }

    pub fn features(&self) -> &[u64] {
        &self.features
    }

    pub fn row(&self, feature: &u64) -> Option<u32> {
        self.rows.get(feature).copied()
    }
}

/// A corpus with the embedding rows of each distinct value looked up.
pub struct Inputs<'a> {
    corpus: &'a Corpus,
    /// For each form: its rows, of which the first may be [`UNKNOWN`], and its vector.
    forms: Vec<(Vec<u32>, Option<&'a [i8]>)>,
    annotation: Vec<Coded<'a>>,
    listings: Option<Coded<'a>>,
    /// The row that all its words have.
    treebank: Option<u32>,
    vector_width: usize,
}

/// A column, and the embedding rows of each of its values.
type Coded<'a> = (&'a Column, Vec<Vec<u32>>);

fn rows_of<'a>((column, rows): &'a Coded, word: usize) -> impl Iterator<Item = &'a u32> {
    rows.get(column.codes[word] as usize).into_iter().flatten()
}

/// Sentences, longest first, each preceded by a row for the root.
pub struct Batch {
    /// The rows of each sentence.
    pub sentences: Vec<Range<usize>>,
    /// The embedding rows of all words, and where those of each word end.
    features: Vec<u32>,
    ends: Vec<usize>,
    pub vectors: Matrix,
}

/// A word's own embedding, any other feature, all its tags together, or one of its vectors.
pub enum Piece {
    Word,
    Feature,
    Tags,
    Vector,
}

impl Batch {
    /// Asks `keep` about each piece of input, so that training can leave some out.
    pub fn new(sentences: &[(&Inputs, usize)], mut keep: impl FnMut(Piece) -> bool) -> Self {
        let rows =
            sentences.iter().map(|(inputs, index)| inputs.corpus.sentence(*index).len() + 1).sum();
        let (vector_width, context_width) =
            (sentences[0].0.vector_width, sentences[0].0.corpus.context_width());
        let mut vectors = Matrix::zeros(rows, vector_width + context_width);
        let (mut spans, mut features, mut ends) =
            (Vec::new(), Vec::with_capacity(20 * rows), vec![0]);
        for &(inputs, index) in sentences {
            let first = ends.len() - 1;
            // The root's hash is the smallest, so it has the first row.
            features.push(0);
            ends.push(features.len());
            for word in inputs.corpus.sentence(index) {
                let (rows, vector) = &inputs.forms[inputs.corpus.form().codes[word] as usize];
                let (own, context) = vectors.row_mut(ends.len() - 1).split_at_mut(vector_width);
                features.extend(inputs.treebank);
                if rows[0] != UNKNOWN && keep(Piece::Word) {
                    features.push(rows[0]);
                }
                features.extend(rows[1..].iter().filter(|_| keep(Piece::Feature)));
                if keep(Piece::Tags) {
                    for column in &inputs.annotation {
                        features.extend(rows_of(column, word).filter(|_| keep(Piece::Feature)));
                    }
                }
                if let Some(listings) = &inputs.listings {
                    features.extend(rows_of(listings, word).filter(|_| keep(Piece::Feature)));
                }
                if let Some(vector) = *vector
                    && keep(Piece::Vector)
                {
                    let real = |&value: &i8| f32::from(value) * (1.0 / WordVectors::SCALE);
                    own.iter_mut().zip(vector).for_each(|(to, from)| *to = real(from));
                }
                if let Some(all) = &inputs.corpus.context
                    && keep(Piece::Vector)
                {
                    context.copy_from_slice(&all[word * context_width..][..context_width]);
                }
                ends.push(features.len());
            }
            spans.push(first..ends.len() - 1);
        }
        Self { sentences: spans, features, ends, vectors }
    }

    pub fn features(&self, row: usize) -> &[u32] {
        &self.features[self.ends[row]..self.ends[row + 1]]
    }
}

impl<'a> Inputs<'a> {
    pub fn new(corpus: &'a Corpus, architecture: &'a Architecture) -> Self {
        let (vocabulary, vectors) = (&architecture.vocabulary, architecture.vectors.as_deref());
        let rows = |features: &[u64]| {
            Vec::from_iter(features.iter().filter_map(|one| vocabulary.row(one)))
        };
        let forms = parallel::map(corpus.types(), |word| {
            let features = word_features(word);
            let mut known = rows(&features[1..]);
            known.insert(0, vocabulary.row(&features[0]).unwrap_or(UNKNOWN));
            (known, vectors.and_then(|vectors| vectors.of(word)))
        });
        let coded = |(column, values): (&'a Column, Vec<Vec<u64>>)| {
            (column, values.iter().map(|features| rows(features)).collect())
        };
        let annotation = annotation(corpus).into_iter().map(coded).collect();
        let (listings, vector_width) = (listings(corpus).map(coded), architecture.vector_width());
        Self { corpus, forms, annotation, listings, treebank: None, vector_width }
    }

    pub fn of_source(corpus: &'a Corpus, role: Role, architecture: &'a Architecture) -> Self {
        let treebank = architecture.vocabulary.row(&RELATED).filter(|_| role == Role::Related);
        Self { treebank, ..Self::new(corpus, architecture) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planted;

    #[test]
    fn a_full_vocabulary_keeps_its_features_and_takes_new_ones() {
        let gold = planted::treebank(50, 1);
        let earlier = Vec::from_iter(0..MAX_FEATURES as u64);
        let fresh = Vocabulary::collect([(&gold, Role::Gold)], &[]).unwrap();
        let grown = Vocabulary::collect([(&gold, Role::Gold)], &earlier).unwrap();
        assert_eq!(grown.features(), [&earlier, &fresh.features()[1..]].concat());
    }
}
