//! Making a parser's tree keep to the rules, by the changes that the parser minds least.
//!
//! For each breach, a best-first search tries the rivals of the words involved. A change that leads
//! to another breach, a cycle or a second root calls for a further one, among the words that are
//! then in the way. Changes are made only if they leave a tree, and their own words in no breach.

use std::iter::successors;

use super::check::{Checker, Conflict, above};
use super::rivals::{Change, Parse, Reader, Rivals, Slot};
use super::{Rules, Word};
use crate::corpus::Corpus;

/// A tag can be wrong, and most parsers cannot change it. So a rule about one gives way where
/// keeping to it would cost more than this, of at most 1 for each word.
const TAG_RULE_WORTH: f32 = 0.6;
/// How many sets of changes are tried for one breach.
const TRIES: usize = 64;
/// Only so many words of a long cycle are considered.
const MOST_IN_THE_WAY: usize = 4;
/// Each try takes linear time, so this keeps a very long sentence linear too.
const TRIES_FOR_A_SENTENCE: usize = 20_000;
/// One change can make room for another, so breaches that are left get further turns.
const ROUNDS: usize = 4;

/// A rival, taken after those of the `earlier` step.
#[derive(Clone, Copy)]
struct Step {
    rival: usize,
    earlier: Option<usize>,
    /// Of this change and all earlier ones.
    cost: f32,
}

enum Outcome {
    Mended,
    /// The parser is surer of its arcs than the rule is of the tag.
    Overruled,
    Stuck,
}

#[derive(Default)]
struct Search {
    rivals: Rivals,
    steps: Vec<Step>,
    /// The steps still to try.
    open: Vec<usize>,
    /// The words that the step being tried has changed, as they were.
    changed: Vec<(usize, Word)>,
    in_the_way: Vec<Slot>,
    tries: usize,
    may_cross: bool,
}

/// The rules at work on one thread.
pub struct Mender<'a> {
    reader: Reader<'a>,
    checker: Checker,
    suspects: Vec<usize>,
    words: Vec<Word>,
    search: Search,
    changes: Vec<(usize, Change)>,
}

impl<'a> Mender<'a> {
    /// What `corpus` already has is never changed. `labels` and `tags` name the parser's codes for
    /// labels and parts of speech.
    pub fn new(rules: &'a Rules, corpus: &'a Corpus, labels: &[String], tags: &[String]) -> Self {
        let (checker, suspects, words, search, changes) = Default::default();
        let reader = Reader::new(rules, corpus, labels, tags);
        Self { reader, checker, suspects, words, search, changes }
    }

    /// The changes to make to the parse of a sentence, in order, each with its word from 0.
    /// Breaches that nothing mends stay.
    #[inline(always)]
    pub fn mend(&mut self, parse: &mut impl Parse) -> &[(usize, Change)] {
        let Self { reader, checker, suspects, words, .. } = self;
        reader.read(parse, words);
        reader.rules.suspects(words, parse.may_cross(), checker, suspects);
        self.changes.clear();
        if !self.suspects.is_empty() {
            self.mend_suspects(parse);
        }
        &self.changes
    }

    fn mend_suspects(&mut self, parse: &mut dyn Parse) {
        let rules = self.reader.rules;
        (self.search.tries, self.search.may_cross) = (0, parse.may_cross());
        for round in 0..ROUNDS {
            if round < 2 {
                self.search.rivals.start(round > 0);
            }
            let (made, mut left) = (self.changes.len(), false);
            for at in 0..self.suspects.len() {
                left |= !self.mend_word(self.suspects[at], parse);
            }
            if !left || round > 0 && self.changes.len() == made {
                break;
            }
            rules.suspects(
                &self.words,
                self.search.may_cross,
                &mut self.checker,
                &mut self.suspects,
            );
        }
    }

    /// Whether it could end the breaches in which this word's label is barred, but for overruled ones.
    fn mend_word(&mut self, at: usize, parse: &mut dyn Parse) -> bool {
        let (rules, mut overruled) = (self.reader.rules, false);
        while self.search.tries < TRIES_FOR_A_SENTENCE
            && let Some(conflict) = rules.conflict(&self.words, at, self.search.may_cross, |one| {
                one.word == at && !(overruled && one.place.has_tag())
            })
        {
            match self.resolve(conflict, parse) {
                // A word that has changed is in no breach.
                Outcome::Mended if self.changes.last().is_some_and(|last| last.0 + 1 == at) => {
                    break;
                }
                Outcome::Mended => {}
                Outcome::Overruled => overruled = true,
                Outcome::Stuck => return false,
            }
        }
        true
    }

    /// Makes the cheapest changes that end a breach.
    fn resolve(&mut self, conflict: Conflict, parse: &mut dyn Parse) -> Outcome {
        let Self { reader, words, search, changes, .. } = self;
        let price = if conflict.place.has_tag() { TAG_RULE_WORTH } else { f32::INFINITY };
        search.start(conflict);
        let (limit, mut last) = (search.tries + TRIES, None);
        while search.tries < limit {
            if search.changed.len() < parse.longest_chain() {
                search.branch(last, reader, words, parse);
            }
            search.changed.drain(..).for_each(|(at, word)| words[at] = word);
            search.tries += 1;
            last = search.cheapest();
            let Some(step) = last else { break };
            if search.steps[step].cost > price {
                return Outcome::Overruled;
            }
            let chain = successors(last, |&step| search.steps[step].earlier);
            let chain = chain.map(|step| search.rivals[search.steps[step].rival]);
            for rival in chain.clone() {
                search.changed.push((rival.word, words[rival.word]));
                reader.apply(
                    parse.rows().start + rival.word - 1,
                    rival.change,
                    &mut words[rival.word],
                );
            }
            let may_cross = search.may_cross
                || search.changed.iter().any(|&(at, old)| old.head != words[at].head);
            if is_sound(reader.rules, words, &search.changed, may_cross, &mut search.in_the_way) {
                search.may_cross = may_cross;
                changes.extend(chain.map(|rival| (rival.word - 1, rival.change)));
                return Outcome::Mended;
            }
        }
        search.changed.drain(..).for_each(|(at, word)| words[at] = word);
        Outcome::Stuck
    }
}

impl Search {
    fn start(&mut self, conflict: Conflict) {
        self.steps.clear();
        self.open.clear();
        self.changed.clear();
        self.in_the_way.clear();
        self.in_the_way.extend(slots(conflict));
    }

    /// Opens a step for the first rival of each word that is in the way and has not been changed.
    fn branch(
        &mut self,
        earlier: Option<usize>,
        reader: &Reader,
        words: &[Word],
        parse: &mut dyn Parse,
    ) {
        for at in 0..self.in_the_way.len().min(MOST_IN_THE_WAY) {
            let slot = self.in_the_way[at];
            if self.changed.iter().all(|changed| changed.0 != slot.word()) {
                let first = self.rivals.first(slot, reader, words, parse);
                self.open(first, earlier);
            }
        }
    }

    fn open(&mut self, rival: Option<usize>, earlier: Option<usize>) {
        if let Some(rival) = rival {
            let cost = self.rivals[rival].cost + earlier.map_or(0.0, |step| self.steps[step].cost);
            self.open.push(self.steps.len());
            self.steps.push(Step { rival, earlier, cost });
        }
    }

    /// Takes the cheapest open step, and opens the one with the same word's next rival.
    fn cheapest(&mut self) -> Option<usize> {
        let cost = |&at: &usize| self.steps[self.open[at]].cost;
        let at = (0..self.open.len()).min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let step = self.open.swap_remove(at);
        let Step { rival, earlier, .. } = self.steps[step];
        let next = self.rivals.after(rival);
        self.open(next, earlier);
        Some(step)
    }
}

/// What could change to end a breach.
fn slots(Conflict { word, other, place }: Conflict) -> impl Iterator<Item = Slot> {
    let others =
        [(other != word).then_some(Slot::Arc(other)), place.has_tag().then_some(Slot::Tag(other))];
    [Slot::Arc(word)].into_iter().chain(others.into_iter().flatten())
}

/// Whether the changes leave a tree with as many roots, and their words in no breach. Otherwise
/// lists the words in the way of that.
fn is_sound(
    rules: &Rules,
    words: &[Word],
    changed: &[(usize, Word)],
    may_cross: bool,
    in_the_way: &mut Vec<Slot>,
) -> bool {
    in_the_way.clear();
    for &(at, _) in changed.iter().filter(|&&(at, old)| old.head != words[at].head) {
        if above(words, at).any(|head| head == at) {
            in_the_way.extend(above(words, at).take_while(|&head| head != at).map(Slot::Arc));
            return false;
        }
    }
    let before = changed.iter().filter(|(_, old)| old.head == 0).count();
    let roots = changed.iter().filter(|&&(at, _)| words[at].head == 0).count();
    if roots != before {
        in_the_way.extend(
            (1..words.len()).filter(|&at| roots > before && words[at].head == 0).map(Slot::Arc),
        );
        return false;
    }
    let conflict =
        changed.iter().find_map(|&(at, _)| rules.conflict(words, at, may_cross, |_| true));
    in_the_way.extend(conflict.into_iter().flat_map(slots));
    conflict.is_none()
}
