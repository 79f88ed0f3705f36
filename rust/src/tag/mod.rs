//! Tagging: UPOS, XPOS and features.

mod dictionary;
mod features;
mod label_guesser;
mod listed;
mod tagger;
mod tagset;
mod tree;

pub use label_guesser::LabelGuesser;
pub use tagger::Tagger;
pub use tagset::{Tag, TagSet};
pub use tree::xpos_parts;

#[cfg(test)]
mod tests;
