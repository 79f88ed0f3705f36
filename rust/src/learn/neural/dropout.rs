//! Dropout whose mask is a hash of each cell's place, so the backward pass needs no copy of it.

use super::Matrix;
use crate::lexicon::mix;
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

    pub fn mask(self, rows: usize, columns: usize) -> Matrix {
        let mut mask = Matrix { rows, columns, values: vec![1.0; rows * columns] };
        self.apply(&mut mask);
        mask
    }

    pub fn shared(self, matrix: &mut Matrix, groups: &[std::ops::Range<usize>]) {
        if self.rate == 0.0 || std::env::var_os("LOCK").is_none() {
            return self.apply(matrix);
        }
        let mask = self.mask(groups.len(), matrix.columns);
        for (group, rows) in groups.iter().enumerate() {
            rows.clone().for_each(|row| super::math::multiply(matrix.row_mut(row), mask.row(group)));
        }
    }

    /// Masks values on the way forward, and their gradients on the way back.
    pub fn apply(self, matrix: &mut Matrix) {
        if self.rate == 0.0 {
            return;
        }
        let (threshold, scale) = ((self.rate * u32::MAX as f32) as u32, 1.0 / (1.0 - self.rate));
        vectorized(
            #[inline(always)]
            || {
                for (cell, value) in matrix.values.iter_mut().enumerate() {
                    let hash =
                        (cell as u32).wrapping_add(self.seed as u32).wrapping_mul(0x9e37_79b1);
                    let hash =
                        (hash ^ (hash >> 15) ^ (self.seed >> 32) as u32).wrapping_mul(0x85eb_ca6b);
                    let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
                    *value *= if hash < threshold { 0.0 } else { scale };
                }
            },
        );
    }
}
