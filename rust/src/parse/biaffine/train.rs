//! Training. Each batch is split in two halves whatever the number of threads, so the result
//! depends on the seed alone.

use std::sync::Arc;

use rand::RngExt;

use super::attributes::Attributes;
use super::inputs::{Batch, Inputs, Vocabulary};
use super::loss::{Answers, mark};
use super::network::{LABELS, Network, TAGS};
use super::schedule::{self, Example};
use super::{NeuralParser, Settings, Stored};
use crate::classes::WordVectors;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::learn::seeded;
use crate::nn::{
    Adam, Dense, Dropout, Embedding, HalfMatrix, Matrix, RowOptimizer, StoredEmbedding,
};
use crate::parse::Lessons;
use crate::scheme::Scheme;
use crate::tag::{TagSet, Tagger, TaggerSettings};
use crate::watch::Watch;
use crate::{ensure, parallel};

const LEARNING_RATE: f32 = 0.01;

/// What stays fixed while the weights change.
struct Course<'a> {
    settings: &'a Settings,
    attributes: &'a Attributes,
    /// The gold corpus, then the silver one.
    corpora: Vec<(Inputs<'a>, Answers<'a>)>,
}

struct Outcome {
    batch: Batch,
    d_embeddings: Matrix,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the gradient check reads it"))]
    loss: f32,
}

impl Course<'_> {
    /// Adds the gradient of the loss on these examples to `gradients`.
    fn study(
        &self,
        network: &Network,
        examples: &[Example],
        seed: u64,
        gradients: &mut [Matrix],
    ) -> Outcome {
        let (settings, mut rng) = (self.settings, seeded(seed));
        let corpus = |example: &Example| &self.corpora[usize::from(example.silver)];
        let questions: Vec<_> = examples.iter().map(|one| (&corpus(one).0, one.sentence)).collect();
        let answers: Vec<_> = examples.iter().map(|one| (&corpus(one).1, one.sentence)).collect();
        let mut batch = Batch::new(&questions, Some((settings, &mut rng)));
        Dropout { rate: settings.input_dropout, seed: rng.random() }
            .apply(&mut batch.vectors, &batch.sentences);
        let dropout = [settings.input_dropout, settings.dropout]
            .map(|rate| Dropout { rate, seed: rng.random() });
        let pass = network.read(&batch, dropout);
        let marked = mark(&pass, &batch, &answers, self.attributes, !settings.given_tags);
        let d_embeddings = pass.learn(&marked.arcs, &marked.errors, gradients);
        Outcome { batch, d_embeddings, loss: marked.loss }
    }

    fn follow(
        &self,
        lessons: Lessons,
        weights: &mut [Matrix],
        table: &mut Matrix,
        watch: &Watch,
    ) -> Result<()> {
        let (settings, mut rng) = (self.settings, seeded(!self.settings.seed));
        let batches = schedule::batches(lessons, settings, &mut rng);
        let mut layers: Vec<Dense> =
            weights.iter().map(|weights| Dense::new(weights, true)).collect();
        let mut optimizers: Vec<Adam> = weights.iter().map(Adam::new).collect();
        let mut row_optimizer = RowOptimizer::new(table);
        let mut gradients = [(); 2].map(|()| zeros_like(weights));
        watch.expect(batches.len());
        for (step, batch) in batches.iter().enumerate() {
            let network = Network { shape: settings.shape, layers: &layers, embedding: table };
            let seeds: [u64; 2] = rng.random();
            let outcomes = parallel::map(gradients.iter_mut().enumerate(), |(half, gradients)| {
                let examples: Vec<Example> = batch.iter().skip(half).step_by(2).copied().collect();
                (!examples.is_empty())
                    .then(|| self.study(&network, &examples, seeds[half], gradients))
            });
            let rate = LEARNING_RATE * settings.pace * schedule::rate(step, batches.len());
            let [first, second] = &mut gradients;
            let matrices =
                weights.iter_mut().zip(&mut optimizers).zip(first.iter_mut().zip(second));
            let update_layers = || {
                parallel::map(matrices, |((weights, optimizer), gradients)| {
                    optimizer.step(weights, gradients.into(), rate);
                    Dense::new(weights, true)
                })
            };
            let update_table = || {
                for Outcome { batch, d_embeddings, .. } in outcomes.iter().flatten() {
                    (0..d_embeddings.rows).for_each(|row| {
                        row_optimizer.add(batch.features(row), d_embeddings.row(row))
                    });
                }
                row_optimizer.step(table, rate);
            };
            layers = parallel::join(update_table, update_layers).1;
            watch.advance(1)?;
        }
        Ok(())
    }
}

fn zeros_like(weights: &[Matrix]) -> Vec<Matrix> {
    weights.iter().map(|weights| Matrix::zeros(weights.rows, weights.columns)).collect()
}

/// Copies the columns of the outputs that both layers have.
fn copy_outputs<T: PartialEq>((from, old): (&Matrix, &[T]), (to, new): (&mut Matrix, &[T])) {
    for (column, name) in new.iter().enumerate() {
        if let Some(source) = old.iter().position(|other| other == name) {
            (0..to.rows).for_each(|row| to.row_mut(row)[column] = from.row(row)[source]);
        }
    }
}

/// The perceptron tagger, and the gold and silver words with the tags that it would give unseen
/// text. The network reads these and corrects them, which beats its own tagging alone.
fn first_guesses(
    lessons: Lessons,
    settings: &Settings,
    watch: &Watch,
) -> Result<(Option<Tagger>, Vec<Corpus>)> {
    let Lessons { gold, silver } = lessons;
    if settings.given_tags {
        return Ok((None, [gold].into_iter().chain(silver).cloned().collect()));
    }
    let (alone, settings) = (
        Lessons { gold, silver: None },
        TaggerSettings { seed: settings.seed, bytes: 3 << 19, ..Default::default() },
    );
    let (tagger, held_out) = parallel::join(
        || Tagger::train(alone, &settings, watch),
        || Tagger::jackknife(alone, &settings, watch),
    );
    let tagger = tagger?;
    let mut seen = vec![super::with_tags_of(gold, held_out?)];
    if let Some(silver) = silver {
        seen.push(super::with_tags_of(silver, tagger.tag(&silver.stripped(), watch)?));
    }
    Ok((Some(tagger), seen))
}

impl NeuralParser {
    /// Learns to tag and parse. With `earlier`, training starts from that parser's weights and
    /// keeps its shape and word vectors; new words, tags and labels are added.
    pub fn train(
        lessons: Lessons,
        vectors: Option<Arc<WordVectors>>,
        earlier: Option<&NeuralParser>,
        settings: &Settings,
        watch: &Watch,
    ) -> Result<Self> {
        let Lessons { gold, silver } = lessons;
        let shape = earlier.map_or(settings.shape, |earlier| earlier.stored.shape);
        let settings = &Settings { shape, ..settings.clone() };
        ensure!(
            [
                shape.input,
                shape.units,
                shape.layers,
                shape.arc,
                shape.label,
                shape.tag,
                settings.batch_words
            ]
            .iter()
            .all(|&size| size > 0),
            "the network's sizes must be above 0"
        );
        let vectors = earlier.map_or(vectors, |earlier| earlier.stored.vectors.clone());
        let context_width =
            earlier.map_or(gold.context_width(), |earlier| earlier.stored.context_width);
        [gold]
            .into_iter()
            .chain(silver)
            .try_for_each(|corpus| super::check_input(corpus, context_width))?;
        let (scheme, tagset) = (Scheme::collect(lessons)?, TagSet::collect([gold]));
        let attributes = Attributes::new(&tagset);
        let (tagger, seen) = first_guesses(lessons, settings, &watch.aside())?;
        let known = earlier.map_or(&[][..], |earlier| earlier.stored.vocabulary.features());
        let vocabulary = Vocabulary::collect(&seen[0], seen.get(1), known);

        let dense_width = vectors.as_ref().map_or(0, |vectors| vectors.width()) + context_width;
        let mut rng = seeded(settings.seed);
        let mut weights = shape.initial_weights(
            dense_width,
            scheme.labels.len(),
            attributes.outputs.len(),
            &mut rng,
        );
        let mut table = Matrix::zeros(vocabulary.features().len(), shape.input);
        if let Some(earlier) = earlier {
            for (place, (old, new)) in earlier.stored.weights.iter().zip(&mut weights).enumerate() {
                match (place, old.widened()) {
                    (LABELS, old) => {
                        copy_outputs((&old, &earlier.stored.scheme.labels), (new, &scheme.labels))
                    }
                    (TAGS, old) => copy_outputs(
                        (&old, &earlier.attributes.outputs),
                        (new, &attributes.outputs),
                    ),
                    (_, old) => *new = old,
                }
            }
            for (row, feature) in vocabulary.features().iter().enumerate() {
                earlier
                    .stored
                    .embedding
                    .add_rows(earlier.index.get(feature).copied().as_slice(), table.row_mut(row));
            }
        }

        let index = vocabulary.index();
        let corpora = [gold].into_iter().chain(silver).zip(&seen).map(|(corpus, seen)| {
            (Inputs::new(seen, &index, vectors.as_deref()), Answers::new(corpus, &scheme, &tagset))
        });
        Course { settings, attributes: &attributes, corpora: corpora.collect() }.follow(
            lessons,
            &mut weights,
            &mut table,
            watch,
        )?;
        Ok(Self::from(Stored {
            shape,
            tagger,
            context_width,
            scheme,
            tagset,
            vocabulary,
            vectors,
            embedding: StoredEmbedding::new(&table),
            weights: weights.iter().map(HalfMatrix::new).collect(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::biaffine::Shape;
    use crate::planted;

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = seeded(3);
        let mut gold = planted::treebank(3, 1);
        gold.context = Some(Arc::new(Matrix::uniform(gold.word_count(), 3, 1.0, &mut rng).values));
        let lessons = Lessons { gold: &gold, silver: None };
        let shape = Shape { input: 5, units: 4, layers: 2, arc: 3, label: 3, tag: 4 };
        let settings = Settings { shape, epochs: Some(1), ..Settings::default() };
        let (scheme, tagset) = (Scheme::collect(lessons).unwrap(), TagSet::collect([&gold]));
        let attributes = Attributes::new(&tagset);
        let vocabulary = Vocabulary::collect(&gold, None, &[]);
        let corpus =
            (Inputs::new(&gold, &vocabulary.index(), None), Answers::new(&gold, &scheme, &tagset));
        let course = Course { settings: &settings, attributes: &attributes, corpora: vec![corpus] };
        let examples = schedule::batches(lessons, &settings, &mut rng).remove(0);

        // The last matrix is the table of embeddings.
        let mut all =
            shape.initial_weights(3, scheme.labels.len(), attributes.outputs.len(), &mut rng);
        all.push(Matrix::zeros(vocabulary.features().len(), shape.input));
        all.iter_mut().for_each(|matrix| {
            *matrix = Matrix::uniform(matrix.rows, matrix.columns, 0.7, &mut rng)
        });
        let study = |all: &[Matrix]| {
            let (table, weights) = all.split_last().unwrap();
            let layers: Vec<_> = weights.iter().map(|weights| Dense::new(weights, true)).collect();
            let mut gradients = zeros_like(all);
            let outcome = course.study(
                &Network { shape, layers: &layers, embedding: table },
                &examples,
                5,
                &mut gradients,
            );
            for row in 0..outcome.d_embeddings.rows {
                for &feature in outcome.batch.features(row) {
                    let sum = gradients[weights.len()].row_mut(feature as usize);
                    crate::math::add(sum, outcome.d_embeddings.row(row));
                }
            }
            (outcome.loss, gradients)
        };
        let gradients = study(&all).1;
        for (place, gradient) in gradients.iter().enumerate() {
            let (mut error, mut size) = (0.0, 0.0);
            for (cell, &expected) in gradient.values.iter().enumerate() {
                let [above, below] = [0.005, -0.005].map(|change| {
                    let mut moved = all.clone();
                    moved[place].values[cell] += change;
                    study(&moved).0
                });
                error += ((above - below) / 0.01 - expected).abs();
                size += expected.abs();
            }
            assert!(error < 0.03 * size, "matrix {place}: {error} of {size}");
        }
    }
}
