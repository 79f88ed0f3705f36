//! Training: the pruner first, then arcs and labels together, each to win by a margin.

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::Deserialize;

use super::prune::{self, Shortlist};
use super::scored::{Scored, best_role, role_of};
use super::table::{Lanes, TableTrainer};
use super::tokens::{Inputs, Reader, Sentence};
use super::{GraphParser, argmax, features};
use crate::corpus::{Corpus, UNKNOWN};
use crate::decode::Edge;
use crate::error::Result;
use crate::learn::{Rng, seeded};
use crate::parse::Lessons;
use crate::scheme::Scheme;
use crate::watch::Watch;
use crate::{ensure, parallel};

const PRUNER_EPOCHS: usize = 2;
const PRUNER_RATE: f32 = 0.3;
const RATE: f32 = 0.015;
/// The share of words that are shown as unknown, to the pruner and to the other two models.
const PRUNER_DROPOUT: f64 = 0.3;
const DROPOUT: f64 = 0.1;
/// Wider than in parsing, because the pruner is too sure of the sentences that it learnt from.
const BEAM: f32 = 6.0;
/// The margin over the right head in a wrong role; that over a wrong head or label is 1.
const ROLE_MARGIN: f32 = 0.5;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    /// Passes over the gold trees.
    pub epochs: usize,
    /// 1 scores single arcs; 2 adds siblings and grandparents.
    pub order: usize,
    /// Whether the input will have lemmas to use.
    pub lemmas: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, epochs: 10, order: 2, lemmas: false }
    }
}

/// The sentences of each pass, shuffled. Gold sentences are numbered before silver ones, which
/// are spread over all but the last quarter of the passes.
fn passes(gold: usize, all: usize, epochs: usize, rng: &mut Rng) -> Vec<usize> {
    let taught = epochs - epochs / 4;
    let mut order = Vec::new();
    for epoch in 0..epochs {
        let start = order.len();
        order.extend(0..gold);
        order.extend((gold..all).filter(|index| index % taught == epoch));
        order[start..].shuffle(rng);
    }
    order
}

impl GraphParser {
    pub fn train(lessons: Lessons, settings: &Settings, watch: &Watch) -> Result<Self> {
        ensure!(matches!(settings.order, 1 | 2), "the order of the graph parser must be 1 or 2");
        ensure!(settings.epochs > 0, "training needs at least one epoch");
        let scheme = Scheme::collect(lessons)?;
        let gold = lessons.gold;
        let corpus = lessons.silver.map_or_else(|| gold.clone(), |s| Corpus::concat(&[gold, s]));
        let inputs = Inputs {
            lemmas: settings.lemmas,
            hints: gold.hint.has_any(),
            classes: corpus.types().iter().any(|word| word.classes != [0; 4]),
        };
        let (reader, labels) = (Reader::new(&corpus, inputs), scheme.encode(&corpus));
        let mut rng = seeded(settings.seed);
        let [pruning, parsing] = [PRUNER_EPOCHS, settings.epochs]
            .map(|epochs| passes(gold.sentence_count(), corpus.sentence_count(), epochs, &mut rng));
        watch.expect(pruning.len() + corpus.sentence_count() + parsing.len());
        let size =
            |per_word: usize, bits: u32| (corpus.word_count() * per_word).clamp(1 << 14, 1 << bits);

        let mut pruner = TableTrainer::new(size(16, 19), PRUNER_RATE);
        for rows in pruning.into_iter().map(|index| corpus.sentence(index)) {
            watch.advance(1)?;
            let sentence = reader.sentence(rows.clone(), || rng.random_bool(PRUNER_DROPOUT));
            prune::learn(&mut pruner, &sentence, &corpus.head[rows]);
        }
        let pruner = pruner.freeze();

        let shortlists = parallel::map(corpus.sentences(), |rows| {
            watch.advance(1)?;
            let sentence = reader.sentence(rows.clone(), || false);
            let (heads, single_root) = (&corpus.head[rows], scheme.single_root);
            Ok(Shortlist::new(pruner.weights(), &sentence, heads, single_root, BEAM, |_| 0.0))
        });
        let shortlists = shortlists.into_iter().collect::<Result<Vec<_>>>()?;

        let mut trainer = Trainer {
            arcs: TableTrainer::new(size(128, 23), RATE),
            labels: TableTrainer::new(size(64, 21), RATE),
            scheme: &scheme,
            higher_order: settings.order > 1,
        };

        for index in parsing {
            watch.advance(1)?;
            let rows = corpus.sentence(index);
            let sentence = reader.sentence(rows.clone(), || rng.random_bool(DROPOUT));
            trainer.learn(&sentence, &shortlists[index], &corpus.head[rows.clone()], &labels[rows]);
        }
        let Trainer { arcs, labels, higher_order, .. } = trainer;
        let (arcs, labels) = parallel::join(|| arcs.freeze(), || labels.freeze());
        Ok(Self { scheme, inputs, higher_order, pruner, arcs, labels })
    }
}

struct Trainer<'a> {
    arcs: TableTrainer,
    labels: TableTrainer,
    scheme: &'a Scheme,
    higher_order: bool,
}

impl Trainer<'_> {
    fn learn(&mut self, sentence: &Sentence, shortlist: &Shortlist, heads: &[u32], labels: &[u32]) {
        let (graph, mut plain_roles) = (shortlist.graph(), Vec::new());
        // Mistakes get a head start, so that the truth has to win by a margin.
        let cost = |edge: &Edge, scores: &mut Lanes| {
            plain_roles.push(best_role(scores, self.scheme));
            let (head, label) = (heads[edge.word - 1], labels[edge.word - 1]);
            if head != UNKNOWN && head as usize != edge.head {
                scores[0] += 1.0;
            } else if label != UNKNOWN {
                scores[0] += ROLE_MARGIN;
                scores[role_of(label as usize)] -= ROLE_MARGIN;
            }
        };
        let mut scored = Scored::new(self.arcs.weights(), sentence, graph, self.scheme, cost);
        // Pairs of arcs see the roles that they would see in parsing.
        let guessed_roles = std::mem::replace(&mut scored.roles, plain_roles);
        if self.higher_order {
            scored.score_pairs(self.arcs.weights());
        }
        let guess = scored.decode();
        // Where heads are unknown, the truth is the model's own best completion.
        let truth = scored.graph.tree_of(heads).unwrap_or_else(|| {
            scored.graph.restrict(heads);
            scored.decode()
        });

        let mut features = Vec::new();
        for ((&right, &wrong), &label) in truth.iter().zip(&guess).zip(labels) {
            let role =
                if label == UNKNOWN { guessed_roles[right] } else { role_of(label as usize) };
            if (right, role) != (wrong, guessed_roles[wrong]) {
                for (index, role, amount) in
                    [(right, role, 1.0), (wrong, guessed_roles[wrong], -1.0)]
                {
                    let link = scored.link(index);
                    features.clear();
                    features::arc(&mut features, sentence, link.head, link.word);
                    self.arcs.push(&features, role, amount);
                    if right != wrong {
                        self.arcs.push(&features, 0, amount);
                    }
                }
            }
            let place = |tree: &[usize], edge| {
                (edge, scored.graph.neighbours(tree, edge), scored.graph.parent(tree, edge))
            };
            if self.higher_order && place(&truth, right) != place(&guess, wrong) {
                for (tree, index, amount) in [(&truth, right, 1.0), (&guess, wrong, -1.0)] {
                    features.clear();
                    scored.pair_features(&mut features, tree, index);
                    self.arcs.push(&features, 0, amount);
                }
            }
        }
        self.arcs.step();
        self.learn_labels(&scored, &truth, heads, labels);
    }

    fn learn_labels(&mut self, scored: &Scored, tree: &[usize], heads: &[u32], labels: &[u32]) {
        let mut features = Vec::new();
        for ((&edge, &head), &label) in tree.iter().zip(heads).zip(labels) {
            if head != UNKNOWN && label != UNKNOWN {
                let weights = self.labels.weights();
                let mut scores =
                    scored.score_labels(weights, self.scheme, (tree, edge), &mut features);
                scores[label as usize] -= 1.0;
                let guess = argmax(&scores);
                if guess != label as usize {
                    self.labels.push(&features, label as usize, 1.0);
                    self.labels.push(&features, guess, -1.0);
                }
            }
        }
        self.labels.step();
    }
}
