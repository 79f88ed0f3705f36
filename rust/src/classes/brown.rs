//! Brown clustering (Brown et al. 1992), with the window of Liang (2005): words enter commonest
//! first, and after each the two clusters merge that lose the least mutual information.

use std::sync::LazyLock;

use super::counts::{BOUNDARY, Neighbours, Vocabulary, WordCounts};
use super::sparse::Tally;
use crate::error::{Result, ensure};
use crate::simd;
use crate::watch::Watch;

/// The path in the tree of clusters, as a string of bits, of each word up to the given limits,
/// commonest word first.
pub fn brown(
    counts: &WordCounts,
    classes: usize,
    min_count: u32,
    max_words: usize,
    watch: &Watch,
) -> Result<Vec<String>> {
    ensure!(
        (2..=2000).contains(&classes),
        "Brown clustering takes 2 to 2000 classes, not {classes}"
    );
    let vocabulary = counts.vocabulary();
    let end = vocabulary.end(min_count, max_words);
    let mut window = Window::new(&vocabulary, classes);
    watch.expect(end);
    let mut free = 1;
    for word in 1..end {
        watch.advance(1)?;
        window.add(word, free);
        free = if word <= classes { word + 1 } else { window.merge_best().1 };
    }
    let leaves = window.slot_of.clone();
    // Paths grow at the front, so they are built backwards.
    let mut paths = vec![String::new(); window.size];
    let mut owners: Vec<usize> = (0..window.size).collect();
    for _ in 1..classes.min(end - 1) {
        watch.advance(0)?;
        let (kept, freed) = window.merge_best();
        for (path, owner) in paths.iter_mut().zip(&mut owners) {
            if *owner == kept || *owner == freed {
                path.push(if *owner == kept { '0' } else { '1' });
                *owner = kept;
            }
        }
    }
    let path =
        |slot: usize| if end == 2 { "0".into() } else { paths[slot].chars().rev().collect() };
    Ok(leaves[1..].iter().map(|&slot| path(slot)).collect())
}

static SMALL: LazyLock<Vec<f64>> = LazyLock::new(|| (0..1 << 15).map(n_ln_n_directly).collect());

fn n_ln_n_directly(n: u64) -> f64 {
    n as f64 * (n.max(1) as f64).ln()
}

/// The clusters, each in a slot. Slot 0 is the sentence boundary, which never merges.
///
/// Mutual information, times the number of pairs, is the sum of `n ln n` over the cells of the
/// table of pairs, less each cluster's share of those pairs times the logarithm of its count.
struct Window<'a> {
    vocabulary: &'a Vocabulary<'a>,
    neighbours: Neighbours,
    small: &'static [f64],
    size: usize,
    slot_of: Vec<usize>,
    members: Vec<Vec<usize>>,
    occurrences: Vec<f64>,
    /// How many ends of the counted pairs lie in each cluster.
    ends: Vec<f64>,
    /// The pairs of clusters, by first and by second member.
    pairs: [Vec<u64>; 2],
    /// Entries (a, b) and (b, a) add up to what pooling a's and b's rows, and their columns, gains.
    pooling: Vec<f64>,
    /// What that misses in the four cells where those rows and columns cross.
    crossing: Vec<f64>,
    /// The logarithm of how much a's count would grow by merging with b.
    growth: Vec<f64>,
    /// The change in mutual information that merging would bring.
    gains: Vec<f32>,
    stale: Vec<bool>,
    tally: Tally,
}

impl<'a> Window<'a> {
    fn new(vocabulary: &'a Vocabulary<'a>, classes: usize) -> Self {
        let size = classes + 2;
        Self {
            vocabulary,
            neighbours: vocabulary.neighbours(1),
            small: &SMALL,
            size,
            slot_of: vec![BOUNDARY],
            members: vec![Vec::new(); size],
            occurrences: vec![0.0; size],
            ends: vec![0.0; size],
            pairs: [vec![0; size * size], vec![0; size * size]],
            pooling: vec![0.0; size * size],
            crossing: vec![0.0; size * size],
            growth: vec![0.0; size * size],
            gains: vec![f32::MIN; size * size],
            stale: vec![false; size],
            tally: Tally::new(size),
        }
    }

    fn add(&mut self, word: usize, slot: usize) {
        self.slot_of.push(slot);
        self.members[slot].push(word);
        self.occurrences[slot] = self.vocabulary.words[word].1.into();
        // A word next to itself is counted on one side only.
        for (side, end) in [(0, word + 1), (1, word)] {
            let row = [&self.neighbours.right, &self.neighbours.left][side].row(word);
            self.tally.clear();
            for &(other, count) in row.iter().take_while(|entry| (entry.0 as usize) < end) {
                self.tally.add(self.slot_of[other as usize] as u32, count);
            }
            for (other, count) in self.tally.iter().collect::<Vec<_>>() {
                self.set(side, slot, other, count.into());
            }
        }
        self.resized(slot);
    }

    /// Merges the best pair, and returns the slots that it keeps and frees.
    fn merge_best(&mut self) -> (usize, usize) {
        let (a, b) = self.best_pair();
        let (kept, freed) =
            if self.occurrences[a] >= self.occurrences[b] { (a, b) } else { (b, a) };
        for side in 0..2 {
            for other in 0..self.size {
                let count = self.pairs[side][freed * self.size + other];
                if count > 0 {
                    self.set(side, freed, other, 0);
                    self.set(side, kept, other, self.pairs[side][kept * self.size + other] + count);
                }
            }
        }
        let moved = std::mem::take(&mut self.members[freed]);
        moved.iter().for_each(|&word| self.slot_of[word] = kept);
        self.members[kept].extend(moved);
        self.occurrences[kept] += std::mem::take(&mut self.occurrences[freed]);
        self.resized(kept);
        self.stale[freed] = true;
        (kept, freed)
    }

    /// Sets the count of the pair (a, b), or on side 1 that of (b, a).
    fn set(&mut self, side: usize, a: usize, b: usize, new: u64) {
        let (size, small) = (self.size, self.small);
        let old = self.pairs[side][a * size + b];
        let own = n_ln_n(small, new) - n_ln_n(small, old);
        for (side, a, b) in [(side, a, b), (1 - side, b, a)] {
            let others = &self.pairs[1 - side][b * size..][..size];
            for (pooling, &other) in self.pooling[a * size..][..size].iter_mut().zip(others) {
                *pooling += n_ln_n(small, other + new) - n_ln_n(small, other + old) - own;
            }
            self.ends[a] += new as f64 - old as f64;
            self.stale[a] = true;
        }
        self.pairs[side][a * size + b] = new;
        self.pairs[1 - side][b * size + a] = new;
    }

    /// Renews what depends on the count of cluster `a` and on its row and column.
    fn resized(&mut self, a: usize) {
        let (size, small) = (self.size, self.small);
        let pooled = |x, y| n_ln_n(small, x + y) - n_ln_n(small, x) - n_ln_n(small, y);
        for b in (1..size).filter(|&b| self.occurrences[b] > 0.0) {
            let cell = |row: usize, column: usize| self.pairs[0][row * size + column];
            let (aa, ab, ba, bb) = (cell(a, a), cell(a, b), cell(b, a), cell(b, b));
            let crossing = pooled(aa + ba, ab + bb) - pooled(aa, ab) - pooled(ba, bb);
            for (a, b) in [(a, b), (b, a)] {
                self.crossing[a * size + b] = crossing;
                self.growth[a * size + b] = (1.0 + self.occurrences[b] / self.occurrences[a]).ln();
            }
        }
        self.stale[a] = true;
    }

    fn best_pair(&mut self) -> (usize, usize) {
        let size = self.size;
        for a in (1..size).filter(|&a| self.stale[a]) {
            for b in (1..size).filter(|&b| b != a) {
                let half = |a: usize, b| {
                    self.pooling[a * size + b] - self.ends[a] * self.growth[a * size + b]
                };
                let gain = half(a, b) + half(b, a) + self.crossing[a * size + b];
                let both_used = self.occurrences[a] * self.occurrences[b] > 0.0;
                self.gains[a.min(b) * size + a.max(b)] =
                    if both_used { gain as f32 } else { f32::MIN };
            }
        }
        self.stale.fill(false);
        simd::vectorized!({
            let mut best = (f32::MIN, 0, 0);
            for (a, row) in self.gains.chunks(size).enumerate() {
                // Counting vectorises, and few rows hold a better pair.
                if row[a..].iter().map(|&gain| u32::from(gain > best.0)).sum::<u32>() > 0 {
                    for (b, &gain) in row.iter().enumerate().skip(a) {
                        if gain > best.0 {
                            best = (gain, a, b);
                        }
                    }
                }
            }
            (best.1, best.2)
        })
    }
}

#[inline(always)]
fn n_ln_n(small: &[f64], n: u64) -> f64 {
    small.get(n as usize).copied().unwrap_or_else(|| n_ln_n_directly(n))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;
    use crate::corpus::Corpus;
    use crate::learn::seeded;

    /// From the definition, over the words that have a slot, and up to a constant.
    fn information(window: &Window, slot_of: &[usize]) -> f64 {
        let (mut pairs, mut counts) = (BTreeMap::new(), vec![1.0; window.size]);
        counts[1..].fill(0.0);
        for (word, &slot) in slot_of.iter().enumerate() {
            counts[slot] += f64::from(window.vocabulary.words[word].1);
            for &(next, count) in window.neighbours.right.row(word) {
                if let Some(&next) = slot_of.get(next as usize) {
                    *pairs.entry((slot, next)).or_insert(0.0) += f64::from(count);
                }
            }
        }
        pairs.iter().map(|(&(a, b), n)| n * (n / counts[a] / counts[b]).ln()).sum()
    }

    #[test]
    fn every_merge_is_the_best_by_brute_force() {
        let mut rng = seeded(0);
        let mut word = || "x".repeat(1 + rng.random_range(0..7) * rng.random_range(1..7));
        let text: Vec<Vec<String>> = (0..100).map(|_| (0..6).map(|_| word()).collect()).collect();
        let mut counts = WordCounts::default();
        counts.add(&Corpus::from_words(&text).unwrap(), &Watch::default()).unwrap();
        let vocabulary = counts.vocabulary();
        let mut window = Window::new(&vocabulary, 4);
        (1..5).for_each(|word| window.add(word, word));
        let mut free = 5;
        for word in 5..vocabulary.words.len() {
            window.add(word, free);
            let merges = (1..6).flat_map(|a| (1..a).map(move |b| (a, b)));
            let best = merges.map(|(a, b)| {
                let merged = window.slot_of.iter().map(|&slot| if slot == a { b } else { slot });
                information(&window, &merged.collect::<Vec<_>>())
            });
            let best = best.fold(f64::MIN, f64::max);
            free = window.merge_best().1;
            assert!((information(&window, &window.slot_of) - best).abs() < 1e-4, "word {word}");
        }
    }
}
