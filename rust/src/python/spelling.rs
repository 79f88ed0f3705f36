//! How a treebank spells, and what its text looks like.

use pyo3::prelude::*;

use super::corpus::PyCorpus;
use super::job::Job;
use super::tag::PyTagger;
use super::text::PyLemmatizer;
use crate::lexicon::Spelling;
use crate::store::v1;
use crate::style::{KnownWords, Style};

stored_class!(PySpelling(Spelling) as "Spelling" {
    #[staticmethod]
    fn learn(py: Python<'_>, gold: &PyCorpus) -> Self {
        py.detach(|| Spelling::learn(gold.0.form_counts())).into()
    }

    #[staticmethod]
    fn of_format_1(lemmatizer: Option<&PyLemmatizer>, tagger: Option<&PyTagger>) -> Self {
        v1::spelling(lemmatizer.map(|one| &*one.0), tagger.map(|one| &*one.0)).into()
    }

    #[getter]
    fn marked(&self) -> bool {
        self.0.marked
    }
});

stored_class!(PyStyle(Style) as "Style" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, raw, *, seed))]
    fn train(py: Python<'_>, job: &Job, gold: &PyCorpus, raw: Option<&PyCorpus>, seed: u64) -> PyResult<Self> {
        Ok(job.run(py, |watch| Style::train(&gold.0, raw.map(|raw| &*raw.0), seed, watch))?.into())
    }

    fn inheriting(&self, earlier: &Self) -> Self {
        self.0.inheriting(&earlier.0).into()
    }

    fn restore(&self, py: Python<'_>, job: &Job, text: &PyCorpus) -> PyResult<PyCorpus> {
        job.annotate(py, text, |text, watch| self.0.restore(text, watch))
    }

    fn coverage(&self, py: Python<'_>, text: &PyCorpus) -> [[usize; 2]; 2] {
        py.detach(|| self.0.words.coverage(&text.0))
    }

    #[staticmethod]
    fn coverage_by(py: Python<'_>, gold: &PyCorpus, text: &PyCorpus) -> [[usize; 2]; 2] {
        py.detach(|| KnownWords::new(&gold.0).coverage(&text.0))
    }
});
