//! The segmenter and the lemmatiser.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyTuple;

use super::corpus::PyCorpus;
use super::job::{Job, guarded};
use super::spelling::PySpelling;
use crate::lemma::Lemmatizer;
use crate::segment::{Multiword, Options, Segmented, Segmenter, Writing};
use crate::store::v1;

/// Roughly how many bytes of text take as long to segment as one word takes to parse.
const BYTES_PER_WORD: usize = 50;

fn borrowed(texts: &[PyBackedStr]) -> Vec<&str> {
    texts.iter().map(|text| &**text).collect()
}

stored_class!(PySegmenter(Segmenter) as "Segmenter" {
    #[staticmethod]
    fn rules() -> Self {
        Segmenter::default().into()
    }

    #[staticmethod]
    fn train(
        py: Python<'_>,
        job: &Job,
        gold: &PyCorpus,
        multiwords: Vec<Multiword>,
        glued: PyReadonlyArray1<bool>,
        sentences: Vec<(String, bool)>,
        seed: u64,
    ) -> PyResult<Self> {
        let writing = Writing { multiwords, glued: glued.as_array().to_vec(), sentences };
        Ok(job.run(py, |watch| Segmenter::train(&gold.0, &writing, seed, watch))?.into())
    }

    fn with_abbreviations(&self, py: Python<'_>, job: &Job, raw: &PyCorpus) -> PyResult<Self> {
        Ok(job.run(py, |watch| self.0.with_abbreviations(&raw.0, watch))?.into())
    }

    fn inheriting(&self, earlier: &Self) -> Self {
        self.0.inheriting(&earlier.0).into()
    }

    #[getter]
    fn has_learned_boundaries(&self) -> bool {
        self.0.has_learned_boundaries()
    }

    fn segment<'py>(
        &self,
        py: Python<'py>,
        job: &Job,
        texts: Vec<PyBackedStr>,
        openings: Option<Vec<PyBackedStr>>,
        presegmented: bool,
        first_id: usize,
        longest_sentence: usize,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (texts, openings) = (borrowed(&texts), openings.as_deref().map(borrowed));
        let options = Options { presegmented, first_id, longest_sentence, openings: openings.as_deref() };
        let words = texts.iter().map(|text| text.len()).sum::<usize>() / BYTES_PER_WORD;
        let Segmented { corpus, comments, misc, multiwords, documents, spans } =
            job.predict(py, words, |watch| self.0.segment(&texts, &options, watch))?;
        let misc = (PyArray1::from_slice(py, &misc.codes), &*misc.values);
        let (documents, spans) = (documents.into_pyarray(py), spans.into_flattened().into_pyarray(py));
        (PyCorpus::from(corpus), comments, misc, multiwords, documents, spans).into_pyobject(py)
    }
});

#[pyfunction]
pub fn migrate_segmenter(
    py: Python<'_>,
    data: &[u8],
    spelling: &PySpelling,
) -> PyResult<PySegmenter> {
    Ok(py.detach(|| guarded(|| v1::segmenter(data, (*spelling.0).clone())))?.into())
}

stored_class!(PyLemmatizer(Lemmatizer) as "Lemmatizer" {
    #[staticmethod]
    #[pyo3(signature = (job, gold, *, seed=0))]
    fn train(py: Python<'_>, job: &Job, gold: &PyCorpus, seed: u64) -> PyResult<Self> {
        Ok(job.run(py, |watch| Lemmatizer::train(&gold.0, seed, watch))?.into())
    }

    fn lemmatize(&self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<PyCorpus> {
        job.annotate(py, corpus, |corpus, watch| self.0.lemmatize(corpus, watch))
    }
});
