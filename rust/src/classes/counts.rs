//! How often words occur, alone and near each other, in a text that arrives block by block.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::sparse::Sparse;
use crate::corpus::{Corpus, UNKNOWN};
use crate::error::Result;
use crate::lexicon::{WordType, hash_text};
use crate::parallel;
use crate::watch::Watch;

/// The number of the pseudo-word that stands before and after every sentence.
pub const BOUNDARY: usize = 0;

type Pairs = HashMap<[u32; 2], u32>;

pub struct WordCounts {
    numbers: HashMap<u64, u32>,
    words: Vec<(String, u32)>,
    /// Ordered pairs of words that are one and two places apart.
    pairs: [Pairs; 2],
    max_words: usize,
    max_pairs: usize,
}

impl Default for WordCounts {
    /// The bounds keep each table of pairs within 2^24 slots, or 220 MB.
    fn default() -> Self {
        Self::bounded(1_500_000, 14_000_000)
    }
}

impl WordCounts {
    fn bounded(max_words: usize, max_pairs: usize) -> Self {
        let words = vec![(String::new(), 0)];
        Self { numbers: HashMap::default(), words, pairs: Default::default(), max_words, max_pairs }
    }

    pub fn add(&mut self, corpus: &Corpus, watch: &Watch) -> Result<()> {
        watch.expect(2 * corpus.word_count());
        let types = corpus.types();
        let mut numbers = vec![UNKNOWN; types.len()];
        for block in corpus.blocks(100_000) {
            let mut text = vec![BOUNDARY as u32];
            for sentence in block {
                for &code in &corpus.form().codes[corpus.sentence(sentence)] {
                    let number = &mut numbers[code as usize];
                    if *number == UNKNOWN {
                        *number = self.number(&types[code as usize]);
                    }
                    let count = &mut self.words[*number as usize].1;
                    *count = count.saturating_add(1);
                    text.push(*number);
                }
                text.push(BOUNDARY as u32);
            }
            let max_pairs = self.max_pairs;
            parallel::map((1..).zip(&mut self.pairs), |(distance, pairs)| {
                count_pairs(pairs, &text, distance, max_pairs);
            });
            if self.words.len() > self.max_words {
                self.drop_rare_words();
                numbers.fill(UNKNOWN);
            }
            watch.advance(2 * text.len())?;
        }
        Ok(())
    }

    fn number(&mut self, word: &WordType) -> u32 {
        *self.numbers.entry(word.hash).or_insert_with(|| {
            self.words.push((word.key.clone(), 0));
            self.words.len() as u32 - 1
        })
    }

    fn drop_rare_words(&mut self) {
        let Vocabulary { words, ranks, .. } = self.vocabulary();
        let words: Vec<_> = words[..self.max_words / 2]
            .iter()
            .map(|&(key, count)| (key.to_owned(), count))
            .collect();
        let renumber =
            |number: u32| Some(ranks[number as usize]).filter(|&n| n < words.len() as u32);
        for pairs in &mut self.pairs {
            let kept =
                pairs.iter().filter_map(|(&[a, b], &n)| Some(([renumber(a)?, renumber(b)?], n)));
            *pairs = kept.collect();
        }
        self.numbers = words.iter().map(|word| hash_text(&word.0)).zip(0..).skip(1).collect();
        self.words = words;
    }

    pub fn vocabulary(&self) -> Vocabulary<'_> {
        let mut order: Vec<usize> = (0..self.words.len()).collect();
        order[1..].sort_by_key(|&number| Reverse(self.words[number].1));
        let mut ranks = vec![0; order.len()];
        for (rank, &number) in (0..).zip(&order) {
            ranks[number] = rank;
        }
        let words = order.iter().map(|&number| (&*self.words[number].0, self.words[number].1));
        Vocabulary { words: words.collect(), ranks, pairs: &self.pairs }
    }
}

fn count_pairs(pairs: &mut Pairs, text: &[u32], distance: usize, max_pairs: usize) {
    for window in text.windows(distance + 1) {
        if distance == 1 || window[1] != BOUNDARY as u32 {
            let count = pairs.entry([window[0], window[distance]]).or_insert(0);
            *count = count.saturating_add(1);
        }
    }
    if pairs.len() > max_pairs {
        for rare in 1.. {
            // Collected afresh: the slots that `retain` leaves would make the table grow.
            *pairs = pairs.iter().filter(|pair| *pair.1 > rare).map(|(&k, &n)| (k, n)).collect();
            if pairs.len() <= max_pairs / 2 {
                break;
            }
        }
    }
}

/// The counted words, numbered by rank: [`BOUNDARY`], then the commonest first.
pub struct Vocabulary<'a> {
    pub words: Vec<(&'a str, u32)>,
    ranks: Vec<u32>,
    pairs: &'a [Pairs; 2],
}

/// For each word, the counts of the words at some distance from it, sorted by rank.
pub struct Neighbours {
    pub left: Sparse<u32>,
    pub right: Sparse<u32>,
}

impl Vocabulary<'_> {
    /// The rank after the last of the commonest `max_words` words that reach `min_count`.
    pub fn end(&self, min_count: u32, max_words: usize) -> usize {
        1 + self.words[1..].partition_point(|word| word.1 >= min_count).min(max_words)
    }

    pub fn neighbours(&self, distance: usize) -> Neighbours {
        let (size, rank) = (self.words.len(), |number: u32| self.ranks[number as usize]);
        let pairs = self.pairs[distance - 1].iter().map(|(&[a, b], &n)| (rank(a), rank(b), n));
        // Transposing sorts the rows, which removes the hash table's order.
        let left = Sparse::new(size, pairs).transposed(size);
        Neighbours { right: left.transposed(size), left }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(counts: &mut WordCounts, text: &str) {
        let sentences: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
        counts.add(&Corpus::from_words(&sentences).unwrap(), &Watch::default()).unwrap();
    }

    #[test]
    fn counts_keys_and_pairs_within_sentences() {
        let mut counts = WordCounts::default();
        add(&mut counts, "b A a\na");
        add(&mut counts, "b 7");
        let vocabulary = counts.vocabulary();
        assert_eq!(vocabulary.words[1..], [("a", 3), ("b", 2), ("0", 1)]);
        let (near, far) = (vocabulary.neighbours(1), vocabulary.neighbours(2));
        assert_eq!(near.left.row(1), [(0, 1), (1, 1), (2, 1)]);
        assert_eq!(near.right.row(2), [(1, 1), (3, 1)]);
        assert_eq!(far.left.row(1), [(0, 1), (2, 1)]);
    }

    #[test]
    fn tables_stay_bounded_and_keep_what_is_common() {
        let mut counts = WordCounts::bounded(20, 30);
        for length in 1..200 {
            add(&mut counts, &format!("of the {0}\nof the {0}y", "x".repeat(length)));
            assert!(counts.words.len() <= 20 && counts.pairs.iter().all(|p| p.len() <= 30));
        }
        let vocabulary = counts.vocabulary();
        assert_eq!(vocabulary.words[1..3], [("of", 398), ("the", 398)]);
        assert_eq!(vocabulary.neighbours(1).right.row(1), [(2, 398)]);
    }
}
