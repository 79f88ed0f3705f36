//! Tags as paths of small choices: UPOS, then each feature, then each part of XPOS.
//!
//! A choice such as `Case=Acc` has one class wherever it occurs, so thousands of tags need about
//! a hundred classes, and rare tags share what common ones have learnt.

use std::hint::select_unpredictable;
use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::TagSet;

/// Options are compared this many at a time, since loops of varying length stall the processor.
const GROUP: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Branch {
    class: u32,
    /// The next choice, as places in `branches`. Empty once a single tag is left.
    next: Range<u32>,
    /// The tags that are left, as places in `tags`.
    tags: Range<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TagTree {
    /// The first one leads to the first choice, and the last [`GROUP`] are padding.
    branches: Vec<Branch>,
    /// Tag numbers in the order of their paths.
    tags: Vec<u32>,
    /// The inverse of `tags`.
    places: Vec<u32>,
    classes: usize,
}

/// A column, a position in it, and the text there.
type Step<'a> = (usize, usize, &'a str);

/// The parts of an XPOS value such as `subst:sg:nom` or `ncn+jca`, with their separators.
pub fn xpos_parts(xpos: &str) -> impl DoubleEndedIterator<Item = &str> {
    xpos.split_inclusive(|character: char| character.is_ascii_punctuation())
}

fn path(set: &TagSet, tag: usize) -> Vec<Step<'_>> {
    let [upos, xpos, feats] =
        [0, 1, 2].map(|column| set.names[column].get(set.tags[tag][column] as usize));
    let mut steps: Vec<Step> = upos.iter().map(|upos| (0, 0, upos.as_str())).collect();
    steps.extend(feats.iter().flat_map(|feats| feats.split('|')).map(|feature| (1, 0, feature)));
    if let Some(xpos) = xpos {
        // From the end, which says most about a word's place in the sentence.
        steps.extend(xpos_parts(xpos).rev().enumerate().map(|(at, part)| (2, at.min(2), part)));
    }
    steps.push((3, usize::from(xpos.is_some()), ""));
    steps
}

impl TagTree {
    pub fn new(set: &TagSet) -> Self {
        let paths: Vec<_> = (0..set.tags.len()).map(|tag| path(set, tag)).collect();
        let mut tags: Vec<u32> = (0..paths.len() as u32).collect();
        tags.sort_by_key(|&tag| &paths[tag as usize]);
        let mut branches = vec![Branch { class: 0, next: 0..0, tags: 0..tags.len() as u32 }];
        // For each later branch, its commonest tag and its step.
        let mut steps = Vec::new();
        let mut at = 0;
        while let Some(branch) = branches.get(at) {
            let (mut start, left) = (branch.tags.start, &tags[span(&branch.tags)]);
            let first_branch = branches.len() as u32;
            if let [first, .., last] = *left {
                let pairs = paths[first as usize].iter().zip(&paths[last as usize]);
                let shared = pairs.take_while(|(a, b)| a == b).count();
                let step = |tag: u32| paths[tag as usize].get(shared);
                for group in left.chunk_by(|&a, &b| step(a) == step(b)) {
                    let tags = start..start + group.len() as u32;
                    start = tags.end;
                    steps.push((group.iter().min().copied(), branches.len(), step(group[0])));
                    branches.push(Branch { class: 0, next: 0..0, tags });
                }
            }
            branches[at].next = first_branch..branches.len() as u32;
            at += 1;
        }
        steps.sort_unstable();
        let mut classes = HashMap::default();
        for (_, branch, step) in steps {
            let unused = classes.len() as u32;
            branches[branch].class = *classes.entry(step).or_insert(unused);
        }
        branches.resize(branches.len() + GROUP, Branch::default());
        let mut places = vec![0; tags.len()];
        (0..).zip(&tags).for_each(|(place, &tag)| places[tag as usize] = place);
        Self { branches, tags, places, classes: classes.len() }
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Makes the best choice at each step, among those that lead to a tag that is `allowed`.
    #[inline(always)]
    pub fn best(&self, scores: &[i32], allowed: Option<&[bool]>) -> u32 {
        let mut branch = &self.branches[0];
        // Bounded, so that a tampered model cannot lead in circles.
        for _ in 0..self.branches.len() {
            if branch.next.is_empty() {
                break;
            }
            let (mut best, end) = (i64::MIN, branch.next.end as usize);
            for first in span(&branch.next).step_by(GROUP) {
                let mut ranked = [i64::MIN; GROUP];
                for (at, option) in (first..).zip(&self.branches[first..first + GROUP]) {
                    let open = allowed.is_none_or(|allowed| {
                        at < end
                            && self.tags[span(&option.tags)]
                                .iter()
                                .any(|&tag| allowed[tag as usize])
                    });
                    let rank = i64::from(scores[option.class as usize]) << 32 | at as i64;
                    ranked[at - first] = select_unpredictable(open & (at < end), rank, i64::MIN);
                }
                best = best.max(ranked.into_iter().fold(i64::MIN, i64::max));
            }
            branch = &self.branches[best as u32 as usize];
        }
        self.tags[branch.tags.start as usize]
    }

    /// The perceptron's corrections for each choice on the way to `tag` that lacks the `margin`.
    #[inline(always)]
    pub fn corrections(&self, scores: &[i32], tag: u32, margin: i32, out: &mut Vec<(usize, i16)>) {
        let place = self.places[tag as usize];
        let mut options = &self.branches[span(&self.branches[0].next)];
        while let Some(right) = options.iter().find(|option| option.tags.contains(&place)) {
            let rivals = options.iter().filter(|option| option.class != right.class);
            let rival = rivals.map(|option| option.class as usize).max_by_key(|&at| scores[at]);
            if let Some(rival) =
                rival.filter(|&at| scores[at] + margin > scores[right.class as usize])
            {
                out.extend([(right.class as usize, 1), (rival, -1)]);
            }
            options = &self.branches[span(&right.next)];
        }
    }
}

#[inline(always)]
fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
