//! The sampler's inner loop.
//!
//! One token's draw is a long chain of dependent steps. Taking a batch of unrelated tokens out of
//! the counts, drawing them all, and putting them back lets the processor overlap those chains.

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::{Simd, WithSimd};
use rand::Rng as _;

use super::topics::{Counts, LANES, Line};
use crate::learn::{Rng, seeded};
use crate::simd;

pub const BATCH: usize = 16;

/// From 2^23 up, a float's low bytes hold a whole number. Here the second byte is the lane, the
/// first will count lines, and the third marks the lanes that the draw has passed over, so the
/// least of these floats names the topic.
const CHOICES: Line = {
    let (mut choices, mut lane) = ([0.0; LANES], 0);
    while lane < LANES {
        choices[lane] = ((1 << 23) + (lane << 8)) as f32;
        lane += 1;
    }
    Line(choices)
};
const PASSED: f32 = (1 << 16) as f32;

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
        let sweep = Sweep { block: self, documents, terms, totals: totals.to_vec(), priors };
        simd::arch().dispatch(sweep).iter().zip(totals).map(|(now, before)| now - before).collect()
    }
}

struct Sweep<'a> {
    block: &'a mut Block,
    documents: &'a mut Counts,
    terms: &'a mut Counts,
    totals: Vec<i32>,
    priors: Priors,
}

impl WithSimd for Sweep<'_> {
    type Output = Vec<i32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<i32> {
        // With the width of the default 100 topics known, the short loops unroll.
        match self.documents.width {
            7 => self.run(simd, 7),
            width => self.run(simd, width),
        }
    }
}

impl Sweep<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, width: usize) -> Vec<i32> {
        let Self { block, documents, terms, mut totals, priors } = self;
        let (alpha, beta) = (Line::splat(priors.alpha), Line::splat(priors.beta));
        let last_topic = totals.len() as u32 - 1;
        let (mut documents, mut terms) = (documents.rows(width), terms.rows(width));
        // The lanes past the last topic stay zero, and so are never drawn.
        let mut inverses = vec![Line::default(); width];
        // For each token, the running sums of weights down each lane,
        let mut down = vec![Line::default(); BATCH * width];
        // and across the lanes, after a line of zeros to shift in.
        let mut across = [[Line::default(); 2]; BATCH];
        let mut rest = &mut block.tokens[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at_mut(block.batch.min(rest.len()));
            for token in &*batch {
                *documents.at(token.document, token.topic) -= 1.0;
                *terms.at(token.term, token.topic) -= 1.0;
                totals[token.topic as usize] -= 1;
            }
            for (inverse, &total) in cast_slice_mut::<_, f32>(&mut inverses).iter_mut().zip(&totals)
            {
                *inverse = 1.0 / (total as f32 + priors.beta_sum);
            }
            for (place, (token, down)) in batch.iter().zip(down.chunks_exact_mut(width)).enumerate()
            {
                let next = rest.get(place).unwrap_or(token);
                let upcoming = [documents.address(next.document), terms.address(next.term)];
                let (document, term) = (documents.row(token.document), terms.row(token.term));
                let mut sum = Line::default();
                for line in 0..width {
                    upcoming.iter().for_each(|row| simd::prefetch(row.wrapping_add(line)));
                    let counts =
                        document[line].add(simd, alpha).mul(simd, term[line].add(simd, beta));
                    sum = sum.add(simd, counts.mul(simd, inverses[line]));
                    down[line] = sum;
                }
                across[place][1] = sum;
            }
            for shift in [1, 2, 4, 8] {
                for sums in &mut across {
                    let shifted = &cast_slice::<_, f32>(sums)[LANES - shift..][..LANES];
                    sums[1] = sums[1].add(simd, pod_read_unaligned(cast_slice(shifted)));
                }
            }
            // A lane is drawn by its share of the weight, and a line within each lane likewise.
            for ((token, down), [_, across]) in
                batch.iter_mut().zip(down.chunks_exact(width)).zip(&across)
            {
                let bits = block.rng.next_u64();
                let point = Line::splat(uniform(bits as u32) * across.0[LANES - 1]);
                let points = down[width - 1].mul(simd, Line::splat(uniform((bits >> 32) as u32)));
                let mut choices = CHOICES.add_where_below(simd, *across, point, PASSED);
                for &sums in down {
                    choices = choices.add_where_below(simd, sums, points, 1.0);
                }
                let [line, lane, ..] = choices.min(simd).to_bits().to_le_bytes();
                // Rounding could point just past the last of under sixteen topics.
                token.topic = (u32::from(line) * LANES as u32 + u32::from(lane)).min(last_topic);
            }
            for token in &*batch {
                *documents.at(token.document, token.topic) += 1.0;
                *terms.at(token.term, token.topic) += 1.0;
                totals[token.topic as usize] += 1;
            }
        }
        totals
    }
}

/// At least 0 and below 1, so that no sum of weights is less than this share of itself.
#[inline(always)]
fn uniform(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}
