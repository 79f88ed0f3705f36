//! A table from hashes to numbers that loads at once and is searched without a branch.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::codec;
use crate::simd::prefetch;

const SLOTS: usize = 8;
/// With buckets half full, under 1% of entries find no place.
const ENTRIES_PER_BUCKET: usize = SLOTS / 2;

/// One cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    checks: [u32; SLOTS],
    values: [u32; SLOTS],
}

#[derive(Serialize, Deserialize)]
pub struct Index {
    #[serde(with = "codec::raw")]
    buckets: Vec<Bucket>,
}

impl Index {
    pub const BYTES_PER_ENTRY: usize = size_of::<Bucket>() / ENTRIES_PER_BUCKET;

    pub fn with_capacity(entries: usize) -> Self {
        Self { buckets: vec![Bucket::zeroed(); entries / ENTRIES_PER_BUCKET + 256] }
    }

    /// Says whether there was room. A full bucket takes no more, so insert what matters most first.
    pub fn insert(&mut self, hash: u64, value: u32) -> bool {
        let (at, check) = (self.bucket_of(hash), hash as u32);
        let bucket = &mut self.buckets[at];
        let free = bucket.values.iter().position(|&value| value == 0);
        let free = free.filter(|&slot| !bucket.checks[..slot].contains(&check));
        if let Some(slot) = free {
            (bucket.checks[slot], bucket.values[slot]) = (check, value);
        }
        free.is_some()
    }

    /// The value of `hash`, or 0 without one.
    #[inline(always)]
    pub fn get(&self, hash: u64) -> u32 {
        let Bucket { checks, values } = &self.buckets[self.bucket_of(hash)];
        (0..SLOTS).fold(0, |value, slot| {
            value | values[slot] & u32::from(checks[slot] == hash as u32).wrapping_neg()
        })
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.bucket_of(hash)));
    }

    #[inline(always)]
    fn bucket_of(&self, hash: u64) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }
}
