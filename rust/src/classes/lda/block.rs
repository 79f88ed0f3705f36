//! The sampler's inner loop.
//!
//! One token's draw is a long chain of dependent steps. Taking a batch of unrelated tokens out of
//! the counts, drawing them all, and putting them back lets the processor overlap those chains.

use std::array::from_fn;

use rand::Rng as _;

use crate::learn::{Rng, seeded};
use crate::simd;

pub const BATCH: usize = 16;
const LANES: usize = 16;

/// One cache line of values, for consecutive topics.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

/// How often each topic occurs in each of some documents, or with each of some terms.
pub struct Counts {
    lines: Vec<Line>,
    width: usize,
}

impl Counts {
    pub fn new(rows: usize, topics: usize) -> Self {
        let width = topics.div_ceil(LANES);
        Self { lines: vec![Line::default(); rows * width], width }
    }

    #[inline(always)]
    fn row(&self, row: u32) -> &[Line] {
        &self.lines[row as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn at(&mut self, row: u32, topic: u32) -> &mut f32 {
        let topic = topic as usize;
        &mut self.lines[row as usize * self.width + topic / LANES].0[topic % LANES]
    }

    pub fn topics(&self, row: u32) -> impl Iterator<Item = f32> {
        self.row(row).iter().flat_map(|line| line.0)
    }

    pub fn nonzero(&self) -> impl Iterator<Item = f32> {
        let used =
            self.lines.iter().filter(|line| line.0.iter().fold(0, |any, n| any | n.to_bits()) != 0);
        used.flat_map(|line| line.0).filter(|&count| count > 0.0)
    }
}

#[derive(Clone, Copy)]
pub struct Priors {
    pub alpha: f32,
    pub beta: f32,
    pub beta_sum: f32,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub document: u32,
    pub term: u32,
    pub topic: u32,
}

/// The tokens of one shard of documents and one shard of terms.
pub struct Block {
    pub tokens: Vec<Token>,
    batch: usize,
    rng: Rng,
}

impl Block {
    pub fn new(mut tokens: Vec<Token>, batch: usize, seed: u64) -> Self {
        // Each place in a batch walks through its own stretch of the sorted tokens. Rows are reused
        // while they are in the cache, and only very long documents meet themselves in a batch.
        tokens.sort_unstable_by_key(|token| (token.document, token.term, token.topic));
        let stretch = tokens.len().div_ceil(batch);
        let order = (0..stretch).flat_map(|step| (step..tokens.len()).step_by(stretch));
        let mut dealt = Vec::with_capacity(tokens.len());
        dealt.extend(order.map(|at| tokens[at]));
        Self { tokens: dealt, batch, rng: seeded(seed) }
    }

    /// Draws each token's topic anew, and returns the change in the topics' totals.
    pub fn sample(
        &mut self,
        documents: &mut Counts,
        terms: &mut Counts,
        totals: &[i32],
        priors: Priors,
    ) -> Vec<i32> {
        simd::vectorized(
            #[inline(always)]
            || self.sweep(documents, terms, totals, priors),
        )
    }

    #[inline(always)]
    fn sweep(
        &mut self,
        documents: &mut Counts,
        terms: &mut Counts,
        before: &[i32],
        priors: Priors,
    ) -> Vec<i32> {
        let Priors { alpha, beta, beta_sum } = priors;
        let width = documents.width;
        let mut totals = before.to_vec();
        // The lanes past the last topic stay zero, and so are never drawn.
        let mut inverses = vec![0.0; width * LANES];
        // For each token and lane, the running sum of weights down the lines.
        let mut running = vec![Line::default(); BATCH * width];
        let mut lane_sums = [[0.0; LANES]; BATCH];
        let mut rest = &mut self.tokens[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at_mut(self.batch.min(rest.len()));
            for token in &*batch {
                *documents.at(token.document, token.topic) -= 1.0;
                *terms.at(token.term, token.topic) -= 1.0;
                totals[token.topic as usize] -= 1;
            }
            for (inverse, &total) in inverses.iter_mut().zip(&totals) {
                *inverse = 1.0 / (total as f32 + beta_sum);
            }
            let (inverses, _) = inverses.as_chunks::<LANES>();
            for (place, (token, running)) in
                batch.iter().zip(running.chunks_exact_mut(width)).enumerate()
            {
                let next = rest.get(place).unwrap_or(token);
                let upcoming = documents.row(next.document).iter().zip(terms.row(next.term));
                let counts = documents.row(token.document).iter().zip(terms.row(token.term));
                let mut sum = [0.0; LANES];
                for ((((document, term), inverse), running), upcoming) in
                    counts.zip(inverses).zip(running).zip(upcoming)
                {
                    simd::prefetch(upcoming.0);
                    simd::prefetch(upcoming.1);
                    sum = from_fn(|l| {
                        sum[l] + (document.0[l] + alpha) * (term.0[l] + beta) * inverse[l]
                    });
                    running.0 = sum;
                }
                lane_sums[place] = sum;
            }
            // A lane is drawn by its share of the weight, and then a line within that lane.
            let mut draws = [[0; BATCH]; 2];
            for place in 0..batch.len() {
                let bits = self.rng.next_u64();
                (draws[0][place], draws[1][place]) = (bits as u32, (bits >> 32) as u32);
            }
            let lanes = choose_lanes(&lane_sums, draws[0]);
            for (place, (token, running)) in
                batch.iter_mut().zip(running.chunks_exact(width)).enumerate()
            {
                let lane = lanes[place] as usize % LANES;
                let point = uniform(draws[1][place]) * lane_sums[place][lane];
                let line = running.iter().filter(|sum| sum.0[lane] < point).count();
                token.topic = (line * LANES + lane) as u32;
                *documents.at(token.document, token.topic) += 1.0;
                *terms.at(token.term, token.topic) += 1.0;
                totals[token.topic as usize] += 1;
            }
        }
        totals.iter().zip(before).map(|(now, before)| now - before).collect()
    }
}

/// At least 0 and below 1, so that no sum of weights is less than this share of itself.
#[inline(always)]
fn uniform(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}

/// Works across the batch, so that the sums along each token's lanes are vector additions too.
#[inline(always)]
fn choose_lanes(weights: &[[f32; LANES]; BATCH], draws: [u32; BATCH]) -> [u32; BATCH] {
    let mut running = [[0.0; BATCH]; LANES];
    let mut sum = [0.0; BATCH];
    for (lane, running) in running.iter_mut().enumerate() {
        sum = from_fn(|place| sum[place] + weights[place][lane]);
        *running = sum;
    }
    let points: [f32; BATCH] = from_fn(|place| uniform(draws[place]) * sum[place]);
    let mut lanes = [0; BATCH];
    for running in &running {
        lanes = from_fn(|place| lanes[place] + u32::from(running[place] < points[place]));
    }
    lanes
}
