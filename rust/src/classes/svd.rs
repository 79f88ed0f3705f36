//! Truncated singular value decomposition by randomised subspace iteration (Halko et al. 2011).

use rand::RngExt;

use super::sparse::Sparse;
use crate::error::Result;
use crate::learn::seeded;
use crate::math::{add_scaled, dot, scale_to_unit_length};
use crate::watch::Watch;
use crate::{parallel, simd};

const SPARE_DIRECTIONS: usize = 16;
const ITERATIONS: usize = 4;
/// Directions whose squared singular value is below this share of the largest are rounding noise.
const NEGLIGIBLE: f32 = 1e-6;

/// Multiplies `matrix` by `dense`, which has `width` values a row.
pub fn multiply(
    matrix: &Sparse<f32>,
    dense: &[f32],
    width: usize,
    watch: &Watch,
) -> Result<Vec<f32>> {
    const ROWS: usize = 256;
    let mut product = vec![0.0; matrix.rows() * width];
    let blocks = parallel::map(product.chunks_mut(ROWS * width).enumerate(), |(block, rows)| {
        simd::vectorized!({
            for (row, sum) in (block * ROWS..).zip(rows.chunks_mut(width)) {
                for &(column, value) in matrix.row(row) {
                    add_scaled(sum, value, &dense[column as usize * width..][..width]);
                }
            }
        });
        watch.advance(0)
    });
    blocks.into_iter().collect::<Result<()>>()?;
    Ok(product)
}

/// The `columns` by `width` matrix that takes a row of `matrix` to its coordinates along the
/// strongest directions, each weighted by its singular value to the given power.
pub fn projection(
    matrix: &Sparse<f32>,
    columns: usize,
    width: usize,
    power: f32,
    watch: &Watch,
) -> Result<Vec<f32>> {
    let rank = width + SPARE_DIRECTIONS;
    let transposed = matrix.transposed(columns);
    let mut rng = seeded(0);
    let mut basis: Vec<f32> = (0..columns * rank).map(|_| rng.random_range(-1.0..1.0)).collect();
    watch.expect(ITERATIONS + 1);
    let squared = |basis: &[f32]| {
        watch.advance(1)?;
        let image = multiply(&transposed, &multiply(matrix, basis, rank, watch)?, rank, watch)?;
        Result::Ok(transpose(&image, rank))
    };
    let mut directions = Vec::new();
    for _ in 0..ITERATIONS {
        directions = squared(&basis)?;
        orthonormalize(&mut directions, columns);
        basis = transpose(&directions, columns);
    }
    let images = squared(&basis)?;
    let small =
        directions.chunks(columns).map(|a| images.chunks(columns).map(|b| dot(a, b)).collect());
    let pairs = eigenpairs(small.collect());
    let mut scaled = vec![0.0; width * columns];
    for (result, (value, weights)) in scaled.chunks_mut(columns).zip(&pairs) {
        if *value > NEGLIGIBLE * pairs[0].0 {
            let factor = value.powf((power - 1.0) / 2.0);
            for (weight, direction) in weights.iter().zip(directions.chunks(columns)) {
                add_scaled(result, factor * weight, direction);
            }
        }
    }
    Ok(transpose(&scaled, columns))
}

fn transpose(matrix: &[f32], width: usize) -> Vec<f32> {
    (0..width).flat_map(|column| matrix[column..].iter().step_by(width).copied()).collect()
}

/// Gram-Schmidt. A row that the earlier ones already span becomes zero.
fn orthonormalize(rows: &mut [f32], width: usize) {
    for start in (0..rows.len()).step_by(width) {
        let (done, rest) = rows.split_at_mut(start);
        let row = &mut rest[..width];
        scale_to_unit_length(row);
        for earlier in done.chunks(width) {
            add_scaled(row, -dot(row, earlier), earlier);
        }
        if dot(row, row) < 1e-9 {
            row.fill(0.0);
        }
        // A second round removes what rounding left of the earlier rows.
        for earlier in done.chunks(width) {
            add_scaled(row, -dot(row, earlier), earlier);
        }
        scale_to_unit_length(row);
    }
}

/// Eigenvalues and eigenvectors of a positive semi-definite matrix, largest first, by rotating
/// its rows until they are orthogonal (one-sided Jacobi).
fn eigenpairs(mut rows: Vec<Vec<f32>>) -> Vec<(f32, Vec<f32>)> {
    for _ in 0..30 {
        let mut rotated = false;
        for second in 1..rows.len() {
            let (earlier, later) = rows.split_at_mut(second);
            let b = &mut later[0];
            for a in earlier {
                let [aa, bb, ab] = [dot(a, a), dot(b, b), dot(a, b)].map(f64::from);
                if ab * ab > 1e-12 * aa * bb {
                    rotated = true;
                    let (sin, cos) = (0.5 * (2.0 * ab).atan2(aa - bb)).sin_cos();
                    let (sin, cos) = (sin as f32, cos as f32);
                    for (a, b) in a.iter_mut().zip(b.iter_mut()) {
                        (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
                    }
                }
            }
        }
        if !rotated {
            break;
        }
    }
    let mut pairs: Vec<_> = rows.into_iter().map(|row| (dot(&row, &row).sqrt(), row)).collect();
    pairs.iter_mut().for_each(|pair| scale_to_unit_length(&mut pair.1));
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_singular_values_of_a_known_matrix() {
        // The rows of a Hadamard matrix are orthogonal, and 8 long: row r gets the length 0.8^r.
        let entries = (0..64 * 64u32).map(|cell| {
            let (row, column) = (cell / 64, cell % 64);
            let sign = if (row & column).count_ones() % 2 == 0 { 1.0 } else { -1.0 };
            (row, column, sign * 0.8f32.powi(row as i32) / 8.0)
        });
        let (matrix, watch) = (Sparse::new(64, entries), Watch::default());
        let onto = projection(&matrix, 64, 5, 0.5, &watch).unwrap();
        for (cell, value) in multiply(&matrix, &onto, 5, &watch).unwrap().into_iter().enumerate() {
            let expected =
                if cell / 5 == cell % 5 { 0.8f32.powi(cell as i32 / 5).sqrt() } else { 0.0 };
            assert!((value.abs() - expected).abs() < 1e-3, "{cell}: {value}");
        }
    }
}
