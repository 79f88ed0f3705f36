//! Parallelism that uses the caller's thread pool, or the calling thread outside one.
//!
//! Rayon's global pool is never started, because it does not survive a fork.

use std::ops::Range;

use rayon::prelude::*;

use crate::corpus::Corpus;
use crate::error::Result;
use crate::watch::Watch;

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

/// Runs `work` on runs of consecutive sentences, of about `words` words each, and joins what it
/// returns. The runs do not depend on the number of threads.
pub fn map_sentences<U: Send>(
    corpus: &Corpus,
    words: usize,
    watch: &Watch,
    work: impl Fn(Range<usize>) -> Vec<U> + Sync + Send,
) -> Result<Vec<U>> {
    watch.expect(corpus.word_count());
    let parts = map(corpus.blocks(words), |block| {
        watch.advance(corpus.words_of(block.clone()).len()).map(|()| work(block))
    });
    let mut joined = Vec::with_capacity(corpus.word_count());
    for part in parts {
        joined.extend(part?);
    }
    Ok(joined)
}
