//! The feature templates. Models store only hashes, so any change here changes the model format.

use super::tokens::Sentence;
use crate::lexicon::mix;

/// Appends one feature for each bracketed list of values, joined with `$context` and with the
/// place of the list among the others.
macro_rules! emit {
    ($out:expr, $context:expr; $([$($value:expr),*])+) => {{
        let mut template: u64 = $context;
        $out.extend_from_slice(&[$({
            template = template.wrapping_add(0x632b_e59b_d9b4_e019);
            join(template, [$($value),*])
        }),+]);
    }};
}

/// One multiplication for a whole feature; the rotations keep its values apart.
#[inline(always)]
fn join<const N: usize>(template: u64, values: [u64; N]) -> u64 {
    mix(values.iter().fold(template, |key, value| key.rotate_left(13) ^ value), 0)
}

/// Keeps the features of one group of templates apart from all others.
#[inline(always)]
fn group(number: u64, detail: u64) -> u64 {
    mix(number, detail)
}

#[inline(always)]
fn side(head: usize, word: usize) -> u64 {
    u64::from(head < word)
}

/// Direction and rough length.
#[inline(always)]
fn reach(head: usize, word: usize) -> u64 {
    const BINS: [u8; 21] = [0, 1, 2, 3, 4, 5, 6, 6, 7, 7, 7, 8, 8, 8, 8, 9, 9, 9, 9, 9, 10];
    2 * u64::from(BINS[head.abs_diff(word).min(20)]) + side(head, word)
}

/// The few features that every possible arc can afford.
#[inline(always)]
pub fn rough_arc(out: &mut Vec<u64>, sentence: &Sentence, head: usize, word: usize) {
    let (h, w) = (&sentence.tokens[head], &sentence.tokens[word]);
    let [like_head, like_word, marks] = sentence.counts_between(head, word);
    emit!(out, group(1, reach(head, word));
        [h.tag, w.tag] [h.fine, w.fine] [w.form] [w.tags_before, w.tags_after]
    );
    emit!(out, group(2, side(head, word));
        [h.tag, w.tag, like_head, like_word] [h.tag, w.tag, marks] [h.tag, w.form, like_head]
        [h.tags_before, w.tags_before] [h.tags_before, w.tags_after]
        [h.tags_after, w.tags_before] [h.tags_after, w.tags_after]
        [h.full, w.tag] [h.tag, w.full, like_head] [h.form, w.tag]
        [h.tag, w.form_before] [h.tag, w.form_after] [h.form_after, w.tag] [h.form_before, w.tag]
    );
    if sentence.has_hints {
        emit!(out, group(3, side(head, word)); [h.hint, w.hint, like_head]);
    }
}

#[inline(always)]
pub fn arc(out: &mut Vec<u64>, sentence: &Sentence, head: usize, word: usize) {
    let (h, w) = (&sentence.tokens[head], &sentence.tokens[word]);
    let [like_head, like_word, marks] = sentence.counts_between(head, word);
    let (side, reach) = (side(head, word), reach(head, word));
    let near = reach.min(6 + side);
    emit!(out, group(4, reach);
        [] [h.tag] [w.tag] [h.tag, w.tag] [h.fine, w.fine] [w.form]
    );
    emit!(out, group(5, near);
        [h.form, w.tag] [h.tag, w.form] [h.full, w.tag] [h.tag, w.full] [h.shape, w.shape]
        [h.tags_before, w.tags_before] [h.tags_before, w.tags_after]
        [h.tags_after, w.tags_before] [h.tags_after, w.tags_after]
    );
    emit!(out, group(6, 0);
        [w.form] [w.stem] [w.suffix] [w.full] [h.stem, w.stem] [w.form_before] [w.form_after]
    );
    emit!(out, group(7, side);
        [h.tag, w.tag] [h.form] [h.stem] [h.form, w.form] [h.stem, w.tag] [h.tag, w.stem]
        [h.stem, w.full] [h.full, w.form] [h.full, w.full] [h.suffix, w.tag] [h.tag, w.suffix]
        [h.suffix, w.suffix]
        [h.tag, w.tags_before] [h.tag, w.tags_after] [h.tags_before, w.tag] [h.tags_after, w.tag]
        [h.tag, w.wide_before] [h.tag, w.wide_after] [h.wide_before, w.tag] [h.wide_after, w.tag]
        [h.tag, w.form_before] [h.tag, w.form_after] [h.form_before, w.tag] [h.form_after, w.tag]
        [h.stem, w.form_before] [h.stem, w.form_after]
        [h.form_before, w.form_before] [h.form_after, w.form_after]
        [h.tag, w.tag, like_head] [h.tag, w.tag, like_word] [h.tag, w.tag, marks]
        [h.tag, w.form, like_head] [h.tag, w.full, like_head, marks]
    );
    let tags = join(group(8, side), [h.tag, w.tag]);
    if head != 0 {
        for tag in sentence.tags_between(head, word) {
            out.push(join(tags, [tag, 0]));
        }
    }
    for property in h.properties {
        out.push(join(tags, [property.value, 1]));
    }
    for property in w.properties {
        out.push(join(tags, [property.value, 2]));
        if let Some(theirs) = h.properties.iter().find(|theirs| theirs.name == property.name) {
            out.push(join(tags, [property.name, 3 + u64::from(theirs.value == property.value)]));
        }
    }
    if sentence.has_classes {
        let ([h_broad, h_narrow], [w_broad, w_narrow]) = (h.classes, w.classes);
        emit!(out, group(9, side);
            [w_narrow] [h_broad, w_broad] [h_narrow, w_narrow] [h_narrow, w.tag] [h.tag, w_narrow]
            [h_broad, w.tag, near] [h.tag, w_broad, near] [h_narrow, w.form] [h.form, w_narrow]
        );
    }
    if sentence.has_hints {
        emit!(out, group(10, side);
            [w.hint] [h.hint, w.hint] [h.tag, w.hint, reach] [h.hint, w.tag] [h.stem, w.hint]
        );
    }
}

/// An arc, with the kind of label that its own features suggest.
#[derive(Clone, Copy)]
pub struct Link {
    pub head: usize,
    pub word: usize,
    pub role: u64,
}

/// An arc and the next one towards the same head, if there is one.
#[inline(always)]
pub fn sibling(out: &mut Vec<u64>, sentence: &Sentence, link: Link, inner: Option<Link>) {
    let Link { word: other, role, .. } = inner.unwrap_or(Link { head: 0, word: 0, role: 0 });
    let [h, w, s] = [link.head, link.word, other].map(|at| &sentence.tokens[at]);
    let gap = reach(inner.map_or(link.head, |inner| inner.word), link.word);
    emit!(out, group(11, side(link.head, link.word));
        [w.tag, s.tag] [h.tag, w.tag, s.tag] [h.fine, w.fine, s.fine] [w.tag, s.tag, gap]
        [h.tag, w.form, s.tag] [h.tag, w.tag, s.form] [h.form, w.tag, s.tag] [w.form, s.form]
        [w.full, s.full] [h.tag, link.role, role] [link.role, s.form] [w.form, role]
    );
}

/// An arc with no sibling further out.
#[inline(always)]
pub fn outermost(out: &mut Vec<u64>, sentence: &Sentence, link: Link) {
    let (h, w) = (&sentence.tokens[link.head], &sentence.tokens[link.word]);
    let beyond = if link.head < link.word { w.tags_after } else { w.tags_before };
    emit!(out, group(12, side(link.head, link.word));
        [h.tag, w.tag] [h.tag, w.form] [h.full, link.role] [h.tag, beyond]
    );
}

/// An arc and the arc into its head.
#[inline(always)]
pub fn grandparent(out: &mut Vec<u64>, sentence: &Sentence, link: Link, parent: Link) {
    let [g, h, w] = [parent.head, link.head, link.word].map(|at| &sentence.tokens[at]);
    let sides = side(parent.head, link.head) + 2 * side(link.head, link.word);
    emit!(out, group(13, sides + 4 * side(parent.head, link.word));
        [g.tag, w.tag] [g.tag, h.tag, w.tag] [g.fine, h.fine, w.fine] [g.tag, h.tag, w.form]
        [g.stem, h.tag, w.tag] [g.tag, h.stem, w.tag] [g.stem, w.form] [g.full, h.tag, w.form]
        [parent.role, link.role] [parent.role, w.form] [g.tag, parent.role, link.role]
        [w.form, reach(parent.head, link.head)]
    );
    if sentence.has_classes {
        emit!(out, group(14, sides); [g.classes[1], w.form] [g.tag, h.classes[0], w.form]);
    }
}

/// How another arc stands to the one that is being labelled.
#[derive(Clone, Copy)]
pub enum Kin {
    Child,
    Sibling,
    Parent,
}

/// What another arc of the finished tree says about the label of `link`.
#[inline(always)]
pub fn relative(out: &mut Vec<u64>, sentence: &Sentence, link: Link, other: Link, kin: Kin) {
    let [h, w, o] = [link.head, link.word, other.word].map(|at| &sentence.tokens[at]);
    let sides = side(link.head, link.word) + 2 * side(link.word, other.word);
    match kin {
        Kin::Child => emit!(out, group(15, 0);
            [w.tag, o.tag, sides] [w.tag, other.role] [o.form] [h.tag, w.tag, o.form, sides]
            [h.stem, o.form] [w.tag, o.full] [h.tag, w.tag, other.role, sides]
        ),
        Kin::Sibling => emit!(out, group(16, 0);
            [w.tag, other.role, sides] [w.tag, o.form] [w.tag, o.full, sides] [w.full, other.role]
        ),
        Kin::Parent => emit!(out, group(17, sides);
            [w.tag, h.tag, other.role] [w.tag, h.tag, sentence.tokens[other.head].tag]
            [w.form, other.role]
        ),
    }
}
