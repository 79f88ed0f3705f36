//! Arithmetic without library calls, which vectorises and is the same on every instruction set.

/// `e^x`, to about six digits, with `x` held within ±60.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits of the sum.
    const ROUNDER: f32 = 12_582_912.0;
    const TAYLOR: [f32; 6] =
        [1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    let x = if x > -60.0 { x } else { -60.0 };
    let power = if x < 60.0 { x } else { 60.0 } * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = power - (rounded - ROUNDER);
    let near_one = TAYLOR[1..].iter().fold(TAYLOR[0], |sum, term| sum * rest + term);
    f32::from_bits(near_one.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

#[inline(always)]
pub fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

#[inline(always)]
pub fn multiply(product: &mut [f32], values: &[f32]) {
    product.iter_mut().zip(values).for_each(|(product, value)| *product *= value);
}

/// Folds in 16 independent lanes, in an order that is the same on every processor.
#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut total = rest.iter().copied().fold(start, &join);
    if !chunks.is_empty() {
        let mut lanes = [start; 16];
        for chunk in chunks {
            lanes.iter_mut().zip(chunk).for_each(|(lane, &value)| *lane = join(*lane, value));
        }
        total = lanes.into_iter().fold(total, join);
    }
    total
}

/// Turns scores into numbers in proportion to their probabilities, the largest being 1. Only
/// minus infinity becomes 0.
#[inline(always)]
pub fn exponentiate(scores: &mut [f32]) {
    let top = fold(scores, f32::MIN, |a, b| if a > b { a } else { b });
    for score in scores {
        *score = if *score == f32::NEG_INFINITY { 0.0 } else { exp(*score - top) };
    }
}

#[inline(always)]
pub fn normalise(weights: &mut [f32]) {
    let scale = 1.0 / fold(weights, 0.0, |a, b| a + b);
    weights.iter_mut().for_each(|weight| *weight *= scale);
}

#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    exponentiate(scores);
    normalise(scores);
}

/// The index of the first largest value.
#[inline(always)]
pub fn argmax(values: &[f32]) -> usize {
    let top = values.iter().fold(f32::NEG_INFINITY, |a, &b| a.max(b));
    values.iter().position(|&value| value == top).unwrap_or(0)
}

/// The natural logarithm of a positive number, to about 1e-7.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // x is a power of two times a mantissa between 0.71 and 1.41, where the series is short.
    let bits = x.to_bits() as i32;
    let exponent = (bits - 0x3f35_04f3) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)) as u32);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let square = s * s;
    let series = s * (2.0 + square * (0.666_556 + square * 0.412_02));
    exponent as f32 * std::f32::consts::LN_2 + series
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f32], weight: f32, values: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// Scales to length 1, or to zero if there is next to nothing to scale.
pub fn scale_to_unit_length(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt();
    let factor = if length > 1e-15 { 1.0 / length } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= factor);
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_close_to_the_real_one() {
        for x in (-5000..5000).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn logarithm_matches_the_standard_one() {
        for step in -2000..30000 {
            let x = 1.001f32.powi(step);
            let error = f64::from(super::ln(x)) - f64::from(x).ln();
            assert!(error.abs() < 3e-6, "{x}: {error}");
        }
    }
}
