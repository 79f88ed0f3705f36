//! Arithmetic written so that it vectorises, with the same result on every instruction set.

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

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// Scales to length 1, or to zero if there is next to nothing to scale.
pub fn normalize(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt();
    let factor = if length > 1e-15 { 1.0 / length } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= factor);
}

#[cfg(test)]
mod tests {
    #[test]
    fn logarithm_matches_the_standard_one() {
        for step in -2000..30000 {
            let x = 1.001f32.powi(step);
            let error = f64::from(super::ln(x)) - f64::from(x).ln();
            assert!(error.abs() < 3e-6, "{x}: {error}");
        }
    }
}
