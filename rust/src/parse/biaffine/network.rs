//! The network, forwards and backwards: a BiLSTM under biaffine scores for arcs and labels
//! (Dozat and Manning, "Deep Biaffine Attention for Neural Dependency Parsing") and tag scores.

use std::ops::Range;

use super::Shape;
use super::inputs::Batch;
use crate::learn::Rng;
use crate::math::add;
use crate::nn::{Dense, Dropout, Embedding, Lstm, Matrix, PackedMatrix, Trace, View};
use crate::parallel;
use crate::simd::vectorized;

/// The places of the layers in a list of weights. Each LSTM layer then adds four: the input and
/// recurrent weights of each direction.
const VECTORS: usize = 0;
const HIDDEN: usize = 1;
const QUERY: usize = 2;
pub const LABELS: usize = 3;
pub const TAGS: usize = 4;
const LSTM: usize = 5;

/// Each word scores these ranges of distance to its head, besides the heads themselves.
const DISTANCES: usize = 32;
const LEAK: f32 = 0.1;

#[inline(always)]
fn distance_range(word: usize, head: usize) -> usize {
    let distance = word.abs_diff(head);
    let range =
        if distance < 10 { distance } else { (4 + (distance * distance).ilog2() as usize).min(15) };
    if head == 0 { DISTANCES / 2 } else { range + usize::from(head > word) * DISTANCES / 2 }
}

impl Shape {
    pub(super) fn initial_weights(
        &self,
        vectors: usize,
        labels: usize,
        tags: usize,
        rng: &mut Rng,
    ) -> Vec<Matrix> {
        let mut weights = vec![
            Dense::initial(vectors, self.input, 0.3, rng),
            Dense::initial(2 * self.units, self.tag_columns().end, 1.0, rng),
            Dense::initial(self.arc, self.arc + DISTANCES, 0.0, rng),
            Dense::initial(3 * self.label, labels, 0.3, rng),
            Dense::initial(self.tag, tags, 0.3, rng),
        ];
        for direction in 0..2 * self.layers {
            let inputs = if direction < 2 { self.input } else { 2 * self.units };
            weights.extend(
                [inputs, self.units].map(|inputs| Dense::initial(inputs, 4 * self.units, 0.6, rng)),
            );
        }
        weights
    }

    /// The hidden layer holds, side by side, a word as dependent and as head for arcs, the same
    /// for labels, and the word for tags.
    fn arc_columns(&self) -> [Range<usize>; 2] {
        [0..self.arc, self.arc..2 * self.arc]
    }

    fn label_columns(&self) -> [Range<usize>; 2] {
        let start = 2 * self.arc;
        [start..start + self.label, start + self.label..start + 2 * self.label]
    }

    fn tag_columns(&self) -> Range<usize> {
        let start = 2 * (self.arc + self.label);
        start..start + self.tag
    }
}

pub struct Network<'a> {
    pub shape: Shape,
    pub layers: &'a [Dense],
    pub embedding: &'a dyn Embedding,
}

/// A batch that has been read, from which its scores follow.
pub struct Pass<'a> {
    network: &'a Network<'a>,
    batch: &'a Batch,
    dropout: [Dropout; 2],
    /// The input of each LSTM layer, then the output of the last.
    levels: Vec<Matrix>,
    traces: Vec<(Trace, Trace)>,
    hidden: Matrix,
    queries: Matrix,
}

/// The gradient of the loss with respect to each kind of score.
pub struct Errors {
    /// One matrix for each sentence.
    pub arcs: Vec<Matrix>,
    pub labels: Matrix,
    pub tags: Matrix,
}

impl<'a> Network<'a> {
    fn lstm(&self, batch: &'a Batch, layer: usize, backwards: bool) -> Lstm<'a> {
        let first = LSTM + 4 * layer + 2 * usize::from(backwards);
        Lstm {
            input: &self.layers[first],
            recurrent: &self.layers[first + 1],
            sentences: &batch.sentences,
            backwards,
        }
    }

    /// `dropout` is that of the input, and that of the layers above.
    pub fn read(&'a self, batch: &'a Batch, dropout: [Dropout; 2]) -> Pass<'a> {
        let mut input = self.layers[VECTORS].apply(batch.vectors.view());
        (0..input.rows)
            .for_each(|row| self.embedding.add_rows(batch.features(row), input.row_mut(row)));
        dropout[0].apply(&mut input, &batch.sentences);
        let (mut levels, mut traces) = (vec![input], Vec::new());
        for layer in 0..self.shape.layers {
            let input = &levels[layer];
            let run = |backwards| self.lstm(batch, layer, backwards).run(input);
            let both = parallel::join(|| run(false), || run(true));
            let mut output = Matrix {
                rows: input.rows,
                columns: 2 * self.shape.units,
                values: Vec::with_capacity(input.rows * 2 * self.shape.units),
            };
            for row in 0..input.rows {
                output.values.extend_from_slice(both.0.output.row(row));
                output.values.extend_from_slice(both.1.output.row(row));
            }
            // A short cut past each upper layer. One from the embeddings costs 2 LAS.
            if layer > 0 {
                add(&mut output.values, &input.values);
            }
            dropout[1].at(layer).apply(&mut output, &batch.sentences);
            levels.push(output);
            traces.push(both);
        }
        let mut hidden = self.layers[HIDDEN].apply(levels[self.shape.layers].view());
        vectorized!({
            hidden
                .values
                .iter_mut()
                .for_each(|value| *value *= if *value > 0.0 { 1.0 } else { LEAK });
        });
        dropout[1].apply(&mut hidden, &batch.sentences);
        let [dependents, _] = self.shape.arc_columns();
        let queries = self.layers[QUERY].apply(hidden.part(0..hidden.rows, dependents));
        Pass { network: self, batch, dropout, levels, traces, hidden, queries }
    }
}

impl Pass<'_> {
    fn columns(&self, columns: Range<usize>) -> View<'_> {
        self.hidden.part(0..self.hidden.rows, columns)
    }

    /// A row for each word of the sentence, and a column for each head.
    pub fn arc_scores(&self, rows: Range<usize>) -> Matrix {
        let (shape, words) = (self.network.shape, rows.start + 1..rows.end);
        let mut scores = Matrix::zeros(words.len(), rows.len());
        for (word, row) in (1..).zip(words.clone()) {
            let (bias, scores) = (&self.queries.row(row)[shape.arc..], scores.row_mut(word - 1));
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(head, score)| *score = bias[distance_range(word, head)]);
            scores[word] = -1e4;
        }
        let [_, heads] = shape.arc_columns();
        PackedMatrix::new(self.hidden.part(rows, heads).transposed())
            .add_product(self.queries.part(words, 0..shape.arc), scores.at(0, 0));
        scores
    }

    /// Both ends of each arc and their product: a biaffine score with diagonal matrices.
    fn arc_features(&self, arcs: &[[usize; 2]]) -> Matrix {
        let [as_dependent, as_head] = self.network.shape.label_columns();
        let columns = 3 * self.network.shape.label;
        let mut values = Vec::with_capacity(arcs.len() * columns);
        for &[word, head] in arcs {
            let (word, head) = (
                &self.hidden.row(word)[as_dependent.clone()],
                &self.hidden.row(head)[as_head.clone()],
            );
            values.extend_from_slice(word);
            values.extend_from_slice(head);
            values.extend(word.iter().zip(head).map(|(word, head)| word * head));
        }
        Matrix { rows: arcs.len(), columns, values }
    }

    /// A row for each arc, which is given as the rows of its dependent and its head.
    pub fn label_scores(&self, arcs: &[[usize; 2]]) -> Matrix {
        self.network.layers[LABELS].apply(self.arc_features(arcs).view())
    }

    pub fn tag_scores(&self) -> Matrix {
        self.network.layers[TAGS].apply(self.columns(self.network.shape.tag_columns()))
    }

    /// Adds to the gradient of each layer, and returns that of each row's sum of embeddings.
    /// `arcs` are those whose labels were scored.
    pub fn learn(
        mut self,
        arcs: &[[usize; 2]],
        errors: &Errors,
        gradients: &mut [Matrix],
    ) -> Matrix {
        let Network { shape, layers, .. } = *self.network;
        let mut d_hidden = Matrix::zeros(self.hidden.rows, self.hidden.columns);
        Dense::add_gradient(self.columns(shape.tag_columns()), &errors.tags, &mut gradients[TAGS]);
        layers[TAGS].pass_back(errors.tags.view(), &mut d_hidden, shape.tag_columns().start);
        self.learn_labels(arcs, &errors.labels, &mut d_hidden, &mut gradients[LABELS]);
        self.learn_arcs(&errors.arcs, &mut d_hidden, &mut gradients[QUERY]);
        self.dropout[1].apply(&mut d_hidden, &self.batch.sentences);
        vectorized!({
            for (error, &value) in d_hidden.values.iter_mut().zip(&self.hidden.values) {
                *error *= if value > 0.0 { 1.0 } else { LEAK };
            }
        });
        let top = &self.levels[shape.layers];
        Dense::add_gradient(top.view(), &d_hidden, &mut gradients[HIDDEN]);
        let mut d_level = Matrix::zeros(top.rows, top.columns);
        layers[HIDDEN].pass_back(d_hidden.view(), &mut d_level, 0);
        for (layer, traces) in std::mem::take(&mut self.traces).into_iter().enumerate().rev() {
            self.dropout[1].at(layer).apply(&mut d_level, &self.batch.sentences);
            let learn = |backwards, trace, gradients| {
                let d_output = (&d_level, usize::from(backwards) * shape.units);
                self.network.lstm(self.batch, layer, backwards).learn(
                    &self.levels[layer],
                    trace,
                    d_output,
                    gradients,
                )
            };
            let [forward, backward, ..] = gradients[LSTM + 4 * layer..].as_chunks_mut().0 else {
                unreachable!("each LSTM layer has four matrices")
            };
            let (mut d_input, other) = parallel::join(
                || learn(false, traces.0, forward),
                || learn(true, traces.1, backward),
            );
            add(&mut d_input.values, &other.values);
            if layer > 0 {
                add(&mut d_input.values, &d_level.values);
            }
            d_level = d_input;
        }
        self.dropout[0].apply(&mut d_level, &self.batch.sentences);
        Dense::add_gradient(self.batch.vectors.view(), &d_level, &mut gradients[VECTORS]);
        d_level
    }

    fn learn_labels(
        &self,
        arcs: &[[usize; 2]],
        errors: &Matrix,
        d_hidden: &mut Matrix,
        gradient: &mut Matrix,
    ) {
        let (shape, features) = (self.network.shape, self.arc_features(arcs));
        Dense::add_gradient(features.view(), errors, gradient);
        let mut d_features = Matrix::zeros(features.rows, features.columns);
        self.network.layers[LABELS].pass_back(errors.view(), &mut d_features, 0);
        for (arc, ends) in arcs.iter().enumerate() {
            let d_product = &d_features.row(arc)[2 * shape.label..];
            for (end, columns) in shape.label_columns().into_iter().enumerate() {
                let d_own = &d_features.row(arc)[end * shape.label..];
                let other = &features.row(arc)[(1 - end) * shape.label..];
                let terms = d_own.iter().zip(d_product).zip(other);
                for (sum, ((own, product), other)) in
                    d_hidden.row_mut(ends[end])[columns].iter_mut().zip(terms)
                {
                    *sum += own + product * other;
                }
            }
        }
    }

    fn learn_arcs(&self, errors: &[Matrix], d_hidden: &mut Matrix, gradient: &mut Matrix) {
        let shape = self.network.shape;
        let [dependents, heads] = shape.arc_columns();
        let mut d_queries = Matrix::zeros(self.queries.rows, self.queries.columns);
        for (rows, errors) in self.batch.sentences.iter().zip(errors) {
            let words = rows.start + 1..rows.end;
            PackedMatrix::new(self.hidden.part(rows.clone(), heads.clone()))
                .add_product(errors.view(), d_queries.at(words.start, 0));
            PackedMatrix::new(self.queries.part(words.clone(), 0..shape.arc))
                .add_product(errors.view().transposed(), d_hidden.at(rows.start, heads.start));
            for (word, row) in (1..).zip(words) {
                let d_bias = &mut d_queries.row_mut(row)[shape.arc..];
                for (head, error) in errors.row(word - 1).iter().enumerate() {
                    d_bias[distance_range(word, head)] += error;
                }
            }
        }
        Dense::add_gradient(self.columns(dependents.clone()), &d_queries, gradient);
        self.network.layers[QUERY].pass_back(d_queries.view(), d_hidden, dependents.start);
    }
}
