//! How a long job shows its progress and learns that it should stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

#[derive(Default)]
pub struct Watch {
    done: AtomicU64,
    total: AtomicU64,
    stopped: AtomicBool,
}

impl Watch {
    /// Announces more work, in whatever unit the job then passes to [`Self::advance`].
    pub fn expect(&self, units: usize) {
        self.total.fetch_add(units as u64, Relaxed);
    }

    /// Records finished work. Jobs call it many times a second, so that they stop promptly.
    pub fn advance(&self, units: usize) -> Result<()> {
        self.done.fetch_add(units as u64, Relaxed);
        if self.stopped.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// The share of the announced work that is done.
    pub fn fraction(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64).min(1.0)
    }
}
