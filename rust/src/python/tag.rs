//! The tagger and the label guesser.

use pyo3::prelude::*;

use super::corpus::PyCorpus;
use super::job::Job;
use crate::learn::Sources;
use crate::tag::{LabelGuesser, Tagger};

stored_class!(PyTagger(Tagger) as "Tagger" {
    #[classattr]
    const BYTES: usize = Tagger::BYTES;

    #[staticmethod]
    #[pyo3(signature = (job, sources, *, seed, bytes=Tagger::BYTES))]
    fn train(py: Python<'_>, job: &Job, sources: Sources, seed: u64, bytes: usize) -> PyResult<Self> {
        Ok(job.run(py, |watch| Tagger::train(&sources, seed, bytes, watch))?.into())
    }

    #[staticmethod]
    #[pyo3(signature = (job, gold, *, seed, bytes=Tagger::BYTES))]
    fn jackknife(py: Python<'_>, job: &Job, gold: &PyCorpus, seed: u64, bytes: usize) -> PyResult<PyCorpus> {
        Ok(job.run(py, |watch| Tagger::jackknife(&gold.0, seed, bytes, watch))?.into())
    }

    fn tag(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        job.annotate(py, corpus, |corpus, watch| self.0.tag(corpus, watch))
    }
});

stored_class!(PyLabelGuesser(LabelGuesser) as "LabelGuesser" {
    #[staticmethod]
    #[pyo3(signature = (job, sources, *, seed))]
    fn train(py: Python<'_>, job: &Job, sources: Sources, seed: u64) -> PyResult<Self> {
        Ok(job.run(py, |watch| LabelGuesser::train(&sources, seed, watch))?.into())
    }

    #[staticmethod]
    #[pyo3(signature = (job, sources, *, seed))]
    fn jackknife(py: Python<'_>, job: &Job, sources: Sources, seed: u64) -> PyResult<PyCorpus> {
        Ok(job.run(py, |watch| LabelGuesser::jackknife(&sources, seed, watch))?.into())
    }

    fn guess(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        job.annotate(py, corpus, |corpus, watch| self.0.guess(corpus, watch))
    }

    #[pyo3(signature = (job, corpus, margin=2.0))]
    fn label_confident(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus, margin: f32) -> PyResult<PyCorpus> {
        job.annotate(py, corpus, |corpus, watch| self.0.label_confident(corpus, margin, watch))
    }
});
