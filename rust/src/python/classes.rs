//! Word classes and vectors.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::corpus::PyCorpus;
use super::job::Job;
use crate::classes::{
    ExchangeSettings as Exchange, Lda, LdaSettings, VectorSettings as Vectors, WordCounts,
    WordVectors,
};
use crate::lexicon::{WordClasses, WordType};

type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

#[pyclass(name = "WordCounts", module = "depboot._native")]
#[derive(Default)]
pub struct PyWordCounts(WordCounts);

#[pymethods]
impl PyWordCounts {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, py: Python<'_>, job: &Job, corpus: &PyCorpus) -> PyResult<()> {
        job.run(py, |watch| self.0.add(&corpus.0, watch))
    }

    fn words(&self) -> (Vec<&str>, Vec<u32>) {
        self.0.vocabulary().words.into_iter().skip(1).unzip()
    }

    fn brown(
        &self,
        py: Python<'_>,
        job: &Job,
        classes: usize,
        min_count: u32,
        max_words: usize,
    ) -> PyResult<Vec<String>> {
        job.run(py, |watch| crate::classes::brown(&self.0, classes, min_count, max_words, watch))
    }
}

#[pyclass(name = "Lda", module = "depboot._native")]
pub struct PyLda(Lda);

#[pymethods]
impl PyLda {
    #[new]
    #[pyo3(signature = (
        job, documents, terms, *, topics=LdaSettings::default().topics,
        alpha=LdaSettings::default().alpha, beta=LdaSettings::default().beta, seed=0,
    ))]
    fn new(
        py: Python<'_>,
        job: &Job,
        documents: PyReadonlyArray1<u32>,
        terms: PyReadonlyArray1<u32>,
        topics: usize,
        alpha: f32,
        beta: f32,
        seed: u64,
    ) -> PyResult<Self> {
        let (documents, terms) = (documents.as_slice()?, terms.as_slice()?);
        let settings = LdaSettings { topics, alpha, beta, seed };
        job.run(py, |watch| Lda::new(documents, terms, &settings, watch)).map(Self)
    }

    fn sample(&mut self, py: Python<'_>, job: &Job, iterations: usize) -> PyResult<()> {
        job.run(py, |watch| self.0.sample(iterations, watch))
    }

    fn log_likelihood(&self, py: Python<'_>, job: &Job) -> PyResult<f64> {
        job.run(py, |_| Ok(self.0.log_likelihood()))
    }

    fn best_topics<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py, u16>> {
        let best = py.detach(|| self.0.best_topics());
        PyArray1::from_slice(py, best.as_flattened()).reshape([best.len(), 2])
    }
}

#[pyfunction]
#[pyo3(signature = (forms, *, literal=false))]
pub fn word_keys(py: Python<'_>, forms: Vec<String>, literal: bool) -> Vec<String> {
    let word = if literal { WordType::literal } else { WordType::plain };
    py.detach(|| forms.iter().map(|form| word(form).key).collect())
}

stored_class!(PyWordClasses(WordClasses) as "WordClasses" {
    #[staticmethod]
    #[pyo3(signature = (
        job, counts, *, sizes=Exchange::default().sizes, min_count=Exchange::default().min_count,
        max_words=Exchange::default().max_words,
    ))]
    fn exchange(
        py: Python<'_>, job: &Job, counts: &PyWordCounts,
        sizes: Vec<usize>, min_count: u32, max_words: usize,
    ) -> PyResult<Self> {
        let settings = Exchange { sizes, min_count, max_words, ..Exchange::default() };
        Ok(job.run(py, |watch| WordClasses::exchange(&counts.0, &settings, watch))?.into())
    }

    #[staticmethod]
    fn from_rows(words: Vec<String>, ids: PyReadonlyArray2<u16>) -> Self {
        let ids = ids.as_array();
        WordClasses::new(words.iter().zip(ids.rows()).map(|(word, row)| {
            (WordType::plain(word).hash, std::array::from_fn(|level| row.get(level).copied().unwrap_or(0)))
        })).into()
    }

    fn __len__(&self) -> usize {
        self.0.word_count()
    }

    fn lookup<'py>(&self, py: Python<'py>, words: Vec<String>) -> PyResult<Matrix<'py, u16>> {
        let ids = words.iter().flat_map(|word| self.0.of(WordType::plain(word).hash));
        PyArray1::from_iter(py, ids).reshape([words.len(), 4])
    }
});

stored_class!(PyWordVectors(WordVectors) as "WordVectors" {
    #[staticmethod]
    #[pyo3(signature = (
        job, counts, *, width=Vectors::default().width, subwords=Vectors::default().subwords,
        endings=Vectors::default().endings,
    ))]
    fn count(py: Python<'_>, job: &Job, counts: &PyWordCounts, width: usize, subwords: f32, endings: usize) -> PyResult<Self> {
        let settings = Vectors { width, subwords, endings, ..Vectors::default() };
        Ok(job.run(py, |watch| WordVectors::count(&counts.0, &settings, watch))?.into())
    }

    #[staticmethod]
    #[pyo3(signature = (job, words, matrix, width=64))]
    fn from_rows(py: Python<'_>, job: &Job, words: Vec<String>, matrix: PyReadonlyArray2<f32>, width: usize) -> PyResult<Self> {
        let rows = matrix.as_array().iter().copied().collect();
        Ok(job.run(py, |watch| WordVectors::from_rows(&words, rows, width, watch))?.into())
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.width()
    }

    fn lookup<'py>(&self, py: Python<'py>, words: Vec<String>) -> PyResult<Matrix<'py, f32>> {
        let none = vec![0; self.0.width()];
        let rows = words.iter().flat_map(|word| self.0.of(&WordType::plain(word)).unwrap_or(&none));
        let values = rows.map(|&value| f32::from(value) / WordVectors::SCALE);
        PyArray1::from_iter(py, values).reshape([words.len(), none.len()])
    }
});
