//! The learned choice at each gap between pieces: no boundary, a token's, or a sentence's.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Boundary;
use super::characters::{Character, Sort};
use super::gold::GoldText;
use super::look::{Look, plain};
use super::pieces::{Cut, Piece, Pieces, Spacing};
use super::vocabulary::Fact;
use super::{case, rules};
use crate::codec;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::learn::{Perceptron, Scorer, Weights, best, seeded};
use crate::lexicon::{Spelling, composed, hash_text, mix};
use crate::parallel;
use crate::simd::vectorized;
use crate::watch::Watch;

const CHOICES: [Boundary; 3] = [Boundary::Token, Boundary::None, Boundary::Sentence];
const EPOCHS: usize = 10;
const REST: usize = 2;
const MARGIN: i32 = 100;
const HEAD_START: i32 = 40;
const MODEL_BYTES: usize = 2 << 20;
/// A script counts as written without spaces if more of its letter pairs straddle a boundary.
const UNSPACED_SHARE: f64 = 0.08;

/// Plain gaps need no model if at most this share of them is anything but a token's boundary.
const EXCEPTIONS_SHARE: f64 = 0.005;

/// For each common word, the hash of its usual UPOS and of whether it usually has a capital.
type Habits = HashMap<u64, u64>;

fn habits(corpus: &Corpus, spelling: &Spelling) -> Habits {
    // Rarer words are left out, so that training also meets words without an entry.
    const COMMON: usize = 3;
    let mut counts: BTreeMap<u64, BTreeMap<u64, usize>> = BTreeMap::new();
    let hash = |form: &String| Look::new(&plain(form, spelling), spelling).word;
    let words = Vec::from_iter(corpus.form().values.iter().map(hash));
    for row in corpus.sentences().flat_map(|rows| rows.skip(1)) {
        let word = words[corpus.form().codes[row] as usize];
        let capital =
            corpus.form().get(row).is_some_and(|form| form.starts_with(char::is_uppercase));
        let habit = mix(corpus.upos.get(row).map_or(0, hash_text), capital.into());
        *counts.entry(word).or_default().entry(habit).or_default() += 1;
    }
    let usual = |(word, counts): (u64, BTreeMap<u64, usize>)| {
        let (habit, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        (count >= COMMON).then_some((word, habit))
    };
    counts.into_iter().filter_map(usual).collect()
}

/// The words after which the treebank has a plain gap that is not a token's boundary.
type Exceptions = foldhash::HashSet<u64>;

struct Context<'a> {
    pieces: &'a Pieces<'a>,
    /// For each distinct string, with its case and without.
    looks: [Vec<Look>; 2],
    caseless: &'a [bool],
    /// What the rules would do.
    defaults: Vec<Boundary>,
    /// Whether to give only the features of format 1.
    literal: bool,
}

impl<'a> Context<'a> {
    fn new(
        pieces: &'a Pieces<'a>,
        caseless: &'a [bool],
        habits: &Habits,
        Cut { spelling, vocabulary, .. }: Cut,
    ) -> Self {
        let with_habit = |look: Look| Look {
            habit: *habits.get(&look.word).unwrap_or(&0),
            is_raised: look.has_capital && vocabulary.has(Fact::Small(look.word)),
            ..look
        };
        let looks = parallel::map(pieces.plain.chunks(4096), |texts| {
            texts.iter().map(|text| with_habit(Look::new(text, spelling))).collect::<Vec<_>>()
        });
        let mut looks = [looks.concat(), Vec::new()];
        if caseless.contains(&true) {
            let without_case = |(text, &look): (&Cow<str>, &Look)| {
                let text = Some(text).filter(|text| text.contains(char::is_uppercase));
                let lower = text.map(|text| spelling.lowercase(text));
                let look = lower.map_or(look, |text| with_habit(Look::new(&text, spelling)));
                Look { may_start: true, ..look }
            };
            looks[1] = pieces.plain.iter().zip(&looks[0]).map(without_case).collect();
        }
        let mut defaults = rules::boundaries(pieces, caseless, !spelling.literal);
        for (default, piece) in defaults.iter_mut().zip(&pieces.all) {
            if piece.before == Spacing::Address {
                *default = Boundary::None;
            }
        }
        if !spelling.literal {
            rules::join_numbers(pieces, &mut defaults);
        }
        Self { pieces, looks, caseless, defaults, literal: spelling.literal }
    }

    /// The word before the gap, if that is a mere space between words, the second without a capital.
    #[inline(always)]
    fn before_plain_gap(&self, at: usize) -> Option<u64> {
        let all = &self.pieces.all;
        if all[at].before < Spacing::Space || self.caseless[at] {
            return None;
        }
        let look = |at: usize| Some(&self.looks[0][all.get(at)?.code as usize]);
        let (a, x) = (look(at.wrapping_sub(1))?, look(at)?);
        (a.is_alphabetic && x.is_alphabetic && !x.has_capital).then_some(a.word)
    }

    /// Whether the gap is a token's boundary for sure. That spares the model half of its work.
    #[inline(always)]
    fn is_settled(&self, at: usize, exceptions: Option<&Exceptions>) -> bool {
        exceptions.is_some_and(|words| {
            self.before_plain_gap(at).is_some_and(|word| !words.contains(&word))
        })
    }

    fn exceptions(&self, truth: &[Boundary]) -> Option<Exceptions> {
        let plain =
            || (0..truth.len()).filter_map(|at| Some((self.before_plain_gap(at)?, truth[at])));
        let odd = || plain().filter(|&(_, truth)| truth != Boundary::Token);
        let are_rare = odd().count() as f64 <= EXCEPTIONS_SHARE * plain().count() as f64;
        are_rare.then(|| odd().map(|(word, _)| word).collect())
    }

    /// The look of a piece, with whether the gap before the piece `gap` has a space.
    #[inline(always)]
    fn side(all: &[Piece], looks: &[Look], index: usize, gap: usize) -> Look {
        let Some(piece) = all.get(index) else { return Look::default() };
        let look = looks[piece.code as usize];
        let spaced = all.get(gap).is_none_or(|gap| gap.before >= Spacing::Space);
        Look { word: look.word ^ u64::from(spaced), shape: look.shape ^ u64::from(spaced), ..look }
    }

    /// The features of the gap before a piece of this document.
    #[inline(always)]
    fn features(&self, at: usize, document: &Range<usize>, out: &mut Vec<u64>) {
        let looks = &self.looks[usize::from(self.caseless[at])];
        let (all, place) = (&self.pieces.all[document.clone()], at - document.start);
        // Four pieces on each side, each with the gap on its far side.
        let before = |by| Self::side(all, looks, place.wrapping_sub(by), place.wrapping_sub(by));
        let after = |by| Self::side(all, looks, place + by, place + by + 1);
        let (a, b, c, d) = (before(1), before(2), before(3), before(4));
        let (x, y, z, zz) = (after(0), after(1), after(2), after(3));
        let gap = (self.pieces.all[at].before as u64).min(Spacing::Space as u64);
        let around = mix(a.shape, x.shape);
        out.clear();
        let mut add = |first: u64, values: &[u64]| {
            out.extend((first..).zip(values).map(|(number, &value)| mix(4 * number + gap, value)));
        };
        let default = self.defaults[at] as u64;
        add(
            0,
            &[
                default,
                a.shape >> 1,
                x.shape >> 1,
                around,
                mix(default, x.shape),
                mix(a.shape, b.shape),
            ],
        );
        add(
            10,
            &[
                mix(around, b.shape),
                mix(around, y.shape),
                mix(x.shape, y.shape),
                mix(a.ending, x.shape >> 1),
            ],
        );
        add(20, &[mix(mix(around, b.shape), c.shape), mix(mix(around, y.shape), z.shape)]);
        if x.may_start || default == Boundary::Sentence as u64 {
            let (before, after) = (mix(a.habit, a.shape), mix(x.habit, x.shape));
            add(
                30,
                &[
                    mix(default, x.habit),
                    mix(x.shape, a.habit),
                    mix(a.shape, x.habit),
                    after,
                    mix(a.habit, x.habit),
                ],
            );
            add(
                40,
                &[
                    mix(a.habit, b.habit),
                    mix(x.habit, y.habit),
                    mix(before, x.habit),
                    mix(after, y.shape),
                ],
            );
        }
        // What tells a sentence that follows a heading from a name.
        if gap == Spacing::Space as u64 && x.may_start && !self.literal {
            let (start, raised) = (mix(x.case, x.habit), mix(x.case, x.is_raised.into()));
            add(120, &[start, mix(start, a.case), mix(raised, a.case), mix(x.case, a.habit)]);
            add(130, &[mix(mix(x.case, a.case), y.case), mix(x.ending, x.shape)]);
            add(140, &[mix(mix(x.habit, y.habit), x.shape), mix(mix(a.habit, a.shape), b.habit)]);
        }
        let (left, right) = (mix(a.word, b.word), mix(x.word, y.word));
        let pair = mix(a.word, x.word);
        add(
            50,
            &[
                a.word,
                x.word,
                pair,
                left,
                right,
                mix(a.word, x.shape >> 1),
                mix(a.shape >> 1, x.word),
            ],
        );
        add(60, &[mix(x.word, x.shape), mix(y.word, x.shape)]);
        if gap < Spacing::Space as u64 || default == Boundary::Sentence as u64 {
            add(70, &[mix(pair, b.word), mix(pair, y.word), mix(left, c.word), mix(right, z.word)]);
            add(80, &[mix(left, x.shape), mix(left, right), b.word, y.word]);
        }
        if gap < Spacing::Space as u64 && a.is_letter && x.is_letter {
            let (far_left, far_right) = (mix(left, c.word), mix(right, z.word));
            add(90, &[mix(far_left, d.word), mix(far_right, zz.word), mix(far_left, x.word)]);
            add(100, &[mix(far_right, a.word), mix(far_left, right), mix(far_right, left)]);
            add(110, &[mix(b.word, c.word), mix(y.word, z.word)]);
        }
    }

    /// Gives the rules a head start, which a small treebank may never overturn.
    #[inline(always)]
    fn adjust(&self, at: usize, scores: &mut [i32], head_start: i32) {
        scores[self.defaults[at] as usize] += head_start;
        let before = self.pieces.all[at].before;
        if before > Spacing::Space {
            scores[Boundary::None as usize] = i32::MIN / 2;
        }
        if before == Spacing::Dash && self.defaults[at] != Boundary::Sentence {
            scores[Boundary::Sentence as usize] = i32::MIN / 2;
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct BoundaryModel {
    pub unspaced: Vec<u16>,
    #[serde(serialize_with = "codec::sorted")]
    pub habits: Habits,
    pub weights: Weights,
    /// For text in one case, if the treebank's script has two.
    pub caseless_weights: Option<Weights>,
    /// `None` if the model must judge every gap.
    pub exceptions: Option<BTreeSet<u64>>,
}

/// The scripts whose letters often meet at a token boundary.
pub fn unspaced_scripts(gold: &GoldText) -> Vec<u16> {
    let mut counts = BTreeMap::<u16, [f64; 2]>::new();
    let (mut last_end, mut after_letter) = (0, false);
    for token in &gold.tokens {
        after_letter &= token.span.start == last_end;
        for (at, character) in composed(&gold.text[token.span.clone()]).char_indices() {
            let Character { sort, script, .. } = Character::of(character);
            if sort == Sort::Letter && after_letter {
                counts.entry(script).or_default()[usize::from(at == 0)] += 1.0;
            }
            after_letter = sort == Sort::Letter || (after_letter && sort == Sort::Mark);
        }
        last_end = token.span.end;
    }
    counts.retain(|_, [inside, across]| *across > 5.0 + UNSPACED_SHARE * (*inside + *across));
    counts.into_keys().collect()
}

/// `truth` is the boundary before each piece.
fn learn(
    context: &Context,
    truth: &[Boundary],
    exceptions: Option<&Exceptions>,
    seed: u64,
    watch: &Watch,
) -> Result<Weights> {
    let all = &context.pieces.all;
    let mut gaps =
        Vec::from_iter((0..all.len()).filter(|&at| {
            all[at].before != Spacing::Paragraph && !context.is_settled(at, exceptions)
        }));
    let (mut model, mut rng) = (Perceptron::new(CHOICES.len()), seeded(seed));
    let (mut features, mut scores) = (Vec::new(), Vec::new());
    watch.expect(EPOCHS * gaps.len());
    // Most gaps are easy. One that is right by twice the margin sits out some epochs.
    let mut rests_until = vec![0; all.len()];
    for epoch in 0..EPOCHS {
        gaps.shuffle(&mut rng);
        for &at in &gaps {
            watch.advance(1)?;
            if epoch < rests_until[at] {
                model.tick();
                continue;
            }
            context.features(at, &(0..all.len()), &mut features);
            model.score(&features, &mut scores);
            context.adjust(at, &mut scores, HEAD_START);
            let right = truth[at] as usize;
            scores[right] -= MARGIN;
            let guess = best(&scores);
            if guess != right {
                model.update(&features, right, guess);
            }
            scores[right] -= MARGIN;
            if best(&scores) == right {
                rests_until[at] = epoch + 1 + REST;
            }
            model.tick();
        }
    }
    Ok(model.freeze(MODEL_BYTES))
}

impl BoundaryModel {
    /// `truth` is the boundary before each piece.
    pub fn train(
        corpus: &Corpus,
        pieces: &Pieces,
        truth: &[Boundary],
        cut: Cut,
        seed: u64,
        watch: &Watch,
    ) -> Result<Self> {
        let habits = habits(corpus, cut.spelling);
        let unspaced = cut.unspaced.unwrap_or_default().to_vec();
        let [cased, caseless] = [false, true].map(|caseless| vec![caseless; truth.len()]);
        let context = Context::new(pieces, &cased, &habits, cut);
        let exceptions = context.exceptions(truth);
        // Each view has weights of its own, so that the caseless one costs ordinary text nothing.
        let learn = |context: &Context| learn(context, truth, exceptions.as_ref(), seed, watch);
        let (weights, caseless) = parallel::join(
            || learn(&context),
            || case::matters(pieces).then(|| learn(&Context::new(pieces, &caseless, &habits, cut))),
        );
        let exceptions = exceptions.map(BTreeSet::from_iter);
        let (weights, caseless_weights) = (weights?, caseless.transpose()?);
        Ok(Self { unspaced, habits, weights, caseless_weights, exceptions })
    }

    /// The boundary before each piece, with line breaks read as spaces.
    pub fn predict(
        &self,
        pieces: &Pieces,
        caseless: &[bool],
        cut: Cut,
        watch: &Watch,
    ) -> Result<Vec<Boundary>> {
        const BLOCK: usize = 1 << 14;
        let (context, count) = (Context::new(pieces, caseless, &self.habits, cut), caseless.len());
        let views = [&self.weights, self.caseless_weights.as_ref().unwrap_or(&self.weights)];
        let views = views.map(|view| (view, (HEAD_START as f32 / view.unit()).min(1e6) as i32));
        let exceptions = self.exceptions.as_ref().map(|words| words.iter().copied().collect());
        watch.expect(count);
        let blocks = parallel::map((0..count).step_by(BLOCK), |first| {
            let (block, mut features) = (first..count.min(first + BLOCK), Vec::new());
            watch.advance(block.len())?;
            let (mut chosen, mut scores) = (Vec::with_capacity(block.len()), Vec::new());
            vectorized!({
                for (at, document) in pieces.in_documents(block) {
                    if at > document.start && context.is_settled(at, exceptions.as_ref()) {
                        chosen.push(Boundary::Token);
                        continue;
                    }
                    let (weights, head_start) = views[usize::from(caseless[at])];
                    context.features(at, document, &mut features);
                    weights.score(&features, &mut scores);
                    context.adjust(at, &mut scores, head_start);
                    chosen.push(CHOICES[best(&scores)]);
                }
            });
            Ok(chosen)
        });
        Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
