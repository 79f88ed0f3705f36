//! Guesses each word's dependency label from its neighbours, before any parsing (Cerisara 2014).

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::corpus::{Column, Corpus, UNKNOWN};
use crate::error::Result;
use crate::learn::{self, Features, Perceptron, Role, Schedule, Scorer, Sources, Weights};
use crate::lexicon::hash_text;
use crate::scheme::Scheme;
use crate::simd::vectorized;
use crate::watch::Watch;

/// By how much the right label must win, in updates of one weight. Margins that users give are
/// multiples of it, as an SVM's are of the margin that it trains for.
const MARGIN: i32 = 25;
const DROPOUT: f32 = 0.1;
const BYTES: usize = 4 << 20;
/// How many tags are seen on each side.
const REACH: usize = 3;
const SCHEDULE: Schedule = Schedule { epochs: 6, gold_finish: 0.34, passes: 1.0 };
const FOLDS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct LabelGuesser {
    labels: Arc<Vec<String>>,
    weights: Weights,
}

/// The hashed form, part of speech and features of every word.
struct Text<'a> {
    corpus: &'a Corpus,
    words: Vec<[u64; 3]>,
}

impl<'a> Text<'a> {
    fn new(corpus: &'a Corpus) -> Self {
        let types = corpus.types();
        let words = corpus.form().codes.iter().enumerate().map(|(word, &form)| {
            let tags = [corpus.upos.get(word).or(corpus.xpos.get(word)), corpus.feats.get(word)];
            let [pos, feats] = tags.map(|tag| hash_text(tag.unwrap_or_default()));
            [types[form as usize].hash, pos, feats]
        });
        Self { corpus, words: words.collect() }
    }

    /// Calls `visit` with the row and the features of each word of a sentence: 7 tags with their
    /// pairs and triples, and 3 forms.
    #[inline(always)]
    fn visit(&self, sentence: usize, mut visit: impl FnMut(usize, &mut Features)) {
        let (rows, mut f) = (self.corpus.sentence(sentence), Features::default());
        let words = &self.words[rows.clone()];
        for (at, row) in rows.enumerate() {
            let window: [[u64; 3]; 2 * REACH + 1] = std::array::from_fn(|place| {
                words.get((at + place).wrapping_sub(REACH)).copied().unwrap_or_default()
            });
            let (tags, [_, pos, feats]) = (window.map(|word| word[1]), window[REACH]);
            f.clear();
            f.add([pos, feats]);
            tags.iter().for_each(|&tag| f.add([tag, pos]));
            tags.windows(2).for_each(|pair| f.add([pair[0], pair[1], pos]));
            tags.windows(3).for_each(|triple| f.add([triple[0], triple[1], triple[2], pos]));
            window[REACH - 1..=REACH + 1].iter().for_each(|word| f.add([word[0], pos]));
            window[REACH - 1..=REACH + 1]
                .windows(2)
                .for_each(|pair| f.add([pair[0][0], pair[1][0]]));
            visit(row, &mut f);
        }
    }
}

/// The best class other than `label`, if there is one.
#[inline(always)]
fn rival(scores: &[i32], label: usize) -> Option<usize> {
    (0..scores.len()).filter(|&other| other != label).max_by_key(|&other| scores[other])
}

impl LabelGuesser {
    /// Learns from the words that have a label.
    pub fn train(sources: &Sources, seed: u64, watch: &Watch) -> Result<Self> {
        let (corpus, scheme) = (sources.joined(), Scheme::collect(&sources.gold())?);
        Self::fit(sources, &Text::new(&corpus), &scheme, &[], seed, watch)
    }

    /// The gold sentences with the hints of guessers that never saw them.
    pub fn jackknife(sources: &Sources, seed: u64, watch: &Watch) -> Result<Corpus> {
        let (corpus, mut gold) = (sources.joined(), sources.gold());
        let (text, scheme) = (Text::new(&corpus), Scheme::collect(&gold)?);
        let numbers = sources.numbered().filter(|(source, _)| source.role == Role::Gold);
        let numbers: Vec<usize> = numbers.flat_map(|(_, numbers)| numbers).collect();
        let hints = learn::jackknife(&gold, FOLDS, |rest, held| {
            let unseen = (0..numbers.len()).filter(|at| rest.binary_search(at).is_err());
            let unseen: Vec<usize> = unseen.map(|at| numbers[at]).collect();
            let guesser = Self::fit(sources, &text, &scheme, &unseen, seed, watch)?;
            Ok(guesser.choose(&text, held.iter().map(|&at| numbers[at]), 0.0))
        })?;
        gold.hint = Column::new(hints, scheme.labels);
        Ok(gold)
    }

    /// Learns from all but the `unseen` sentences, which are sorted.
    fn fit(
        sources: &Sources,
        text: &Text,
        scheme: &Scheme,
        unseen: &[usize],
        seed: u64,
        watch: &Watch,
    ) -> Result<Self> {
        let (answers, mut rng) = (scheme.encode(text.corpus), learn::seeded(seed));
        let order = SCHEDULE.order(sources, |at| unseen.binary_search(&at).is_err(), &mut rng);
        let (mut perceptron, mut scores) = (Perceptron::new(scheme.labels.len()), Vec::new());
        watch.expect(order.len());
        for sentence in order {
            watch.advance(1)?;
            text.visit(sentence, |row, features| {
                if answers[row] != UNKNOWN {
                    let answer = answers[row] as usize;
                    features.drop_out(DROPOUT, &mut rng);
                    vectorized!(perceptron.score(features.all(), &mut scores));
                    if let Some(rival) =
                        rival(&scores, answer).filter(|&at| scores[at] + MARGIN > scores[answer])
                    {
                        perceptron.update(features.all(), answer, rival);
                    }
                    perceptron.tick();
                }
            });
        }
        Ok(Self { labels: scheme.labels.clone(), weights: perceptron.freeze(BYTES) })
    }

    /// The corpus with a hint for every word.
    pub fn guess(&self, corpus: &Corpus, watch: &Watch) -> Result<Corpus> {
        let mut hinted = corpus.clone();
        hinted.hint = self.column(corpus, 0.0, watch)?;
        Ok(hinted)
    }

    /// Data for self-training: only words whose best label wins by `margin` have a label.
    pub fn label_confident(&self, corpus: &Corpus, margin: f32, watch: &Watch) -> Result<Corpus> {
        let mut labelled = corpus.clone();
        labelled.deprel = self.column(corpus, margin, watch)?;
        Ok(labelled)
    }

    fn column(&self, corpus: &Corpus, margin: f32, watch: &Watch) -> Result<Column> {
        let text = Text::new(corpus);
        let codes = corpus.map_sentences(4096, watch, |block| self.choose(&text, block, margin))?;
        Ok(Column::new(codes, self.labels.clone()))
    }

    fn choose(&self, text: &Text, sentences: impl Iterator<Item = usize>, margin: f32) -> Vec<u32> {
        let (mut chosen, mut scores) = (Vec::new(), Vec::new());
        let needed = margin * MARGIN as f32 / self.weights.unit();
        for sentence in sentences {
            text.visit(sentence, |_, features| {
                vectorized!(self.weights.score(features.all(), &mut scores));
                let best = learn::best(&scores);
                let doubtful = rival(&scores, best)
                    .is_some_and(|at| ((scores[best] - scores[at]) as f32) < needed);
                chosen.push(if doubtful { UNKNOWN } else { best as u32 });
            });
        }
        chosen
    }
}
