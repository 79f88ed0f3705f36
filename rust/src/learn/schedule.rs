//! Which sentences an online learner sees, and in what order.

use rand::seq::SliceRandom;

use super::Rng;
use crate::corpus::{Corpus, UNKNOWN};
use crate::ensure;
use crate::error::Result;
use crate::parallel;

/// Silver sentences may outnumber gold ones by this much before the gold ones are repeated.
const SILVER_PER_GOLD: usize = 6;
const MOST_REPEATS: usize = 4;

/// The gold sentences, then the silver ones.
pub fn joined(gold: &Corpus, silver: Option<&Corpus>) -> Corpus {
    silver.map_or_else(|| gold.clone(), |silver| Corpus::concat(&[gold, silver]))
}

/// Shuffled passes over all sentences, then over the gold ones alone: at least one, and as many
/// as it takes to see each gold sentence `epochs` times.
pub fn schedule(
    sentences: &[usize],
    gold_count: usize,
    (epochs, silver_epochs): (usize, usize),
    rng: &mut Rng,
) -> Vec<usize> {
    let (gold, silver): (Vec<_>, Vec<_>) = sentences.iter().partition(|&&at| at < gold_count);
    let repeats = (silver.len() / (SILVER_PER_GOLD * gold.len().max(1))).clamp(1, MOST_REPEATS);
    let mixed = [silver.clone(), gold.repeat(repeats)].concat();
    let mixed_passes = if silver.is_empty() { 0 } else { silver_epochs };
    let gold_passes = epochs.saturating_sub(mixed_passes * repeats).max(1);
    let mut order = Vec::new();
    for pass in 0..mixed_passes + gold_passes {
        let start = order.len();
        order.extend(if pass < mixed_passes { &mixed } else { &gold });
        order[start..].shuffle(rng);
    }
    order
}

/// A code for each word, from a model that never saw its sentence or a copy of it. `predict` gets
/// the sentences to learn from and those held out, and returns the codes of the latter's words.
pub fn jackknife(
    corpus: &Corpus,
    folds: usize,
    predict: impl Fn(&[usize], &[usize]) -> Result<Vec<u32>> + Sync + Send,
) -> Result<Vec<u32>> {
    ensure!(folds > 1, "jack-knifing needs at least two folds");
    let originals = corpus.originals();
    let distinct = originals.iter().max().map_or(0, |last| last + 1);
    let predictions = parallel::map(0..folds.min(distinct), |fold| {
        let (held, rest): (Vec<_>, Vec<_>) =
            (0..originals.len()).partition(|&at| originals[at] % folds == fold);
        // A single sentence has only itself to learn from.
        predict(if rest.is_empty() { &held } else { &rest }, &held).map(|codes| (held, codes))
    });
    let mut all = vec![UNKNOWN; corpus.word_count()];
    for prediction in predictions {
        let (held, codes) = prediction?;
        for (word, code) in held.iter().flat_map(|&at| corpus.sentence(at)).zip(codes) {
            all[word] = code;
        }
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planted;

    #[test]
    fn copies_of_a_sentence_share_their_fold() {
        let once = planted::treebank(23, 1);
        let twice = Corpus::concat(&[&once, &once]);
        let leaks = jackknife(&twice, 5, |rest, held| {
            let leaks = |&at: &usize| u32::from(rest.contains(&((at + 23) % 46)));
            Ok(held.iter().flat_map(|at| vec![leaks(at); twice.sentence(*at).len()]).collect())
        });
        assert_eq!(leaks.unwrap(), vec![0; twice.word_count()]);
    }
}
