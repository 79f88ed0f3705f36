//! A vector for each sparse feature. A word's input is the sum of those of its features.

use foldhash::HashMap;

use super::Matrix;
use crate::math::{add, add_scaled, dot};
use crate::simd::vectorized;

/// Adds up the vectors of features, in whichever form they are held.
pub trait Embedding: Sync {
    fn add_rows(&self, rows: &[u32], sum: &mut [f32]);
}

impl Embedding for Matrix {
    fn add_rows(&self, rows: &[u32], sum: &mut [f32]) {
        vectorized!({
            for &row in rows {
                add(sum, self.row(row as usize));
            }
        });
    }
}

/// Bytes, with a scale for each row.
pub struct StoredEmbedding {
    pub scales: Vec<f32>,
    pub values: Vec<i8>,
}

impl StoredEmbedding {
    pub fn new(table: &Matrix) -> Self {
        let (mut scales, mut values) = (Vec::new(), Vec::new());
        for row in (0..table.rows).map(|row| table.row(row)) {
            let scale = row.iter().fold(1e-12, |top, value| value.abs().max(top)) / 127.0;
            scales.push(scale);
            values.extend(row.iter().map(|value| (value / scale).round() as i8));
        }
        Self { scales, values }
    }
}

impl Embedding for StoredEmbedding {
    fn add_rows(&self, rows: &[u32], sum: &mut [f32]) {
        vectorized!({
            for row in rows.iter().map(|&row| row as usize) {
                let (scale, values) =
                    (self.scales[row], &self.values[row * sum.len()..][..sum.len()]);
                sum.iter_mut()
                    .zip(values)
                    .for_each(|(sum, &value)| *sum += scale * f32::from(value));
            }
        });
    }
}

/// RMSprop with one running average a row, touching only the rows that a batch used.
pub struct RowOptimizer {
    /// The average squared gradient, and the total weight of that average so far.
    squares: Vec<(f32, f32)>,
    places: HashMap<u32, usize>,
    pending: Vec<f32>,
}

impl RowOptimizer {
    const DECAY: f32 = 0.98;

    pub fn new(table: &Matrix) -> Self {
        Self {
            squares: vec![(0.0, 0.0); table.rows],
            places: HashMap::default(),
            pending: Vec::new(),
        }
    }

    /// Notes the gradient of a sum of these rows.
    pub fn add(&mut self, rows: &[u32], gradient: &[f32]) {
        vectorized!({
            for &row in rows {
                let place = *self.places.entry(row).or_insert(self.pending.len());
                if place == self.pending.len() {
                    self.pending.extend_from_slice(gradient);
                } else {
                    add(&mut self.pending[place..], gradient);
                }
            }
        });
    }

    pub fn step(&mut self, table: &mut Matrix, rate: f32) {
        vectorized!({
            for (row, place) in self.places.drain() {
                let gradient = &self.pending[place..place + table.columns];
                let (square, weight) = &mut self.squares[row as usize];
                *square = Self::DECAY * *square + dot(gradient, gradient) / gradient.len() as f32;
                *weight = Self::DECAY * *weight + 1.0;
                let size = rate / (*square / *weight + 1e-6).sqrt();
                add_scaled(table.row_mut(row as usize), -size, gradient);
            }
        });
        self.pending.clear();
    }
}
