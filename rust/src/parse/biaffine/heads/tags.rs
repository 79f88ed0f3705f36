//! Scores for the attributes of tags.

use super::{Attributes, Gradients, Hidden, Shape, Target};
use crate::math::{exponentiate, normalise};
use crate::nn::{LayerSize, Matrix};
use crate::simd::vectorized;

pub const LAYER: &str = "tags";
/// Of this loss, beside those on arcs and labels.
const WEIGHT: f32 = 0.7;

pub fn size(shape: &Shape, attributes: &Attributes) -> LayerSize {
    LayerSize { inputs: shape.tag, outputs: attributes.outputs.len(), gain: 0.3 }
}

/// A row for each row of the batch.
pub fn scores(hidden: &Hidden) -> Matrix {
    hidden.layers[LAYER].apply(hidden.part(&hidden.columns.tags))
}

pub(super) fn learn(
    hidden: &Hidden,
    attributes: &Attributes,
    targets: &[Target],
    gradients: &mut Gradients,
) -> f32 {
    let (mut all, mut loss) = (scores(hidden), 0.0);
    vectorized!({
        for Target { answers, words, rows } in targets {
            all.row_mut(rows.start).fill(0.0);
            for (word, row) in words.clone().zip(rows.start + 1..) {
                let errors = all.row_mut(row);
                let Some(right) = attributes.of_tag.get(answers.tags[word] as usize) else {
                    errors.fill(0.0);
                    continue;
                };
                exponentiate(errors);
                let mut likelihood = 1.0;
                for (group, &right) in attributes.groups.iter().zip(right) {
                    normalise(&mut errors[group.clone()]);
                    likelihood *= errors[right as usize];
                    errors[right as usize] -= 1.0;
                }
                errors.iter_mut().for_each(|error| *error *= WEIGHT);
                loss -= WEIGHT * f32::ln(likelihood);
            }
        }
    });
    gradients.through(hidden, LAYER, &hidden.columns.tags, &all);
    loss
}
