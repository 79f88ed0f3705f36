//! The heads, which turn the encoder's states into scores. Each has its layer, its scores and its
//! loss in a file of its own. Their hidden layers stand side by side, to be computed as one.

pub mod arcs;
mod attributes;
pub mod labels;
pub mod tags;
mod targets;

use std::ops::Range;

pub use attributes::Attributes;
pub use targets::{Answers, Target};

use super::{Architecture, Shape};
use crate::nn::{Dense, Dropout, LayerSize, Matrix, Named, View};
use crate::simd::vectorized;

const HIDDEN: &str = "hidden";
const LEAK: f32 = 0.1;

/// Each head's columns of the hidden layer. Pairs are for a word as dependent, and as head.
struct Columns {
    arcs: [Range<usize>; 2],
    labels: [Range<usize>; 2],
    tags: Range<usize>,
    width: usize,
}

impl Columns {
    fn new(shape: &Shape) -> Self {
        let mut width = 0;
        let mut take = |count: usize| {
            width += count;
            width - count..width
        };
        let [arcs, labels] = [shape.arc, shape.label].map(|count| [take(count), take(count)]);
        Self { arcs, labels, tags: take(shape.tag), width }
    }
}

pub fn layers(architecture: &Architecture) -> [(&'static str, LayerSize); 4] {
    let (shape, scheme) = (&architecture.config.shape, &architecture.config.scheme);
    [
        (
            HIDDEN,
            LayerSize { inputs: 2 * shape.units, outputs: Columns::new(shape).width, gain: 1.0 },
        ),
        (arcs::LAYER, arcs::size(shape)),
        (labels::LAYER, labels::size(shape, scheme)),
        (tags::LAYER, tags::size(shape, &architecture.attributes)),
    ]
}

/// What each output of a layer stands for, if its outputs depend on the treebank.
pub fn output_names<'a>(architecture: &'a Architecture, layer: &str) -> Option<&'a [String]> {
    match layer {
        labels::LAYER => Some(&architecture.config.scheme.labels),
        tags::LAYER => Some(&architecture.attributes.outputs),
        _ => None,
    }
}

/// The hidden layer over a batch, from which all its scores follow.
pub struct Hidden<'a> {
    layers: &'a Named<Dense>,
    columns: Columns,
    values: Matrix,
}

impl<'a> Hidden<'a> {
    pub fn new(shape: &Shape, layers: &'a Named<Dense>, states: &Matrix) -> Self {
        let mut values = layers[HIDDEN].apply(states.view());
        vectorized!(values.values.iter_mut().for_each(|value| *value *= slope(*value)));
        Self { layers, columns: Columns::new(shape), values }
    }

    fn part(&self, columns: &Range<usize>) -> View<'_> {
        self.values.part(0..self.values.rows, columns.clone())
    }
}

#[inline(always)]
fn slope(value: f32) -> f32 {
    if value > 0.0 { 1.0 } else { LEAK }
}

/// What the heads' losses add to.
struct Gradients<'a> {
    layers: &'a mut Named<Matrix>,
    hidden: Matrix,
}

impl Gradients<'_> {
    /// Takes `d_output` back through a layer that reads these columns of the hidden one.
    fn through(&mut self, hidden: &Hidden, layer: &str, columns: &Range<usize>, d_output: &Matrix) {
        Dense::add_gradient(hidden.part(columns), d_output, &mut self.layers[layer]);
        hidden.layers[layer].pass_back(d_output.view(), &mut self.hidden, columns.start);
    }
}

/// Adds to the gradients of the heads' layers. Returns the loss, and the gradient of the states.
pub fn learn(
    (architecture, layers): (&Architecture, &Named<Dense>),
    states: &Matrix,
    targets: &[Target],
    dropout: Dropout,
    gradients: &mut Named<Matrix>,
) -> (f32, Matrix) {
    let sentences: Vec<_> = targets.iter().map(|target| target.rows.clone()).collect();
    let mut hidden = Hidden::new(&architecture.config.shape, layers, states);
    dropout.apply(&mut hidden.values, &sentences);
    let mut sums =
        Gradients { layers: gradients, hidden: Matrix::zeros(states.rows, hidden.columns.width) };
    let mut loss =
        arcs::learn(&hidden, targets, &mut sums) + labels::learn(&hidden, targets, &mut sums);
    if architecture.config.predicts_tags {
        loss += tags::learn(&hidden, &architecture.attributes, targets, &mut sums);
    }
    let mut d_hidden = sums.hidden;
    dropout.apply(&mut d_hidden, &sentences);
    let cells = d_hidden.values.iter_mut().zip(&hidden.values.values);
    vectorized!(cells.for_each(|(error, &value)| *error *= slope(value)));
    Dense::add_gradient(states.view(), &d_hidden, &mut gradients[HIDDEN]);
    let mut d_states = Matrix::zeros(states.rows, states.columns);
    layers[HIDDEN].pass_back(d_hidden.view(), &mut d_states, 0);
    (loss, d_states)
}
