//! A greedy left-to-right tagger.

use serde::{Deserialize, Serialize};

use super::dictionary::dictionary;
use super::features::{Fixed, Profiles};
use super::listed::Listed;
use super::tree::TagTree;
use super::{Tag, TagSet};
use crate::corpus::{Corpus, UNKNOWN};
use crate::error::Result;
use crate::learn::{self, Index, Perceptron, Schedule, Scorer, Sources, Weights};
use crate::simd::vectorized;
use crate::watch::Watch;

const BLANK: Tag = [UNKNOWN; 3];
/// By how much the right choice must win, in updates of one weight.
const MARGIN: i32 = 30;
const DROPOUT: f32 = 0.18;
const SCHEDULE: Schedule = Schedule { epochs: 10, gold_finish: 0.2, passes: 2.0 };
const FOLDS: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Tagger {
    set: TagSet,
    tree: TagTree,
    dictionary: Index,
    weights: Weights,
}

/// What all folds of one training share.
struct Trainer<'a> {
    sources: &'a Sources,
    corpus: Corpus,
    set: TagSet,
    tree: TagTree,
    answers: Vec<u32>,
    profiles: Profiles<u64>,
    listed: Option<Listed<u64>>,
}

impl<'a> Trainer<'a> {
    fn new(sources: &'a Sources) -> Self {
        let (corpus, set) = (sources.joined(), TagSet::collect([&sources.gold()]));
        let (tree, answers) = (TagTree::new(&set), set.encode(&corpus));
        let profiles = Profiles::new(&corpus, &Perceptron::new(0));
        let listed = Listed::new(&corpus, &Perceptron::new(0));
        Self { sources, corpus, set, tree, answers, profiles, listed }
    }

    /// Each word's entry in a dictionary made without its sentence. With its own entry, the
    /// tagger would learn to copy it and be lost on new words.
    fn held_out_entries(&self, sentences: &[usize], watch: &Watch) -> Result<Vec<u32>> {
        let (corpus, types) = (&self.corpus, self.corpus.types());
        learn::jackknife(corpus, 9, |rest, held| {
            watch.advance(0)?;
            let mut rest = rest.to_vec();
            rest.retain(|at| sentences.binary_search(at).is_ok());
            let dictionary = dictionary(&self.set, corpus, &self.answers, &rest);
            let forms = held.iter().flat_map(|&at| &corpus.form().codes[corpus.sentence(at)]);
            Ok(forms.map(|&form| dictionary.get(types[form as usize].hash)).collect())
        })
    }

    /// `sentences` are sorted.
    fn fit(&self, sentences: &[usize], seed: u64, bytes: usize, watch: &Watch) -> Result<Tagger> {
        let mut rng = learn::seeded(seed);
        let sentences = if self.set.tags.is_empty() { &[] } else { sentences };
        let order =
            SCHEDULE.order(self.sources, |at| sentences.binary_search(&at).is_ok(), &mut rng);
        let entries = self.held_out_entries(sentences, watch)?;
        let mut perceptron = Perceptron::new(self.tree.classes());
        let (mut scores, mut corrections) = (Vec::new(), Vec::new());
        let (mut fixed, mut features) = (Fixed::default(), Vec::new());
        for (done, &sentence) in order.iter().enumerate() {
            watch.advance((done + 1) * WORK / order.len() - done * WORK / order.len())?;
            let words = self.corpus.sentence(sentence);
            let forms = &self.corpus.form().codes[words.clone()];
            let entries = &entries[words.clone()];
            let mut history = [BLANK; 2];
            vectorized!({
                self.profiles.fixed(&perceptron, forms, entries, &mut fixed);
                for (at, &answer) in self.answers[words.clone()].iter().enumerate() {
                    features.clear();
                    features.extend(fixed.keys[at]);
                    features.extend(self.profiles.history(
                        &perceptron,
                        forms,
                        entries,
                        at,
                        history,
                    ));
                    if let Some(listed) = &self.listed {
                        let context = self.profiles.context(forms[at], entries[at], history[1]);
                        listed.add(&perceptron, &words, at, context, &mut features);
                    }
                    let features = learn::drop_out(&mut features, DROPOUT, &mut rng);
                    perceptron.score(features, &mut scores);
                    history = [history[1], self.set.tags[self.tree.best(&scores, None) as usize]];
                    if answer != UNKNOWN {
                        self.tree.corrections(&scores, answer, MARGIN, &mut corrections);
                        if !corrections.is_empty() {
                            perceptron.adjust(features, &corrections);
                            corrections.clear();
                        }
                        perceptron.tick();
                    }
                }
            });
        }
        Ok(Tagger {
            set: self.set.clone(),
            tree: self.tree.clone(),
            dictionary: dictionary(&self.set, &self.corpus, &self.answers, sentences),
            weights: perceptron.freeze(bytes),
        })
    }
}

/// The units of progress in one training, so that all folds can be announced at the start.
const WORK: usize = 1 << 20;

impl Tagger {
    /// The usual room for weights. Their index takes about as much again.
    pub const BYTES: usize = 3 << 20;

    /// Words without any tag carry no loss, nor do tags that the gold words never have.
    pub fn train(sources: &Sources, seed: u64, bytes: usize, watch: &Watch) -> Result<Self> {
        let trainer = Trainer::new(sources);
        watch.expect(WORK);
        trainer.fit(&Vec::from_iter(0..trainer.corpus.sentence_count()), seed, bytes, watch)
    }

    /// The sentences with the tags of taggers that never saw them.
    pub fn jackknife(gold: &Corpus, seed: u64, bytes: usize, watch: &Watch) -> Result<Corpus> {
        let (sources, bare) = (Sources::only(gold), gold.stripped());
        let trainer = Trainer::new(&sources);
        watch.expect(WORK * FOLDS.min(bare.sentence_count()));
        let chosen = learn::jackknife(&bare, FOLDS, |rest, held| {
            trainer.fit(rest, seed, bytes, watch)?.choose(&bare.select(held), &Watch::default())
        })?;
        Ok(trainer.set.annotate(&gold.with_tags_of(&bare), &chosen))
    }

    /// Whether it was trained on the word with this hash.
    pub fn knows(&self, hash: u64) -> bool {
        self.dictionary.get(hash) != 0
    }

    /// Fills the blanks in the tag columns, in agreement with what they already hold.
    pub fn tag(&self, corpus: &Corpus, watch: &Watch) -> Result<Corpus> {
        Ok(self.set.annotate(corpus, &self.choose(corpus, watch)?))
    }

    fn choose(&self, corpus: &Corpus, watch: &Watch) -> Result<Vec<u32>> {
        if self.set.tags.is_empty() {
            return Ok(vec![UNKNOWN; corpus.word_count()]);
        }
        let profiles = Profiles::new(corpus, &self.weights);
        let listed = Listed::new(corpus, &self.weights);
        let by_type: Vec<u32> =
            corpus.types().iter().map(|word| self.dictionary.get(word.hash)).collect();
        let entries: Vec<u32> =
            corpus.form().codes.iter().map(|&form| by_type[form as usize]).collect();
        let tagged = [&corpus.upos, &corpus.xpos, &corpus.feats].iter().any(|tags| tags.has_any());
        let given = if tagged { self.set.given(corpus) } else { Vec::new() };
        corpus.map_sentences(4096, watch, |block| {
            let mut chosen = Vec::with_capacity(corpus.words_of(block.clone()).len());
            let (mut scores, mut fixed) = (vec![0; self.weights.classes()], Fixed::default());
            let mut keys = Vec::new();
            vectorized!({
                for words in block.map(|sentence| corpus.sentence(sentence)) {
                    let (forms, coming) = corpus.form().codes[words.start..].split_at(words.len());
                    let entries = &entries[words.clone()];
                    let given = given.get(words.clone()).unwrap_or_default();
                    let filled = [0, 1, 2].map(|part| given.iter().any(|tag| tag[part] != UNKNOWN));
                    let mut history = [BLANK; 2];
                    profiles.fixed(&self.weights, forms, entries, &mut fixed);
                    for at in 0..forms.len() {
                        if let Some(keys) = fixed.keys.get(at + 1) {
                            self.weights.prefetch_rows(keys);
                        }
                        if let Some(&form) = coming.get(at) {
                            profiles.prefetch(form);
                        }
                        let recent = profiles.history(&self.weights, forms, entries, at, history);
                        scores.fill(0);
                        self.weights.add(&fixed.keys[at], &mut scores);
                        self.weights.add(&recent, &mut scores);
                        if let Some(listed) = &listed {
                            keys.clear();
                            let context = profiles.context(forms[at], entries[at], history[1]);
                            listed.add(&self.weights, &words, at, context, &mut keys);
                            self.weights.add(&keys, &mut scores);
                        }
                        let tag = match given.get(at).filter(|&&given| given != BLANK) {
                            Some(&given) => {
                                self.tree.best(&scores, Some(&self.closest(given, filled)))
                            }
                            None => self.tree.best(&scores, None),
                        };
                        history = [history[1], self.set.tags[tag as usize]];
                        chosen.push(tag);
                    }
                }
            });
            chosen
        })
    }

    /// Which tags differ least from a word's own. Its blanks count as meant in the columns that
    /// are `filled` elsewhere in its sentence: most words have no features.
    fn closest(&self, given: Tag, filled: [bool; 3]) -> Vec<bool> {
        let distance = |&tag: &Tag| {
            let added = (0..3).filter(|&part| filled[part] && given[part] != tag[part]);
            added.count() + 4 * TagSet::conflicts(tag, given)
        };
        let least = self.set.tags.iter().map(distance).min();
        self.set.tags.iter().map(|tag| Some(distance(tag)) == least).collect()
    }
}
