//! Cross-entropy on heads, labels and tags. What is not annotated carries no loss.

use super::attributes::Attributes;
use super::inputs::Batch;
use super::network::{Errors, Pass};
use crate::corpus::{Candidate, Corpus, UNKNOWN, translate};
use crate::math::{exponentiate, normalise, softmax};
use crate::scheme::Scheme;
use crate::simd::vectorized;
use crate::tag::TagSet;

const TAG_WEIGHT: f32 = 0.7;

/// The right answers for a corpus, in the model's numbering.
pub struct Answers<'a> {
    corpus: &'a Corpus,
    labels: Vec<u32>,
    tags: Vec<u32>,
    /// Our number for each label of the teacher's alternatives.
    teacher_labels: Vec<u32>,
}

impl<'a> Answers<'a> {
    pub fn new(corpus: &'a Corpus, scheme: &Scheme, tagset: &TagSet) -> Self {
        let ours = |name: &String| {
            scheme.labels.iter().position(|label| label == name).map_or(UNKNOWN, |at| at as u32)
        };
        let teacher_labels =
            corpus.alternatives.iter().flat_map(|all| all.labels.iter().map(ours)).collect();
        Self { corpus, labels: scheme.encode(corpus), tags: tagset.encode(corpus), teacher_labels }
    }

    /// The arcs that the teacher weighed for a word. A gold tree has none.
    fn alternatives(&self, word: usize) -> impl Iterator<Item = &Candidate> + Clone {
        self.corpus.alternatives.iter().flat_map(move |all| all.words[word].iter())
    }
}

/// Turns scores into the gradient of the loss, and returns the loss. The target is `weighed`,
/// scaled to sum to 1, or if that is empty the single class `right`.
#[inline(always)]
fn cross_entropy(
    scores: &mut [f32],
    weighed: impl Iterator<Item = (u32, f32)> + Clone,
    right: u32,
) -> f32 {
    if right == UNKNOWN {
        scores.fill(0.0);
        return 0.0;
    }
    softmax(scores);
    let loss = -scores[right as usize].ln();
    let total: f32 = weighed.clone().map(|(_, weight)| weight).sum();
    if total == 0.0 {
        scores[right as usize] -= 1.0;
    }
    weighed.for_each(|(class, weight)| scores[class as usize] -= weight / total);
    loss
}

pub struct Marked {
    /// The arcs whose labels were scored.
    pub arcs: Vec<[usize; 2]>,
    pub errors: Errors,
    pub loss: f32,
}

/// `sentences` gives each sentence's answers and index.
pub fn mark(
    pass: &Pass,
    batch: &Batch,
    sentences: &[(&Answers, usize)],
    attributes: &Attributes,
    learn_tags: bool,
) -> Marked {
    let (mut arcs, mut labelled, mut arc_errors, mut loss) =
        (Vec::new(), Vec::new(), Vec::new(), 0.0);
    let mut tags = pass.tag_scores();
    vectorized!({
        for (&(answers, index), rows) in sentences.iter().zip(&batch.sentences) {
            let mut scores = pass.arc_scores(rows.clone());
            tags.row_mut(rows.start).fill(0.0);
            for (at, word) in answers.corpus.sentence(index).enumerate() {
                let (row, head) = (rows.start + 1 + at, answers.corpus.head[word]);
                let weighed =
                    answers.alternatives(word).map(|arc| (u32::from(arc.head), arc.probability));
                loss += cross_entropy(scores.row_mut(at), weighed, head);
                if head != UNKNOWN && answers.labels[word] != UNKNOWN {
                    arcs.push([row, rows.start + head as usize]);
                    labelled.push((answers, word));
                }
                let errors = tags.row_mut(row);
                match attributes.of_tag.get(answers.tags[word] as usize).filter(|_| learn_tags) {
                    None => errors.fill(0.0),
                    Some(right) => {
                        exponentiate(errors);
                        let mut likelihood = 1.0;
                        for (group, &right) in attributes.groups.iter().zip(right) {
                            normalise(&mut errors[group.clone()]);
                            likelihood *= errors[right as usize];
                            errors[right as usize] -= 1.0;
                        }
                        errors.iter_mut().for_each(|error| *error *= TAG_WEIGHT);
                        loss -= TAG_WEIGHT * f32::ln(likelihood);
                    }
                }
            }
            arc_errors.push(scores);
        }
        let mut labels = pass.label_scores(&arcs);
        for (arc, (answers, word)) in labelled.into_iter().enumerate() {
            let weighed = answers
                .alternatives(word)
                .filter(|arc| u32::from(arc.head) == answers.corpus.head[word])
                .map(|arc| (translate(&answers.teacher_labels, arc.label.into()), arc.probability))
                .filter(|&(label, _)| label != UNKNOWN);
            loss += cross_entropy(labels.row_mut(arc), weighed, answers.labels[word]);
        }
        Marked { arcs, errors: Errors { arcs: arc_errors, labels, tags }, loss }
    })
}
