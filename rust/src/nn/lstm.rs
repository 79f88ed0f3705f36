//! One direction of an LSTM layer, run over a batch of sentences in step.

use std::ops::Range;

use super::{Dense, Matrix};
use crate::math::{add, sigmoid, tanh};
use crate::simd::vectorized;

/// Stops a gradient from exploding along a long sentence.
const GRADIENT_LIMIT: f32 = 5.0;

/// Sentences are runs of rows, longest first, so those still running are always the first ones.
#[derive(Clone, Copy)]
pub struct Lstm<'a> {
    pub input: &'a Dense,
    pub recurrent: &'a Dense,
    pub sentences: &'a [Range<usize>],
    pub reversed: bool,
}

/// What the forward pass leaves behind, a row for each row of the input.
pub struct Trace {
    pub output: Matrix,
    /// Input, forget and output gates, and the candidate, after squashing.
    gates: Matrix,
    cells: Matrix,
}

#[inline(always)]
fn quarters(row: &mut [f32]) -> [&mut [f32]; 4] {
    let units = row.len() / 4;
    let (first, rest) = row.split_at_mut(units);
    let (second, rest) = rest.split_at_mut(units);
    let (third, rest) = rest.split_at_mut(units);
    [first, second, third, &mut rest[..units]]
}

impl Lstm<'_> {
    fn units(&self) -> usize {
        self.recurrent.forward.columns() / 4
    }

    fn steps(&self) -> Range<usize> {
        0..self.sentences[0].len()
    }

    fn running(&self, step: usize) -> usize {
        self.sentences.partition_point(|rows| rows.len() > step)
    }

    #[inline(always)]
    fn row(&self, sentence: usize, step: usize) -> usize {
        let rows = &self.sentences[sentence];
        if self.reversed { rows.end - 1 - step } else { rows.start + step }
    }

    /// The output alone, for prediction.
    pub fn predict(&self, input: &Matrix) -> Matrix {
        self.run(&mut self.input.apply(input.view()), |_, _| ())
    }

    /// The output, with what [`Self::backward`] needs.
    pub fn forward(&self, input: &Matrix) -> Trace {
        let mut gates = self.input.apply(input.view());
        let mut cells = Matrix::zeros(input.rows, self.units());
        let output = self.run(&mut gates, |row, cell| cells.row_mut(row).copy_from_slice(cell));
        Trace { output, gates, cells }
    }

    /// `gates` starts as the input's share of them. `record` sees each row's cell.
    fn run(&self, gates: &mut Matrix, mut record: impl FnMut(usize, &[f32])) -> Matrix {
        let units = self.units();
        let mut output = Matrix::zeros(gates.rows, units);
        let [mut state, mut memory] = [(); 2].map(|()| Matrix::zeros(self.sentences.len(), units));
        for step in self.steps() {
            let running = self.running(step);
            let recurrence = self.recurrent.apply(state.part(0..running, 0..units));
            vectorized!({
                for sentence in 0..running {
                    let row = self.row(sentence, step);
                    let (state, memory) = (state.row_mut(sentence), memory.row_mut(sentence));
                    add(gates.row_mut(row), recurrence.row(sentence));
                    advance(gates.row_mut(row), memory, state);
                    output.row_mut(row).copy_from_slice(state);
                    record(row, memory);
                }
            });
        }
        output
    }

    /// Reads the output's gradient from `d_output`, starting at `column`. Adds to the gradients of
    /// the input and recurrent weights, and returns that of the input.
    pub fn backward(
        &self,
        input: &Matrix,
        trace: Trace,
        (d_output, column): (&Matrix, usize),
        [input_gradient, recurrent_gradient]: [&mut Matrix; 2],
    ) -> Matrix {
        let (units, batch) = (self.units(), self.sentences.len());
        let Trace { output, mut gates, cells } = trace;
        let mut previous = Matrix::zeros(input.rows, units);
        let [mut d_state, mut d_memory] = [(); 2].map(|()| Matrix::zeros(batch, units));
        let mut d_step = Matrix::zeros(batch, 4 * units);
        let empty = vec![0.0; units];
        for step in self.steps().rev() {
            let running = self.running(step);
            vectorized!({
                for sentence in 0..running {
                    let row = self.row(sentence, step);
                    let mut before = empty.as_slice();
                    if step > 0 {
                        let earlier = self.row(sentence, step - 1);
                        previous.row_mut(row).copy_from_slice(output.row(earlier));
                        before = cells.row(earlier);
                    }
                    let d_state = d_state.row_mut(sentence);
                    add(d_state, &d_output.row(row)[column..]);
                    retreat(
                        gates.row_mut(row),
                        before,
                        cells.row(row),
                        d_state,
                        d_memory.row_mut(sentence),
                    );
                    d_step.row_mut(sentence).copy_from_slice(gates.row(row));
                    d_state.fill(0.0);
                }
            });
            self.recurrent.pass_back(d_step.part(0..running, 0..4 * units), &mut d_state, 0);
        }
        Dense::add_gradient(input.view(), &gates, input_gradient);
        Dense::add_gradient(previous.view(), &gates, recurrent_gradient);
        let mut d_input = Matrix::zeros(input.rows, input.columns);
        self.input.pass_back(gates.view(), &mut d_input, 0);
        d_input
    }
}

#[inline(always)]
fn advance(gates: &mut [f32], memory: &mut [f32], state: &mut [f32]) {
    let units = gates.len() / 4;
    gates[..3 * units].iter_mut().for_each(|gate| *gate = sigmoid(*gate));
    gates[3 * units..].iter_mut().for_each(|gate| *gate = tanh(*gate));
    let [admit, forget, emit, candidate] = quarters(gates);
    let (memory, state) = (&mut memory[..units], &mut state[..units]);
    for unit in 0..units {
        memory[unit] = forget[unit] * memory[unit] + admit[unit] * candidate[unit];
        state[unit] = emit[unit] * tanh(memory[unit]);
    }
}

/// Replaces the gates by their gradients, and takes `d_memory` back one step.
#[inline(always)]
fn retreat(
    gates: &mut [f32],
    before: &[f32],
    after: &[f32],
    d_state: &[f32],
    d_memory: &mut [f32],
) {
    let units = gates.len() / 4;
    let [admit, forget, emit, candidate] = quarters(gates);
    let (before, after) = (&before[..units], &after[..units]);
    let (d_state, d_memory) = (&d_state[..units], &mut d_memory[..units]);
    for unit in 0..units {
        let (i, f, o, g) = (admit[unit], forget[unit], emit[unit], candidate[unit]);
        let squashed = tanh(after[unit]);
        let d_out = d_state[unit].clamp(-GRADIENT_LIMIT, GRADIENT_LIMIT);
        let d_cell = d_memory[unit] + d_out * o * (1.0 - squashed * squashed);
        admit[unit] = d_cell * g * i * (1.0 - i);
        forget[unit] = d_cell * before[unit] * f * (1.0 - f);
        emit[unit] = d_out * squashed * o * (1.0 - o);
        candidate[unit] = d_cell * i * (1.0 - g * g);
        d_memory[unit] = d_cell * f;
    }
}
