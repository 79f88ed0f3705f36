//! The multi-class averaged perceptron, while it learns.

use super::Index;
use super::weights::{DENSE_CLASSES, Scorer, Weights};

/// A weight of one of the classes past [`DENSE_CLASSES`].
#[derive(Clone, Copy)]
struct RareWeight {
    class: u32,
    current: i16,
    timed: f32,
}

/// Features are well-spread hashes (see [`crate::lexicon::mix`]), and get a row of weights at
/// their first update. Number the classes commonest first: the later ones are stored sparsely.
pub struct Perceptron {
    classes: usize,
    /// The number of classes in a dense row, padded for vector instructions.
    width: usize,
    /// Row 0 stays zero, and stands for every feature without a row.
    rows: Index,
    /// How many features `rows` takes before it is rebuilt.
    room: usize,
    features: Vec<u64>,
    current: Vec<i16>,
    /// Each change of a weight times the step that made it, from which its average follows.
    timed: Vec<f32>,
    rare: Vec<Vec<RareWeight>>,
    steps: u64,
}

impl Perceptron {
    pub fn new(classes: usize) -> Self {
        let mut perceptron = Self {
            classes,
            width: classes.min(DENSE_CLASSES).next_multiple_of(if classes <= 4 { 4 } else { 16 }),
            rows: Index::with_capacity(0),
            room: 0,
            features: Vec::new(),
            current: Vec::new(),
            timed: Vec::new(),
            rare: Vec::new(),
            steps: 0,
        };
        perceptron.add_row(0);
        perceptron
    }

    /// Counts one example towards the average. Call it for each, whether it was right or wrong.
    #[inline]
    pub fn tick(&mut self) {
        self.steps += 1;
    }

    /// Moves the weights of `features` towards the class `right` and away from `wrong`.
    pub fn update(&mut self, features: &[u64], right: usize, wrong: usize) {
        self.adjust(features, &[(right, 1), (wrong, -1)]);
    }

    /// Adds each amount to the weights that `features` have for its class.
    pub fn adjust(&mut self, features: &[u64], changes: &[(usize, i16)]) {
        let step = self.steps as f32;
        for &feature in features {
            let Some(row) = self.row_of(feature) else { continue };
            for &(class, amount) in changes {
                let (current, timed) = self.weight(row, class);
                *current = current.saturating_add(amount);
                *timed += step * f32::from(amount);
            }
        }
    }

    /// About one new feature in a thousand finds its part of the index full, and has to wait.
    fn row_of(&mut self, feature: u64) -> Option<usize> {
        let row = self.rows.get(feature);
        if row != 0 {
            return Some(row as usize);
        }
        if self.features.len() > self.room {
            self.room = 2 * self.features.len();
            self.rows = Index::with_capacity(self.room * 4 / 3);
            for (row, &feature) in (1..).zip(&self.features[1..]) {
                self.rows.insert(feature, row);
            }
        }
        self.rows.insert(feature, self.features.len() as u32).then(|| self.add_row(feature))
    }

    fn add_row(&mut self, feature: u64) -> usize {
        let row = self.features.len();
        self.features.push(feature);
        self.current.resize((row + 1) * self.width, 0);
        self.timed.resize((row + 1) * self.width, 0.0);
        if self.classes > DENSE_CLASSES {
            self.rare.push(Vec::new());
        }
        row
    }

    fn weight(&mut self, row: usize, class: usize) -> (&mut i16, &mut f32) {
        if class < DENSE_CLASSES {
            let at = row * self.width + class;
            return (&mut self.current[at], &mut self.timed[at]);
        }
        let (rare, class) = (&mut self.rare[row], class as u32);
        let at = rare.iter().position(|weight| weight.class == class).unwrap_or_else(|| {
            rare.push(RareWeight { class, current: 0, timed: 0.0 });
            rare.len() - 1
        });
        let weight = &mut rare[at];
        (&mut weight.current, &mut weight.timed)
    }

    /// The averaged weights, without the weakest rows if all would take more than `bytes`.
    pub fn freeze(&self, bytes: usize) -> Weights {
        let per_step = 1.0 / self.steps.max(1) as f32;
        let average = move |current: i16, timed: f32| f32::from(current) - timed * per_step;
        Weights::new(self.classes, &self.features, bytes, |row| {
            let dense = row * self.width..row * self.width + self.classes.min(DENSE_CLASSES);
            let dense = self.current[dense.clone()].iter().zip(&self.timed[dense]);
            let rare = self.rare.get(row).into_iter().flatten();
            (dense.map(move |(&current, &timed)| average(current, timed)).enumerate()).chain(
                rare.map(move |rare| (rare.class as usize, average(rare.current, rare.timed))),
            )
        })
    }

    #[inline(always)]
    fn add_dense<const LANES: usize>(&self, rows: &[u32], scores: &mut [i32]) {
        let (chunks, stride) = (self.current.as_chunks::<LANES>().0, self.width / LANES);
        for (chunk, scores) in scores.chunks_mut(LANES).take(stride).enumerate() {
            let mut sums = [0; LANES];
            for &row in rows {
                let weights = &chunks[row as usize * stride + chunk];
                (0..LANES).for_each(|lane| sums[lane] += i32::from(weights[lane]));
            }
            scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += sum);
        }
    }
}

/// Scores by the current weights, not their average.
impl Scorer for Perceptron {
    type Key = u64;

    fn classes(&self) -> usize {
        self.classes
    }

    #[inline(always)]
    fn key(&self, feature: u64) -> u64 {
        feature
    }

    #[inline(always)]
    fn prefetch(&self, feature: u64) {
        self.rows.prefetch(feature);
    }

    #[inline(always)]
    fn add(&self, features: &[u64], scores: &mut [i32]) {
        for features in features.chunks(64) {
            let mut rows = [0; 64];
            let rows = &mut rows[..features.len()];
            features.iter().for_each(|&feature| self.rows.prefetch(feature));
            for (row, &feature) in rows.iter_mut().zip(features) {
                *row = self.rows.get(feature);
            }
            if self.width == 4 {
                self.add_dense::<4>(rows, scores);
            } else {
                self.add_dense::<16>(rows, scores);
            }
            for rare in rows.iter().filter_map(|&row| self.rare.get(row as usize)) {
                for weight in rare {
                    scores[weight.class as usize] += i32::from(weight.current);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec;
    use crate::learn::best;
    use crate::lexicon::mix;

    fn features(class: usize) -> [u64; 3] {
        [mix(0, 0), mix(1, class as u64 % 7), mix(2, class as u64)]
    }

    fn predict(scorer: &impl Scorer, class: usize) -> usize {
        let mut scores = Vec::new();
        scorer.score(&features(class), &mut scores);
        best(&scores)
    }

    #[test]
    fn stored_weights_keep_what_was_learnt_for_any_number_of_classes() {
        for classes in [1, 2, 4, 5, 33, 128, 300] {
            let mut perceptron = Perceptron::new(classes);
            for class in (0..classes).cycle().take(40 * classes) {
                let guess = predict(&perceptron, class);
                if guess != class {
                    perceptron.update(&features(class), class, guess);
                }
                perceptron.tick();
            }
            let bytes = codec::to_bytes(&perceptron.freeze(usize::MAX)).unwrap();
            let weights: Weights = codec::from_bytes(&bytes).unwrap();
            assert!((0..classes).all(|class| predict(&weights, class) == class), "{classes}");
        }
    }

    #[test]
    fn weights_are_averaged_and_the_weakest_are_pruned() {
        let (early, late) = (mix(0, 1), mix(0, 2));
        let mut perceptron = Perceptron::new(20);
        perceptron.update(&[early], 3, 0);
        (0..3).for_each(|_| perceptron.tick());
        perceptron.update(&[late], 3, 0);
        perceptron.tick();
        let weight = |weights: &Weights, feature| {
            let mut scores = Vec::new();
            weights.score(&[feature], &mut scores);
            scores[3] as f32 * weights.unit()
        };
        let (whole, pruned) = (perceptron.freeze(usize::MAX), perceptron.freeze(60));
        assert!((weight(&whole, early) - 1.0).abs() < 0.01);
        assert!((weight(&whole, late) - 0.25).abs() < 0.01);
        assert_eq!([weight(&pruned, early), weight(&pruned, late)], [weight(&whole, early), 0.0]);
    }
}
