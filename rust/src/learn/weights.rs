//! Frozen weights: a pruned row of small integers for each hashed feature.

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};

use super::Index;
use crate::codec;
use crate::simd::prefetch;

/// Rows hold the first classes densely, and list the weights that they have for the others.
pub(super) const DENSE_CLASSES: usize = 128;
/// So few weights stand in the index itself.
const INLINE_CLASSES: usize = 4;
const LANES: usize = 32;
/// This many rows can be summed in 16 bits.
const BATCH: usize = 128;

/// A linear model, learning or frozen. Call it inside [`crate::simd::vectorized`].
pub trait Scorer {
    /// A feature that has been looked up. One that comes back often need be looked up only once.
    type Key: Copy + Default + Send + Sync;

    fn classes(&self) -> usize;

    fn key(&self, feature: u64) -> Self::Key;

    /// Starts to load what [`Self::key`] will need.
    fn prefetch(&self, _feature: u64) {}

    /// Starts to load what [`Self::add`] will need.
    fn prefetch_rows(&self, _keys: &[Self::Key]) {}

    /// Adds the weights of `keys` to `scores`, which has a place for each class.
    fn add(&self, keys: &[Self::Key], scores: &mut [i32]);

    /// Leaves one score for each class in `scores`.
    #[inline(always)]
    fn score(&self, features: &[u64], scores: &mut Vec<i32>) {
        scores.clear();
        scores.resize(self.classes(), 0);
        for features in features.chunks(BATCH) {
            let mut keys = [Self::Key::default(); BATCH];
            for (key, &feature) in keys.iter_mut().zip(features) {
                *key = self.key(feature);
            }
            self.add(&keys[..features.len()], scores);
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([i8; 64]);

#[derive(Serialize, Deserialize)]
pub struct Weights {
    classes: usize,
    unit: f32,
    index: Index,
    /// Row 0 is all zero, and stands for every unknown feature.
    #[serde(with = "codec::raw")]
    dense: Vec<CacheLine>,
    /// Where each row's part of `rare` starts. Empty if all classes are dense.
    #[serde(with = "codec::raw")]
    rare_starts: Vec<u32>,
    /// A class in the upper 24 bits, its weight in the lowest 8.
    #[serde(with = "codec::raw")]
    rare: Vec<u32>,
}

impl Weights {
    /// Keeps the strongest rows that fit into `bytes`. `row(i)` lists the classes and weights of
    /// `features[i]`.
    pub fn new<R: Iterator<Item = (usize, f32)>>(
        classes: usize,
        features: &[u64],
        bytes: usize,
        row: impl Fn(usize) -> R,
    ) -> Self {
        let mut largest = f32::MIN_POSITIVE;
        let mut ranked: Vec<(f32, usize)> = (0..features.len())
            .map(|at| {
                let squares = row(at).fold(0.0, |sum, (_, weight)| {
                    largest = largest.max(weight.abs());
                    sum + weight * weight
                });
                (squares, at)
            })
            .filter(|&(squares, _)| squares > 0.0)
            .collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let width = dense_width(classes);
        ranked.truncate(bytes / (width + Index::BYTES_PER_ENTRY));
        let mut weights = Self {
            classes,
            unit: largest / 127.0,
            index: Index::with_capacity(ranked.len()),
            dense: vec![CacheLine::zeroed(); ((ranked.len() + 1) * width).div_ceil(64)],
            rare_starts: if classes > DENSE_CLASSES { vec![0, 0] } else { Vec::new() },
            rare: Vec::new(),
        };
        for (number, (_, at)) in (1..).zip(ranked) {
            weights.insert(features[at], number, row(at));
        }
        weights
    }

    fn insert(&mut self, feature: u64, number: usize, row: impl Iterator<Item = (usize, f32)>) {
        let (width, mut inline) = (dense_width(self.classes), [0i8; INLINE_CLASSES]);
        let dense = match width {
            0 => &mut inline[..],
            _ => &mut cast_slice_mut(&mut self.dense)[number * width..][..width],
        };
        for (class, weight) in row.filter(|&(_, weight)| weight != 0.0) {
            let weight = (weight / self.unit).round() as i8;
            match dense.get_mut(class) {
                Some(place) => *place = weight,
                None => self.rare.push((class as u32) << 8 | u32::from(weight as u8)),
            }
        }
        if self.classes > DENSE_CLASSES {
            self.rare_starts.push(self.rare.len() as u32);
        }
        self.index.insert(feature, if width == 0 { cast(inline) } else { number as u32 });
    }

    /// What one point of score is worth, in the units of training.
    pub fn unit(&self) -> f32 {
        self.unit
    }

    #[inline(always)]
    fn add_dense<const WIDTH: usize>(&self, keys: &[u32], scores: &mut [i32]) {
        let (rows, mut sums) =
            (cast_slice::<_, i8>(&self.dense).as_chunks::<WIDTH>().0, [0i16; WIDTH]);
        for &key in keys {
            let row = &rows[key as usize];
            for class in 0..WIDTH {
                sums[class] += i16::from(row[class]);
            }
        }
        scores.iter_mut().zip(&sums).for_each(|(score, &sum)| *score += i32::from(sum));
    }

    #[inline(always)]
    fn add_batch(&self, keys: &[u32], scores: &mut [i32]) {
        if self.classes <= INLINE_CLASSES {
            for (class, score) in scores.iter_mut().enumerate() {
                *score += keys.iter().map(|key| i32::from((key >> (8 * class)) as i8)).sum::<i32>();
            }
            return;
        }
        match dense_width(self.classes) / LANES {
            1 => self.add_dense::<LANES>(keys, scores),
            2 => self.add_dense::<{ 2 * LANES }>(keys, scores),
            3 => self.add_dense::<{ 3 * LANES }>(keys, scores),
            _ => self.add_dense::<DENSE_CLASSES>(keys, scores),
        }
        if self.classes > DENSE_CLASSES {
            for key in keys.iter().map(|&key| key as usize) {
                let (start, end) = (self.rare_starts[key], self.rare_starts[key + 1]);
                for &packed in &self.rare[start as usize..end as usize] {
                    scores[packed as usize >> 8] += i32::from(packed as i8);
                }
            }
        }
    }
}

fn dense_width(classes: usize) -> usize {
    if classes <= INLINE_CLASSES { 0 } else { classes.min(DENSE_CLASSES).next_multiple_of(LANES) }
}

impl Scorer for Weights {
    type Key = u32;

    fn classes(&self) -> usize {
        self.classes
    }

    #[inline(always)]
    fn key(&self, feature: u64) -> u32 {
        self.index.get(feature)
    }

    #[inline(always)]
    fn prefetch(&self, feature: u64) {
        self.index.prefetch(feature);
    }

    #[inline(always)]
    fn prefetch_rows(&self, keys: &[u32]) {
        let width = dense_width(self.classes);
        for &key in keys {
            let row = self.dense.as_ptr().wrapping_byte_add(key as usize * width);
            prefetch(row);
            prefetch(row.wrapping_byte_add(width.saturating_sub(1)));
        }
    }

    #[inline(always)]
    fn add(&self, keys: &[u32], scores: &mut [i32]) {
        for keys in keys.chunks(BATCH) {
            self.add_batch(keys, scores);
        }
    }
}
