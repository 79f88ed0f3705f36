//! From scores to tags and trees.

mod rivals;

use std::cmp::Reverse;
use std::ops::Range;

use super::encoder::Encoder;
use super::heads::{Hidden, arcs, labels, tags};
use super::inputs::{Batch, Inputs, visible};
use super::{Architecture, Biaffine};
use crate::corpus::{Candidates, Corpus, UNKNOWN};
use crate::decode::best_tree;
use crate::error::{Result, ensure};
use crate::math::{argmax, softmax};
use crate::nn::Matrix;
use crate::rules::{Mender, Rules};
use crate::scheme::{Attachment, Scheme};
use crate::simd::vectorized;
use crate::tag::Tag;
use crate::watch::Watch;
use rivals::Predicted;

/// Sentences are sorted by length within blocks, and then read in batches that fit the cache.
const BLOCK_WORDS: usize = 4000;
const BATCH_WORDS: usize = 300;
/// Less likely arcs are not worth listing as alternatives.
const MIN_PROBABILITY: f32 = 0.01;
/// Outweighs any score, where a given label belongs only on roots or only on other words.
const GIVEN_LABEL_WEIGHT: f32 = 1e3;

#[derive(Clone, Copy, Default)]
struct Analysis {
    tag: u32,
    arc: Attachment,
    candidates: Candidates,
}

/// An arc to be labelled, by its dependent's row and the root's.
struct Proposal {
    row: usize,
    root: usize,
    head: usize,
    probability: f32,
}

struct Task<'a> {
    parser: &'a Biaffine,
    scheme: &'a Scheme,
    corpus: &'a Corpus,
    inputs: Inputs<'a>,
    /// Only if tags are to be chosen.
    given_tags: Option<Vec<Tag>>,
    given_labels: Vec<u32>,
    rules: Option<&'a Rules>,
    /// Which column of a tag the rules speak of, and the output for each of its values.
    part: usize,
    part_outputs: Vec<(u32, usize)>,
    scored: bool,
}

impl Biaffine {
    /// With a tagger's `guesses` for the same words, it also fills in the tags.
    pub fn parse(
        &self,
        corpus: &Corpus,
        guesses: Option<&Corpus>,
        rules: Option<&Rules>,
        scored: bool,
        watch: &Watch,
    ) -> Result<Corpus> {
        let config = &self.architecture.config;
        self.architecture.check_input(corpus)?;
        ensure!(
            config.predicts_tags || guesses.is_none(),
            "this parser reads given tags, and takes no guesses"
        );
        let seen = visible(corpus, guesses)?;
        let part = rules.map_or(0, Rules::tag_part);
        let task = Task {
            parser: self,
            scheme: &config.scheme,
            corpus,
            inputs: Inputs::new(&seen, &self.architecture),
            given_tags: guesses.map(|_| config.tagset.given(corpus)),
            given_labels: config.scheme.encode(corpus),
            rules,
            part,
            part_outputs: self.architecture.attributes.outputs_of(&config.tagset, part),
            scored,
        };
        let words = corpus.map_sentences(BLOCK_WORDS, watch, |block| task.block(block))?;
        let (arcs, tags): (Vec<_>, Vec<_>) = words.iter().map(|word| (word.arc, word.tag)).unzip();
        let alternatives = scored.then(|| words.iter().map(|word| word.candidates).collect());
        let parsed = config.scheme.annotate(corpus, &arcs, alternatives);
        Ok(if guesses.is_some() { config.tagset.annotate(&parsed, &tags) } else { parsed })
    }
}

impl Task<'_> {
    fn block(&self, sentences: Range<usize>) -> Vec<Analysis> {
        let (corpus, words) = (self.corpus, self.corpus.words_of(sentences.clone()));
        let mut analyses = vec![Analysis::default(); words.len()];
        let mut order: Vec<_> = sentences.map(|index| (&self.inputs, index)).collect();
        order.sort_by_key(|&(_, index)| Reverse(corpus.sentence(index).len()));
        let tags = &self.parser.architecture.config.tagset.names[self.part];
        let mut mender =
            self.rules.map(|rules| Mender::new(rules, corpus, &self.scheme.labels, tags));
        let mut rest = order.as_slice();
        while let Some(&(_, longest)) = rest.first() {
            let count = BATCH_WORDS.div_ceil(corpus.sentence(longest).len()).min(rest.len());
            let (batch, sentences) = (Batch::new(&rest[..count], |_| true), &rest[..count]);
            let sentences: Vec<_> = sentences.iter().map(|one| corpus.sentence(one.1)).collect();
            let found = self.batch(&batch, &sentences, mender.as_mut());
            for (own, rows) in sentences.iter().zip(&batch.sentences) {
                analyses[own.start - words.start..][..own.len()]
                    .copy_from_slice(&found[rows.start + 1..rows.end]);
            }
            rest = &rest[count..];
        }
        analyses
    }

    /// An analysis for each row. `sentences` holds the words of each sentence.
    fn batch(
        &self,
        batch: &Batch,
        sentences: &[Range<usize>],
        mender: Option<&mut Mender>,
    ) -> Vec<Analysis> {
        let Biaffine { architecture, embedding, layers, .. } = self.parser;
        let Architecture { config, attributes, .. } = architecture;
        let states = Encoder { shape: &config.shape, layers, embedding, batch }.predict();
        let hidden = Hidden::new(&config.shape, layers, &states);
        let (mut analyses, mut proposals) = (vec![Analysis::default(); states.rows], Vec::new());
        let queries = arcs::queries(&hidden);
        let mut head_scores = Vec::with_capacity(sentences.len());
        for (words, rows) in sentences.iter().zip(&batch.sentences) {
            let mut scores = arcs::scores(&hidden, &queries, rows.clone());
            vectorized!(self.attach(&mut scores, words, rows.start, &mut analyses, &mut proposals));
            head_scores.push(scores);
        }
        vectorized!(self.label(&hidden, &proposals, &mut analyses));
        let tagging = self.given_tags.as_ref().map(|given| (given, tags::scores(&hidden)));
        let mut scratch = Vec::new();
        if let Some((given, scores)) = &tagging {
            for (words, rows) in sentences.iter().zip(&batch.sentences) {
                for (&given, row) in given[words.clone()].iter().zip(rows.start + 1..) {
                    analyses[row].tag =
                        attributes.best(&config.tagset, scores.row(row), given, &mut scratch);
                }
            }
        }
        if let Some(mender) = mender {
            let tag_scores = tagging.as_ref().map(|tagging| &tagging.1);
            for ((words, rows), heads) in sentences.iter().zip(&batch.sentences).zip(&head_scores) {
                let (words, analyses) = (words.clone(), &mut analyses[rows.start + 1..rows.end]);
                Predicted {
                    task: self,
                    hidden: &hidden,
                    heads,
                    tag_scores,
                    words,
                    root: rows.start,
                    analyses,
                }
                .mend(mender);
            }
        }
        analyses
    }

    #[inline(always)]
    fn rule_out(&self, label_scores: &mut [f32], head: usize) {
        for (label, score) in label_scores.iter_mut().enumerate() {
            *score = if self.scheme.allows(label, head == 0) { *score } else { f32::MIN };
        }
    }

    /// Chooses a sentence's heads, and proposes those and, if scored, their rivals for labelling.
    #[inline(always)]
    fn attach(
        &self,
        scores: &mut Matrix,
        words: &Range<usize>,
        root: usize,
        analyses: &mut [Analysis],
        proposals: &mut Vec<Proposal>,
    ) {
        for (at, &label) in self.given_labels[words.clone()].iter().enumerate() {
            if label != UNKNOWN {
                let fit = |on_root| f32::from(self.scheme.allows(label as usize, on_root));
                scores.row_mut(at)[0] += GIVEN_LABEL_WEIGHT * (fit(true) - fit(false));
            }
        }
        let (given, mut shares) = (&self.corpus.head[words.clone()], Vec::new());
        for (at, chosen) in
            best_tree(&scores.values, given, self.scheme.single_root).into_iter().enumerate()
        {
            let row = root + 1 + at;
            analyses[row].arc.head = chosen;
            if self.scored && given[at] == UNKNOWN {
                scores.row(at).clone_into(&mut shares);
                softmax(&mut shares);
                for (head, &probability) in shares.iter().enumerate() {
                    if probability > MIN_PROBABILITY || head == chosen as usize {
                        proposals.push(Proposal { row, root, head, probability });
                    }
                }
            } else {
                proposals.push(Proposal { row, root, head: chosen as usize, probability: 1.0 });
            }
        }
    }

    #[inline(always)]
    fn label(&self, hidden: &Hidden, proposals: &[Proposal], analyses: &mut [Analysis]) {
        let arcs: Vec<_> = proposals.iter().map(|arc| [arc.row, arc.root + arc.head]).collect();
        let mut scores = labels::scores(hidden, &arcs);
        for (arc, &Proposal { row, head, probability, .. }) in proposals.iter().enumerate() {
            let (scores, analysis) = (scores.row_mut(arc), &mut analyses[row]);
            self.rule_out(scores, head);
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
    }
}
