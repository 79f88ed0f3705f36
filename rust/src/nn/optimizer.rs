//! AdamW for one matrix of weights.

use super::Matrix;
use crate::simd::vectorized;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.98;
const WEIGHT_DECAY: f32 = 0.15;

pub struct Adam {
    mean: Vec<f32>,
    square: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(weights: &Matrix) -> Self {
        let zeros = vec![0.0; weights.values.len()];
        Self { mean: zeros.clone(), square: zeros, steps: 0 }
    }

    /// Follows the sum of the two gradients, and clears them.
    pub fn step(&mut self, weights: &mut Matrix, gradients: [&mut Matrix; 2], rate: f32) {
        self.steps += 1;
        let size = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt()
            / (1.0 - MEAN_DECAY.powi(self.steps));
        let kept = 1.0 - rate * WEIGHT_DECAY;
        let count = weights.values.len();
        let [first, second] = gradients.map(|gradient| &mut gradient.values[..count]);
        let (mean, square) = (&mut self.mean[..count], &mut self.square[..count]);
        vectorized!({
            for (at, weight) in weights.values.iter_mut().enumerate() {
                // The tiny terms keep both averages clear of subnormal numbers, which are slow.
                let gradient =
                    std::mem::take(&mut first[at]) + std::mem::take(&mut second[at]) + 1e-15;
                mean[at] = MEAN_DECAY * mean[at] + (1.0 - MEAN_DECAY) * gradient;
                square[at] = SQUARE_DECAY * square[at] + (1.0 - SQUARE_DECAY) * gradient * gradient;
                *weight = kept * *weight - size * mean[at] / (square[at].sqrt() + 1e-5);
            }
        });
    }
}
