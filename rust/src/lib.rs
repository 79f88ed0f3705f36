//! The core of depboot: taggers, dependency parsers and word classes.
//!
//! Everything reads a [`corpus::Corpus`], a table of integer columns, and gives one back.

pub mod align;
pub mod classes;
pub mod codec;
pub mod corpus;
pub mod decode;
pub mod error;
pub mod full_forms;
pub mod learn;
pub mod lemma;
pub mod lexicon;
pub mod math;
pub mod misspell;
pub mod nn;
pub mod parallel;
pub mod parse;
#[cfg(test)]
mod planted;
#[cfg(feature = "python")]
mod python;
mod rewrite;
pub mod rules;
pub mod scheme;
pub mod segment;
pub mod simd;
pub mod store;
pub mod style;
pub mod tag;
pub mod watch;
