//! Tags as bundles of attributes (UPOS, XPOS and each feature), each with a softmax of its own,
//! so that a rare tag shares what was learned about its parts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;

use crate::corpus::UNKNOWN;
use crate::math::argmax;
use crate::tag::{Tag, TagSet};

/// No feature can have a tab in its name, so these two names are free.
const COLUMNS: [&str; 2] = ["\tUPOS", "\tXPOS"];

pub struct Attributes {
    /// The attribute and value behind each output. A blank value stands for absence.
    pub outputs: Vec<String>,
    /// The outputs of each attribute.
    pub groups: Vec<Range<usize>>,
    /// For each tag, its output in each group.
    pub of_tag: Vec<Vec<u32>>,
    tag_of: HashMap<Vec<u32>, u32>,
}

fn bundle(tagset: &TagSet, tag: Tag) -> BTreeMap<&str, &str> {
    let [upos, xpos, feats] = [0, 1, 2].map(|part| tagset.names[part].get(tag[part] as usize));
    let features = feats.into_iter().flat_map(|feats| feats.split('|'));
    let columns = COLUMNS.into_iter().zip([upos, xpos]);
    features
        .map(|feature| feature.split_once('=').unwrap_or((feature, "present")))
        .chain(columns.filter_map(|(name, value)| Some((name, value?.as_str()))))
        .collect()
}

impl Attributes {
    pub fn new(tagset: &TagSet) -> Self {
        let bundles: Vec<_> = tagset.tags.iter().map(|&tag| bundle(tagset, tag)).collect();
        let names: BTreeSet<&str> = bundles.iter().flat_map(BTreeMap::keys).copied().collect();
        let (mut outputs, mut groups) = (Vec::new(), Vec::new());
        let mut of_tag = vec![Vec::new(); bundles.len()];
        for name in names {
            let start = outputs.len();
            let mut seen = HashMap::default();
            for (bundle, chosen) in bundles.iter().zip(&mut of_tag) {
                let value = bundle.get(name).copied().unwrap_or_default();
                chosen.push(*seen.entry(value).or_insert_with(|| {
                    outputs.push(format!("{name}={value}"));
                    outputs.len() as u32 - 1
                }));
            }
            groups.push(start..outputs.len());
        }
        // Reversed, so that the commonest of two tags with the same attributes is the one kept.
        let tag_of = of_tag
            .iter()
            .enumerate()
            .rev()
            .map(|(tag, chosen)| (chosen.clone(), tag as u32))
            .collect();
        Self { outputs, groups, of_tag, tag_of }
    }

    /// Each value of UPOS (`part` 0) or XPOS (1), with its output.
    pub fn outputs_of(&self, tagset: &TagSet, part: usize) -> Vec<(u32, usize)> {
        let output = |(code, value)| {
            let name = format!("{}={value}", COLUMNS[part]);
            Some((code, self.outputs.iter().position(|output| *output == name)?))
        };
        (0..).zip(tagset.names[part].iter()).filter_map(output).collect()
    }

    /// The best tag that the treebank has, among those that contradict `given` least.
    pub fn best(&self, tagset: &TagSet, scores: &[f32], given: Tag, scratch: &mut Vec<u32>) -> u32 {
        scratch.clear();
        scratch.extend(
            self.groups.iter().map(|group| (group.start + argmax(&scores[group.clone()])) as u32),
        );
        let conflicts = |tag: usize| TagSet::conflicts(tagset.tags[tag], given);
        if let Some(&tag) = self.tag_of.get(scratch).filter(|&&tag| conflicts(tag as usize) == 0) {
            return tag;
        }
        let mut best = (usize::MAX, f32::MIN, UNKNOWN);
        for (tag, outputs) in self.of_tag.iter().enumerate() {
            let (conflicts, score) =
                (conflicts(tag), outputs.iter().map(|&output| scores[output as usize]).sum());
            if conflicts < best.0 || (conflicts == best.0 && score > best.1) {
                best = (conflicts, score, tag as u32);
            }
        }
        best.2
    }
}
