//! What the tagger sees of a word and its neighbours.

use super::{Tag, TagSet};
use crate::corpus::Corpus;
use crate::learn::{Scorer, conjoin};
use crate::lexicon::{WordType, running_hashes};
use crate::parallel;
use crate::simd::{prefetch_whole, vectorized};

const OWN: usize = 13;
const NEAR: usize = 5;
const FAR: usize = 2;
const PAIRED: usize = 10;
/// The features that do not depend on earlier tags, and those that do.
pub const FIXED: usize = OWN + 2 * NEAR + 2 * FAR + PAIRED;
pub const HISTORY: usize = 6;

/// The features that depend on a single word type, looked up once for a whole corpus.
pub struct Profile<K> {
    own: [K; OWN],
    /// What the word tells its neighbours: the one after it, and the one before it.
    near: [[K; NEAR]; 2],
    far: [[K; FAR]; 2],
    hash: u64,
    /// The word's class, or failing that its ending.
    group: u32,
    ending: u32,
    shape: u32,
}

impl<K: Copy + Default + Send + Sync> Profile<K> {
    #[inline(always)]
    fn new(word: &WordType, scorer: &impl Scorer<Key = K>) -> Self {
        let (hash, shape) = (word.hash, u64::from(word.shape));
        let [e1, e2, e3, e4, e5] = word.endings.map(u64::from);
        let [_, b2, b3, b4] = running_hashes(word.key.chars()).map(u64::from);
        let [c1, c2, c3, c4] = word.classes.map(u64::from);
        let group = if c1 == 0 { e2 } else { c2 << 16 | c1 };
        let finest = c4 << 16 | c3;
        let own = [hash, shape, e1, e2, e3, e4, e5, b2, b3, b4, c1, c2, finest];
        let near = [hash, shape << 16 | c1, e2, e3, finest << 16 | c2];
        let far = [hash, group];
        Self {
            own: keys(scorer, 100, own),
            near: [keys(scorer, 120, near), keys(scorer, 130, near)],
            far: [keys(scorer, 140, far), keys(scorer, 150, far)],
            hash,
            group: group as u32,
            ending: e2 as u32,
            shape: word.shape,
        }
    }
}

#[inline(always)]
fn keys<S: Scorer, const N: usize>(scorer: &S, template: usize, atoms: [u64; N]) -> [S::Key; N] {
    let mut keys = [S::Key::default(); N];
    for at in 0..N {
        keys[at] = scorer.key(conjoin(template + at, [atoms[at]]));
    }
    keys
}

pub struct Profiles<K> {
    types: Vec<Profile<K>>,
    /// Stands in beyond either end of a sentence.
    outside: Profile<K>,
}

impl<K: Copy + Default + Send + Sync> Profiles<K> {
    pub fn new(corpus: &Corpus, scorer: &(impl Scorer<Key = K> + Sync)) -> Self {
        let parts = parallel::map(corpus.types().chunks(4096), |types| {
            vectorized!({
                let mut profiles = Vec::with_capacity(types.len());
                for word in types {
                    profiles.push(Profile::new(word, scorer));
                }
                profiles
            })
        });
        let outside = Profile::new(&WordType::plain(""), scorer);
        Self { types: parts.into_iter().flatten().collect(), outside }
    }

    #[inline(always)]
    fn at(&self, forms: &[u32], at: usize) -> &Profile<K> {
        forms.get(at).map_or(&self.outside, |&form| &self.types[form as usize])
    }

    /// What the features of a listing are joined with.
    #[inline(always)]
    pub fn context(&self, form: u32, entry: u32, previous: Tag) -> [u32; 3] {
        [self.types[form as usize].shape, entry >> 16, TagSet::part_of_speech(previous)]
    }

    /// Starts to load the profile of a form that is coming up.
    #[inline(always)]
    pub fn prefetch(&self, form: u32) {
        prefetch_whole(&self.types[form as usize]);
    }

    /// The fixed features of each word of a sentence, given its dictionary `entries`. Whole
    /// sentences go through each stage, so that many loads from memory are under way at once.
    #[inline(always)]
    pub fn fixed(
        &self,
        scorer: &impl Scorer<Key = K>,
        forms: &[u32],
        entries: &[u32],
        found: &mut Fixed<K>,
    ) {
        found.paired.clear();
        found.keys.clear();
        let parts = |at: usize| entries.get(at).map_or(2, |entry| u64::from(entry >> 16));
        let pair = |a: u32, b: u32| u64::from(a) << 32 | u64::from(b);
        for at in 0..forms.len() {
            let (before, word, after) =
                (self.at(forms, at.wrapping_sub(1)), self.at(forms, at), self.at(forms, at + 1));
            let shape = word.shape << 1 | u32::from(at == 0);
            let mut paired = [
                u64::from(entries[at]),
                parts(at) << 32 | u64::from(shape),
                parts(at) << 32 | parts(at + 1),
                entries.get(at + 1).map_or(u64::MAX, |&entry| u64::from(entry & 0xffff)),
                parts(at + 1) << 32 | parts(at + 2),
                parts(at + 1) << 32 ^ word.hash,
                before.hash.rotate_left(1) ^ word.hash,
                after.hash.rotate_left(1) ^ word.hash,
                pair(word.group, after.group),
                pair(shape, before.shape << 16 ^ after.shape),
            ];
            for (template, feature) in paired.iter_mut().enumerate() {
                *feature = conjoin(template, [*feature]);
                scorer.prefetch(*feature);
            }
            found.paired.push(paired);
        }
        for (at, features) in found.paired.iter().enumerate() {
            let around = |offset| self.at(forms, at.wrapping_add_signed(offset));
            let mut all = [K::default(); FIXED];
            for (key, &feature) in all.iter_mut().zip(features) {
                *key = scorer.key(feature);
            }
            let mut filled = PAIRED;
            for part in [
                &around(0).own[..],
                &around(-1).near[0],
                &around(1).near[1],
                &around(-2).far[0],
                &around(2).far[1],
            ] {
                all[filled..filled + part.len()].copy_from_slice(part);
                filled += part.len();
            }
            found.keys.push(all);
        }
    }

    /// The features of the word `at` that depend on the two `tags` before it.
    #[inline(always)]
    pub fn history(
        &self,
        scorer: &impl Scorer<Key = K>,
        forms: &[u32],
        entries: &[u32],
        at: usize,
        tags: [Tag; 2],
    ) -> [K; HISTORY] {
        let (word, after) = (self.at(forms, at), self.at(forms, at + 1));
        let [earlier, pos] = tags.map(|tag| u64::from(TagSet::part_of_speech(tag)));
        let atoms = [
            u64::from(tags[1][1]) << 40 ^ u64::from(tags[1][2]) << 20,
            earlier << 32,
            word.hash,
            u64::from(word.ending) << 32,
            u64::from(after.group) << 32,
            u64::from(entries[at] >> 16) << 32,
        ];
        keys(scorer, 50, atoms.map(|atom| atom ^ pos))
    }
}

#[derive(Default)]
pub struct Fixed<K> {
    paired: Vec<[u64; PAIRED]>,
    pub keys: Vec<[K; FIXED]>,
}
