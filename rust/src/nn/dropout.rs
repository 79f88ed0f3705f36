//! Dropout whose mask follows from a seed, so the backward pass needs no copy of it.

use std::ops::Range;

use rand::RngExt;

use super::Matrix;
use crate::learn::seeded;
use crate::lexicon::mix;
use crate::math::multiply;
use crate::simd::vectorized;

#[derive(Clone, Copy, Default)]
pub struct Dropout {
    pub rate: f32,
    pub seed: u64,
}

impl Dropout {
    /// An independent mask, for another place in the network.
    pub fn at(self, place: usize) -> Self {
        Self { seed: mix(self.seed, place as u64), ..self }
    }

    /// Masks values on the way forward, and their gradients on the way back. All rows of a
    /// sentence lose the same columns, so the LSTM cannot fill in from a neighbour.
    pub fn apply(self, matrix: &mut Matrix, sentences: &[Range<usize>]) {
        if self.rate == 0.0 {
            return;
        }
        let (mut rng, scale) = (seeded(self.seed), 1.0 / (1.0 - self.rate));
        for rows in sentences {
            let kept = (0..matrix.columns).map(|_| rng.random::<f32>() >= self.rate);
            let mask: Vec<f32> = kept.map(|kept| f32::from(kept) * scale).collect();
            vectorized!({
                for row in rows.clone() {
                    multiply(matrix.row_mut(row), &mask);
                }
            });
        }
    }
}
