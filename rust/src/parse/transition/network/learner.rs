//! Training the network by AdaGrad with one step size a row, and freezing it into integers.

use bytemuck::Zeroable;
use rand::RngExt;

use super::inputs::{self, HEAD_PLACES, LINK_FEATURES, PLACES, STATE_FEATURES, STATE_VALUES};
use super::vector::{Bytes, Floats, HIDDEN, Shorts, Vector};
use super::{Activity, FeatureCounts, FrozenNetwork, Network};
use crate::learn::{Rng, seeded};
use crate::math::{add_scaled, sigmoid, softmax};
use crate::parse::transition::guide::{Guide, Learner, NewArc, move_probabilities};
use crate::parse::transition::state::{Link, State};
use crate::parse::transition::words::Word;

const INPUT_RATE: f32 = 1.0;
const OUTPUT_RATE: f32 = 1.0;
/// The squared gradient that every row starts with, which keeps its first steps small.
const INERTIA: f32 = 100.0;
const UNIT_DROPOUT: f32 = 0.05;

const FEATURE_DROPOUT: f32 = 0.15;
/// Smaller errors are not worth an update.
const SMALLEST_ERROR: f32 = 0.01;
/// A network is surer of the trees that it learnt from than it should be of new ones.
const SHARPNESS: f32 = 0.6;
const SPREAD: f32 = 0.2;
/// Lowering can undo a false alarm, but not a miss.
const LIFTED_WEIGHT: f32 = 2.0;

/// What happened in a sentence, to be replayed backwards.
enum Event {
    Scored { places: [usize; PLACES], rows: [usize; STATE_FEATURES], gradient: Option<usize> },
    Attached { head: usize, numbers: [u32; LINK_FEATURES] },
}

pub struct NetworkLearner {
    network: Network<Floats>,
    activity: Activity<Floats>,
    /// The summed squared gradients of each feature, state row and output row.
    squares: [Vec<f32>; 3],
    events: Vec<Event>,
    /// Of the hidden layer's inputs, for the states that were wrong.
    gradients: Vec<Floats>,
    /// Any stretch of it is a dropout mask for the hidden layer.
    masks: Vec<f32>,
    rate: f32,
    rng: Rng,
}

/// AdaGrad's step for a gradient with this squared length.
#[inline(always)]
fn step(squares: &mut f32, square: f32, rate: f32) -> f32 {
    *squares += square;
    -rate / squares.sqrt()
}

impl NetworkLearner {
    pub fn new(counts: FeatureCounts, labels: usize, seed: u64) -> Self {
        let ((numbers, features), mut rng) = (counts.numbered(), seeded(!seed));
        let mut random = |rows: usize, spread: f32| -> Vec<Floats> {
            let mut row = || Floats(std::array::from_fn(|_| rng.random_range(-spread..spread)));
            (0..rows).map(|_| row()).collect()
        };
        let network = Network {
            numbers,
            features: vec![Floats::zeroed(); (features + 1) * PLACES],
            states: random(STATE_FEATURES * STATE_VALUES, SPREAD / 4.0),
            outputs: random(3 + 2 * (labels + 1), SPREAD),
            unit: 1.0,
        };
        Self {
            squares: [features + 1, network.states.len(), network.outputs.len()]
                .map(|rows| vec![INERTIA; rows]),
            network,
            activity: Activity::default(),
            events: Vec::new(),
            gradients: Vec::new(),
            masks: (0..4096)
                .map(|_| f32::from(!rng.random_bool(UNIT_DROPOUT.into())) / (1.0 - UNIT_DROPOUT))
                .collect(),
            rate: 1.0,
            rng,
        }
    }

    pub fn freeze(self) -> FrozenNetwork {
        let Network { numbers, features, states, outputs, .. } = self.network;
        let largest = |rows: &[Floats]| {
            rows.iter().flat_map(|row| row.0).fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs()))
        };
        // The few state rows hold the largest weights, and get 16 bits so that the unit stays fine.
        let input_unit = (largest(&features) / 127.0).max(largest(&states) / 1023.0);
        let output_unit = largest(&outputs) / 1023.0;
        let bytes = |row: &Floats| Bytes(row.0.map(|x| (x / input_unit).round() as i8));
        let shorts = |rows: Vec<Floats>, unit: f32| {
            rows.iter().map(|row| Shorts(row.0.map(|x| (x / unit).round() as i16))).collect()
        };
        Network {
            numbers,
            features: features.iter().map(bytes).collect(),
            states: shorts(states, input_unit),
            outputs: shorts(outputs, output_unit),
            unit: input_unit * output_unit * SHARPNESS,
        }
    }

    /// Corrects an output of the latest state, which was too high by `error`.
    #[inline(always)]
    fn correct(&mut self, row: usize, error: f32) {
        if error.abs() < SMALLEST_ERROR {
            return;
        }
        let Some(Event::Scored { gradient, .. }) = self.events.last_mut() else { return };
        let at = *gradient.get_or_insert_with(|| {
            self.gradients.push(Floats::zeroed());
            self.gradients.len() - 1
        });
        let (hidden, weights) = (&self.activity.hidden, &mut self.network.outputs[row]);
        for unit in 0..HIDDEN {
            self.gradients[at].0[unit] +=
                if hidden.0[unit] > 0.0 { error * weights.0[unit] } else { 0.0 };
        }
        let square = error * error * hidden.dot(hidden);
        let step = step(&mut self.squares[2][row], square, self.rate * OUTPUT_RATE);
        add_scaled(&mut weights.0, step * error, &hidden.0);
    }

    #[inline(always)]
    fn drop_out(numbers: &mut [u32], rng: &mut Rng) {
        for (number, chance) in numbers.iter_mut().zip(rng.random::<u64>().to_le_bytes()) {
            *number *= u32::from(f32::from(chance) >= 256.0 * FEATURE_DROPOUT);
        }
    }
}

impl Guide for NetworkLearner {
    #[inline(always)]
    fn begin(&mut self, words: &[Word]) {
        self.network.look_up(&mut self.activity, words);
        self.activity.words.iter_mut().for_each(|numbers| Self::drop_out(numbers, &mut self.rng));
        self.network.sum_words(&mut self.activity);
    }

    #[inline(always)]
    fn score_moves(&mut self, state: &State, words: &[Word]) -> [f32; 3] {
        let (places, rows) = (inputs::places(state), inputs::state_rows(state, words));
        self.events.push(Event::Scored { places, rows, gradient: None });
        self.network.activate(&mut self.activity, places, rows);
        let mask = &self.masks[self.rng.random_range(0..self.masks.len() - HIDDEN)..];
        self.activity.hidden.0.iter_mut().zip(mask).for_each(|(unit, kept)| *unit *= kept);
        self.network.moves(&self.activity)
    }

    #[inline(always)]
    fn score_labels(&mut self, arc: NewArc, scores: &mut Vec<f32>) -> f32 {
        self.network.labels(&self.activity, arc, scores)
    }

    #[inline(always)]
    fn attached(&mut self, words: &[Word], link: Link, label: usize) {
        let mut numbers = self.network.number(inputs::link_features(words, link, label));
        Self::drop_out(&mut numbers, &mut self.rng);
        self.events.push(Event::Attached { head: link.head, numbers });
        self.network.sum_link(&mut self.activity, link.head, numbers);
    }
}

impl Learner for NetworkLearner {
    #[inline(always)]
    fn learn_moves(&mut self, scores: [f32; 3], legal: [bool; 3], right: [bool; 3]) {
        let [believed, wanted] =
            [move_probabilities(scores, legal), move_probabilities(scores, right)];
        for row in 0..3 {
            self.correct(row, believed[row] - wanted[row]);
        }
    }

    #[inline(always)]
    fn learn_label(&mut self, arc: NewArc, scores: &mut [f32], right: usize, lifted: (f32, bool)) {
        let first = self.network.lifted_row(arc.link);
        softmax(scores);
        for (at, (&label, &believed)) in arc.labels.iter().zip(&*scores).enumerate() {
            self.correct(first + 1 + usize::from(label), believed - f32::from(at == right));
        }
        let believed = sigmoid(lifted.0);
        self.correct(first, if lifted.1 { LIFTED_WEIGHT * (believed - 1.0) } else { believed });
    }

    /// Going backwards, a dependent's features get the gradient of just the states that saw them.
    #[inline(always)]
    fn finish(&mut self, done: f32) {
        let Self { network, activity, squares: [feature_squares, state_squares, _], .. } = self;
        let rate = self.rate * INPUT_RATE;
        // The sums are not needed again, so their memory takes their gradients.
        let gradients = &mut activity.sums[..activity.words.len()];
        gradients.fill([Floats::zeroed(); PLACES]);
        // For each word and place, the summed squares of what its gradient is made of.
        let mut squares = vec![[0.0; PLACES]; gradients.len()];
        for event in self.events.drain(..).rev() {
            match event {
                Event::Scored { places, rows, gradient: Some(at) } => {
                    let gradient = &self.gradients[at];
                    let square = gradient.dot(gradient);
                    for (place, word) in places.into_iter().enumerate() {
                        gradients[word][place].add(gradient);
                        squares[word][place] += square;
                    }
                    for row in rows {
                        add_scaled(
                            &mut network.states[row].0,
                            step(&mut state_squares[row], square, rate),
                            &gradient.0,
                        );
                    }
                }
                Event::Scored { .. } => {}
                Event::Attached { head, numbers } => {
                    let update = (&gradients[head], &squares[head][..HEAD_PLACES]);
                    update_features(&mut network.features, feature_squares, &numbers, update, rate);
                }
            }
        }
        for (word, numbers) in activity.words.iter().enumerate() {
            let update = (&gradients[word], &squares[word][..]);
            update_features(&mut network.features, feature_squares, numbers, update, rate);
        }
        self.gradients.clear();
        self.rate = (2.0 * (1.0 - done)).min(1.0);
    }
}

#[inline(always)]
fn update_features(
    features: &mut [Floats],
    feature_squares: &mut [f32],
    numbers: &[u32],
    (gradients, squares): (&[Floats; PLACES], &[f32]),
    rate: f32,
) {
    let square = squares.iter().sum();
    for number in numbers.iter().map(|&number| number as usize).filter(|&number| number != 0) {
        let step = step(&mut feature_squares[number], square, rate);
        for place in 0..squares.len() {
            if squares[place] > 0.0 {
                add_scaled(&mut features[number * PLACES + place].0, step, &gradients[place].0);
            }
        }
    }
}
