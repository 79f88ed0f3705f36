//! Greedy parsing, within the constraints of what is already annotated.

use std::ops::Range;

use super::guide::{Guide, best_open};
use super::known::Known;
use super::oracle::best_moves;
use super::probabilities::ArcProbabilities;
use super::state::{MOVES, NONE, State};
use super::trace::{Trace, Traced};
use super::words::{Reader, Word};
use super::{Grammar, TransitionParser, crossing};
use crate::corpus::{Candidates, Corpus, UNKNOWN};
use crate::decode::best_tree;
use crate::rules::{Change, Mender, Rules};
use crate::scheme::Attachment;
use crate::simd::vectorized;

/// About how often lowering an arc is right.
const TRUST_IN_LOWERING: f32 = 0.6;

/// The parser at work on one thread.
pub struct Run<'a, G> {
    parser: &'a TransitionParser,
    guide: G,
    state: State,
    trace: Trace,
    marked: Vec<usize>,
    probabilities: Option<ArcProbabilities>,
}

impl<'a, G: Guide> Run<'a, G> {
    pub fn new(parser: &'a TransitionParser, guide: G, scored: bool) -> Self {
        let (state, probabilities) = (State::default(), scored.then(ArcProbabilities::default));
        Self { parser, guide, state, trace: Trace::default(), marked: Vec::new(), probabilities }
    }

    /// The arcs of some sentences, and their candidates if scored. `labels` holds the corpus's
    /// own, and is `None` if it has no heads or labels at all.
    pub fn block(
        mut self,
        corpus: &Corpus,
        labels: Option<&[u32]>,
        rules: Option<&Rules>,
        sentences: Range<usize>,
    ) -> (Vec<Attachment>, Vec<Candidates>) {
        let grammar @ Grammar { reading, scheme, .. } = &self.parser.grammar;
        let mut mender = rules.map(|rules| Mender::new(rules, corpus, &scheme.labels, &[]));
        let mut reader = Reader::new(reading, corpus);
        let mut arcs = Vec::with_capacity(corpus.words_of(sentences.clone()).len());
        let mut candidates = Vec::new();
        for rows in sentences.map(|sentence| corpus.sentence(sentence)) {
            let known =
                labels.map(|labels| Known::new(reading, scheme, corpus, labels, rows.clone()));
            let count = rows.len();
            self.state.start(count, scheme.single_root);
            let (words, start) = (reader.read(rows.clone()), arcs.len());
            vectorized!(self.sentence(words, known.as_ref()));
            if let Some(known) = &known {
                self.enforce(known);
            }
            for word in reading.rows(1..count + 1) {
                let (node, head) = (self.state.nodes[word], |head| reading.head(head, count));
                let arc = Attachment { head: head(node.head as usize), label: node.label - 1 };
                arcs.push(arc);
                if let Some(probabilities) = &self.probabilities {
                    let given = known.as_ref().map_or([false; 2], |known| {
                        [known.heads[word] as usize != NONE, known.label(word).is_some()]
                    });
                    candidates.push(probabilities.candidates(word, arc, given, head));
                }
            }
            let Some(mender) = &mut mender else { continue };
            let may_cross = known.is_some() || !self.marked.is_empty();
            let Self { trace, state, .. } = &mut self;
            let mut parse =
                Traced { grammar, trace, state, words, rows, arcs: &arcs[start..], may_cross };
            for &(at, change) in vectorized!(mender.mend(&mut parse)) {
                if let Change::Arc(arc) = change {
                    arcs[start + at].amend(arc, candidates.get_mut(start + at));
                }
            }
        }
        (arcs, candidates)
    }

    #[inline(always)]
    fn sentence(&mut self, words: &[Word], known: Option<&Known>) {
        let Self { parser, guide, state, trace, marked, probabilities } = self;
        let choices = &parser.grammar.choices;
        guide.begin(words);
        trace.start(state);
        marked.clear();
        probabilities.iter_mut().for_each(|probabilities| probabilities.start(state));
        while !state.is_final() {
            if state.stack().is_empty() {
                state.shift();
                continue;
            }
            let scores = guide.score_moves(state, words);
            let open = known.map_or(state.legal(), |known| best_moves(state, &known.reachable));
            trace.decide(state, scores, open);
            if let Some(probabilities) = probabilities {
                probabilities.weigh(guide, choices, (state, words), scores, open);
            }
            let Some(link) = state.link(MOVES[best_open(&scores, |step| open[step])]) else {
                state.shift();
                continue;
            };
            let (arc, label_scores) = (choices.arc(state, words, link), trace.label_scores(link));
            if guide.score_labels(arc, label_scores) > 0.0 && link.head != state.root {
                marked.push(link.dependent);
            }
            let label = known.and_then(|known| known.label(link.dependent));
            let label = label.unwrap_or(arc.labels[best_open(label_scores, |_| true)].into());
            state.attach(link, label);
            guide.attached(words, link, label);
        }
        for &word in &*marked {
            if known.is_none_or(|known| known.heads[word] as usize == NONE) {
                let from = state.nodes[word].head as usize;
                crossing::lower(&parser.lowering, state, words, word);
                let to = state.nodes[word].head as usize;
                if let Some(probabilities) = probabilities {
                    probabilities.moved(word, from, to, TRUST_IN_LOWERING);
                }
            }
        }
    }

    /// Makes the constraints hold that no sequence of moves could meet, changing little else.
    fn enforce(&mut self, known: &Known) {
        let (Grammar { scheme, choices, .. }, root) = (&self.parser.grammar, self.state.root);
        let nodes = &mut self.state.nodes;
        let no_root = |word| known.label(word).is_some_and(|label| !scheme.allows(label, true));
        let holds = |word: usize| match known.heads[word] as usize {
            NONE => nodes[word].head as usize != root || !no_root(word),
            head => nodes[word].head as usize == head,
        };
        if (1..root).all(holds) {
            return;
        }
        // The decoder numbers the root 0.
        let mut scores = Vec::with_capacity(root * root);
        for (word, node) in (1..root).zip(&nodes[1..]) {
            let parsed = node.head as usize % root;
            scores.extend((0..root).map(|head| match head {
                0 if no_root(word) => -1e4,
                _ if head == parsed => 1.0,
                _ => -(head.abs_diff(word) as f32) / root as f32,
            }));
        }
        let given = |&head: &u32| if head as usize == NONE { UNKNOWN } else { head % root as u32 };
        let given: Vec<u32> = known.heads[1..root].iter().map(given).collect();
        for (word, head) in (1..).zip(best_tree(&scores, &given, scheme.single_root)) {
            let node = &mut nodes[word];
            node.head = if head == 0 { root as u32 } else { head };
            if known.label(word).is_none() && !scheme.allows(node.label as usize - 1, head == 0) {
                node.label = u32::from(choices.allowed(head == 0)[0]) + 1;
            }
        }
    }
}
