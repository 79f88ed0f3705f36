//! Tagging: UPOS, XPOS and features.

mod dictionary;
mod features;
mod tagger;
mod tagset;
mod tree;

pub use tagger::{Tagger, TaggerSettings};
pub use tagset::{Tag, TagSet};
pub use tree::xpos_parts;
