//! A treebank's labels and the rules that its trees follow.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::corpus::{Alternatives, Candidates, Column, Corpus, UNKNOWN};
use crate::error::{Result, ensure};

const MAX_LABELS: usize = 2000;

/// The head of a word, and its label as an index into [`Scheme::labels`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Attachment {
    pub head: u32,
    pub label: u32,
}

impl Attachment {
    /// Becomes `new`, which then leads the word's candidates if it has any.
    pub fn amend(&mut self, new: Self, candidates: Option<&mut Candidates>) {
        if let Some(candidates) = candidates {
            candidates.prefer([self.head, self.label], [new.head, new.label]);
        }
        *self = new;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scheme {
    /// Commonest first. A treebank without labels has the single label `_`.
    pub labels: Arc<Vec<String>>,
    /// For each label, whether it may stand on an inner word, and on a root.
    places: Vec<[bool; 2]>,
    /// Whether every sentence of the treebank has only one root.
    pub single_root: bool,
}

impl Scheme {
    /// Labels that these trees never use count as unknown in all others.
    pub fn collect(gold: &Corpus) -> Result<Self> {
        ensure!(
            gold.head.iter().any(|&head| head != UNKNOWN),
            "the treebank has no heads to learn from; fill its HEAD column"
        );
        let mut counts = vec![[0usize; 2]; gold.deprel.values.len()];
        for (&label, &head) in gold.deprel.codes.iter().zip(gold.head.iter()) {
            if label != UNKNOWN && head != UNKNOWN {
                counts[label as usize][usize::from(head == 0)] += 1;
            }
        }
        let mut used: Vec<_> = counts
            .into_iter()
            .zip(gold.deprel.values.iter().cloned())
            .filter(|(n, _)| *n != [0, 0])
            .collect();
        used.sort_by(|(n, name), (m, other)| {
            (m[0] + m[1]).cmp(&(n[0] + n[1])).then(name.cmp(other))
        });
        ensure!(
            used.len() <= MAX_LABELS,
            "the treebank has {} dependency labels and the limit is {MAX_LABELS}; \
             check that DEPREL is the right column",
            used.len()
        );
        let (mut places, mut labels): (Vec<_>, Vec<_>) =
            used.into_iter().map(|(count, name)| (count.map(|n| n > 0), name)).unzip();
        let unlabelled = [0, 1].map(|place| !places.iter().any(|seen| seen[place]));
        if unlabelled != [false; 2] {
            places.push(unlabelled);
            labels.push("_".to_owned());
        }
        let single_root = gold
            .sentences()
            .all(|words| gold.head[words].iter().filter(|&&head| head == 0).count() < 2);
        Ok(Self { labels: Arc::new(labels), places, single_root })
    }

    /// Whether each label has its places, and each place a label, as in any scheme collected.
    pub fn is_sound(&self) -> bool {
        self.places.len() == self.labels.len()
            && self.labels.len() <= MAX_LABELS + 1
            && [0, 1].iter().all(|&place| self.places.iter().any(|seen| seen[place]))
    }

    #[inline]
    pub fn allows(&self, label: usize, on_root: bool) -> bool {
        self.places[label][usize::from(on_root)]
    }

    /// Each word's index into [`Self::labels`], or [`UNKNOWN`].
    pub fn encode(&self, corpus: &Corpus) -> Vec<u32> {
        corpus.deprel.codes_in(&self.labels)
    }

    /// Writes a parse into `corpus`, keeping the labels that it already has.
    pub fn annotate(
        &self,
        corpus: &Corpus,
        parse: &[Attachment],
        alternatives: Option<Vec<Candidates>>,
    ) -> Corpus {
        let labels = Column::new(parse.iter().map(|arc| arc.label).collect(), self.labels.clone());
        let mut parsed = corpus.clone();
        parsed.head = Arc::new(parse.iter().map(|arc| arc.head).collect());
        parsed.deprel = corpus.deprel.or(labels);
        parsed.alternatives = alternatives
            .map(|words| Alternatives { words: Arc::new(words), labels: self.labels.clone() });
        parsed
    }
}
