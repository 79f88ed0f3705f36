//! Parallelism that uses the caller's thread pool, or the calling thread outside one.
//!
//! Rayon's global pool is never started, because it does not survive a fork.

use rayon::prelude::*;

fn in_pool() -> bool {
    rayon::current_thread_index().is_some()
}

/// Maps `items` in order.
pub fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if in_pool() {
        items.into_iter().collect::<Vec<_>>().into_par_iter().map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if in_pool() { rayon::join(a, b) } else { (a(), b()) }
}
