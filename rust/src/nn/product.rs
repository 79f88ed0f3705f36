//! Matrix products, where nearly all the time of a neural model goes.

#[cfg(target_arch = "x86_64")]
use super::bf16;
use super::matrix::{Matrix, Target, View};

/// The right-hand side of a product, laid out once for any number of uses.
pub struct PackedMatrix {
    depth: usize,
    columns: usize,
    layout: Layout,
}

enum Layout {
    Full {
        stored: Matrix,
        transposed: bool,
    },
    #[cfg(target_arch = "x86_64")]
    Half(bf16::Panels),
}

impl PackedMatrix {
    pub fn new(view: View) -> Self {
        // Finite differences need full precision, so unit tests ask for `Layout::Half` by name.
        #[cfg(all(target_arch = "x86_64", not(test)))]
        if let Some(packed) = Self::half(view) {
            return packed;
        }
        let mut stored = Matrix::zeros(view.rows, view.columns);
        (0..view.rows).for_each(|row| stored.row_mut(row).copy_from_slice(view.stored_row(row)));
        let (depth, columns) = view.shape();
        Self { depth, columns, layout: Layout::Full { stored, transposed: view.transposed } }
    }

    #[cfg(target_arch = "x86_64")]
    fn half(view: View) -> Option<Self> {
        let (depth, columns) = view.shape();
        Some(Self { depth, columns, layout: Layout::Half(bf16::Panels::new(view)?) })
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Adds `left` times this matrix to `target`.
    pub fn add_product(&self, left: View, target: Target) {
        let (rows, depth) = left.shape();
        assert_eq!(depth, self.depth);
        if rows == 0 || depth == 0 || self.columns == 0 {
            return;
        }
        assert!(self.columns <= target.stride);
        assert!((rows - 1) * target.stride + self.columns <= target.values.len());
        match &self.layout {
            #[cfg(target_arch = "x86_64")]
            Layout::Half(panels) => panels.add_product(left, target),
            Layout::Full { stored, transposed } => {
                let right = View { transposed: *transposed, ..stored.view() };
                add_full_product(left, right, target);
            }
        }
    }
}

fn add_full_product(left: View, right: View, target: Target) {
    let strides = |view: View| {
        assert!((view.rows - 1) * view.stride + view.columns <= view.values.len());
        if view.transposed { (1, view.stride as isize) } else { (view.stride as isize, 1) }
    };
    let ((left_row, left_column), (right_row, right_column)) = (strides(left), strides(right));
    let ((rows, depth), (_, columns)) = (left.shape(), right.shape());
    // SAFETY: the assertions here and in the caller keep all three matrices within their slices.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            depth,
            target.values.as_mut_ptr(),
            1,
            target.stride as isize,
            true,
            left.values.as_ptr(),
            left_column,
            left_row,
            right.values.as_ptr(),
            right_column,
            right_row,
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::learn::seeded;

    fn cell(view: View, row: usize, column: usize) -> f32 {
        if view.transposed { view.stored_row(column)[row] } else { view.stored_row(row)[column] }
    }

    fn corner(matrix: &Matrix, rows: usize, columns: usize, transposed: bool) -> View<'_> {
        if transposed {
            matrix.part(1..1 + columns, 2..2 + rows).transposed()
        } else {
            matrix.part(1..1 + rows, 2..2 + columns)
        }
    }

    #[test]
    fn products_match_the_definition_in_every_layout() {
        let mut rng = seeded(1);
        let [a, b, before] = [(); 3].map(|()| Matrix::uniform(160, 160, 1.0, &mut rng));
        for round in 0..60 {
            let [rows, depth, columns] = [20, 150, 150].map(|most| rng.random_range(1..most));
            let left = corner(&a, rows, depth, round % 2 == 0);
            let right = corner(&b, depth, columns, round % 4 < 2);
            let mut layouts = vec![(PackedMatrix::new(right), 1e-4)];
            #[cfg(target_arch = "x86_64")]
            layouts.extend(PackedMatrix::half(right).map(|packed| (packed, 0.08)));
            for (packed, tolerance) in layouts {
                let mut after = before.clone();
                packed.add_product(left, after.at(0, 0));
                for (row, column) in
                    (0..22).flat_map(|row| (0..160).map(move |column| (row, column)))
                {
                    let terms = if row < rows && column < columns { depth } else { 0 };
                    let sum: f32 =
                        (0..terms).map(|at| cell(left, row, at) * cell(right, at, column)).sum();
                    assert!(
                        (after.row(row)[column] - before.row(row)[column] - sum).abs() < tolerance
                    );
                }
            }
        }
    }
}
