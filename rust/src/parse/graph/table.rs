//! Weights addressed by the hash of a feature alone: a look-up is one load, with no key to check.
//!
//! A feature with several outcomes owns the weights that follow its address, one for each.

use serde::{Deserialize, Serialize};

use crate::codec;

/// How many outcomes are scored at once.
pub const LANES: usize = 32;
pub type Lanes = [f32; LANES];

/// A view of the weights, in training or frozen.
#[derive(Clone, Copy)]
pub struct Weights<'a, T> {
    values: &'a [T],
    unit: f32,
}

/// Where a feature's weights start. The table has a power of two of addresses, and then room for
/// the last one's lanes.
#[inline(always)]
fn address(feature: u64, length: usize) -> usize {
    feature as usize & (length - LANES - 1)
}

impl<T: Copy + Into<f32>> Weights<'_, T> {
    #[inline(always)]
    pub fn sum(&self, features: &[u64]) -> f32 {
        let weight = |&feature: &u64| self.values[address(feature, self.values.len())].into();
        features.iter().map(weight).sum::<f32>() * self.unit
    }

    /// The scores of the outcomes from `first` on.
    #[inline(always)]
    pub fn lanes(&self, features: &[u64], first: usize) -> Lanes {
        let mut sums = [0.0; LANES];
        for feature in features {
            let start = address(feature.wrapping_add(first as u64), self.values.len());
            let row = &self.values[start..start + LANES];
            for lane in 0..LANES {
                sums[lane] += row[lane].into();
            }
        }
        for sum in &mut sums {
            *sum *= self.unit;
        }
        sums
    }
}

#[derive(Serialize, Deserialize)]
pub struct FrozenTable {
    #[serde(with = "codec::raw")]
    values: Vec<i8>,
    unit: f32,
}

impl FrozenTable {
    pub fn weights(&self) -> Weights<'_, i8> {
        Weights { values: &self.values, unit: self.unit }
    }
}

/// Averaged weights with AdaGrad steps, which let rare features learn as fast as common ones.
pub struct TableTrainer {
    values: Vec<f32>,
    /// For each weight, the sum of its squared gradients, and of its steps times their dates.
    history: Vec<[f32; 2]>,
    rate: f32,
    date: u32,
    pending: Vec<(u32, f32)>,
}

impl TableTrainer {
    pub fn new(addresses: usize, rate: f32) -> Self {
        let length = addresses.next_power_of_two() + LANES;
        let (values, history) = (vec![0.0; length], vec![[0.0; 2]; length]);
        Self { values, history, rate, date: 0, pending: Vec::new() }
    }

    pub fn weights(&self) -> Weights<'_, f32> {
        Weights { values: &self.values, unit: 1.0 }
    }

    /// Notes that one outcome of these features should score higher by `amount`.
    pub fn push(&mut self, features: &[u64], outcome: usize, amount: f32) {
        let (first, lane) = (outcome / LANES * LANES, outcome % LANES);
        self.pending.extend(features.iter().map(|feature| {
            ((address(feature.wrapping_add(first as u64), self.values.len()) + lane) as u32, amount)
        }));
    }

    /// Makes one update of all that was pushed.
    pub fn step(&mut self) {
        // Keeps the first steps of a weight from being the largest possible.
        const DAMPING: f32 = 8.0;
        self.pending.sort_unstable_by_key(|change| change.0);
        for changes in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let (at, gradient) = (changes[0].0 as usize, changes.iter().map(|c| c.1).sum::<f32>());
            if gradient != 0.0 {
                let [squares, dated] = &mut self.history[at];
                *squares += gradient * gradient;
                let step = self.rate * gradient / (*squares + DAMPING).sqrt();
                self.values[at] += step;
                *dated += step * self.date as f32;
            }
        }
        self.pending.clear();
        self.date += 1;
    }

    pub fn freeze(mut self) -> FrozenTable {
        for (value, [_, dated]) in self.values.iter_mut().zip(self.history) {
            *value -= dated / self.date.max(1) as f32;
        }
        let largest = self.values.iter().fold(self.rate, |largest, value| largest.max(value.abs()));
        let unit = largest / f32::from(i8::MAX);
        let values = self.values.iter().map(|value| (value / unit).round_ties_even() as i8);
        FrozenTable { values: values.collect(), unit }
    }
}
