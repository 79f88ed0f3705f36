//! Scores for labels, from both ends of an arc and their product: a biaffine score with diagonal
//! matrices. An arc is given as the rows of its dependent and its head.

use super::targets::cross_entropy;
use super::{Gradients, Hidden, Shape, Target};
use crate::corpus::UNKNOWN;
use crate::nn::{Dense, LayerSize, Matrix};
use crate::scheme::Scheme;
use crate::simd::vectorized;

pub const LAYER: &str = "labels";

pub fn size(shape: &Shape, scheme: &Scheme) -> LayerSize {
    LayerSize { inputs: 3 * shape.label, outputs: scheme.labels.len(), gain: 0.3 }
}

fn features(hidden: &Hidden, arcs: &[[usize; 2]]) -> Matrix {
    let columns = 3 * hidden.columns.labels[0].len();
    let mut values = Vec::with_capacity(arcs.len() * columns);
    for arc in arcs {
        let [word, head] =
            [0, 1].map(|end| &hidden.values.row(arc[end])[hidden.columns.labels[end].clone()]);
        values.extend_from_slice(word);
        values.extend_from_slice(head);
        values.extend(word.iter().zip(head).map(|(word, head)| word * head));
    }
    Matrix { rows: arcs.len(), columns, values }
}

/// A row for each arc.
pub fn scores(hidden: &Hidden, arcs: &[[usize; 2]]) -> Matrix {
    hidden.layers[LAYER].apply(features(hidden, arcs).view())
}

pub(super) fn learn(hidden: &Hidden, targets: &[Target], gradients: &mut Gradients) -> f32 {
    let (mut arcs, mut labelled, mut loss) = (Vec::new(), Vec::new(), 0.0);
    for Target { answers, words, rows } in targets {
        for (word, row) in words.clone().zip(rows.start + 1..) {
            if answers.head(word) != UNKNOWN && answers.labels[word] != UNKNOWN {
                arcs.push([row, rows.start + answers.head(word) as usize]);
                labelled.push((answers, word));
            }
        }
    }
    let features = features(hidden, &arcs);
    let mut errors = hidden.layers[LAYER].apply(features.view());
    vectorized!({
        for (arc, (answers, word)) in labelled.into_iter().enumerate() {
            loss += cross_entropy(
                errors.row_mut(arc),
                answers.taught_labels(word),
                answers.labels[word],
            );
        }
    });
    Dense::add_gradient(features.view(), &errors, &mut gradients.layers[LAYER]);
    let mut d_features = Matrix::zeros(features.rows, features.columns);
    hidden.layers[LAYER].pass_back(errors.view(), &mut d_features, 0);
    for (arc, ends) in arcs.iter().enumerate() {
        for (end, columns) in hidden.columns.labels.iter().enumerate() {
            let (d_features, width) = (d_features.row(arc), columns.len());
            let terms = d_features[end * width..].iter().zip(&d_features[2 * width..]);
            let terms = terms.zip(&features.row(arc)[(1 - end) * width..]);
            let sums = &mut gradients.hidden.row_mut(ends[end])[columns.clone()];
            for (sum, ((d_own, d_product), other)) in sums.iter_mut().zip(terms) {
                *sum += d_own + d_product * other;
            }
        }
    }
    loss
}
