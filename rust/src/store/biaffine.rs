//! The network's stored form. A later release may add tensors, and fields to the configuration,
//! within this version, as long as it can do without them and this release can ignore them.

use std::sync::Arc;

use safetensors::Dtype::{BF16, F32, I8, U64};

use super::Part;
use super::tensors::Tensors;
use crate::classes::WordVectors;
use crate::error::{Error, Result};
use crate::nn::{HalfMatrix, Named, StoredEmbedding};
use crate::parse::biaffine::{Architecture, Biaffine, Config, Vocabulary};

impl Part for Biaffine {
    const NAME: &str = "biaffine/2";

    fn to_bytes(&self) -> Result<Vec<u8>> {
        let Architecture { config, vocabulary, vectors, .. } = &self.architecture;
        let (rows, width) = (vocabulary.features().len(), config.shape.input);
        let config = serde_json::to_string(config).map_err(Error::damaged)?;
        let mut tensors = Tensors { config, ..Tensors::default() };
        tensors.insert("embedding.features", U64, &[rows], vocabulary.features())?;
        tensors.insert("embedding.scales", F32, &[rows], &self.embedding.scales)?;
        tensors.insert("embedding.values", I8, &[rows, width], &self.embedding.values)?;
        if let Some(WordVectors { width, words, rows }) = vectors.as_deref() {
            tensors.insert("vectors.words", U64, &[words.len()], words)?;
            tensors.insert("vectors.values", I8, &[words.len(), *width], rows)?;
        }
        for (name, matrix) in &self.weights.0 {
            tensors.insert(name, BF16, &[matrix.rows, matrix.columns], &matrix.values)?;
        }
        tensors.into_bytes()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(&Tensors::from_bytes(bytes)?)
    }
}

pub fn read(tensors: &Tensors) -> Result<Biaffine> {
    let config: Config = serde_json::from_str(&tensors.config).map_err(Error::damaged)?;
    let rows = tensors.size("embedding.features", 0);
    let vocabulary = Vocabulary::new(tensors.get("embedding.features", U64, &[rows])?)?;
    let embedding = StoredEmbedding {
        scales: tensors.get("embedding.scales", F32, &[rows])?,
        values: tensors.get("embedding.values", I8, &[rows, config.shape.input])?,
    };
    let mut vectors = None;
    if tensors.has("vectors.") {
        let (count, width) = (tensors.size("vectors.words", 0), tensors.size("vectors.values", 1));
        let words = tensors.get("vectors.words", U64, &[count])?;
        let rows = tensors.get("vectors.values", I8, &[count, width])?;
        vectors = Some(Arc::new(WordVectors { width, words, rows }));
    }
    if tensors.has(&format!("lstm.{}.", config.shape.layers)) {
        return Err(Error::damaged("the network has more layers than it says"));
    }
    let architecture = Architecture::new(config, vocabulary, vectors).map_err(Error::damaged)?;
    let weights = architecture.layers().0.into_iter().map(|(name, size)| {
        let (rows, columns) = (size.inputs + 1, size.outputs);
        let values = tensors.get(&name, BF16, &[rows, columns])?;
        Ok((name, HalfMatrix { rows, columns, values }))
    });
    Biaffine::new(architecture, embedding, Named(weights.collect::<Result<_>>()?))
}
