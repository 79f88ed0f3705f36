//! Word classes and vectors.

use pyo3::prelude::*;

use crate::classes::{WordClasses, WordVectors};

stored_class!(PyWordClasses(WordClasses) as "WordClasses" {});

stored_class!(PyWordVectors(WordVectors) as "WordVectors" {});

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyWordClasses>()?;
    module.add_class::<PyWordVectors>()
}
