//! Row-major matrices, and views of their parts.

use std::ops::Range;

use half::bf16;
use rand::RngExt;

use crate::learn::Rng;

#[derive(Clone, Default)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    pub fn uniform(rows: usize, columns: usize, limit: f32, rng: &mut Rng) -> Self {
        let values = (0..rows * columns).map(|_| limit * rng.random_range(-1.0..1.0)).collect();
        Self { rows, columns, values }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..(row + 1) * self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..(row + 1) * self.columns]
    }

    pub fn view(&self) -> View<'_> {
        self.part(0..self.rows, 0..self.columns)
    }

    pub fn part(&self, rows: Range<usize>, columns: Range<usize>) -> View<'_> {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        View {
            values: &self.values[rows.start * self.columns + columns.start..],
            rows: rows.len(),
            columns: columns.len(),
            stride: self.columns,
            transposed: false,
        }
    }

    /// The part of the matrix that starts at this cell, as the target of a product.
    pub fn at(&mut self, row: usize, column: usize) -> Target<'_> {
        Target { values: &mut self.values[row * self.columns + column..], stride: self.columns }
    }
}

/// A rectangle of a matrix. `rows` and `columns` are those of the storage, before transposing.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) values: &'a [f32],
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) stride: usize,
    pub(super) transposed: bool,
}

impl<'a> View<'a> {
    pub fn transposed(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    pub(super) fn shape(&self) -> (usize, usize) {
        if self.transposed { (self.columns, self.rows) } else { (self.rows, self.columns) }
    }

    #[inline(always)]
    pub(super) fn stored_row(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.columns]
    }
}

pub struct Target<'a> {
    pub(super) values: &'a mut [f32],
    pub(super) stride: usize,
}

/// A matrix as it is stored: 16 bits a value lose no accuracy that can be measured.
pub struct HalfMatrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<u16>,
}

impl HalfMatrix {
    pub fn new(matrix: &Matrix) -> Self {
        let values = matrix.values.iter().map(|&value| bf16::from_f32(value).to_bits()).collect();
        Self { rows: matrix.rows, columns: matrix.columns, values }
    }

    pub fn is_finite(&self) -> bool {
        self.values.iter().fold(true, |finite, &bits| finite & bf16::from_bits(bits).is_finite())
    }

    pub fn widened(&self) -> Matrix {
        let values =
            self.values.iter().map(|&bits| f32::from_bits(u32::from(bits) << 16)).collect();
        Matrix { rows: self.rows, columns: self.columns, values }
    }
}
