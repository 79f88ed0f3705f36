//! The learning machinery that the models share.

mod features;
mod index;
mod jackknife;
mod perceptron;
mod schedule;
mod sources;
mod weights;

use rand::SeedableRng;

pub use features::{Features, conjoin, drop_out};
pub use index::Index;
pub use jackknife::jackknife;
pub use perceptron::Perceptron;
pub use schedule::Schedule;
pub use sources::{Role, Source, Sources};
pub use weights::{Scorer, Weights};

/// A generator whose stream stays the same across releases.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub fn seeded(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// The first class with the highest score.
#[inline(always)]
pub fn best(scores: &[i32]) -> usize {
    let highest = scores.iter().copied().max();
    scores.iter().position(|&score| Some(score) == highest).unwrap_or(0)
}
