//! The features of the linear parser. `s` words are on the stack and `b` words are still to come.

use super::state::{Link, State};
use super::words::{Reading, Word, distance, marks_between};
use crate::learn::Features;

/// A word with what has been built under it.
struct Phrase<'a> {
    word: &'a Word,
    form: u64,
    pos: u64,
    kind: u64,
    whole: u64,
    /// The outermost dependents, their labels, and the labels of the next ones in.
    outer: [&'a Word; 2],
    label: [u64; 2],
    second: [u64; 2],
    /// The labels of all dependents on each side.
    labels: [u64; 2],
    count: [u64; 2],
}

#[inline(always)]
fn phrase<'a>(state: &State, words: &'a [Word], at: usize) -> Phrase<'a> {
    let (word, left, right) = (&words[at], state.nodes[at].left, state.nodes[at].right);
    let label = |at: u32| u64::from(state.nodes[at as usize].label);
    Phrase {
        word,
        form: word.form,
        pos: word.tags.pos,
        kind: word.tags.kind,
        whole: word.tags.whole,
        outer: [&words[left.outermost as usize], &words[right.outermost as usize]],
        label: [label(left.outermost), label(right.outermost)],
        second: [label(left.second), label(right.second)],
        labels: [left.labels.into(), right.labels.into()],
        count: [left.count.min(4).into(), right.count.min(4).into()],
    }
}

#[inline(always)]
pub fn for_moves(f: &mut Features, reading: &Reading, state: &State, words: &[Word]) {
    let ([top, beneath, third], next) = (state.top(), state.next);
    let (s0, s1) = (phrase(state, words, top), phrase(state, words, beneath));
    let (s2, b0) = (phrase(state, words, third), phrase(state, words, next));
    let (b1, b2, b3) = (&words[next + 1], &words[next + 2], &words[next + 3]);
    f.clear();
    for p in [&s0, &s1, &b0] {
        f.add([p.form]);
        f.add([p.pos]);
        f.add([p.kind]);
        f.add([p.word.ending.into()]);
        f.add([p.whole]);
        f.add([p.word.stem, p.pos]);
        f.add([p.kind, p.label[0], p.label[1]]);
        f.add([p.pos, p.labels[0]]);
        f.add([p.pos, p.outer[0].form]);
    }
    for p in [&s0, &s1] {
        f.add([p.pos, p.outer[1].form]);
        f.add([p.pos, p.label[1], p.second[1], p.count[0]]);
    }
    f.add([b1.form]);
    f.add([b1.tags.whole]);
    f.add([b1.tags.kind]);
    f.add([b2.form]);
    f.add([b2.tags.kind]);
    f.add([s2.kind]);
    for (a, b, gap) in [(&s1, &s0, distance(beneath, top)), (&s0, &b0, distance(top, next))] {
        f.add([gap]);
        f.add([a.pos, b.pos]);
        f.add([a.pos, b.pos, gap]);
        f.add([a.kind, b.kind]);
        f.add([a.whole, b.pos]);
        f.add([a.pos, b.whole]);
        f.add([a.word.tags.subkind, b.word.tags.subkind]);
        f.add([a.form, b.kind]);
        f.add([a.kind, b.form]);
        f.add([a.form, b.form]);
        f.add([a.pos, b.pos, a.word.tags.agreement(&b.word.tags)]);
        f.add([a.pos, b.pos, marks_between(a.word, b.word), b.label[0]]);
        f.add([a.pos, b.pos, a.label[0], a.label[1]]);
        f.add([a.pos, b.pos, b.labels[0]]);
        f.add([a.pos, b.pos, b.outer[0].form]);
        f.add([a.form, b.outer[0].form]);
        f.add([a.outer[0].form, b.outer[0].form, b.pos]);
        f.add([a.outer[1].form, a.pos, b.pos]);
        f.add([a.kind, b.pos, b.outer[0].tags.kind]);
        f.add([a.outer[0].tags.pos, a.pos, b.pos]);
        f.add([a.outer[1].tags.kind, a.pos, b.pos]);
        f.add([a.word.stem, b.pos]);
        f.add([a.pos, b.word.stem]);
        f.add([a.word.shape.into(), b.word.shape.into(), gap.min(2)]);
    }
    f.add([s0.outer[0].form, s0.pos, b0.pos]);
    f.add([s0.outer[1].form, s0.pos, s1.pos]);
    f.add([s0.outer[1].form, b0.form]);
    f.add([s1.kind, b0.kind]);
    f.add([s1.form, b0.pos]);
    f.add([s1.pos, s0.pos, s0.label[0], b0.pos]);
    f.add([s0.pos, b0.pos, state.stack().len().min(4) as u64]);
    f.add([s1.pos, s0.pos, b0.pos]);
    f.add([s1.kind, s0.kind, b0.kind]);
    f.add([s1.pos, s0.pos, b0.form]);
    f.add([s1.pos, s0.form, b0.pos]);
    f.add([s2.pos, s1.pos, s0.pos]);
    f.add([s2.kind, s1.kind, s0.label[0]]);
    f.add([s0.pos, b0.pos, b1.tags.pos]);
    f.add([s0.kind, b0.kind, b1.tags.kind]);
    f.add([s0.pos, b0.pos, b1.form]);
    f.add([s0.pos, b0.form, b1.tags.pos]);
    f.add([b0.form, b1.form]);
    f.add([s1.pos, s0.pos, b0.pos, b1.tags.pos]);
    f.add([s0.pos, b0.pos, b1.tags.pos, b2.tags.pos]);
    f.add([b1.tags.pos, b2.tags.pos, b3.tags.pos]);
    f.add([s0.pos, b1.tags.pos, s0.word.tags.agreement(&b1.tags)]);
    f.add([words[top.saturating_sub(1)].tags.pos, s0.pos, words[top + 1].tags.pos]);
    if reading.classes {
        let class = |word: &Word, level: usize| u64::from(word.classes[level]);
        for (a, b) in [(&s1, &s0), (&s0, &b0)] {
            f.add([class(a.word, 0), class(b.word, 0)]);
            f.add([class(a.word, 1), b.pos]);
            f.add([a.pos, class(b.word, 1)]);
            f.add([class(b.word, 2)]);
        }
        f.add([class(s1.word, 1), s0.outer[0].form]);
        f.add([class(b0.word, 0), class(b1, 0)]);
    }
    if reading.hints {
        for (a, b) in [(&s1, &s0), (&s0, &b0)] {
            f.add([a.word.hint, b.word.hint]);
            f.add([a.word.hint, b.pos]);
            f.add([a.pos, b.word.hint]);
        }
        f.add([s1.word.hint, s0.word.hint, b0.word.hint]);
        f.add([s0.word.hint, b0.word.hint, b1.hint]);
    }
}

#[inline(always)]
pub fn for_label(f: &mut Features, reading: &Reading, state: &State, words: &[Word], link: Link) {
    let (head, word) = (phrase(state, words, link.head), phrase(state, words, link.dependent));
    let side = usize::from(link.head < link.dependent);
    let (way, after) = (side as u64, &words[link.dependent + 1]);
    f.clear();
    f.add([way]);
    f.add([way, word.pos]);
    f.add([way, word.pos, head.pos]);
    f.add([word.form]);
    f.add([word.word.ending.into()]);
    f.add([way, word.form]);
    f.add([way, word.whole]);
    f.add([word.kind]);
    f.add([word.word.tags.subkind]);
    f.add([word.word.stem]);
    f.add([word.word.ending.into(), word.pos]);
    f.add([way, head.form]);
    f.add([way, head.whole]);
    f.add([way, head.word.stem]);
    f.add([way, word.kind, head.kind]);
    f.add([way, word.form, head.pos]);
    f.add([way, word.kind, head.form]);
    f.add([way, word.pos, head.pos, distance(link.head, link.dependent)]);
    f.add([way, word.pos, head.pos, word.word.tags.agreement(&head.word.tags)]);
    f.add([way, word.word.shape.into(), head.word.shape.into()]);
    f.add([way, word.pos, word.label[0], word.label[1]]);
    f.add([word.pos, word.labels[0]]);
    f.add([word.pos, word.outer[0].tags.kind]);
    f.add([word.pos, word.outer[1].tags.kind]);
    f.add([words[link.dependent - 1].form]);
    f.add([after.form]);
    f.add([words[state.nodes[link.dependent].left.second as usize].form]);
    f.add([word.outer[0].form, head.pos]);
    f.add([word.outer[1].form, head.pos]);
    f.add([word.outer[1 - side].form, head.form]);
    f.add([way, word.kind, head.labels[0]]);
    f.add([way, word.pos, head.label[side], head.second[side]]);
    f.add([way, word.pos, words[link.dependent - 1].tags.pos, after.tags.pos]);
    f.add([way, words[state.top()[1 + side]].tags.kind, word.kind]);
    f.add([way, words[state.next + 1 - side].form]);
    if reading.classes {
        f.add([way, word.word.classes[1].into()]);
        f.add([word.word.classes[2].into()]);
        f.add([way, head.word.classes[1].into(), word.pos]);
    }
    if reading.hints {
        f.add([way, word.word.hint, head.pos]);
        f.add([word.word.hint, head.word.hint]);
    }
}
