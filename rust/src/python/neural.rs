//! The neural parser and ensembles.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::classes::PyWordVectors;
use super::corpus::PyCorpus;
use super::job::Job;
use crate::parse::biaffine::NeuralParser;
use crate::parse::{Lessons, Parser};

stored_class!(PyNeuralParser(NeuralParser) as "NeuralParser" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, *, vectors=None, init=None, **settings))]
    fn train(
        py: Python<'_>,
        job: &Job,
        gold: &PyCorpus,
        silver: Option<&PyCorpus>,
        vectors: Option<&PyWordVectors>,
        init: Option<&Self>,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let settings = super::settings(settings)?;
        let lessons = Lessons { gold: &gold.0, silver: silver.map(|silver| &*silver.0) };
        let (vectors, init) = (vectors.map(|vectors| vectors.0.clone()), init.map(|init| &*init.0));
        Ok(job.run(py, |watch| NeuralParser::train(lessons, vectors, init, &settings, watch))?.into())
    }

    fn guess_tags(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.guess_tags(&corpus.0, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, scored=false))]
    fn parse(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus, scored: bool) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.parse(&corpus.0, scored, watch))?.into())
    }
});

#[pyfunction]
fn vote(
    py: Python<'_>,
    job: &Job,
    corpus: &PyCorpus,
    members: Vec<(PyRef<'_, PyCorpus>, f32)>,
) -> PyResult<PyCorpus> {
    let members: Vec<_> = members.iter().map(|(parse, weight)| (&*parse.0, *weight)).collect();
    Ok(job
        .predict(py, corpus.0.word_count(), |watch| crate::parse::vote(&corpus.0, &members, watch))?
        .into())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyNeuralParser>()?;
    module.add_function(wrap_pyfunction!(vote, module)?)
}
