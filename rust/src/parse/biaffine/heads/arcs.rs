//! Biaffine scores for each word's heads, and for its distance to them.

use std::ops::Range;

use super::targets::cross_entropy;
use super::{Gradients, Hidden, Shape, Target};
use crate::nn::{LayerSize, Matrix, PackedMatrix};
use crate::simd::vectorized;

pub const LAYER: &str = "arcs";
/// How many ranges of distance a word scores.
const DISTANCES: usize = 32;

pub fn size(shape: &Shape) -> LayerSize {
    LayerSize { inputs: shape.arc, outputs: shape.arc + DISTANCES, gain: 0.0 }
}

#[inline(always)]
fn distance_range(word: usize, head: usize) -> usize {
    let distance = word.abs_diff(head);
    let range =
        if distance < 10 { distance } else { (4 + (distance * distance).ilog2() as usize).min(15) };
    if head == 0 { DISTANCES / 2 } else { range + usize::from(head > word) * DISTANCES / 2 }
}

/// For each row, a vector to multiply with those of heads, then the scores of the distances.
pub fn queries(hidden: &Hidden) -> Matrix {
    hidden.layers[LAYER].apply(hidden.part(&hidden.columns.arcs[0]))
}

/// A row for each word of the sentence with these `rows`, and a column for each head.
pub fn scores(hidden: &Hidden, queries: &Matrix, rows: Range<usize>) -> Matrix {
    let (heads, words) = (hidden.columns.arcs[1].clone(), rows.start + 1..rows.end);
    let (mut scores, width) = (Matrix::zeros(words.len(), rows.len()), heads.len());
    for (word, row) in (1..).zip(words.clone()) {
        let (bias, scores) = (&queries.row(row)[width..], scores.row_mut(word - 1));
        for (head, score) in scores.iter_mut().enumerate() {
            *score = bias[distance_range(word, head)];
        }
        scores[word] = -1e4;
    }
    PackedMatrix::new(hidden.values.part(rows, heads).transposed())
        .add_product(queries.part(words, 0..width), scores.at(0, 0));
    scores
}

pub(super) fn learn(hidden: &Hidden, targets: &[Target], gradients: &mut Gradients) -> f32 {
    let (queries, [dependents, heads]) = (queries(hidden), &hidden.columns.arcs);
    let (mut d_queries, mut loss) = (Matrix::zeros(queries.rows, queries.columns), 0.0);
    for Target { answers, words, rows } in targets {
        let mut errors = scores(hidden, &queries, rows.clone());
        vectorized!({
            for (at, word) in words.clone().enumerate() {
                loss += cross_entropy(
                    errors.row_mut(at),
                    answers.taught_heads(word),
                    answers.head(word),
                );
            }
        });
        let words = rows.start + 1..rows.end;
        PackedMatrix::new(hidden.values.part(rows.clone(), heads.clone()))
            .add_product(errors.view(), d_queries.at(words.start, 0));
        PackedMatrix::new(queries.part(words.clone(), 0..heads.len()))
            .add_product(errors.view().transposed(), gradients.hidden.at(rows.start, heads.start));
        for (word, row) in (1..).zip(words) {
            let d_bias = &mut d_queries.row_mut(row)[heads.len()..];
            for (head, error) in errors.row(word - 1).iter().enumerate() {
                d_bias[distance_range(word, head)] += error;
            }
        }
    }
    gradients.through(hidden, LAYER, dependents, &d_queries);
    loss
}
