//! Parts such as `'ll` that the treebank splits off nearly every token that has them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::rewrite::SEPARATORS;

/// The least share of the distinct tokens with such a start or end that must split there.
const SHARE: f64 = 0.8;

/// Each is a word with a separator on the side of its host. The longest come first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Clitics(Vec<String>);

/// The analysis of `token` as this clitic and a host.
fn split_off(clitic: &str, token: &str) -> Option<String> {
    let is_host = |host: &&str| host.contains(char::is_alphanumeric);
    match clitic.strip_prefix(SEPARATORS) {
        Some(end) => Some([token.strip_suffix(end).filter(is_host)?, clitic].concat()),
        None => {
            let start = clitic.strip_suffix(SEPARATORS)?;
            Some([clitic, token.strip_prefix(start).filter(is_host)?].concat())
        }
    }
}

impl Clitics {
    /// From each distinct token with its commonest analysis. A part of letters alone could be the
    /// end of any word, so those are left to the learner of edits.
    pub fn learn<'a>(tokens: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let has_sign = |text: &str| text.contains(['\'', '-']);
        let tokens = Vec::from_iter(tokens.filter(|(token, _)| has_sign(token)));
        let mut counts = BTreeMap::<&str, usize>::new();
        for &(token, analysis) in &tokens {
            let start = analysis.find(SEPARATORS).map(|at| &analysis[..=at]);
            let end = analysis.rfind(SEPARATORS).map(|at| &analysis[at..]);
            for part in start.into_iter().chain(end) {
                if has_sign(part) && split_off(part, token).is_some() {
                    *counts.entry(part).or_default() += 1;
                }
            }
        }
        counts.retain(|part, &mut count| {
            let fitting = tokens.iter().filter(|(token, _)| split_off(part, token).is_some());
            count > 1 && count as f64 >= SHARE * fitting.count() as f64
        });
        let mut clitics = Vec::from_iter(counts.into_keys().map(str::to_owned));
        clitics.sort_by_key(|clitic| std::cmp::Reverse(clitic.len()));
        Self(clitics)
    }

    pub fn split(&self, token: &str) -> Option<String> {
        self.0.iter().find_map(|clitic| split_off(clitic, token))
    }
}
