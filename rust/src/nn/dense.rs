//! A fully connected layer. Its weights are a matrix with a row for each input, then the bias.

use super::{Matrix, PackedMatrix, View};
use crate::learn::Rng;
use crate::math::add;
use crate::simd::vectorized;

pub struct LayerSize {
    pub inputs: usize,
    pub outputs: usize,
    /// The first weights multiply the spread of their input by about this much.
    pub gain: f32,
}

impl LayerSize {
    pub fn initial(&self, rng: &mut Rng) -> Matrix {
        let limit = self.gain * (3.0 / self.inputs.max(1) as f32).sqrt();
        let mut weights = Matrix::uniform(self.inputs + 1, self.outputs, limit, rng);
        weights.row_mut(self.inputs).fill(0.0);
        weights
    }
}

/// Weights laid out for multiplying.
pub struct Dense {
    pub(super) forward: PackedMatrix,
    /// Only training needs it.
    pub(super) backward: Option<PackedMatrix>,
    bias: Vec<f32>,
}

impl Dense {
    pub fn new(weights: &Matrix, learning: bool) -> Self {
        let linear = weights.part(0..weights.rows - 1, 0..weights.columns);
        Self {
            forward: PackedMatrix::new(linear),
            backward: learning.then(|| PackedMatrix::new(linear.transposed())),
            bias: weights.row(weights.rows - 1).to_vec(),
        }
    }

    pub fn apply(&self, input: View) -> Matrix {
        let mut output = Matrix {
            rows: input.rows,
            columns: self.bias.len(),
            values: self.bias.repeat(input.rows),
        };
        self.forward.add_product(input, output.at(0, 0));
        output
    }

    /// Adds the gradient of the weights, given that of the output.
    pub fn add_gradient(input: View, d_output: &Matrix, gradient: &mut Matrix) {
        PackedMatrix::new(d_output.view()).add_product(input.transposed(), gradient.at(0, 0));
        let bias = gradient.row_mut(input.columns);
        vectorized!({
            for row in 0..d_output.rows {
                add(bias, d_output.row(row));
            }
        });
    }

    /// Adds the gradient of the input to `d_input`, from its column `column` on.
    pub fn pass_back(&self, d_output: View, d_input: &mut Matrix, column: usize) {
        let backward = self.backward.as_ref().expect("the layer was laid out for learning");
        backward.add_product(d_output, d_input.at(0, column));
    }
}
