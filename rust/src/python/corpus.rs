//! The table of integer columns, to and from numpy.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use super::DepbootError;
use super::classes::PyWordClasses;
use super::spelling::PySpelling;
use crate::corpus::{Candidate, Column, Corpus, UNKNOWN};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

fn annotation<'a>(corpus: &'a mut Corpus, name: &str) -> PyResult<&'a mut Column> {
    match name {
        "lemma" => Ok(&mut corpus.lemma),
        "upos" => Ok(&mut corpus.upos),
        "xpos" => Ok(&mut corpus.xpos),
        "feats" => Ok(&mut corpus.feats),
        "hint" => Ok(&mut corpus.hint),
        "deprel" => Ok(&mut corpus.deprel),
        _ => Err(DepbootError::new_err(format!("there is no column {name:?}"))),
    }
}

fn require(holds: bool, message: &'static str) -> PyResult<()> {
    if holds { Ok(()) } else { Err(DepbootError::new_err(message)) }
}

stored_class!(PyCorpus(Corpus) as "Corpus" {
    #[new]
    fn new(lengths: PyReadonlyArray1<u32>, codes: PyReadonlyArray1<u32>, forms: Vec<String>) -> PyResult<Self> {
        let lengths = lengths.as_array().to_vec().into_iter().map(|length| length as usize);
        Ok(Corpus::new(lengths, Column::new(codes.as_array().to_vec(), forms))?.into())
    }

    #[staticmethod]
    fn from_words(sentences: Vec<Vec<PyBackedStr>>) -> PyResult<Self> {
        Ok(Corpus::from_words(&sentences)?.into())
    }

    #[staticmethod]
    fn from_lines(py: Python<'_>, text: PyBackedStr) -> PyResult<Self> {
        Ok(py.detach(|| Corpus::from_lines(&text))?.into())
    }

    #[staticmethod]
    fn concat(py: Python<'_>, parts: Vec<PyRef<'_, Self>>) -> Self {
        let parts: Vec<&Corpus> = parts.iter().map(|part| &*part.0).collect();
        py.detach(|| Corpus::concat(&parts)).into()
    }

    fn __len__(&self) -> usize {
        self.0.sentence_count()
    }

    #[getter]
    fn word_count(&self) -> usize {
        self.0.word_count()
    }

    fn lengths<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_iter(py, self.0.sentences().map(|words| words.len() as u32))
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Array<'py, u32>, Bound<'py, PyList>)> {
        let mut corpus = Corpus::clone(&self.0);
        let column = if name == "form" { self.0.form() } else { annotation(&mut corpus, name)? };
        Ok((PyArray1::from_slice(py, &column.codes), PyList::new(py, column.values.iter())?))
    }

    fn with_column(&self, name: &str, codes: PyReadonlyArray1<u32>, values: Vec<String>) -> PyResult<Self> {
        let codes = codes.as_array().to_vec();
        let valid = codes.iter().all(|&code| code == UNKNOWN || (code as usize) < values.len());
        require(valid && codes.len() == self.0.word_count(), "a column needs one valid code for each word")?;
        let mut corpus = Corpus::clone(&self.0);
        *annotation(&mut corpus, name)? = Column::new(codes, values);
        Ok(corpus.into())
    }

    fn heads<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_slice(py, &self.0.head)
    }

    fn with_heads(&self, heads: PyReadonlyArray1<u32>) -> PyResult<Self> {
        Ok(self.0.with_heads(heads.as_array().to_vec())?.into())
    }

    fn with_classes(&self, classes: Option<&PyWordClasses>) -> Self {
        self.0.with_classes(classes.map(|classes| classes.0.clone())).into()
    }

    fn with_spelling(&self, spelling: Option<&PySpelling>) -> Self {
        self.0.with_spelling(spelling.map(|spelling| spelling.0.clone()).unwrap_or_default()).into()
    }

    fn as_typed(&self) -> Self {
        self.0.as_typed().into()
    }

    fn respelled(&self) -> Self {
        let Column { codes, values } = self.0.form();
        let values = values.iter().map(|form| self.0.spelling().as_written(form).into_owned());
        self.0.with_forms(Column { codes: codes.clone(), values: Arc::new(values.collect()) }).into()
    }

    fn unmarked(&self, py: Python<'_>) -> Self {
        py.detach(|| crate::style::unmarked(&self.0)).into()
    }

    fn misspelled(&self, py: Python<'_>, seed: u64) -> Self {
        py.detach(|| crate::misspell::misspelled(&self.0, seed)).into()
    }

    fn with_context(&self, vectors: Option<PyReadonlyArray2<f32>>) -> PyResult<Self> {
        let mut corpus = Corpus::clone(&self.0);
        corpus.context = None;
        if let Some(vectors) = vectors {
            let vectors = vectors.as_array();
            require(vectors.nrows() == corpus.word_count(), "the encoder must give one vector for each word")?;
            require(vectors.iter().all(|value| value.is_finite()), "the encoder gave NaN or infinity")?;
            corpus.context = Some(Arc::new(vectors.iter().copied().collect()));
        }
        Ok(corpus.into())
    }

    fn keep(&self, names: Vec<String>) -> PyResult<Self> {
        let (mut source, mut kept) = (Corpus::clone(&self.0), self.0.stripped());
        for name in names {
            if name == "head" {
                kept.head = source.head.clone();
            } else {
                *annotation(&mut kept, &name)? = annotation(&mut source, &name)?.clone();
            }
        }
        Ok(kept.into())
    }

    fn without_tags(&self) -> Self {
        self.0.with_tags_of(&self.0.stripped()).into()
    }

    fn fingerprints<'py>(&self, py: Python<'py>) -> Array<'py, u64> {
        py.detach(|| self.0.fingerprints()).into_pyarray(py)
    }

    fn originals<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_iter(py, py.detach(|| self.0.originals()).into_iter().map(|number| number as u32))
    }

    fn select(&self, py: Python<'_>, sentences: Vec<usize>) -> PyResult<Self> {
        require(sentences.iter().all(|&index| index < self.0.sentence_count()), "no such sentence")?;
        Ok(py.detach(|| self.0.select(&sentences)).into())
    }

    #[getter]
    fn is_scored(&self) -> bool {
        self.0.alternatives.is_some()
    }

    fn with_alternatives(
        &self,
        heads: PyReadonlyArray1<u16>,
        labels: PyReadonlyArray1<u16>,
        probabilities: PyReadonlyArray1<f32>,
        names: Vec<String>,
    ) -> PyResult<Self> {
        let (heads, labels, shares) = (heads.as_array(), labels.as_array(), probabilities.as_array());
        require([labels.len(), shares.len()] == [heads.len(); 2], "the arrays differ in length")?;
        let arc = |at| Candidate { head: heads[at], label: labels[at], probability: shares[at] };
        Ok(self.0.with_alternatives(&Vec::from_iter((0..heads.len()).map(arc)), names)?.into())
    }

    #[allow(clippy::type_complexity)]
    fn alternatives<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Array<'py, u16>, Array<'py, u16>, Array<'py, f32>, Vec<String>)> {
        let alternatives =
            self.0.alternatives.as_ref().ok_or_else(|| DepbootError::new_err("this parse was not scored"))?;
        let all = || alternatives.words.iter().flat_map(|candidates| candidates.0);
        Ok((
            all().map(|arc| arc.head).collect::<Vec<_>>().into_pyarray(py),
            all().map(|arc| arc.label).collect::<Vec<_>>().into_pyarray(py),
            all().map(|arc| arc.probability).collect::<Vec<_>>().into_pyarray(py),
            alternatives.labels.to_vec(),
        ))
    }
});
