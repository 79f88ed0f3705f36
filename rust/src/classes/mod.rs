//! What raw text tells about words: classes and vectors.

mod brown;
mod count_vectors;
mod counts;
mod exchange;
mod lda;
mod sparse;
mod subwords;
mod svd;
mod vectors;

pub use brown::brown;
pub use count_vectors::VectorSettings;
pub use counts::WordCounts;
pub use exchange::ExchangeSettings;
pub use lda::{Lda, LdaSettings};
pub use vectors::WordVectors;
