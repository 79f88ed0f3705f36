//! The combinations of UPOS, XPOS and features that a treebank uses.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::corpus::{Column, Corpus, Interner, UNKNOWN, translate};

/// Indices into the UPOS, XPOS and FEATS names of a [`TagSet`]; [`UNKNOWN`] is a blank.
pub type Tag = [u32; 3];

#[derive(Clone, Serialize, Deserialize)]
pub struct TagSet {
    /// The distinct values of UPOS, XPOS and FEATS.
    pub names: [Arc<Vec<String>>; 3],
    /// Commonest first. Empty if the treebank has no tags.
    pub tags: Vec<Tag>,
}

fn columns(corpus: &Corpus) -> [&Column; 3] {
    [&corpus.upos, &corpus.xpos, &corpus.feats]
}

impl TagSet {
    /// A word counts as tagged if any of its three columns is filled.
    pub fn collect<'a>(corpora: impl IntoIterator<Item = &'a Corpus>) -> Self {
        let mut names: [Interner; 3] = Default::default();
        let mut counts: HashMap<Tag, usize> = HashMap::default();
        for corpus in corpora {
            for word in 0..corpus.word_count() {
                let tag: Tag = std::array::from_fn(|part| {
                    columns(corpus)[part].get(word).map_or(UNKNOWN, |value| names[part].add(value))
                });
                if tag != [UNKNOWN; 3] {
                    *counts.entry(tag).or_default() += 1;
                }
            }
        }
        let mut tags: Vec<Tag> = counts.keys().copied().collect();
        tags.sort_unstable_by_key(|tag| (std::cmp::Reverse(counts[tag]), *tag));
        Self { names: names.map(|names| Arc::new(names.into_values())), tags }
    }

    /// Whether every tag's parts have names, as in any set collected.
    pub fn is_sound(&self) -> bool {
        let named =
            |(&part, names): (&u32, &Arc<Vec<_>>)| part == UNKNOWN || (part as usize) < names.len();
        self.tags.iter().all(|tag| tag.iter().zip(&self.names).all(named))
    }

    /// What each word's columns say, in this set's numbering. New values count as blank.
    pub fn given(&self, corpus: &Corpus) -> Vec<Tag> {
        let columns = columns(corpus);
        let positions: [_; 3] =
            std::array::from_fn(|part| columns[part].positions_in(&self.names[part]));
        (0..corpus.word_count())
            .map(|word| {
                std::array::from_fn(|part| translate(&positions[part], columns[part].codes[word]))
            })
            .collect()
    }

    /// Each word's index into [`Self::tags`], or [`UNKNOWN`].
    pub fn encode(&self, corpus: &Corpus) -> Vec<u32> {
        let index: HashMap<Tag, u32> = self.tags.iter().copied().zip(0..).collect();
        self.given(corpus).iter().map(|tag| *index.get(tag).unwrap_or(&UNKNOWN)).collect()
    }

    /// One column of the tag with this index, which may be [`UNKNOWN`].
    #[inline]
    pub fn part(&self, tag: u32, part: usize) -> u32 {
        self.tags.get(tag as usize).map_or(UNKNOWN, |tag| tag[part])
    }

    /// UPOS, or XPOS without it.
    #[inline]
    pub fn part_of_speech([upos, xpos, _]: Tag) -> u32 {
        if upos == UNKNOWN { xpos } else { upos }
    }

    /// How many of the filled columns of `given` the tag contradicts.
    pub fn conflicts(tag: Tag, given: Tag) -> usize {
        tag.iter().zip(given).filter(|&(&ours, given)| given != UNKNOWN && given != ours).count()
    }

    /// Fills the blanks in the tag columns of `corpus` from one tag index per word.
    pub fn annotate(&self, corpus: &Corpus, chosen: &[u32]) -> Corpus {
        let [upos, xpos, feats] = std::array::from_fn(|part| {
            let codes = chosen.iter().map(|&tag| self.part(tag, part));
            columns(corpus)[part].or(Column::new(codes.collect(), self.names[part].clone()))
        });
        let mut tagged = corpus.clone();
        (tagged.upos, tagged.xpos, tagged.feats) = (upos, xpos, feats);
        tagged
    }
}
