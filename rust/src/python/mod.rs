//! Bindings only: convert, release the GIL, call, map the error.

#![expect(clippy::too_many_arguments, reason = "each Python keyword is an argument")]

/// Defines a frozen Python class around a shared model, with `PART`, `to_bytes`, `from_bytes`,
/// pickling, and the given further methods.
macro_rules! stored_class {
    ($wrapper:ident($model:ty) as $name:literal { $($methods:tt)* }) => {
        #[pyo3::pyclass(frozen, weakref, name = $name, module = "depboot._native")]
        pub struct $wrapper(pub std::sync::Arc<$model>);

        impl From<$model> for $wrapper {
            fn from(model: $model) -> Self {
                Self(std::sync::Arc::new(model))
            }
        }

        #[pyo3::pymethods]
        impl $wrapper {
            #[classattr]
            const PART: &str = <$model as $crate::store::Part>::NAME;

            fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
                Ok(py.detach(|| $crate::store::Part::to_bytes(&*self.0))?)
            }

            #[staticmethod]
            fn from_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
                let load = || <$model as $crate::store::Part>::from_bytes(data);
                Ok(py.detach(|| $crate::python::job::guarded(load))?.into())
            }

            fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
                Ok((this.getattr("from_bytes")?, (this.get().to_bytes(this.py())?,)))
            }

            $($methods)*
        }
    };
}

mod align;
mod classes;
mod corpus;
mod full_forms;
mod job;
mod parse;
mod rules;
mod sources;
mod spelling;
mod tag;
mod text;

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::error::Error;

pyo3::import_exception!(depboot.errors, DepbootError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Stopped => PyKeyboardInterrupt::new_err(()),
            other => DepbootError::new_err(other.to_string()),
        }
    }
}

#[pymodule]
mod _native {
    use super::*;
    #[pymodule_export]
    use super::{
        align::align_words,
        classes::{PyLda, PyWordClasses, PyWordCounts, PyWordVectors, word_keys},
        corpus::PyCorpus,
        full_forms::PyLexicon,
        job::Job,
        parse::{PyBiaffine, PyGraphParser, PyTransitionParser, migrate_neural_parser, vote},
        rules::PyRules,
        spelling::{PySpelling, PyStyle},
        tag::{PyLabelGuesser, PyTagger},
        text::{PyLemmatizer, PySegmenter, migrate_segmenter},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // Panics reach Python as errors, so they need not be printed as well.
        std::panic::set_hook(Box::new(|_| ()));
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("UNKNOWN", crate::corpus::UNKNOWN)?;
        module.add("ALTERNATIVES", crate::corpus::ALTERNATIVES)
    }
}
