//! Products with the AVX-512 bfloat16 instruction, which no matrix crate uses yet. It multiplies
//! a pair of 16-bit values in each 32-bit lane, so it does twice the work of a float instruction.

use std::arch::x86_64::*;
use std::mem::transmute;

use bytemuck::{Zeroable, cast_slice};

use super::matrix::{Target, View};
use crate::simd;

const LANES: usize = 16;
/// A tile of 6 rows and 4 vectors keeps its sums in 24 of the 32 registers.
const TILE_ROWS: usize = 6;
const TILE_VECTORS: usize = 4;
const PANEL: usize = LANES * TILE_VECTORS;

/// A right-hand side, in panels of 64 columns. It exists only where the instructions do.
pub struct Panels {
    pairs: usize,
    columns: usize,
    vectors: Vec<__m512i>,
}

impl Panels {
    pub fn new(view: View) -> Option<Self> {
        // Intel's processors run the instruction at half the rate, so they gain nothing from it.
        let available = matches!(simd::arch(), pulp::Arch::V4(_))
            && is_x86_feature_detected!("avx512bf16")
            && is_x86_feature_detected!("sse4a");
        // SAFETY: the features were just detected.
        available.then(|| unsafe { Self::pack(view) })
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
    fn pack(view: View) -> Self {
        let (depth, columns) = view.shape();
        let pairs = depth.div_ceil(2);
        let mut vectors = Vec::with_capacity(columns.div_ceil(PANEL) * pairs * TILE_VECTORS);
        let starts = (0..columns).step_by(PANEL);
        if view.transposed {
            let (lanes, stride) = pair_columns(view);
            let offsets: [i32; LANES] = std::array::from_fn(|lane| (lane * stride) as i32);
            let (lanes, offsets): (&[i32], __m512i) = (cast_slice(&lanes), bytemuck::cast(offsets));
            for (start, pair) in starts.flat_map(|start| (0..pairs).map(move |pair| (start, pair)))
            {
                for column in (start..start + PANEL).step_by(LANES) {
                    let (mask, first) = (
                        mask(columns, column),
                        lanes.as_ptr().wrapping_add(column * stride + pair),
                    );
                    // SAFETY: the mask keeps to the rows that `lanes` has.
                    vectors.push(unsafe {
                        _mm512_mask_i32gather_epi32::<4>(__m512i::zeroed(), mask, offsets, first)
                    });
                }
            }
        } else {
            for start in starts {
                for pair in 0..pairs {
                    for column in (start..start + PANEL).step_by(LANES) {
                        vectors.push(pair_rows(view, pair, column));
                    }
                }
            }
        }
        Self { pairs, columns, vectors }
    }

    pub fn add_product(&self, left: View, target: Target) {
        // SAFETY: `new` found the features.
        unsafe { self.add_tiles(left, target) }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
    fn add_tiles(&self, left: View, target: Target) {
        let (rows, depth) = left.shape();
        assert!(
            depth.div_ceil(2) == self.pairs
                && (rows - 1) * target.stride + self.columns <= target.values.len()
        );
        let (lanes, row_step, pair_step) = if left.transposed {
            let mut lanes = Vec::with_capacity(self.pairs * (rows / LANES + 2));
            // An odd number of vectors to a row keeps the rows from sharing cache sets.
            let vectors = rows.div_ceil(LANES) | 1;
            for pair in 0..self.pairs {
                lanes.extend((0..vectors).map(|vector| pair_rows(left, pair, vector * LANES)));
            }
            (lanes, 1, vectors * LANES)
        } else {
            let (lanes, stride) = pair_columns(left);
            (lanes, stride, 1)
        };
        let lanes: &[i32] = cast_slice(&lanes);
        for (panel, start) in
            self.vectors.chunks_exact(self.pairs * TILE_VECTORS).zip((0..).step_by(PANEL))
        {
            let masks = std::array::from_fn(|vector| mask(self.columns, start + vector * LANES));
            for row in (0..rows).step_by(TILE_ROWS) {
                let tile = match rows - row {
                    1 => tile::<1>,
                    2 => tile::<2>,
                    3 => tile::<3>,
                    4 => tile::<4>,
                    5 => tile::<5>,
                    _ => tile::<TILE_ROWS>,
                };
                let sums = &mut target.values[row * target.stride + start..];
                // SAFETY: `lanes` has `rows` rows of `pairs` pairs, and the assertion covers `sums`.
                unsafe {
                    tile(
                        &lanes[row * row_step..],
                        row_step,
                        pair_step,
                        panel,
                        sums,
                        target.stride,
                        masks,
                    )
                }
            }
        }
    }
}

/// # Safety
/// `left` must hold `ROWS` rows as deep as `panel`, and `target` all that the masks select.
#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
unsafe fn tile<const ROWS: usize>(
    left: &[i32],
    row_step: usize,
    pair_step: usize,
    panel: &[__m512i],
    target: &mut [f32],
    stride: usize,
    masks: [u16; TILE_VECTORS],
) {
    let mut sums = [[_mm512_setzero_ps(); TILE_VECTORS]; ROWS];
    unsafe {
        for (pair, right) in panel.as_chunks::<TILE_VECTORS>().0.iter().enumerate() {
            for (row, sums) in sums.iter_mut().enumerate() {
                let value =
                    _mm512_set1_epi32(*left.get_unchecked(row * row_step + pair * pair_step));
                for (sum, &right) in sums.iter_mut().zip(right) {
                    let [value, right] = transmute::<[__m512i; 2], [__m512bh; 2]>([value, right]);
                    *sum = _mm512_dpbf16_ps(*sum, value, right);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            for (vector, (sum, mask)) in sums.into_iter().zip(masks).enumerate() {
                let cell = target.as_mut_ptr().wrapping_add(row * stride + vector * LANES);
                _mm512_mask_storeu_ps(
                    cell,
                    mask,
                    _mm512_add_ps(sum, _mm512_maskz_loadu_ps(mask, cell)),
                );
            }
        }
    }
}

/// Selects the lanes from `start` on that lie below `length`.
#[inline(always)]
fn mask(length: usize, start: usize) -> u16 {
    ((1u32 << length.saturating_sub(start).min(LANES)) - 1) as u16
}

/// Rounds 16 values from each place, with zeros past the end of a slice.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn narrow(places: [(&[f32], usize); 2]) -> __m512i {
    let [(low, low_start), (high, high_start)] = places;
    // SAFETY: the masks keep both loads within their slices.
    unsafe {
        let low =
            _mm512_maskz_loadu_ps(mask(low.len(), low_start), low.as_ptr().wrapping_add(low_start));
        let high = _mm512_maskz_loadu_ps(
            mask(high.len(), high_start),
            high.as_ptr().wrapping_add(high_start),
        );
        transmute::<__m512bh, __m512i>(_mm512_cvtne2ps_pbh(high, low))
    }
}

/// Sixteen columns, each lane holding the values of two neighbouring rows.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_rows(view: View, pair: usize, column: usize) -> __m512i {
    let even = view.stored_row(2 * pair);
    let odd = if 2 * pair + 1 < view.rows { view.stored_row(2 * pair + 1) } else { &even[..0] };
    let order: [u16; 2 * LANES] = std::array::from_fn(|at| (at / 2 + at % 2 * LANES) as u16);
    _mm512_permutexvar_epi16(bytemuck::cast(order), narrow([(even, column), (odd, column)]))
}

/// Every row, each lane holding two neighbouring columns; and the number of lanes to a row.
#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_columns(view: View) -> (Vec<__m512i>, usize) {
    let vectors = view.columns.div_ceil(2 * LANES);
    let mut lanes = Vec::with_capacity(view.rows * vectors);
    for row in (0..view.rows).map(|row| view.stored_row(row)) {
        for start in (0..view.columns).step_by(2 * LANES) {
            lanes.push(narrow([(row, start), (row, start + LANES)]));
        }
    }
    (lanes, vectors * LANES)
}
