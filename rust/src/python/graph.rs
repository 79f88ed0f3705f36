//! The graph parser.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::corpus::PyCorpus;
use super::job::Job;
use crate::parse::graph::GraphParser;
use crate::parse::{Lessons, Parser};

stored_class!(PyGraphParser(GraphParser) as "GraphParser" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, silver=None, **settings))]
    fn train(
        py: Python<'_>,
        job: &Job,
        gold: &PyCorpus,
        silver: Option<&PyCorpus>,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let settings = super::settings(settings)?;
        let lessons = Lessons { gold: &gold.0, silver: silver.map(|silver| &*silver.0) };
        Ok(job.run(py, |watch| GraphParser::train(lessons, &settings, watch))?.into())
    }

    #[pyo3(signature = (job, corpus, scored=false))]
    fn parse(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus, scored: bool) -> PyResult<PyCorpus> {
        Ok(job.predict(py, corpus.0.word_count(), |watch| self.0.parse(&corpus.0, scored, watch))?.into())
    }
});
