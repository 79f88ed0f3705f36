//! Training: the pruner first, then arcs and labels together, each to win by a margin.

use rand::RngExt;

use super::prune::{self, Shortlist};
use super::scored::{Scored, best_role, role_of};
use super::table::{Lanes, TableTrainer};
use super::tokens::{Inputs, Reader, Sentence};
use super::{GraphParser, features};
use crate::corpus::UNKNOWN;
use crate::decode::Edge;
use crate::error::Result;
use crate::learn::{Schedule, Sources, seeded};
use crate::math::argmax;
use crate::parallel;
use crate::scheme::Scheme;
use crate::watch::Watch;

const SCHEDULE: Schedule = Schedule { epochs: 10, gold_finish: 0.25, passes: 1.0 };
const PRUNER_SCHEDULE: Schedule = Schedule { epochs: 2, ..SCHEDULE };
const PRUNER_RATE: f32 = 0.3;
const RATE: f32 = 0.015;
/// The share of words that are shown as unknown, to the pruner and to the other two models.
const PRUNER_DROPOUT: f64 = 0.3;
const DROPOUT: f64 = 0.1;
/// Wider than in parsing, because the pruner is too sure of the sentences that it learnt from.
const BEAM: f32 = 6.0;
/// The margin over the right head in a wrong role; that over a wrong head or label is 1.
const ROLE_MARGIN: f32 = 0.5;

#[derive(Default)]
pub struct Settings {
    pub seed: u64,
    pub epochs: Option<usize>,
    /// Whether the input will have lemmas to use.
    pub lemmas: bool,
}

impl GraphParser {
    pub fn train(sources: &Sources, settings: &Settings, watch: &Watch) -> Result<Self> {
        let (gold, corpus) = (sources.gold(), sources.joined());
        let scheme = Scheme::collect(&gold)?;
        let inputs = Inputs {
            lemmas: settings.lemmas,
            hints: gold.hint.has_any(),
            classes: corpus.types().iter().any(|word| word.classes != [0; 4]),
        };
        let (reader, labels) = (Reader::new(&corpus, inputs), scheme.encode(&corpus));
        let mut rng = seeded(settings.seed);
        let [pruning, parsing] = [PRUNER_SCHEDULE, SCHEDULE.with_epochs(settings.epochs)?]
            .map(|schedule| schedule.order(sources, |_| true, &mut rng));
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
        };

        for index in parsing {
            watch.advance(1)?;
            let rows = corpus.sentence(index);
            let sentence = reader.sentence(rows.clone(), || rng.random_bool(DROPOUT));
            trainer.learn(&sentence, &shortlists[index], &corpus.head[rows.clone()], &labels[rows]);
        }
        let Trainer { arcs, labels, .. } = trainer;
        let (arcs, labels) = parallel::join(|| arcs.freeze(), || labels.freeze());
        Ok(Self { scheme, inputs, higher_order: true, pruner, arcs, labels })
    }
}

struct Trainer<'a> {
    arcs: TableTrainer,
    labels: TableTrainer,
    scheme: &'a Scheme,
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
        scored.score_pairs(self.arcs.weights());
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
            if place(&truth, right) != place(&guess, wrong) {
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
