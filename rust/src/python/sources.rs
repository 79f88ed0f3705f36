//! Training data, from any objects with the attributes `trees`, `role` and `weight`.

use pyo3::prelude::*;

use super::DepbootError;
use super::corpus::PyCorpus;
use crate::corpus::Corpus;
use crate::learn::{Role, Source, Sources};

fn source(object: &Bound<'_, PyAny>) -> PyResult<Source> {
    let role = match object.getattr("role")?.extract::<String>()?.as_str() {
        "gold" => Role::Gold,
        "taught" => Role::Taught,
        "related" => Role::Related,
        other => {
            let message = format!("a source is gold, taught or related, not {other:?}");
            return Err(DepbootError::new_err(message));
        }
    };
    let trees = Corpus::clone(&object.getattr("trees")?.cast::<PyCorpus>()?.get().0);
    Ok(Source { trees, role, weight: object.getattr("weight")?.extract()? })
}

impl FromPyObject<'_, '_> for Sources {
    type Error = PyErr;

    fn extract(list: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self::new(list.try_iter()?.map(|object| source(&object?)).collect::<PyResult<_>>()?)?)
    }
}
