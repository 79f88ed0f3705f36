//! From scores to tags and trees.

use std::cmp::Reverse;
use std::ops::Range;

use super::NeuralParser;
use super::inputs::{Batch, Inputs};
use super::network::Network;
use crate::corpus::{Candidates, Corpus, UNKNOWN};
use crate::decode::best_tree;
use crate::error::Result;
use crate::math::{argmax, softmax};
use crate::parse::Parser;
use crate::scheme::Attachment;
use crate::simd::vectorized;
use crate::tag::Tag;
use crate::watch::Watch;

/// Sentences are sorted by length within blocks, and then read in batches that fit the cache.
const BLOCK_WORDS: usize = 4000;
const BATCH_WORDS: usize = 300;
/// Less likely arcs are not worth listing as alternatives.
const MIN_PROBABILITY: f32 = 0.01;
/// Outweighs any score, where a given label belongs only on roots or only on other words.
const GIVEN_LABEL_WEIGHT: f32 = 1e3;

#[derive(Clone, Copy)]
struct Analysis {
    tag: u32,
    arc: Attachment,
    candidates: Candidates,
}

struct Task<'a> {
    parser: &'a NeuralParser,
    corpus: &'a Corpus,
    inputs: Inputs<'a>,
    given: Vec<Tag>,
    given_labels: Vec<u32>,
    scored: bool,
}

impl Task<'_> {
    fn block(&self, sentences: Range<usize>) -> Vec<Analysis> {
        let corpus = self.corpus;
        let words = corpus.words_of(sentences.clone());
        let blank = Analysis {
            tag: UNKNOWN,
            arc: Attachment { head: 0, label: 0 },
            candidates: Candidates::default(),
        };
        let mut analyses = vec![blank; words.len()];
        let mut order: Vec<usize> = sentences.collect();
        order.sort_by_key(|&index| Reverse(corpus.sentence(index).len()));
        let mut rest = order.as_slice();
        while let Some(&longest) = rest.first() {
            let count = BATCH_WORDS.div_ceil(corpus.sentence(longest).len()).min(rest.len());
            self.batch(&rest[..count], words.start, &mut analyses);
            rest = &rest[count..];
        }
        analyses
    }

    /// Fills in the words of these sentences; `analyses` starts at the word `first`.
    fn batch(&self, sentences: &[usize], first: usize, analyses: &mut [Analysis]) {
        let NeuralParser { stored, layers, attributes, .. } = self.parser;
        let corpus = self.corpus;
        let batch = Batch::new(
            &sentences.iter().map(|&index| (&self.inputs, index)).collect::<Vec<_>>(),
            None,
        );
        let network = Network { shape: stored.shape, layers, embedding: &stored.embedding };
        let pass = network.read(&batch, Default::default());
        let tag_scores = pass.tag_scores();
        let (mut arcs, mut options, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        vectorized!({
            for (&index, rows) in sentences.iter().zip(&batch.sentences) {
                let words = corpus.sentence(index);
                let mut scores = pass.arc_scores(rows.clone());
                for (at, &label) in self.given_labels[words.clone()].iter().enumerate() {
                    if label != UNKNOWN {
                        let fit =
                            |on_root| f32::from(stored.scheme.allows(label as usize, on_root));
                        scores.row_mut(at)[0] += GIVEN_LABEL_WEIGHT * (fit(true) - fit(false));
                    }
                }
                let tree = best_tree(
                    &scores.values,
                    &corpus.head[words.clone()],
                    stored.scheme.single_root,
                );
                for (at, (word, chosen)) in words.zip(tree).enumerate() {
                    let (row, analysis) = (rows.start + 1 + at, &mut analyses[word - first]);
                    analysis.tag = attributes.best(
                        &stored.tagset,
                        tag_scores.row(row),
                        self.given[word],
                        &mut scratch,
                    );
                    analysis.arc.head = chosen;
                    let mut consider = |head: usize, probability: f32| {
                        arcs.push([row, rows.start + head]);
                        options.push((word - first, head, probability));
                    };
                    if self.scored && corpus.head[word] == UNKNOWN {
                        softmax(scores.row_mut(at));
                        for (head, &probability) in scores.row(at).iter().enumerate() {
                            if probability > MIN_PROBABILITY || head == chosen as usize {
                                consider(head, probability);
                            }
                        }
                    } else {
                        consider(chosen as usize, 1.0);
                    }
                }
            }
            let mut label_scores = pass.label_scores(&arcs);
            for (arc, (word, head, probability)) in options.into_iter().enumerate() {
                let (scores, analysis) = (label_scores.row_mut(arc), &mut analyses[word]);
                for (label, score) in scores.iter_mut().enumerate() {
                    *score = if stored.scheme.allows(label, head == 0) { *score } else { f32::MIN };
                }
                let best = argmax(scores);
                if head == analysis.arc.head as usize {
                    analysis.arc.label = best as u32;
                }
                if self.scored {
                    softmax(scores);
                    for (label, &share) in scores.iter().enumerate() {
                        if share > MIN_PROBABILITY || label == best {
                            analysis.candidates.offer(head, label, probability * share);
                        }
                    }
                }
            }
        });
    }
}

impl NeuralParser {
    /// The tags of the perceptron, before the network corrects them.
    pub fn guess_tags(&self, corpus: &Corpus, watch: &Watch) -> Result<Corpus> {
        self.stored.tagger.as_ref().map_or(Ok(corpus.clone()), |tagger| tagger.tag(corpus, watch))
    }
}

impl Parser for NeuralParser {
    /// Also fills in the tags, unless the parser was trained to read them.
    fn parse(&self, corpus: &Corpus, scored: bool, watch: &Watch) -> Result<Corpus> {
        let stored = &self.stored;
        super::check_input(corpus, stored.context_width)?;
        let seen = match &stored.tagger {
            Some(tagger) => super::with_tags_of(corpus, tagger.tag(corpus, &watch.aside())?),
            None => corpus.clone(),
        };
        let inputs = Inputs::new(&seen, &self.index, stored.vectors.as_deref());
        let task = Task {
            parser: self,
            corpus,
            inputs,
            given: stored.tagset.given(corpus),
            given_labels: stored.scheme.encode(corpus),
            scored,
        };
        let analyses = corpus.map_sentences(BLOCK_WORDS, watch, |block| task.block(block))?;
        let arcs: Vec<_> = analyses.iter().map(|word| word.arc).collect();
        let alternatives = scored.then(|| analyses.iter().map(|word| word.candidates).collect());
        let parsed = stored.scheme.annotate(corpus, &arcs, alternatives);
        if stored.tagger.is_none() {
            return Ok(parsed);
        }
        Ok(stored
            .tagset
            .annotate(&parsed, &analyses.iter().map(|word| word.tag).collect::<Vec<_>>()))
    }
}
