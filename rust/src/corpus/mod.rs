//! Sentences as a table of integer columns, one row a word.

mod alternatives;
mod column;
mod fingerprint;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use alternatives::{ALTERNATIVES, Alternatives, Candidate, Candidates};
pub use column::{Column, Interner, translate};

use crate::error::{Result, ensure};
use crate::lexicon::{Spelling, WordClasses, WordType};
use crate::parallel;
use crate::watch::Watch;

/// The code of a value that is not annotated.
pub const UNKNOWN: u32 = u32::MAX;

/// Cloning is cheap: columns are shared.
#[derive(Clone, Serialize, Deserialize)]
pub struct Corpus {
    /// The first word of each sentence, then the number of words. No sentence is empty.
    starts: Arc<Vec<usize>>,
    form: Column,
    /// The forms as they were given, if they have been changed since.
    typed: Option<Column>,
    pub lemma: Column,
    pub upos: Column,
    pub xpos: Column,
    pub feats: Column,
    /// A guess at the label, made before parsing, which parsers may use as a feature.
    pub hint: Column,
    pub deprel: Column,
    /// As in CoNLL: 0 is the root and 1 the first word of the sentence. May be [`UNKNOWN`].
    pub head: Arc<Vec<u32>>,
    /// The likeliest arcs of each word, from a parser that was asked for them.
    pub alternatives: Option<Alternatives>,
    /// A vector for each word in its context, from a pretrained encoder: rows of equal width.
    #[serde(skip)]
    pub context: Option<Arc<Vec<f32>>>,
    /// What a lexicon says of each word.
    #[serde(skip)]
    pub listed: Option<Column>,
    #[serde(skip)]
    classes: Option<Arc<WordClasses>>,
    #[serde(skip)]
    spelling: Arc<Spelling>,
    #[serde(skip)]
    types: Arc<OnceLock<Vec<WordType>>>,
}

impl Corpus {
    /// Bare words, cut into sentences of the given lengths.
    pub fn new(lengths: impl IntoIterator<Item = usize>, form: Column) -> Result<Self> {
        let mut starts = vec![0];
        for length in lengths {
            ensure!(length > 0, "sentence {} has no words", starts.len());
            starts.push(starts[starts.len() - 1] + length);
        }
        let words = starts[starts.len() - 1];
        ensure!(
            form.codes.len() == words
                && form.codes.iter().all(|&code| (code as usize) < form.values.len()),
            "every word needs a form"
        );
        Ok(Self::bare(Arc::new(starts), form))
    }

    fn bare(starts: Arc<Vec<usize>>, form: Column) -> Self {
        let blank = Column::unknown(form.codes.len());
        Self {
            starts,
            form,
            typed: None,
            lemma: blank.clone(),
            upos: blank.clone(),
            xpos: blank.clone(),
            feats: blank.clone(),
            hint: blank.clone(),
            head: blank.codes.clone(),
            deprel: blank,
            alternatives: None,
            context: None,
            listed: None,
            classes: None,
            spelling: Arc::default(),
            types: Arc::default(),
        }
    }

    pub fn from_words<S: AsRef<str>>(sentences: &[Vec<S>]) -> Result<Self> {
        let forms = sentences.iter().flatten().map(|word| Some(word.as_ref())).collect();
        Self::new(sentences.iter().map(Vec::len), forms)
    }

    /// One sentence a line, with ASCII white space between words.
    pub fn from_lines(text: &str) -> Result<Self> {
        let (mut forms, mut codes, mut lengths) = (Interner::default(), Vec::new(), Vec::new());
        for line in text.lines() {
            let before = codes.len();
            codes.extend(line.split_ascii_whitespace().map(|word| forms.add(word)));
            lengths.push(codes.len() - before);
        }
        Self::new(lengths, Column::new(codes, forms.into_values()))
    }

    /// The same words, with their spelling, classes, listings and context vectors but no annotation.
    pub fn stripped(&self) -> Self {
        Self {
            typed: self.typed.clone(),
            context: self.context.clone(),
            listed: self.listed.clone(),
            classes: self.classes.clone(),
            spelling: self.spelling.clone(),
            types: self.types.clone(),
            ..Self::bare(self.starts.clone(), self.form.clone())
        }
    }

    /// The same corpus, whose [`Self::types`] carry these classes.
    pub fn with_classes(&self, classes: Option<Arc<WordClasses>>) -> Self {
        if classes.as_ref().map(Arc::as_ptr) == self.classes.as_ref().map(Arc::as_ptr) {
            return self.clone();
        }
        Self { classes, types: Arc::default(), ..self.clone() }
    }

    /// The same corpus, whose [`Self::types`] are of the words in this spelling.
    pub fn with_spelling(&self, spelling: Arc<Spelling>) -> Self {
        if spelling == self.spelling {
            return self.clone();
        }
        Self { spelling, types: Arc::default(), ..self.clone() }
    }

    pub fn spelling(&self) -> &Spelling {
        &self.spelling
    }

    /// The same annotation on other forms, one for each word.
    pub fn with_forms(&self, form: Column) -> Self {
        assert_eq!(form.codes.len(), self.word_count());
        if Arc::ptr_eq(&form.values, &self.form.values) {
            return Self { form, ..self.clone() };
        }
        Self { form, typed: Some(self.typed().clone()), types: Arc::default(), ..self.clone() }
    }

    /// With the forms as they were before any [`Self::with_forms`].
    pub fn as_typed(&self) -> Self {
        Self { typed: None, ..self.with_forms(self.typed().clone()) }
    }

    fn typed(&self) -> &Column {
        self.typed.as_ref().unwrap_or(&self.form)
    }

    /// Each distinct form, with how often it occurs.
    pub fn form_counts(&self) -> impl Iterator<Item = (&str, usize)> {
        let mut counts = vec![0; self.form.values.len()];
        self.form.codes.iter().for_each(|&code| counts[code as usize] += 1);
        self.form.values.iter().map(String::as_str).zip(counts)
    }

    /// The same corpus with the tag columns of another, which has the same words.
    pub fn with_tags_of(&self, tagged: &Corpus) -> Self {
        let Self { upos, xpos, feats, .. } = tagged.clone();
        Self { upos, xpos, feats, ..self.clone() }
    }

    pub fn with_heads(&self, head: Vec<u32>) -> Result<Self> {
        ensure!(head.len() == self.word_count(), "there must be one head for each word");
        for (number, words) in (1..).zip(self.sentences()) {
            ensure!(
                is_forest(&head[words]),
                "the heads of sentence {number} point outside it or form a cycle"
            );
        }
        Ok(Self { head: Arc::new(head), alternatives: None, ..self.clone() })
    }

    pub fn form(&self) -> &Column {
        &self.form
    }

    /// What is known of each distinct form, indexed by the codes of [`Self::form`].
    pub fn types(&self) -> &[WordType] {
        if let Some(types) = self.types.get() {
            return types;
        }
        // Built outside the lock: a rayon thread that waits may pick up work that needs it too.
        let classes = self.classes.as_deref();
        let types = parallel::map(self.form.values.chunks(4096), |forms| {
            forms
                .iter()
                .map(|form| WordType::new(form, &self.spelling, classes))
                .collect::<Vec<_>>()
        });
        self.types.get_or_init(|| types.into_iter().flatten().collect())
    }

    pub fn word_count(&self) -> usize {
        self.form.codes.len()
    }

    pub fn sentence_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The rows of one sentence.
    #[inline]
    pub fn sentence(&self, index: usize) -> Range<usize> {
        self.starts[index]..self.starts[index + 1]
    }

    pub fn sentences(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        self.starts.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// The rows of a run of sentences.
    pub fn words_of(&self, sentences: Range<usize>) -> Range<usize> {
        self.starts[sentences.start]..self.starts[sentences.end]
    }

    /// Cuts the sentences into runs of about `words` words.
    pub fn blocks(&self, words: usize) -> Vec<Range<usize>> {
        let mut blocks = Vec::new();
        let mut first = 0;
        for end in 1..=self.sentence_count() {
            if self.starts[end] - self.starts[first] >= words || end == self.sentence_count() {
                blocks.push(first..end);
                first = end;
            }
        }
        blocks
    }

    /// Runs `work` on runs of consecutive sentences, of about `words` words each, and joins what it
    /// returns. The runs do not depend on the number of threads.
    pub fn map_sentences<U: Send>(
        &self,
        words: usize,
        watch: &Watch,
        work: impl Fn(Range<usize>) -> Vec<U> + Sync + Send,
    ) -> Result<Vec<U>> {
        watch.expect(self.word_count());
        let parts = parallel::map(self.blocks(words), |block| {
            watch.advance(self.words_of(block.clone()).len()).map(|()| work(block))
        });
        let mut joined = Vec::with_capacity(self.word_count());
        for part in parts {
            joined.extend(part?);
        }
        Ok(joined)
    }

    /// The width of the context vectors, or 0 without any.
    pub fn context_width(&self) -> usize {
        self.context.as_ref().map_or(0, |context| context.len() / self.word_count().max(1))
    }

    /// The given sentences, in the given order.
    pub fn select(&self, sentences: &[usize]) -> Self {
        Self::gather(&[(self, sentences.iter().map(|&index| self.sentence(index)).collect())])
    }

    /// All sentences of all parts, with the spelling and word classes of the first.
    pub fn concat(parts: &[&Corpus]) -> Self {
        Self::gather(
            &parts.iter().map(|&part| (part, part.sentences().collect())).collect::<Vec<_>>(),
        )
    }

    fn gather(parts: &[(&Corpus, Vec<Range<usize>>)]) -> Self {
        let rows =
            || parts.iter().map(|(part, sentences)| (*part, sentences.iter().cloned().flatten()));
        let column = |of: fn(&Corpus) -> &Column| {
            Column::gather(rows().map(|(part, words)| (of(part), words)))
        };
        let mut starts = vec![0];
        for sentence in parts.iter().flat_map(|(_, sentences)| sentences) {
            starts.push(starts[starts.len() - 1] + sentence.len());
        }
        let head = rows().flat_map(|(part, words)| words.map(move |word| part.head[word]));
        let alternatives = rows().map(|(part, words)| (part.alternatives.as_ref(), words));
        let scored = parts.iter().any(|(part, _)| part.alternatives.is_some());
        let context = parts.iter().try_fold(Vec::new(), |mut all, (part, sentences)| {
            let (context, width) = (part.context.as_ref()?, part.context_width());
            for words in sentences {
                all.extend_from_slice(&context[words.start * width..words.end * width]);
            }
            Some(all)
        });
        let listed = parts.iter().any(|(part, _)| part.listed.is_some()).then(|| {
            let blank = |part: &Corpus| Column::unknown(part.word_count());
            let all = Vec::from_iter(
                parts.iter().map(|(part, _)| part.listed.clone().unwrap_or_else(|| blank(part))),
            );
            Column::gather(all.iter().zip(rows().map(|(_, words)| words)))
        });
        Self {
            listed,
            starts: Arc::new(starts),
            form: column(|part| &part.form),
            typed: parts.iter().any(|(part, _)| part.typed.is_some()).then(|| column(Self::typed)),
            lemma: column(|part| &part.lemma),
            upos: column(|part| &part.upos),
            xpos: column(|part| &part.xpos),
            feats: column(|part| &part.feats),
            hint: column(|part| &part.hint),
            deprel: column(|part| &part.deprel),
            head: Arc::new(head.collect()),
            alternatives: scored.then(|| Alternatives::gather(alternatives)),
            context: context.map(Arc::new),
            classes: parts.first().and_then(|(part, _)| part.classes.clone()),
            spelling: parts.first().map(|(part, _)| part.spelling.clone()).unwrap_or_default(),
            types: Arc::default(),
        }
    }
}

/// Whether the known heads lie inside the sentence and form no cycle.
pub fn is_forest(heads: &[u32]) -> bool {
    if heads.iter().any(|&head| head != UNKNOWN && head as usize > heads.len()) {
        return false;
    }
    let mut walked_from = vec![0; heads.len() + 1];
    (1..=heads.len() as u32).all(|start| {
        let mut word = start;
        while word != 0 && word != UNKNOWN && walked_from[word as usize] == 0 {
            walked_from[word as usize] = start;
            word = heads[word as usize - 1];
        }
        word == 0 || word == UNKNOWN || walked_from[word as usize] != start
    })
}
