//! Word vectors from counts: positive pointwise mutual information between words and their
//! neighbours at each of four positions, reduced by SVD (Levy, Goldberg and Dagan 2015).

use foldhash::HashMap;

use super::counts::{Vocabulary, WordCounts};
use super::sparse::{Sparse, Tally};
use super::vectors::{WordVectors, center};
use super::{subwords, svd};
use crate::error::{Result, ensure};
use crate::math::ln;
use crate::parallel;
use crate::watch::Watch;

/// The directions come from this many words; rarer ones are only projected onto them.
const FITTED_WORDS: usize = 20_000;
/// Words without a vector of their own still inform those of their affixes, up to this many.
const PROJECTED_WORDS: usize = 250_000;
/// Raising context counts to this power keeps rare contexts from dominating.
const CONTEXT_SMOOTHING: f32 = 0.75;

pub struct VectorSettings {
    pub width: usize,
    pub min_count: u32,
    pub max_words: usize,
    /// Each direction is weighted by its singular value to this power.
    pub power: f32,
    /// How many occurrences the words with the same ending and beginning are worth.
    pub subwords: f32,
    /// How many endings get a vector, for words that have none.
    pub endings: usize,
    /// How many words stand for themselves as contexts; the others are known by their endings.
    pub contexts: usize,
}

impl Default for VectorSettings {
    fn default() -> Self {
        Self {
            width: 64,
            min_count: 1,
            max_words: 80_000,
            power: 0.5,
            subwords: 10.0,
            endings: 8_000,
            contexts: 1_000,
        }
    }
}

impl WordVectors {
    pub fn count(counts: &WordCounts, settings: &VectorSettings, watch: &Watch) -> Result<Self> {
        let width = settings.width;
        ensure!((1..=512).contains(&width), "word vectors can be 1 to 512 wide, not {width}");
        let vocabulary = counts.vocabulary();
        let end = vocabulary.end(1, PROJECTED_WORDS.max(settings.max_words));
        let (contexts, kinds) = context_numbers(&vocabulary, settings.contexts);
        let sides = parallel::map([1, 2], |distance| {
            let neighbours = vocabulary.neighbours(distance);
            [neighbours.left, neighbours.right]
                .map(|side| (column_weights(&side, &contexts, kinds), side))
        });
        let associations = |end: usize| {
            let (mut matrix, mut tally, mut row) =
                (Sparse::default(), Tally::new(kinds), Vec::new());
            for word in 1..end {
                watch.advance(0)?;
                for (position, (weights, side)) in sides.iter().flatten().enumerate() {
                    tally.clear();
                    side.row(word)
                        .iter()
                        .for_each(|&(other, n)| tally.add(contexts[other as usize], n));
                    let total = vocabulary.words[word].1 as f32;
                    row.extend(tally.iter().map(|(context, n)| {
                        (
                            (position * kinds + context) as u32,
                            ln(n as f32 / total * weights[context]),
                        )
                    }));
                }
                matrix.push_row(row.drain(..).filter(|entry| entry.1 > 0.0));
            }
            Result::Ok(matrix)
        };
        let fitted = associations(end.min(FITTED_WORDS))?;
        let projection = svd::projection(&fitted, 4 * kinds, width, settings.power, watch)?;
        let mut vectors = svd::multiply(&associations(end)?, &projection, width, watch)?;
        center(&mut vectors, width);
        let words = &vocabulary.words[1..end];
        let endings =
            subwords::smooth(words, &mut vectors, width, settings.subwords, settings.endings);
        let kept = vocabulary.end(settings.min_count, settings.max_words) - 1;
        let words = words[..kept].iter().map(|word| word.0).zip(vectors.chunks(width));
        Ok(Self::new(width, words, endings.iter().map(|(letters, vector)| (*letters, &vector[..]))))
    }
}

/// What each word counts as when it is a context, and how many such things there are.
fn context_numbers(vocabulary: &Vocabulary, max_words: usize) -> (Vec<u32>, usize) {
    const LETTERS: usize = 3;
    /// An ending must be about as common as the words that stand for themselves.
    const MIN_COUNT: u32 = 20;
    let (common, rare) = vocabulary.words.split_at(vocabulary.end(MIN_COUNT, max_words));
    let enough = 2 * u64::from(common[common.len() - 1].1.max(MIN_COUNT));
    let endings = |word| (1..=LETTERS).rev().filter_map(move |n| subwords::ending(word, n));
    let mut totals: HashMap<&str, u64> = HashMap::default();
    for &(word, count) in rare {
        endings(word).for_each(|ending| *totals.entry(ending).or_default() += u64::from(count));
    }
    let mut index = HashMap::default();
    let mut numbers: Vec<u32> = (0..common.len() as u32).collect();
    numbers.extend(rare.iter().map(|&(word, _)| {
        let next = (common.len() + index.len()) as u32;
        *index.entry(endings(word).find(|ending| totals[ending] >= enough)).or_insert(next)
    }));
    (numbers, common.len() + index.len())
}

/// One over the smoothed probability of each context.
fn column_weights(side: &Sparse<u32>, contexts: &[u32], kinds: usize) -> Vec<f32> {
    let mut totals = vec![0u64; kinds];
    side.entries()
        .for_each(|(_, other, n)| totals[contexts[other as usize] as usize] += u64::from(n));
    let smoothed: Vec<f32> = totals.iter().map(|&n| (n as f32).powf(CONTEXT_SMOOTHING)).collect();
    let sum: f32 = smoothed.iter().sum();
    smoothed.iter().map(|share| sum / share).collect()
}
