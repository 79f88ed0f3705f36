//! A tiny language with a known grammar, which every model should learn.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::corpus::Corpus;

/// Clauses in free order whose endings mark their roles. Now and then the object's adjective
/// stands at the very end, where its arc crosses the verb's.
pub fn treebank(sentences: usize, seed: u64) -> Corpus {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut lengths, mut rows) = (Vec::new(), Vec::new());
    for _ in 0..sentences {
        // Ending, UPOS, features, the head's label, label.
        let mut words = vec![("it", "VERB", None, "", "root")];
        for (ending, feats, label) in [("us", "Case=Nom", "nsubj"), ("um", "Case=Acc", "obj")] {
            let mut phrase = vec![(ending, "NOUN", Some(feats), "root", label)];
            if label == "nsubj" && rng.random_bool(0.5) {
                phrase.insert(0, ("or", "ADJ", Some(feats), label, "amod"));
            }
            let at = if rng.random_bool(0.5) { 0 } else { words.len() };
            words.splice(at..at, phrase);
        }
        if rng.random_bool(0.3) {
            words.push(("em", "ADJ", Some("Case=Acc"), "obj", "amod"));
        }
        lengths.push(words.len());
        for &(ending, upos, feats, governor, label) in &words {
            let stem: String = (0..3).map(|_| rng.random_range('a'..='f')).collect();
            let head =
                words.iter().position(|word| word.4 == governor).map_or(0, |at| at as u32 + 1);
            rows.push((format!("{stem}{ending}"), stem, upos, feats, head, label));
        }
    }
    let mut corpus = Corpus::new(lengths, rows.iter().map(|row| Some(&*row.0)).collect()).unwrap();
    corpus.lemma = rows.iter().map(|row| Some(&*row.1)).collect();
    corpus.upos = rows.iter().map(|row| Some(row.2)).collect();
    corpus.feats = rows.iter().map(|row| row.3).collect();
    corpus.deprel = rows.iter().map(|row| Some(row.5)).collect();
    corpus.with_heads(rows.iter().map(|row| row.4).collect()).unwrap()
}

/// The share of words with the right head and label.
pub fn attachment_score(gold: &Corpus, parsed: &Corpus) -> f64 {
    let right = (0..gold.word_count()).filter(|&word| {
        gold.head[word] == parsed.head[word] && gold.deprel.get(word) == parsed.deprel.get(word)
    });
    right.count() as f64 / gold.word_count() as f64
}
