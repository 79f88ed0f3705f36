//! The rules that a treebank keeps to.

use pyo3::prelude::*;

use super::corpus::PyCorpus;
use super::job::Job;
use crate::learn::Sources;
use crate::rules::{Breach, Rules, TOLERANCE};

type Row = (usize, usize, String, f32, f32);

stored_class!(PyRules(Rules) as "Rules" {
    #[staticmethod]
    #[pyo3(signature = (job, sources, *, earlier=None, tolerance=TOLERANCE))]
    fn learn(
        py: Python<'_>, job: &Job, sources: Sources, earlier: Option<&Self>, tolerance: f32,
    ) -> PyResult<Self> {
        let earlier = earlier.map(|earlier| &*earlier.0);
        Ok(job.run(py, |_| Ok(Rules::learn(&sources, earlier, tolerance)))?.into())
    }

    fn breaches(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<Vec<Row>> {
        let breaches = job.predict(py, corpus.0.word_count(), |_| Ok(self.0.breaches(&corpus.0)))?;
        let row = |Breach { word, other, rule, seen, expected }| (word, other, rule, seen, expected);
        Ok(breaches.into_iter().map(row).collect())
    }
});
