//! The learning machinery that the models share.

use rand::SeedableRng;

/// A generator whose stream stays the same across releases.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub fn seeded(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}
