//! The likeliest labelled arcs of each word: what ensembles vote with and students learn from.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Corpus, Interner};
use crate::error::{Result, ensure};

/// How many arcs are kept for each word.
pub const ALTERNATIVES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Candidate {
    pub head: u16,
    pub label: u16,
    /// The parser's own estimate, not calibrated. 0 marks an unused place.
    pub probability: f32,
}

/// Likeliest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidates(pub [Candidate; ALTERNATIVES]);

impl Candidates {
    /// Keeps the arc if it is among the likeliest.
    pub fn offer(&mut self, head: usize, label: usize, probability: f32) {
        if let Some(at) = self.0.iter().position(|kept| kept.probability < probability) {
            self.0.copy_within(at..ALTERNATIVES - 1, at + 1);
            self.0[at] = Candidate { head: head as u16, label: label as u16, probability };
        }
    }

    /// Puts the `new` head and label first, where rules have ousted the `old` ones. Such an arc
    /// is seldom right, so it gets only a share of what both had.
    pub fn prefer(&mut self, old: [u32; 2], new: [u32; 2]) {
        let before = std::mem::take(self);
        let is = |arc: &Candidate, other: [u32; 2]| [arc.head, arc.label].map(u32::from) == other;
        let both = before.iter().filter(|arc| is(arc, old) || is(arc, new));
        let shared = (both.map(|arc| arc.probability).sum::<f32>() / 3.0).max(0.01);
        self.offer(new[0] as usize, new[1] as usize, shared);
        for arc in before.iter().filter(|arc| !is(arc, new)) {
            self.offer(arc.head.into(), arc.label.into(), arc.probability.min(shared / 2.0));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.0.iter().take_while(|candidate| candidate.probability > 0.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Alternatives {
    pub words: Arc<Vec<Candidates>>,
    /// What [`Candidate::label`] indexes.
    pub labels: Arc<Vec<String>>,
}

impl Alternatives {
    /// The given words of each part in turn. Those of a part that was not scored list no arcs.
    pub fn gather<'a>(
        parts: impl Iterator<Item = (Option<&'a Alternatives>, impl Iterator<Item = usize>)>,
    ) -> Self {
        let mut labels = Interner::default();
        let mut words = Vec::new();
        for (part, rows) in parts {
            let Some(part) = part else {
                words.extend(rows.map(|_| Candidates::default()));
                continue;
            };
            let renumbered = labels.add_all(&part.labels);
            words.extend(rows.map(|row| {
                Candidates(part.words[row].0.map(|candidate| Candidate {
                    label: renumbered[usize::from(candidate.label)] as u16,
                    ..candidate
                }))
            }));
        }
        Self { words: Arc::new(words), labels: Arc::new(labels.into_values()) }
    }
}

impl Corpus {
    /// The same corpus, scored. `arcs` has [`ALTERNATIVES`] places for each word, in any order.
    pub fn with_alternatives(&self, arcs: &[Candidate], labels: Vec<String>) -> Result<Self> {
        ensure!(
            arcs.len() == ALTERNATIVES * self.word_count(),
            "each word needs {ALTERNATIVES} arcs"
        );
        let mut words = vec![Candidates::default(); self.word_count()];
        for (number, rows) in (1..).zip(self.sentences()) {
            for (word, row) in (1..).zip(rows.clone()) {
                for arc in &arcs[row * ALTERNATIVES..][..ALTERNATIVES] {
                    let (head, label, probability) =
                        (arc.head.into(), arc.label.into(), arc.probability);
                    let place = || format!("word {word} of sentence {number}");
                    ensure!(
                        (0.0..=1.0).contains(&probability),
                        "{} has a probability outside 0 to 1",
                        place()
                    );
                    ensure!(label < labels.len(), "{} has a label code without a name", place());
                    let possible = head <= rows.len() && head != word;
                    ensure!(possible || probability == 0.0, "{} cannot have head {head}", place());
                    words[row].offer(head, label, probability);
                }
            }
        }
        let alternatives = Alternatives { words: Arc::new(words), labels: Arc::new(labels) };
        Ok(Self { alternatives: Some(alternatives), ..self.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn given_arcs_are_sorted_and_impossible_ones_refused() {
        let corpus = Corpus::from_words(&[vec!["a", "b"]]).unwrap();
        let heads_with = |head, label, probability| {
            let mut arcs = [Candidate::default(); 2 * ALTERNATIVES];
            arcs[1] = Candidate { head: 0, label: 0, probability: 0.2 };
            arcs[4] = Candidate { head, label, probability };
            let scored = corpus.with_alternatives(&arcs, vec!["dep".into()]).ok()?;
            Some(Vec::from_iter(scored.alternatives?.words[0].iter().map(|arc| arc.head)))
        };
        assert_eq!(
            [heads_with(2, 0, 0.7), heads_with(9, 0, 0.0)],
            [Some(vec![2, 0]), Some(vec![0])]
        );
        for (head, label, probability) in
            [(1, 0, 0.5), (3, 0, 0.5), (2, 1, 0.5), (2, 0, 1.1), (2, 0, f32::NAN)]
        {
            assert_eq!(heads_with(head, label, probability), None);
        }
    }
}
