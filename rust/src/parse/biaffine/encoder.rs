//! The encoder: embeddings and projected vectors under a stack of BiLSTM layers.

use super::Shape;
use super::inputs::Batch;
use crate::math::add;
use crate::nn::{Dense, Dropout, Embedding, LayerSize, Lstm, Matrix, Named, Trace};
use crate::parallel;

const PROJECTION: &str = "projection";

/// The layer that takes a word's dense vectors into its input.
pub fn projection(shape: &Shape, inputs: usize) -> (&'static str, LayerSize) {
    (PROJECTION, LayerSize { inputs, outputs: shape.input, gain: 0.3 })
}

pub fn lstms(shape: &Shape) -> impl Iterator<Item = (String, LayerSize)> {
    (0..shape.layers).flat_map(|layer| {
        let below = if layer == 0 { shape.input } else { 2 * shape.units };
        let size = |inputs| LayerSize { inputs, outputs: 4 * shape.units, gain: 0.6 };
        lstm_names(layer).into_iter().zip([below, shape.units, below, shape.units].map(size))
    })
}

fn lstm_names(layer: usize) -> [String; 4] {
    ["forward.input", "forward.recurrent", "backward.input", "backward.recurrent"]
        .map(|part| format!("lstm.{layer}.{part}"))
}

/// The encoder at work on one batch. It gives a state for each of the batch's rows.
pub struct Encoder<'a> {
    pub shape: &'a Shape,
    pub layers: &'a Named<Dense>,
    pub embedding: &'a dyn Embedding,
    pub batch: &'a Batch,
}

/// What the backward pass needs of the forward one.
pub struct Tape {
    dropout: [Dropout; 2],
    /// The input of each layer, and the traces of its two directions.
    layers: Vec<(Matrix, (Trace, Trace))>,
}

impl Encoder<'_> {
    /// The states alone.
    pub fn predict(&self) -> Matrix {
        (0..self.shape.layers).fold(self.embed(), |input, layer| {
            let [first, second] = self.directions(layer);
            let both = parallel::join(|| first.predict(&input), || second.predict(&input));
            output(layer, &input, [&both.0, &both.1])
        })
    }

    /// The states in training. `dropout` is that of the input, and that of the layers above.
    pub fn forward(&self, dropout: [Dropout; 2]) -> (Matrix, Tape) {
        let (mut input, mut layers) = (self.embed(), Vec::new());
        dropout[0].apply(&mut input, &self.batch.sentences);
        for layer in 0..self.shape.layers {
            let [first, second] = self.directions(layer);
            let both = parallel::join(|| first.forward(&input), || second.forward(&input));
            let mut output = output(layer, &input, [&both.0.output, &both.1.output]);
            dropout[1].at(layer).apply(&mut output, &self.batch.sentences);
            layers.push((std::mem::replace(&mut input, output), both));
        }
        (input, Tape { dropout, layers })
    }

    /// From the gradient of the states, adds to that of each layer, and returns that of each
    /// row's sum of embeddings.
    pub fn backward(
        &self,
        tape: Tape,
        mut d_output: Matrix,
        gradients: &mut Named<Matrix>,
    ) -> Matrix {
        for (layer, (input, traces)) in tape.layers.into_iter().enumerate().rev() {
            tape.dropout[1].at(layer).apply(&mut d_output, &self.batch.sentences);
            let ([first, second], units) = (self.directions(layer), self.shape.units);
            let [a, b, c, d] = gradients.many_mut(lstm_names(layer));
            let (mut d_input, other) = parallel::join(
                || first.backward(&input, traces.0, (&d_output, 0), [a, b]),
                || second.backward(&input, traces.1, (&d_output, units), [c, d]),
            );
            add(&mut d_input.values, &other.values);
            if layer > 0 {
                add(&mut d_input.values, &d_output.values);
            }
            d_output = d_input;
        }
        tape.dropout[0].apply(&mut d_output, &self.batch.sentences);
        Dense::add_gradient(self.batch.vectors.view(), &d_output, &mut gradients[PROJECTION]);
        d_output
    }

    fn embed(&self) -> Matrix {
        let mut input = self.layers[PROJECTION].apply(self.batch.vectors.view());
        for row in 0..input.rows {
            self.embedding.add_rows(self.batch.features(row), input.row_mut(row));
        }
        input
    }

    fn directions(&self, layer: usize) -> [Lstm<'_>; 2] {
        let ([a, b, c, d], sentences) =
            (lstm_names(layer).map(|name| &self.layers[&name]), &self.batch.sentences);
        [(a, b, false), (c, d, true)].map(|(input, recurrent, reversed)| Lstm {
            input,
            recurrent,
            sentences,
            reversed,
        })
    }
}

/// A layer's two directions side by side.
fn output(layer: usize, input: &Matrix, directions: [&Matrix; 2]) -> Matrix {
    let (rows, columns) = (input.rows, 2 * directions[0].columns);
    let mut values = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        directions.iter().for_each(|half| values.extend_from_slice(half.row(row)));
    }
    // A short cut past each upper layer. One from the embeddings costs 2 LAS.
    if layer > 0 {
        add(&mut values, &input.values);
    }
    Matrix { rows, columns, values }
}
