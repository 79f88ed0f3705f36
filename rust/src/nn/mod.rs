//! Neural layers, each with its backward pass.

#[cfg(target_arch = "x86_64")]
mod bf16;
mod dense;
mod dropout;
mod embedding;
mod lstm;
mod matrix;
mod named;
mod optimizer;
mod product;

pub use dense::{Dense, LayerSize};
pub use dropout::Dropout;
pub use embedding::{Embedding, RowOptimizer, StoredEmbedding};
pub use lstm::{Lstm, Trace};
pub use matrix::{HalfMatrix, Matrix, View};
pub use named::Named;
pub use optimizer::Adam;
pub use product::PackedMatrix;
