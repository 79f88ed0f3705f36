//! Online training with a dynamic oracle, the same for every guide.

use rand::RngExt;

use super::guide::{LabelCounts, Learner, best_open};
use super::known::Known;
use super::linear::LinearLearner;
use super::morphology::Morphology;
use super::network::{FeatureCounts, NetworkLearner};
use super::oracle::best_moves;
use super::state::{Link, MOVES, NONE, State};
use super::words::{Reader, Reading, Word};
use super::{Grammar, Model, TransitionParser, crossing};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::learn::{self, Perceptron, Rng, Schedule, Sources, Weights};
use crate::scheme::Scheme;
use crate::simd::vectorized;
use crate::watch::Watch;

#[derive(Default)]
pub struct Settings {
    pub seed: u64,
    pub epochs: Option<usize>,
    /// Reads sentences from their end.
    pub reverse: bool,
    /// Whether the input will have lemmas to use.
    pub lemmas: bool,
    /// Scores with a hidden layer instead of a perceptron, which pays given many taught trees.
    pub hidden: bool,
}

const LINEAR_SCHEDULE: Schedule = Schedule { epochs: 15, gold_finish: 0.74, passes: 1.0 };
const HIDDEN_SCHEDULE: Schedule = Schedule { epochs: 25, gold_finish: 0.07, passes: 6.0 };
/// The share of the training during which the parser follows only right moves.
const WARM_UP: f32 = 0.08;
/// The share of the later sentences in which it follows its own.
const EXPLORATION: f64 = 0.9;

struct Trainer<'a> {
    grammar: &'a Grammar,
    corpus: &'a Corpus,
    answers: &'a [Known],
    order: Vec<usize>,
    rng: Rng,
    state: State,
    label_scores: Vec<f32>,
    lowering: Perceptron,
}

impl TransitionParser {
    pub fn train(sources: &Sources, settings: &Settings, watch: &Watch) -> Result<Self> {
        let (gold, corpus) = (sources.gold(), &sources.joined());
        let scheme = Scheme::collect(&gold)?;
        let labels = scheme.encode(corpus);
        let reading = Reading {
            morphology: Morphology::collect(corpus, &labels),
            reverse: settings.reverse,
            lemmas: settings.lemmas,
            hints: gold.hint.has_any(),
            classes: corpus.types().iter().any(|word| word.classes != [0; 4]),
        };
        let (mut answers, mut counts) = (Vec::new(), LabelCounts::default());
        let (mut reader, mut features) =
            (Reader::new(&reading, corpus), settings.hidden.then(FeatureCounts::default));
        for rows in corpus.sentences() {
            watch.advance(0)?;
            let known = Known::new(&reading, &scheme, corpus, &labels, rows.clone());
            let words = reader.read(rows);
            for (dependent, &head) in known.reachable.iter().enumerate() {
                let link = Link { head: head as usize, dependent };
                features.iter_mut().for_each(|features| features.add_word(&words[dependent]));
                if let Some(label) = known.label(dependent) {
                    counts.add(words, link, label);
                    features.iter_mut().for_each(|features| features.add_link(words, link, label));
                }
            }
            answers.push(known);
        }
        let grammar = Grammar { choices: counts.choices(&scheme), scheme, reading };

        let mut rng = learn::seeded(settings.seed);
        let annotated = |at: usize| answers[at].heads.iter().any(|&head| head as usize != NONE);
        let schedule = if settings.hidden { HIDDEN_SCHEDULE } else { LINEAR_SCHEDULE };
        let trainer = Trainer {
            grammar: &grammar,
            corpus,
            answers: &answers,
            order: schedule.with_epochs(settings.epochs)?.order(sources, annotated, &mut rng),
            rng,
            state: State::default(),
            label_scores: Vec::new(),
            lowering: Perceptron::new(1),
        };
        let labels = grammar.scheme.labels.len();
        let (lowering, model) = if let Some(features) = features {
            let mut learner = NetworkLearner::new(features, labels, settings.seed);
            (trainer.run(&mut learner, watch)?, Model::Network(learner.freeze()))
        } else {
            let mut learner = LinearLearner::new(&grammar.reading, labels, settings.seed);
            (trainer.run(&mut learner, watch)?, Model::Linear(learner.freeze()))
        };
        Ok(Self { grammar, model, lowering })
    }
}

impl Trainer<'_> {
    /// Returns the model that lowers arcs, which learns from the learner's parses.
    fn run(mut self, learner: &mut impl Learner, watch: &Watch) -> Result<Weights> {
        let (order, mut reader) =
            (std::mem::take(&mut self.order), Reader::new(&self.grammar.reading, self.corpus));
        watch.expect(order.len());
        for (count, &sentence) in order.iter().enumerate() {
            watch.advance(1)?;
            let (rows, done) = (self.corpus.sentence(sentence), count as f32 / order.len() as f32);
            self.state.start(rows.len(), self.grammar.scheme.single_root);
            let explore = done > WARM_UP && self.rng.random_bool(EXPLORATION);
            vectorized!({
                self.step(learner, reader.read(rows), &self.answers[sentence], explore);
                learner.finish(done);
            });
        }
        Ok(self.lowering.freeze(1 << 19))
    }

    /// One sentence. With `explore` the parser follows its own mistakes, and learns to recover.
    #[inline(always)]
    fn step(&mut self, learner: &mut impl Learner, words: &[Word], known: &Known, explore: bool) {
        let (state, scores) = (&mut self.state, &mut self.label_scores);
        let mut marked = Vec::new();
        learner.begin(words);
        while !state.is_final() {
            let legal = state.legal();
            if state.stack().is_empty() {
                state.shift();
                continue;
            }
            let (move_scores, right) =
                (learner.score_moves(state, words), best_moves(state, &known.reachable));
            if right != legal {
                learner.learn_moves(move_scores, legal, right);
            }
            let open = if explore { legal } else { right };
            let Some(link) = state.link(MOVES[best_open(&move_scores, |step| open[step])]) else {
                state.shift();
                continue;
            };
            let arc = self.grammar.choices.arc(state, words, link);
            let (word, labels) = (link.dependent, arc.labels);
            let lifted_score = learner.score_labels(arc, scores);
            let label = usize::from(labels[best_open(scores, |_| true)]);
            let right_head = link.head == known.reachable[word] as usize;
            let lifted = right_head && known.heads[word] != known.reachable[word];
            let answer = labels.iter().position(|&label| u32::from(label) == known.labels[word]);
            if let Some(answer) = answer.or((labels.len() == 1).then_some(0)).filter(|_| right_head)
            {
                learner.learn_label(arc, scores, answer, (lifted_score, lifted));
            }
            if (lifted || lifted_score > 0.0)
                && link.head != state.root
                && known.heads[word] as usize != NONE
            {
                marked.push(word);
            }

            state.attach(link, label);
            learner.attached(words, link, label);
        }
        for word in marked {
            crossing::learn(&mut self.lowering, state, words, word, known.heads[word] as usize);
        }
    }
}
