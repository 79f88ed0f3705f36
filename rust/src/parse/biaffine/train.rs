//! Training. Each batch is dealt into the same shards whatever the number of threads, so the
//! result depends on the seed alone.

use rand::RngExt;

use super::batches::{Example, batches};
use super::encoder::Encoder;
use super::heads::{self, Answers, Target};
use super::inputs::{Batch, Inputs, Piece, visible};
use super::{Architecture, Biaffine, Config, Settings, Vocabulary};
use crate::corpus::Corpus;
use crate::error::{Result, ensure};
use crate::learn::{Sources, seeded};
use crate::nn::{
    Adam, Dense, Dropout, Embedding, HalfMatrix, Matrix, Named, RowOptimizer, StoredEmbedding,
};
use crate::parallel;
use crate::scheme::Scheme;
use crate::tag::TagSet;
use crate::watch::Watch;

const SHARDS: usize = 2;
const LEARNING_RATE: f32 = 0.01;
/// The share of the steps in which the learning rate rises. It then falls straight to nothing.
const WARM_UP: f32 = 0.04;
/// The share of units dropped in the input vector.
const INPUT_DROPOUT: f32 = 0.2;
/// How often a word loses its own embedding, and each of its vectors.
const WORD_DROPOUT: f32 = 0.5;
const VECTOR_DROPOUT: f32 = 0.1;

impl Biaffine {
    /// Learns to parse, and to correct the tags of `guesses`: the words of each source as a
    /// tagger would tag unseen text. Without them it reads the sources' own tags and lemmas.
    pub fn train(
        sources: &Sources,
        guesses: Option<&[Corpus]>,
        settings: &Settings,
        watch: &Watch,
    ) -> Result<Self> {
        settings.check()?;
        let all = sources.all();
        ensure!(
            guesses.is_none_or(|guesses| guesses.len() == all.len()),
            "each source needs its guessed tags"
        );
        let seen = (0..all.len()).map(|at| visible(&all[at].trees, guesses.map(|all| &all[at])));
        let seen = seen.collect::<Result<Vec<_>>>()?;
        let architecture = design(sources, &seen, guesses.is_some(), settings)?;
        let mut rng = seeded(settings.seed);
        let mut weights = architecture.layers().map(|size| size.initial(&mut rng));
        let rows = architecture.vocabulary.features().len();
        let mut table = Matrix::zeros(rows, architecture.config.shape.input);
        if let Some(init) = settings.init {
            init.hand_over(&architecture, &mut weights, &mut table);
        }
        let trainer = Trainer::new(&architecture, sources, &seen, settings);
        trainer.run(sources, &mut weights, &mut table, watch)?;
        Self::new(architecture, StoredEmbedding::new(&table), weights.map(HalfMatrix::new))
    }

    /// Copies what this network knows into the first weights of its successor.
    fn hand_over(&self, next: &Architecture, weights: &mut Named<Matrix>, table: &mut Matrix) {
        let own = &self.architecture;
        for (name, old) in &self.weights.0 {
            let (old, new) = (old.widened(), &mut weights[name]);
            let names = [own, next].map(|one| heads::output_names(one, name));
            let [Some(before), Some(after)] = names else {
                *new = old;
                continue;
            };
            for (column, output) in after.iter().enumerate() {
                if let Some(source) = before.iter().position(|other| other == output) {
                    (0..new.rows).for_each(|row| new.row_mut(row)[column] = old.row(row)[source]);
                }
            }
        }
        for (row, feature) in next.vocabulary.features().iter().enumerate() {
            self.embedding.add_rows(own.vocabulary.row(feature).as_slice(), table.row_mut(row));
        }
    }
}

/// `seen` is what the network reads of each source.
pub(super) fn design(
    sources: &Sources,
    seen: &[Corpus],
    predicts_tags: bool,
    settings: &Settings,
) -> Result<Architecture> {
    let (gold, init) = (sources.gold(), settings.init.map(|init| &init.architecture));
    let config = Config {
        shape: init.map_or(settings.shape, |init| init.config.shape),
        predicts_tags,
        context_width: init.map_or(gold.context_width(), |init| init.config.context_width),
        scheme: Scheme::collect(&gold)?,
        tagset: TagSet::collect([&gold]),
    };
    let corpora = seen.iter().zip(sources.all().iter().map(|source| source.role));
    let vocabulary =
        Vocabulary::collect(corpora, init.map_or(&[], |init| init.vocabulary.features()))?;
    let vectors = init.map_or(&settings.vectors, |init| &init.vectors).clone();
    let architecture = Architecture::new(config, vocabulary, vectors)?;
    seen.iter().try_for_each(|corpus| architecture.check_input(corpus))?;
    Ok(architecture)
}

/// What stays fixed while the weights change.
pub(super) struct Trainer<'a> {
    architecture: &'a Architecture,
    settings: &'a Settings<'a>,
    sources: Vec<(Inputs<'a>, Answers<'a>)>,
}

impl<'a> Trainer<'a> {
    pub fn new(
        architecture: &'a Architecture,
        sources: &'a Sources,
        seen: &'a [Corpus],
        settings: &'a Settings,
    ) -> Self {
        let inputs = seen.iter().zip(sources.all());
        let inputs =
            inputs.map(|(seen, source)| Inputs::of_source(seen, source.role, architecture));
        let answers =
            sources.all().iter().map(|one| Answers::new(&one.trees, &architecture.config));
        Self { architecture, settings, sources: inputs.zip(answers).collect() }
    }

    fn run(
        self,
        sources: &Sources,
        weights: &mut Named<Matrix>,
        table: &mut Matrix,
        watch: &Watch,
    ) -> Result<()> {
        let mut rng = seeded(!self.settings.seed);
        let batches = batches(sources, self.settings, &mut rng);
        let mut layers = weights.map(|weights| Dense::new(weights, true));
        let (mut optimizers, mut row_optimizer) =
            (weights.map(Adam::new), RowOptimizer::new(table));
        let mut gradients = vec![weights.map(|one| Matrix::zeros(one.rows, one.columns)); SHARDS];
        watch.expect(batches.len());
        for (step, batch) in batches.iter().enumerate() {
            let seeds: [u64; SHARDS] = rng.random();
            let shards = gradients.iter_mut().take(batch.len()).enumerate();
            let outcomes = parallel::map(shards, |(shard, gradients)| {
                let examples = Vec::from_iter(batch.iter().skip(shard).step_by(SHARDS).copied());
                self.step((&layers, table), &examples, seeds[shard], gradients)
            });
            let progress = (step as f32 + 0.5) / batches.len() as f32;
            let rate = LEARNING_RATE
                * self.settings.learning_rate_scale
                * (progress / WARM_UP).min(1.0 - progress);
            // For each layer, its gradient from each shard.
            let mut parts = weights.map(|_| Vec::new());
            for shard in &mut gradients {
                parts
                    .values_mut()
                    .zip(shard.values_mut())
                    .for_each(|(parts, part)| parts.push(part));
            }
            let updates = weights.values_mut().zip(optimizers.values_mut()).zip(parts.values_mut());
            let update_layers = || {
                parallel::map(
                    updates.zip(layers.values_mut()),
                    |(((weights, adam), parts), layer)| {
                        adam.step(weights, parts, rate);
                        *layer = Dense::new(weights, true);
                    },
                )
            };
            let update_table = || {
                for (_, batch, d_embeddings) in &outcomes {
                    for row in 0..d_embeddings.rows {
                        row_optimizer.add(batch.features(row), d_embeddings.row(row));
                    }
                }
                row_optimizer.step(table, rate);
            };
            parallel::join(update_table, update_layers);
            watch.advance(1)?;
        }
        Ok(())
    }

    /// Adds the gradient of the loss on these examples to `gradients`. Returns the loss, the
    /// batch, and the gradient of each of its rows' sum of embeddings.
    pub fn step(
        &self,
        (layers, embedding): (&Named<Dense>, &Matrix),
        examples: &[Example],
        seed: u64,
        gradients: &mut Named<Matrix>,
    ) -> (f32, Batch, Matrix) {
        let mut rng = seeded(seed);
        let inputs = examples.iter().map(|one| (&self.sources[one.source].0, one.sentence));
        let mut batch = Batch::new(&Vec::from_iter(inputs), |piece| {
            let rate = match piece {
                Piece::Word => WORD_DROPOUT,
                Piece::Feature => self.settings.feature_dropout,
                Piece::Tags => self.settings.tag_dropout,
                Piece::Vector => VECTOR_DROPOUT,
            };
            rng.random::<f32>() >= rate
        });
        let [of_vectors, of_input, above] = [INPUT_DROPOUT, INPUT_DROPOUT, self.settings.dropout]
            .map(|rate| Dropout { rate, seed: rng.random() });
        of_vectors.apply(&mut batch.vectors, &batch.sentences);
        let targets = Vec::from_iter(examples.iter().zip(&batch.sentences).map(|(one, rows)| {
            let answers = &self.sources[one.source].1;
            Target { answers, words: answers.corpus.sentence(one.sentence), rows: rows.clone() }
        }));
        let encoder =
            Encoder { shape: &self.architecture.config.shape, layers, embedding, batch: &batch };
        let (states, tape) = encoder.forward([of_input, above]);
        let (loss, d_states) =
            heads::learn((self.architecture, layers), &states, &targets, above, gradients);
        let d_embeddings = encoder.backward(tape, d_states, gradients);
        (loss, batch, d_embeddings)
    }
}
