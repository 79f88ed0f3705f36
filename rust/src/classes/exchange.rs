//! Exchange clustering (Kneser and Ney 1993): each word in turn moves to the class that makes a
//! class-bigram model likeliest. Classes also predict their words' endings (Clark 2003), which is
//! most of what there is to know about a rare word.

use super::counts::{BOUNDARY, Neighbours, WordCounts};
use super::sparse::Tally;
use super::subwords::{Affixes, ending};
use crate::error::{Result, ensure};
use crate::lexicon::{ClassIds, WordClasses, hash_text};
use crate::math::ln;
use crate::watch::Watch;
use crate::{parallel, simd};

const ENDING_LETTERS: usize = 3;

pub struct ExchangeSettings {
    /// The number of classes in each of up to four clusterings.
    pub sizes: Vec<usize>,
    pub min_count: u32,
    pub max_words: usize,
    /// Passes over all words, after those in which the vocabulary grows.
    pub passes: usize,
    /// How much each of a word's endings counts, beside one of its neighbours.
    pub endings: f32,
}

impl Default for ExchangeSettings {
    fn default() -> Self {
        Self {
            sizes: vec![48, 192, 512],
            min_count: 1,
            max_words: 120_000,
            passes: 3,
            endings: 0.75,
        }
    }
}

impl WordClasses {
    pub fn exchange(
        counts: &WordCounts,
        settings: &ExchangeSettings,
        watch: &Watch,
    ) -> Result<Self> {
        let sizes = &settings.sizes;
        ensure!(
            (1..=4).contains(&sizes.len()) && sizes.iter().all(|size| (2..=4096).contains(size)),
            "exchange clustering makes one to four clusterings, of 2 to 4096 classes each"
        );
        let vocabulary = counts.vocabulary();
        let words = &vocabulary.words[..vocabulary.end(settings.min_count, settings.max_words)];
        let neighbours = vocabulary.neighbours(1);
        let endings = Affixes::new(words.iter().map(|word| word.0), ENDING_LETTERS, 10, ending);
        // With little text, more classes than this would only tell single words apart.
        let most = (vocabulary.end(3, usize::MAX) / 4).max(2);
        watch.expect(sizes.len() * (settings.passes + 2) * words.len());
        let levels = parallel::map(sizes, |&size| {
            let mut model = Model::new(size.min(most), &neighbours, &endings, settings.endings);
            // Common words settle first, so that rarer ones meet classes that mean something.
            let growing = (1..).map(|step| size << step).take_while(|&end| end < words.len());
            for end in growing.chain(std::iter::repeat_n(words.len(), settings.passes.max(1))) {
                for start in (1..end).step_by(256) {
                    let block = start..end.min(start + 256);
                    watch.advance(block.len())?;
                    simd::vectorized!({
                        for word in block {
                            model.reassign(word);
                        }
                    });
                }
            }
            Ok(model.class)
        });
        let levels = levels.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Self::new((1..words.len()).map(|word| {
            let ids: ClassIds = std::array::from_fn(|n| levels.get(n).map_or(0, |of| of[word] + 1));
            (hash_text(words[word].0), ids)
        })))
    }
}

/// How often each class occurs with each value of one kind of evidence.
struct Table {
    /// A row for each value, with a count for each class.
    counts: Vec<i32>,
    totals: Vec<i32>,
    /// The values of the word that is being moved.
    word: Tally,
}

impl Table {
    fn new(values: usize, width: usize) -> Self {
        Self { counts: vec![0; values * width], totals: vec![0; width], word: Tally::new(values) }
    }

    #[inline(always)]
    fn shift(&mut self, class: usize, sign: i32) {
        let width = self.totals.len();
        for (value, count) in self.word.iter() {
            self.counts[value * width + class] += sign * count as i32;
            self.totals[class] += sign * count as i32;
        }
    }

    /// Copies the word's entries into the table that holds the same counts transposed.
    #[inline(always)]
    fn mirror(&self, other: &mut Table, class: usize, sign: i32) {
        let width = self.totals.len();
        for (value, count) in self.word.iter() {
            other.counts[class * width + value] += sign * count as i32;
        }
    }

    /// Adds to each class's score the log-likelihood that the word's values would have there.
    #[inline(always)]
    fn score(&self, weight: f32, scores: &mut [f32]) {
        let mut total = 0;
        for (value, count) in self.word.iter() {
            add_gains(scores, weight, &self.counts[value * self.totals.len()..], count);
            total += count;
        }
        if total > 0 {
            add_gains(scores, -weight, &self.totals, total);
        }
    }
}

/// How much `n ln n` grows when `added` joins `n`, less `added`, which is the same for any class.
/// Unlike the plain difference, this form keeps its precision in `f32`; it is off by under 1%.
#[inline(always)]
fn gain(n: f32, added: f32) -> f32 {
    0.5 * added * ln(n * (n + added) + added * added * 0.135_335)
}

#[inline(always)]
fn add_gains(scores: &mut [f32], weight: f32, counts: &[i32], added: u32) {
    for (score, &count) in scores.iter_mut().zip(counts) {
        *score += weight * gain(count as f32, added as f32);
    }
}

struct Model<'a> {
    neighbours: &'a Neighbours,
    affixes: &'a Affixes,
    ending_weight: f32,
    /// Two classes follow the real ones: that of words not yet placed, and the boundary's.
    class: Vec<u16>,
    left: Table,
    right: Table,
    endings: Table,
    scores: Vec<f32>,
}

impl<'a> Model<'a> {
    fn new(size: usize, neighbours: &'a Neighbours, affixes: &'a Affixes, weight: f32) -> Self {
        let width = size + 2;
        let mut class = vec![size as u16; neighbours.left.rows()];
        class[BOUNDARY] = size as u16 + 1;
        Self {
            neighbours,
            affixes,
            ending_weight: weight,
            class,
            left: Table::new(width, width),
            right: Table::new(width, width),
            endings: Table::new(affixes.count() + 1, width),
            scores: vec![0.0; size],
        }
    }

    #[inline(always)]
    fn reassign(&mut self, word: usize) {
        let sides =
            [(&mut self.left, &self.neighbours.left), (&mut self.right, &self.neighbours.right)];
        for (table, neighbours) in sides {
            table.word.clear();
            for &(other, count) in neighbours.row(word) {
                if other as usize != word {
                    table.word.add(self.class[other as usize].into(), count);
                }
            }
        }
        self.endings.word.clear();
        let rare_ending = self.affixes.count() as u32;
        for &ending in self.affixes.of(word) {
            self.endings.word.add(ending.min(rare_ending), 1);
        }
        let (old, size) = (self.class[word] as usize, self.scores.len());
        self.shift(old, -1);
        let new = if old == size && word <= size { word - 1 } else { self.best_class() };
        self.shift(new, 1);
        self.class[word] = new as u16;
    }

    /// Pairs in which neither word has a real class are miscounted, but no score reads them.
    #[inline(always)]
    fn shift(&mut self, class: usize, sign: i32) {
        self.left.shift(class, sign);
        self.right.shift(class, sign);
        self.endings.shift(class, sign);
        self.left.mirror(&mut self.right, class, sign);
        self.right.mirror(&mut self.left, class, sign);
    }

    #[inline(always)]
    fn best_class(&mut self) -> usize {
        self.scores.fill(0.0);
        self.left.score(1.0, &mut self.scores);
        self.right.score(1.0, &mut self.scores);
        self.endings.score(self.ending_weight, &mut self.scores);
        // Neighbours of the candidate class itself land in one cell, from both sides.
        for (class, left) in self.left.word.iter() {
            let right = self.right.word.get(class) as f32;
            if right > 0.0 && class < self.scores.len() {
                let n = self.left.counts[class * (self.left.totals.len() + 1)] as f32;
                self.scores[class] += gain(n + left as f32, right) - gain(n, right);
            }
        }
        let best = self.scores.iter().copied().fold(f32::MIN, f32::max);
        self.scores.iter().position(|&score| score == best).unwrap_or(0)
    }
}
