//! What rules ask of a parser: its parse, and what else it would take for a word.

use std::ops::{Index, Range};

use super::check::above;
use super::{Rules, Word, has, places};
use crate::corpus::{Column, Corpus, UNKNOWN};
use crate::scheme::Attachment;

/// Labels with a smaller share of a head's probability are not offered.
pub const LEAST_SHARE: f32 = 1e-5;
/// How likely a head is that the parser did not think of, next to the word.
const NEARBY: f32 = 1e-3;
/// How many levels of the tree are searched for such heads, and how many labels they get.
const NEARBY_LEVELS: usize = 8;
const NEARBY_LABELS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Arc(Attachment),
    /// Another part of speech.
    Tag(u32),
}

pub type Offers = Vec<(Change, f32)>;

/// Offers a head, given with its probability, with each label that has a share of that.
#[inline(always)]
pub fn offer_labels(offers: &mut Offers, (head, probability): (usize, f32), shares: &[f32]) {
    for (label, &share) in (0..).zip(shares).filter(|one| *one.1 > LEAST_SHARE) {
        offers.push((Change::Arc(Attachment { head: head as u32, label }), probability * share));
    }
}

/// A parser's tree for one sentence. Words count from 0.
pub trait Parse {
    /// The sentence's rows in the corpus.
    fn rows(&self) -> Range<usize>;

    fn arc(&self, word: usize) -> Attachment;

    /// The part of speech, if the parser chooses it.
    fn tag(&self, _word: usize) -> u32 {
        UNKNOWN
    }

    /// Adds the arcs that a word could have, its own among them, with their probabilities.
    fn offer_arcs(&mut self, word: usize, offers: &mut Offers);

    /// The same for parts of speech.
    fn offer_tags(&mut self, _word: usize, _offers: &mut Offers) {}

    /// How many words may change for one breach.
    fn longest_chain(&self) -> usize {
        3
    }

    fn may_cross(&self) -> bool {
        true
    }
}

/// A column that the parser fills in where the corpus has no value.
struct Filled<'a> {
    codes: &'a [u32],
    /// The rules' numbers for the corpus's codes, and for the parser's. The last is for any other.
    numbers: [Vec<u8>; 2],
}

impl<'a> Filled<'a> {
    fn new(column: &'a Column, chosen: &[String], names: &[String]) -> Self {
        Self {
            codes: &column.codes,
            numbers: [&column.values, chosen].map(|own| places(own, names)),
        }
    }

    #[inline(always)]
    fn is_given(&self, row: usize) -> bool {
        self.codes[row] != UNKNOWN
    }

    #[inline(always)]
    fn number(&self, row: usize, chosen: u32) -> u8 {
        let [given, own] = &self.numbers;
        let (numbers, code) =
            if self.is_given(row) { (given, self.codes[row]) } else { (own, chosen) };
        numbers[(code as usize).min(numbers.len() - 1)]
    }
}

/// Puts a parser's choices, and the annotation that overrides them, in the rules' numbers.
pub(super) struct Reader<'a> {
    pub rules: &'a Rules,
    heads: &'a [u32],
    labels: Filled<'a>,
    tags: Filled<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a Rules, corpus: &'a Corpus, labels: &[String], tags: &[String]) -> Self {
        let labels = Filled::new(&corpus.deprel, labels, &rules.names.labels);
        let tags = Filled::new(rules.names.tags_of(corpus), tags, &rules.names.tags);
        Self { rules, heads: &corpus.head, labels, tags }
    }

    #[inline(always)]
    pub fn read(&self, parse: &impl Parse, words: &mut Vec<Word>) {
        words.clear();
        words.push(self.rules.names.root());
        words.extend(parse.rows().enumerate().map(|(at, row)| {
            let Attachment { head, label } = parse.arc(at);
            Word {
                head,
                label: self.labels.number(row, label),
                tag: self.tags.number(row, parse.tag(at)),
            }
        }));
    }

    #[inline(always)]
    pub fn apply(&self, row: usize, change: Change, word: &mut Word) {
        match change {
            Change::Arc(arc) => {
                (word.head, word.label) = (arc.head, self.labels.number(row, arc.label))
            }
            Change::Tag(tag) => word.tag = self.tags.number(row, tag),
        }
    }

    /// A given head stays. So does a given label, whose word neither becomes a root nor stops being one.
    fn hold_to_given(&self, row: usize, own: Attachment, offers: &mut Offers) {
        if self.heads[row] != UNKNOWN {
            offers.retain(|offer| matches!(offer.0, Change::Arc(arc) if arc.head == own.head));
        }
        if self.labels.is_given(row) {
            offers.retain_mut(|offer| {
                let Change::Arc(arc) = &mut offer.0 else { return false };
                arc.label = own.label;
                (arc.head == 0) == (own.head == 0)
            });
        }
    }
}

/// What may change of a word, which counts from 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    Arc(usize),
    Tag(usize),
}

impl Slot {
    pub fn word(self) -> usize {
        let (Self::Arc(word) | Self::Tag(word)) = self;
        word
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rival {
    pub word: usize,
    pub change: Change,
    pub cost: f32,
    /// Where the rivals for the same slot end.
    end: usize,
}

/// The rivals of a sentence's words. The parser is asked for them, and they are sorted, only as
/// far as they are needed.
#[derive(Default)]
pub(super) struct Rivals {
    /// Whether they include heads that the parser did not think of.
    wide: bool,
    offers: Offers,
    all: Vec<Rival>,
    asked: Vec<(Slot, Range<usize>)>,
}

impl Index<usize> for Rivals {
    type Output = Rival;

    fn index(&self, at: usize) -> &Rival {
        &self.all[at]
    }
}

impl Rivals {
    pub fn start(&mut self, wide: bool) {
        self.wide = wide;
        self.all.clear();
        self.asked.clear();
    }

    /// The cheapest rival for a slot.
    pub fn first(
        &mut self,
        slot: Slot,
        reader: &Reader,
        words: &[Word],
        parse: &mut dyn Parse,
    ) -> Option<usize> {
        let known = self.asked.iter().find(|asked| asked.0 == slot).map(|asked| asked.1.clone());
        let own = known.unwrap_or_else(|| self.ask(slot, reader, words, parse));
        self.cheapest(own)
    }

    /// The next cheapest for the same slot.
    pub fn after(&mut self, rival: usize) -> Option<usize> {
        self.cheapest(rival + 1..self.all[rival].end)
    }

    /// Moves it to the front.
    fn cheapest(&mut self, among: Range<usize>) -> Option<usize> {
        // Costs are not negative, so their bits are in the same order.
        let ranks =
            among.clone().map(|at| u64::from(self.all[at].cost.to_bits()) << 32 | at as u64);
        let least = ranks.min()? as u32;
        self.all.swap(among.start, least as usize);
        Some(among.start)
    }

    /// Lists the rivals for a slot that leave given annotation alone.
    fn ask(
        &mut self,
        slot: Slot,
        reader: &Reader,
        words: &[Word],
        parse: &mut dyn Parse,
    ) -> Range<usize> {
        let Self { wide, offers, all, asked } = self;
        let (at, start) = (slot.word(), all.len());
        let row = parse.rows().start + at - 1;
        offers.clear();
        let own = if slot == Slot::Arc(at) {
            let arc = parse.arc(at - 1);
            parse.offer_arcs(at - 1, offers);
            if *wide {
                offer_nearby(words, at, offers);
            }
            reader.hold_to_given(row, arc, offers);
            Change::Arc(arc)
        } else {
            if !reader.tags.is_given(row) {
                parse.offer_tags(at - 1, offers);
            }
            Change::Tag(parse.tag(at - 1))
        };
        let own_worth = offers.iter().find(|offer| offer.0 == own).map_or(0.0, |own| worth(own.1));
        for &(change, probability) in offers.iter().filter(|offer| offer.0 != own) {
            let (mut word, cost) = (words[at], own_worth - worth(probability));
            reader.apply(row, change, &mut word);
            if !(word.is_inner() && has(reader.rules.barred_alone(at, word), word.label)) {
                all.push(Rival {
                    word: at,
                    change,
                    cost: if cost > 0.0 { cost } else { 0.0 },
                    end: 0,
                });
            }
        }
        let end = all.len();
        all[start..].iter_mut().for_each(|rival| rival.end = end);
        asked.push((slot, start..end));
        start..end
    }
}

/// Between a probability, whose sum is the expected score, and its logarithm, which would find the
/// likeliest tree if the probabilities were exact.
#[inline(always)]
fn worth(probability: f32) -> f32 {
    probability.sqrt()
}

/// Adds the heads where a word may cross nothing: the neighbours of its phrase, and the words above
/// them. They get the labels of its likeliest arcs.
fn offer_nearby(words: &[Word], at: usize, offers: &mut Offers) {
    let mut labels = Vec::from_iter(offers.iter().filter_map(|&offer| match offer {
        (Change::Arc(arc), probability) if arc.head != 0 => Some((arc.label, probability)),
        _ => None,
    }));
    labels.sort_by(|a, b| b.1.total_cmp(&a.1));
    labels.truncate(NEARBY_LABELS);
    let outside = |&word: &usize| above(words, word).take(NEARBY_LEVELS).all(|head| head != at);
    let neighbours = [(1..at).rev().find(outside), (at + 1..words.len()).find(outside)];
    for neighbour in neighbours.into_iter().flatten() {
        for head in [neighbour]
            .into_iter()
            .chain(above(words, neighbour))
            .take(NEARBY_LEVELS)
            .take_while(|&head| head != at)
        {
            let share = NEARBY / head.abs_diff(at) as f32;
            offers.extend(labels.iter().map(|&(label, probability)| {
                (Change::Arc(Attachment { head: head as u32, label }), share * probability)
            }));
        }
    }
}
