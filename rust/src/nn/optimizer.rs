//! AdamW for one matrix of weights.

use super::Matrix;
use crate::simd::vectorized;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.98;
const WEIGHT_DECAY: f32 = 0.15;
/// Gradients are summed in runs that stay in the fastest cache.
const CHUNK: usize = 256;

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

    /// Steps against the sum of the gradients, taken in their order, and clears them.
    pub fn step(&mut self, weights: &mut Matrix, gradients: &mut [&mut Matrix], rate: f32) {
        self.steps += 1;
        let size = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt()
            / (1.0 - MEAN_DECAY.powi(self.steps));
        let kept = 1.0 - rate * WEIGHT_DECAY;
        vectorized!({
            for (start, weights) in (0..).step_by(CHUNK).zip(weights.values.chunks_mut(CHUNK)) {
                let mut sums = [0.0; CHUNK];
                for gradient in gradients.iter_mut() {
                    let parts = sums.iter_mut().zip(&mut gradient.values[start..]);
                    parts.for_each(|(sum, part)| *sum += std::mem::take(part));
                }
                let averages = self.mean[start..].iter_mut().zip(&mut self.square[start..]);
                for ((weight, sum), (mean, square)) in weights.iter_mut().zip(&sums).zip(averages) {
                    // The tiny terms keep both averages clear of subnormal numbers, which are slow.
                    let gradient = sum + 1e-15;
                    *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient;
                    *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient;
                    *weight = kept * *weight - size * *mean / (square.sqrt() + 1e-5);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::seeded;

    #[test]
    fn the_first_step_goes_against_the_sum_of_any_number_of_gradients() {
        let mut rng = seeded(1);
        for count in 1..5 {
            let mut parts =
                Vec::from_iter((0..count).map(|_| Matrix::uniform(7, 99, 1e3, &mut rng)));
            let sums =
                Vec::from_iter((0..693).map(|at| parts.iter().map(|part| part.values[at]).sum()));
            let mut weights = Matrix::zeros(7, 99);
            Adam::new(&weights).step(&mut weights, &mut Vec::from_iter(&mut parts), 0.5);
            assert!(
                weights
                    .values
                    .iter()
                    .zip(sums)
                    .all(|(to, sum)| (to + 0.5 * f32::signum(sum)).abs() < 0.01)
            );
            assert!(parts.iter().all(|part| part.values == [0.0; 693]));
        }
    }
}
