//! How a treebank spells.

use pyo3::prelude::*;

use super::corpus::PyCorpus;
use crate::lexicon::Spelling;

stored_class!(PySpelling(Spelling) as "Spelling" {
    #[staticmethod]
    fn literal(forms: Vec<String>) -> Self {
        Spelling::literal(forms.iter().map(String::as_str)).into()
    }

    #[staticmethod]
    fn learn(py: Python<'_>, gold: &PyCorpus) -> Self {
        py.detach(|| Spelling::learn(gold.0.form_counts())).into()
    }
});
