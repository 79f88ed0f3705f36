//! The parsers and ensembles.

use pyo3::prelude::*;

use super::classes::PyWordVectors;
use super::corpus::PyCorpus;
use super::job::{Job, guarded};
use super::rules::PyRules;
use super::tag::PyTagger;
use crate::corpus::Corpus;
use crate::learn::Sources;
use crate::parse::biaffine::{Biaffine, Settings, Shape};
use crate::parse::graph::{self, GraphParser};
use crate::parse::transition::{self, TransitionParser};
use crate::store::v1;

stored_class!(PyTransitionParser(TransitionParser) as "TransitionParser" {
    #[staticmethod]
    #[pyo3(signature = (job, sources, *, seed, epochs=None, lemmas=false, reverse=false, hidden=false))]
    fn train(
        py: Python<'_>, job: &Job, sources: Sources,
        seed: u64, epochs: Option<usize>, lemmas: bool, reverse: bool, hidden: bool,
    ) -> PyResult<Self> {
        let settings = transition::Settings { seed, epochs, lemmas, reverse, hidden };
        Ok(job.run(py, |watch| TransitionParser::train(&sources, &settings, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, scored=false, rules=None))]
    fn parse(
        &self, py: Python<'_>, job: &Job, corpus: &PyCorpus, scored: bool, rules: Option<&PyRules>,
    ) -> PyResult<PyCorpus> {
        let rules = rules.map(|rules| &*rules.0);
        job.annotate(py, corpus, |corpus, watch| self.0.parse(corpus, rules, scored, watch))
    }
});

stored_class!(PyGraphParser(GraphParser) as "GraphParser" {
    #[staticmethod]
    #[pyo3(signature = (job, sources, *, seed, epochs=None, lemmas=false))]
    fn train(
        py: Python<'_>, job: &Job, sources: Sources, seed: u64, epochs: Option<usize>, lemmas: bool,
    ) -> PyResult<Self> {
        let settings = graph::Settings { seed, epochs, lemmas };
        Ok(job.run(py, |watch| GraphParser::train(&sources, &settings, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, scored=false, rules=None))]
    fn parse(
        &self, py: Python<'_>, job: &Job, corpus: &PyCorpus, scored: bool, rules: Option<&PyRules>,
    ) -> PyResult<PyCorpus> {
        let rules = rules.map(|rules| &*rules.0);
        job.annotate(py, corpus, |corpus, watch| self.0.parse(corpus, rules, scored, watch))
    }
});

stored_class!(PyBiaffine(Biaffine) as "Biaffine" {
    #[staticmethod]
    #[pyo3(signature = (
        job, sources, guesses, *, seed, vectors=None, init=None, epochs=None, epoch_scale=1.0,
        learning_rate_scale=1.0, batch_words=Settings::default().batch_words,
        input_width=Shape::default().input, units=Shape::default().units,
        dropout=Settings::default().dropout,
        feature_dropout=Settings::default().feature_dropout,
        tag_dropout=Settings::default().tag_dropout,
    ))]
    fn train(
        py: Python<'_>, job: &Job, sources: Sources, guesses: Option<Vec<PyRef<'_, PyCorpus>>>,
        seed: u64, vectors: Option<&PyWordVectors>, init: Option<&Self>,
        epochs: Option<usize>, epoch_scale: f32, learning_rate_scale: f32, batch_words: usize,
        input_width: usize, units: usize, dropout: f32, feature_dropout: f32, tag_dropout: f32,
    ) -> PyResult<Self> {
        let guesses = guesses.map(|all| Vec::from_iter(all.iter().map(|one| Corpus::clone(&one.0))));
        let (vectors, init) = (vectors.map(|vectors| vectors.0.clone()), init.map(|init| &*init.0));
        let shape = Shape { input: input_width, units, ..Shape::default() };
        let settings = Settings {
            seed, shape, vectors, init, epochs, epoch_scale, learning_rate_scale, batch_words,
            dropout, feature_dropout, tag_dropout,
        };
        Ok(job.run(py, |watch| Biaffine::train(&sources, guesses.as_deref(), &settings, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, guesses, scored=false, rules=None))]
    fn parse(
        &self, py: Python<'_>, job: &Job, corpus: &PyCorpus, guesses: Option<&PyCorpus>, scored: bool,
        rules: Option<&PyRules>,
    ) -> PyResult<PyCorpus> {
        let (guesses, rules) = (guesses.map(|guesses| &*guesses.0), rules.map(|rules| &*rules.0));
        job.annotate(py, corpus, |corpus, watch| self.0.parse(corpus, guesses, rules, scored, watch))
    }
});

#[pyfunction]
pub fn migrate_neural_parser(
    py: Python<'_>,
    data: &[u8],
) -> PyResult<(PyBiaffine, Option<PyTagger>)> {
    let (network, tagger) = py.detach(|| guarded(|| v1::neural_parser(data)))?;
    Ok((network.into(), tagger.map(PyTagger::from)))
}

#[pyfunction]
#[pyo3(signature = (job, corpus, members, rules=None))]
pub fn vote(
    py: Python<'_>,
    job: &Job,
    corpus: &PyCorpus,
    members: Vec<(PyRef<'_, PyCorpus>, f32)>,
    rules: Option<&PyRules>,
) -> PyResult<PyCorpus> {
    let rules = rules.map(|rules| &*rules.0);
    let members: Vec<_> = members.iter().map(|(parse, weight)| (&*parse.0, *weight)).collect();
    job.annotate(py, corpus, |corpus, watch| crate::parse::vote(corpus, &members, rules, watch))
}
