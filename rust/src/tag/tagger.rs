//! A greedy left-to-right tagger.

use serde::{Deserialize, Serialize};

use super::dictionary::dictionary;
use super::features::{FIXED, Fixed, HISTORY, Profiles};
use super::tree::TagTree;
use super::{Tag, TagSet};
use crate::corpus::{Corpus, UNKNOWN};
use crate::error::Result;
use crate::learn::{self, Index, Perceptron, Scorer, Weights};
use crate::parse::Lessons;
use crate::simd::vectorized;
use crate::watch::Watch;

const BLANK: Tag = [UNKNOWN; 3];
/// By how much the right choice must win, in updates of one weight.
const MARGIN: i32 = 30;
const DROPOUT: f32 = 0.18;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TaggerSettings {
    pub seed: u64,
    pub epochs: usize,
    pub silver_epochs: usize,
    /// For [`Tagger::jackknife`].
    pub folds: usize,
    /// The room for weights. Their index takes about as much again.
    pub bytes: usize,
}

impl Default for TaggerSettings {
    fn default() -> Self {
        Self { seed: 1, epochs: 10, silver_epochs: 2, folds: 5, bytes: 3 << 20 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Tagger {
    set: TagSet,
    tree: TagTree,
    dictionary: Index,
    weights: Weights,
}

/// What all folds of one training share.
struct Trainer<'a> {
    corpus: Corpus,
    gold_count: usize,
    set: TagSet,
    tree: TagTree,
    answers: Vec<u32>,
    profiles: Profiles<u64>,
    settings: &'a TaggerSettings,
}

impl<'a> Trainer<'a> {
    fn new(lessons: Lessons, settings: &'a TaggerSettings) -> Self {
        let (corpus, set) =
            (learn::joined(lessons.gold, lessons.silver), TagSet::collect([lessons.gold]));
        Self {
            gold_count: lessons.gold.sentence_count(),
            tree: TagTree::new(&set),
            answers: set.encode(&corpus),
            profiles: Profiles::new(&corpus, &Perceptron::new(0)),
            corpus,
            set,
            settings,
        }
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

    fn fit(&self, sentences: &[usize], watch: &Watch) -> Result<Tagger> {
        let mut rng = learn::seeded(self.settings.seed);
        let epochs = (self.settings.epochs, self.settings.silver_epochs);
        let sentences = if self.set.tags.is_empty() { &[] } else { sentences };
        let order = learn::schedule(sentences, self.gold_count, epochs, &mut rng);
        let entries = self.held_out_entries(sentences, watch)?;
        let mut perceptron = Perceptron::new(self.tree.classes());
        let (mut scores, mut corrections) = (Vec::new(), Vec::new());
        let mut fixed = Fixed::default();
        for (done, &sentence) in order.iter().enumerate() {
            watch.advance((done + 1) * WORK / order.len() - done * WORK / order.len())?;
            let words = self.corpus.sentence(sentence);
            let forms = &self.corpus.form().codes[words.clone()];
            let entries = &entries[words.clone()];
            let mut history = [BLANK; 2];
            vectorized!({
                self.profiles.fixed(&perceptron, forms, entries, &mut fixed);
                for (at, &answer) in self.answers[words].iter().enumerate() {
                    let mut features = [0; FIXED + HISTORY];
                    features[..FIXED].copy_from_slice(&fixed.keys[at]);
                    features[FIXED..].copy_from_slice(&self.profiles.history(
                        &perceptron,
                        forms,
                        entries,
                        at,
                        history,
                    ));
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
            weights: perceptron.freeze(self.settings.bytes),
        })
    }
}

/// The units of progress in one training, so that all folds can be announced at the start.
const WORK: usize = 1 << 20;

impl Tagger {
    /// Words without any tag carry no loss, nor do silver tags that the gold words never have.
    pub fn train(lessons: Lessons, settings: &TaggerSettings, watch: &Watch) -> Result<Self> {
        let trainer = Trainer::new(lessons, settings);
        watch.expect(WORK);
        trainer.fit(&Vec::from_iter(0..trainer.corpus.sentence_count()), watch)
    }

    /// The gold sentences, then the silver ones, with the tags of taggers that never saw them.
    pub fn jackknife(lessons: Lessons, settings: &TaggerSettings, watch: &Watch) -> Result<Corpus> {
        let trainer = Trainer::new(lessons, settings);
        let bare = trainer.corpus.stripped();
        watch.expect(WORK * settings.folds.min(bare.sentence_count()));
        let chosen = learn::jackknife(&bare, settings.folds, |rest, held| {
            trainer.fit(rest, watch)?.choose(&bare.select(held), &Watch::default())
        })?;
        let mut untagged = trainer.corpus;
        (untagged.upos, untagged.xpos, untagged.feats) = (bare.upos, bare.xpos, bare.feats);
        Ok(trainer.set.annotate(&untagged, &chosen))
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
        let by_type: Vec<u32> =
            corpus.types().iter().map(|word| self.dictionary.get(word.hash)).collect();
        let entries: Vec<u32> =
            corpus.form().codes.iter().map(|&form| by_type[form as usize]).collect();
        let tagged = [&corpus.upos, &corpus.xpos, &corpus.feats].iter().any(|tags| tags.has_any());
        let given = if tagged { self.set.given(corpus) } else { Vec::new() };
        corpus.map_sentences(4096, watch, |block| {
            let mut chosen = Vec::with_capacity(corpus.words_of(block.clone()).len());
            let (mut scores, mut fixed) = (vec![0; self.weights.classes()], Fixed::default());
            vectorized!({
                for words in block.map(|sentence| corpus.sentence(sentence)) {
                    let (forms, coming) = corpus.form().codes[words.start..].split_at(words.len());
                    let entries = &entries[words.clone()];
                    let given = given.get(words).unwrap_or_default();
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
