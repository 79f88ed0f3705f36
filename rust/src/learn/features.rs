//! A list of hashed features, each a conjunction of atoms.

use rand::RngExt;

use super::Rng;
use crate::lexicon::mix;

/// The hash of one template's atoms, which are hashes or numbers below 2,048.
#[inline(always)]
pub fn conjoin<const ATOMS: usize>(template: usize, atoms: [u64; ATOMS]) -> u64 {
    mix(template as u64, atoms.iter().fold(0, |all, atom| all.rotate_left(11) ^ atom))
}

/// A feature's place in the list names its template, so a model must always add the same ones.
pub struct Features {
    hashes: [u64; 128],
    count: usize,
}

impl Default for Features {
    fn default() -> Self {
        Self { hashes: [0; 128], count: 0 }
    }
}

impl Features {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn add<const ATOMS: usize>(&mut self, atoms: [u64; ATOMS]) {
        self.hashes[self.count] = conjoin(self.count, atoms);
        self.count += 1;
    }

    #[inline(always)]
    pub fn all(&self) -> &[u64] {
        &self.hashes[..self.count]
    }

    #[inline(always)]
    pub fn drop_out(&mut self, share: f32, rng: &mut Rng) {
        self.count = drop_out(&mut self.hashes[..self.count], share, rng).len();
    }
}

/// Leaves out a random `share` of the features, so that the others learn to do without them.
#[inline(always)]
pub fn drop_out<'a>(features: &'a mut [u64], share: f32, rng: &mut Rng) -> &'a [u64] {
    let (threshold, mut kept, mut bits) = ((share * 256.0) as u8, 0, 0);
    for at in 0..features.len() {
        bits = if at % 8 == 0 { rng.random::<u64>() } else { bits >> 8 };
        features[kept] = features[at];
        kept += usize::from(bits as u8 >= threshold);
    }
    &features[..kept]
}
