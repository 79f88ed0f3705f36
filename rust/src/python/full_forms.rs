//! The user's lexicon.

use pyo3::prelude::*;

use super::corpus::PyCorpus;
use super::job::Job;
use crate::full_forms::Lexicon;

stored_class!(PyLexicon(Lexicon) as "Lexicon" {
    #[staticmethod]
    fn of(py: Python<'_>, job: &Job, entries: &PyCorpus) -> PyResult<Self> {
        Ok(job.run(py, |_| Lexicon::new(&entries.0))?.into())
    }

    #[getter]
    fn entry_count(&self) -> usize {
        self.0.entry_count()
    }

    fn list(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        job.annotate(py, corpus, |corpus, _| Ok(self.0.list(corpus)))
    }

    fn list_held_out(&self, py: Python<'_>, job: &Job, gold: &PyCorpus, seed: u64) -> PyResult<PyCorpus> {
        job.annotate(py, gold, |gold, _| Ok(self.0.list_held_out(gold, seed)))
    }

    fn coverage(&self, py: Python<'_>, corpus: &PyCorpus) -> f64 {
        py.detach(|| self.0.coverage(&corpus.0))
    }
});
