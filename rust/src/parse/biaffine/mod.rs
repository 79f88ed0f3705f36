//! The neural parser, which tags and parses in one pass over the sentence: a BiLSTM encoder under
//! heads for arcs, labels and tags (Dozat and Manning, "Deep Biaffine Attention for Neural
//! Dependency Parsing").

mod architecture;
mod batches;
mod encoder;
mod heads;
mod inputs;
mod predict;
mod settings;
#[cfg(test)]
mod tests;
mod train;

pub use architecture::{Architecture, Config, Shape};
pub use inputs::Vocabulary;
pub use settings::Settings;

use crate::error::{Result, ensure};
use crate::nn::{Dense, HalfMatrix, Named, StoredEmbedding};

/// The frozen predictor.
pub struct Biaffine {
    pub(crate) architecture: Architecture,
    pub(crate) embedding: StoredEmbedding,
    pub(crate) weights: Named<HalfMatrix>,
    /// The weights, laid out for multiplying.
    layers: Named<Dense>,
}

impl Biaffine {
    /// The weights must have the sizes that `architecture` gives.
    pub(crate) fn new(
        architecture: Architecture,
        embedding: StoredEmbedding,
        weights: Named<HalfMatrix>,
    ) -> Result<Self> {
        ensure!(
            weights.0.iter().all(|(_, matrix)| matrix.is_finite())
                && embedding.scales.iter().all(|scale| scale.is_finite()),
            "the network's weights hold NaN or infinity"
        );
        let layers = weights.map(|weights| Dense::new(&weights.widened(), false));
        Ok(Self { architecture, embedding, weights, layers })
    }
}
