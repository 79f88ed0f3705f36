//! The tagger, the transition parser and the label guesser.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::corpus::PyCorpus;
use super::job::Job;
use crate::parse::transition::TransitionParser;
use crate::parse::{Lessons, Parser};
use crate::tag::{LabelGuesser, Tagger};

fn lessons<'a>(gold: &'a PyCorpus, silver: Option<&'a PyCorpus>) -> Lessons<'a> {
    Lessons { gold: &gold.0, silver: silver.map(|silver| &*silver.0) }
}

stored_class!(PyTagger(Tagger) as "Tagger" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, **settings))]
    fn train(py: Python<'_>, job: &Job, gold: &PyCorpus, silver: Option<&PyCorpus>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let settings = super::settings(settings)?;
        Ok(job.run(py, |watch| Tagger::train(lessons(gold, silver), &settings, watch))?.into())
    }

    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, **settings))]
    fn jackknife(py: Python<'_>, job: &Job, gold: &PyCorpus, silver: Option<&PyCorpus>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<PyCorpus> {
        let settings = super::settings(settings)?;
        Ok(job.run(py, |watch| Tagger::jackknife(lessons(gold, silver), &settings, watch))?.into())
    }

    fn tag(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.tag(&corpus.0, watch))?.into())
    }
});

stored_class!(PyTransitionParser(TransitionParser) as "TransitionParser" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, **settings))]
    fn train(py: Python<'_>, job: &Job, gold: &PyCorpus, silver: Option<&PyCorpus>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let settings = super::settings(settings)?;
        Ok(job.run(py, |watch| TransitionParser::train(lessons(gold, silver), &settings, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, scored=false))]
    fn parse(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus, scored: bool) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.parse(&corpus.0, scored, watch))?.into())
    }
});

stored_class!(PyLabelGuesser(LabelGuesser) as "LabelGuesser" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, **settings))]
    fn train(py: Python<'_>, job: &Job, gold: &PyCorpus, silver: Option<&PyCorpus>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let settings = super::settings(settings)?;
        Ok(job.run(py, |watch| LabelGuesser::train(lessons(gold, silver), &settings, watch))?.into())
    }

    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, **settings))]
    fn jackknife(py: Python<'_>, job: &Job, gold: &PyCorpus, silver: Option<&PyCorpus>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<PyCorpus> {
        let settings = super::settings(settings)?;
        Ok(job.run(py, |watch| LabelGuesser::jackknife(lessons(gold, silver), &settings, watch))?.into())
    }

    fn guess(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.guess(&corpus.0, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, margin=2.0))]
    fn label_confident(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus, margin: f32) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.label_confident(&corpus.0, margin, watch))?.into())
    }
});

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyTagger>()?;
    module.add_class::<PyLabelGuesser>()?;
    module.add_class::<PyTransitionParser>()
}
