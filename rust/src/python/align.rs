//! Word alignment for scoring.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::align::Word;

fn words(table: PyReadonlyArray1<i64>) -> PyResult<Vec<Word>> {
    let word =
        |&[start, end, multi, form]: &[i64; 4]| Word { start, end, in_multiword: multi != 0, form };
    Ok(table.as_slice()?.as_chunks().0.iter().map(word).collect())
}

#[pyfunction]
pub fn align_words<'py>(
    py: Python<'py>,
    gold: PyReadonlyArray1<i64>,
    system: PyReadonlyArray1<i64>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let (gold, system) = (words(gold)?, words(system)?);
    Ok(py.detach(|| crate::align::align(&gold, &system))?.into_pyarray(py))
}
