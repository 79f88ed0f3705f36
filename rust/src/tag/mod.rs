//! Tagging: UPOS, XPOS and features.

mod tagset;

pub use tagset::{Tag, TagSet};
