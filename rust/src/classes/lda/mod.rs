//! Latent Dirichlet allocation by collapsed Gibbs sampling (Griffiths and Steyvers 2004).
//!
//! Documents and terms are each dealt into shards. The blocks of tokens on one diagonal of that
//! grid share no document and no term, so they are sampled side by side, each with its own copy of
//! the topic totals (Yan, Xu and Qi 2009). The grid depends on the data alone, never on the threads.

mod block;
#[cfg(test)]
mod tests;
mod topics;

use std::cmp::Reverse;

use rand::RngExt;

use crate::error::{Result, ensure};
use crate::learn::seeded;
use crate::parallel;
use crate::watch::Watch;
use block::{BATCH, Block, Priors, Token};
use topics::Counts;

pub struct LdaSettings {
    pub topics: usize,
    /// The prior count of each topic in a document.
    pub alpha: f32,
    /// The prior count of each term in a topic.
    pub beta: f32,
    pub seed: u64,
}

impl Default for LdaSettings {
    fn default() -> Self {
        Self { topics: 100, alpha: 0.1, beta: 0.1, seed: 0 }
    }
}

/// Documents or terms, dealt into shards with about as many tokens each.
struct Side {
    sizes: Vec<u32>,
    /// The shard of each, and its row there.
    places: Vec<(usize, u32)>,
    shards: Vec<Counts>,
}

impl Side {
    fn new(tokens: &[u32], shards: usize, topics: usize) -> Result<Self> {
        let mut sizes = vec![0u32; tokens.iter().max().map_or(0, |&last| last as usize + 1)];
        tokens.iter().for_each(|&item| sizes[item as usize] += 1);
        // Counts are floats, which are exact up to here.
        ensure!(
            sizes.iter().all(|&size| size < 1 << f32::MANTISSA_DIGITS),
            "a word has over 16 million contexts, which is too many for LDA; use less text"
        );
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&item| Reverse(sizes[item]));
        let (mut loads, mut rows) = (vec![0u64; shards], vec![0; shards]);
        let mut places = vec![(0, 0); sizes.len()];
        for item in order {
            let shard = (0..shards).min_by_key(|&shard| loads[shard]).unwrap_or(0);
            places[item] = (shard, rows[shard]);
            loads[shard] += u64::from(sizes[item]);
            rows[shard] += 1;
        }
        let shards = rows.iter().map(|&rows| Counts::new(rows as usize, topics)).collect();
        Ok(Self { sizes, places, shards })
    }

    fn log_likelihood(&self, prior: f32) -> f64 {
        let small: Vec<f64> = (0..256).map(|count| ln_rising(prior.into(), count.into())).collect();
        let term = |count: f32| match small.get(count as usize) {
            Some(&known) => known,
            None => ln_rising(prior.into(), count.into()),
        };
        let sums = parallel::map(&self.shards, |shard| shard.nonzero().map(term).sum::<f64>());
        sums.iter().sum()
    }
}

/// The logarithm of `base (base + 1) ... (base + count - 1)`.
fn ln_rising(base: f64, count: f64) -> f64 {
    libm::lgamma(base + count) - libm::lgamma(base)
}

pub struct Lda {
    priors: Priors,
    documents: Side,
    terms: Side,
    totals: Vec<i32>,
    /// By diagonal, then by shard of documents.
    blocks: Vec<Vec<Block>>,
}

impl Lda {
    /// Gives each token, which is a document's number and a term's, a random topic.
    pub fn new(
        documents: &[u32],
        terms: &[u32],
        settings: &LdaSettings,
        watch: &Watch,
    ) -> Result<Self> {
        // Sampling tokens together is harmless only while they are a sliver of all tokens.
        let (shards, batch) = match documents.len() {
            0..20_000 => (1, 1),
            20_000..4_000_000 => (8, BATCH),
            _ => (16, BATCH),
        };
        Self::with_grid(documents, terms, settings, shards, batch, watch)
    }

    fn with_grid(
        documents: &[u32],
        terms: &[u32],
        settings: &LdaSettings,
        shards: usize,
        batch: usize,
        watch: &Watch,
    ) -> Result<Self> {
        let &LdaSettings { topics, alpha, beta, seed } = settings;
        ensure!((2..=1024).contains(&topics), "LDA takes 2 to 1024 topics, not {topics}");
        ensure!(
            [alpha, beta].iter().all(|prior| (1e-6..=1e3).contains(prior)),
            "alpha and beta must lie between 0.000001 and 1000"
        );
        ensure!(
            documents.len() == terms.len() && (1..1 << 31).contains(&terms.len()),
            "LDA needs a document and a term for each of 1 to 2 billion tokens"
        );
        let tokens = documents.iter().zip(terms);
        let mut documents = Side::new(documents, shards, topics)?;
        let mut terms = Side::new(terms, shards, topics)?;
        let (mut rng, mut totals) = (seeded(seed), vec![0; topics]);
        let mut grid = vec![vec![Vec::new(); shards]; shards];
        for (&document, &term) in tokens {
            watch.advance(0)?;
            let (row, document) = documents.places[document as usize];
            let (column, term) = terms.places[term as usize];
            let topic = rng.random_range(0..topics as u32);
            documents.shards[row].add(document, topic);
            terms.shards[column].add(term, topic);
            totals[topic as usize] += 1;
            grid[(column + shards - row) % shards][row].push(Token { document, term, topic });
        }
        let blocks = grid.into_iter().map(|diagonal| {
            let seeds: Vec<u64> = diagonal.iter().map(|_| rng.random()).collect();
            watch.advance(0)?;
            Ok(parallel::map(diagonal.into_iter().zip(seeds), |(tokens, seed)| {
                Block::new(tokens, batch, seed)
            }))
        });
        let blocks = blocks.collect::<Result<_>>()?;
        let used_terms = terms.sizes.iter().filter(|&&size| size > 0).count();
        let priors = Priors { alpha, beta, beta_sum: beta * used_terms as f32 };
        Ok(Self { priors, documents, terms, totals, blocks })
    }

    /// Draws a new topic for every token, `iterations` times over.
    pub fn sample(&mut self, iterations: usize, watch: &Watch) -> Result<()> {
        watch.expect(iterations * self.blocks.len());
        for _ in 0..iterations {
            for (offset, diagonal) in self.blocks.iter_mut().enumerate() {
                let (earlier, later) = self.terms.shards.split_at_mut(offset);
                let shards = self.documents.shards.iter_mut().zip(later.iter_mut().chain(earlier));
                let changes = parallel::map(
                    diagonal.iter_mut().zip(shards),
                    |(block, (documents, terms))| {
                        block.sample(documents, terms, &self.totals, self.priors)
                    },
                );
                for change in changes {
                    self.totals.iter_mut().zip(change).for_each(|(total, change)| *total += change);
                }
                watch.advance(1)?;
            }
        }
        Ok(())
    }

    /// The log-probability of the terms and their topics together, per token.
    pub fn log_likelihood(&self) -> f64 {
        let Priors { alpha, beta, beta_sum } = self.priors;
        let alpha_sum = f64::from(alpha) * self.totals.len() as f64;
        let lengths = self.documents.sizes.iter().map(|&size| ln_rising(alpha_sum, size.into()));
        let totals = self.totals.iter().map(|&total| ln_rising(beta_sum.into(), total.into()));
        let sum = self.documents.log_likelihood(alpha) + self.terms.log_likelihood(beta);
        (sum - lengths.chain(totals).sum::<f64>()) / f64::from(self.totals.iter().sum::<i32>())
    }

    /// For each document, its two commonest topics, counted from 1; 0 where it has fewer.
    pub fn best_topics(&self) -> Vec<[u16; 2]> {
        let best = self.documents.places.iter().map(|&(shard, row)| {
            let mut best = [(0.0, 0); 2];
            for (topic, count) in (1..).zip(self.documents.shards[shard].topics(row)) {
                if count > best[0].0 {
                    best = [(count, topic), best[0]];
                } else if count > best[1].0 {
                    best[1] = (count, topic);
                }
            }
            best.map(|(_, topic)| topic)
        });
        best.collect()
    }
}
