//! What the tagger sees of a word and its neighbours.

use super::{Tag, TagSet};
use crate::corpus::Corpus;
use crate::learn::{Scorer, conjoin};
use crate::lexicon::{WordType, running_hashes};
use crate::parallel;

const OWN: usize = 13;
const NEAR: usize = 5;
const FAR: usize = 2;
const PAIRED: usize = 16;
pub const COUNT: usize = OWN + 2 * NEAR + 2 * FAR + PAIRED;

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
            crate::simd::vectorized(
                #[inline(always)]
                || {
                    let mut profiles = Vec::with_capacity(types.len());
                    for word in types {
                        profiles.push(Profile::new(word, scorer));
                    }
                    profiles
                },
            )
        });
        let outside = Profile::new(&WordType::new("", None), scorer);
        Self { types: parts.into_iter().flatten().collect(), outside }
    }

    /// The features of the word `at` among `forms`, after words with the tags in `history`.
    #[inline(always)]
    pub fn of(
        &self,
        scorer: &impl Scorer<Key = K>,
        forms: &[u32],
        entries: &[u32],
        at: usize,
        history: [Tag; 2],
    ) -> [K; COUNT] {
        let around = |offset| {
            let form = forms.get(at.wrapping_add_signed(offset));
            form.map_or(&self.outside, |&form| &self.types[form as usize])
        };
        let (earlier, before, word, after, later) =
            (around(-2), around(-1), around(0), around(1), around(2));
        let coarse = |tag| u64::from(TagSet::part_of_speech(tag));
        let parts = |at: usize| entries.get(at).map_or(2, |entry| u64::from(entry >> 16));
        let (own_parts, next_parts) = (parts(at), parts(at + 1));
        let (earlier_upos, upos) = (coarse(history[0]), coarse(history[1]));
        let tag = u64::from(history[1][1]) << 32 ^ u64::from(history[1][2]) << 12 ^ upos;
        let pair = |a: u32, b: u32| u64::from(a) << 32 | u64::from(b);
        let paired = [
            u64::from(entries[at]),
            own_parts << 32 | u64::from(word.shape << 1) | u64::from(at == 0),
            own_parts << 32 | upos,
            own_parts << 32 | next_parts,
            entries.get(at + 1).map_or(1, |&entry| u64::from(entry & 0xffff)),
            next_parts << 32 | parts(at + 2),
            next_parts << 32 ^ word.hash,
            tag,
            earlier_upos << 32 | upos,
            upos ^ word.hash,
            upos ^ u64::from(word.ending) << 32,
            upos ^ u64::from(after.group) << 32,
            before.hash.rotate_left(1) ^ word.hash,
            after.hash.rotate_left(1) ^ word.hash,
            pair(word.group, after.group),
            pair(word.shape << 1 | u32::from(at == 0), before.shape << 16 ^ after.shape),
        ];
        let mut all = [K::default(); COUNT];
        let mut filled = 0;
        for part in [
            &word.own[..],
            &before.near[0],
            &after.near[1],
            &earlier.far[0],
            &later.far[1],
            &keys(scorer, 0, paired),
        ] {
            all[filled..filled + part.len()].copy_from_slice(part);
            filled += part.len();
        }
        all
    }
}
