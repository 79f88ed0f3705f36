//! Which sentences a learner sees in each epoch.

use rand::seq::SliceRandom;

use super::{Rng, Role, Sources};
use crate::error::{Result, ensure};

/// Every epoch has the gold sentences. The others are spread evenly over the early epochs.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    /// The share of the epochs, rounded down, that come last and are gold only. Below 1.
    pub gold_finish: f32,
    /// How often a sentence that is not gold is seen in all, at weight 1.
    pub passes: f32,
}

impl Schedule {
    /// With the user's number of epochs, if there is one.
    pub fn with_epochs(self, epochs: Option<usize>) -> Result<Self> {
        ensure!(epochs != Some(0), "training needs at least one epoch");
        Ok(Self { epochs: epochs.unwrap_or(self.epochs), ..self })
    }

    /// The `usable` sentences of each epoch, numbered as [`Sources::joined`] has them.
    pub fn deal(
        self,
        sources: &Sources,
        usable: impl Fn(usize) -> bool,
        rng: &mut Rng,
    ) -> Vec<Vec<usize>> {
        let mixed = self.epochs - (self.gold_finish * self.epochs as f32) as usize;
        let mut epochs = vec![Vec::new(); self.epochs];
        for (source, sentences) in sources.numbered() {
            let (span, passes) = match source.role {
                Role::Gold => (self.epochs, self.epochs as f32),
                Role::Taught | Role::Related => (mixed, self.passes),
            };
            let mut sentences: Vec<usize> = sentences.filter(|&at| usable(at)).collect();
            let total = (f64::from(source.weight * passes) * sentences.len() as f64).round();
            // An epoch that gets part of a source should get a fair sample of it.
            if total != (span * sentences.len()) as f64 {
                sentences.shuffle(rng);
            }
            let due = |epoch: usize| total as usize * epoch / span;
            let mut sentences = sentences.into_iter().cycle();
            for (at, epoch) in epochs[..span].iter_mut().enumerate() {
                epoch.extend(sentences.by_ref().take(due(at + 1) - due(at)));
            }
        }
        epochs
    }

    /// The epochs one after another, each shuffled.
    pub fn order(
        self,
        sources: &Sources,
        usable: impl Fn(usize) -> bool,
        rng: &mut Rng,
    ) -> Vec<usize> {
        let mut epochs = self.deal(sources, usable, rng);
        epochs.iter_mut().for_each(|epoch| epoch.shuffle(rng));
        epochs.concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::{Source, seeded};
    use crate::planted::treebank;

    #[test]
    fn each_source_is_seen_as_its_role_and_weight_say() {
        let plan = [
            (Role::Taught, 1.0, [8, 8, 8, 0]),
            (Role::Gold, 1.0, [12; 4]),
            (Role::Related, 0.25, [2, 2, 2, 0]),
            (Role::Gold, 2.5, [30; 4]),
            (Role::Taught, 3.0, [24, 24, 24, 0]),
        ];
        let sources = plan.map(|(role, weight, _)| Source { trees: treebank(13, 1), role, weight });
        let sources = Sources::new(sources.into()).unwrap();
        let schedule = Schedule { epochs: 4, gold_finish: 0.3, passes: 2.0 };
        let epochs = schedule.deal(&sources, |at| at % 13 != 5, &mut seeded(1));
        let all = epochs.concat();
        for ((_, numbers), (.., expected)) in sources.numbered().zip(plan) {
            let ours = |epoch: &Vec<usize>| epoch.iter().filter(|at| numbers.contains(at)).count();
            assert_eq!(Vec::from_iter(epochs.iter().map(ours)), expected);
            for number in numbers.clone() {
                let most = if number % 13 == 5 { 0 } else { ours(&all).div_ceil(12) };
                assert!(all.iter().filter(|&&at| at == number).count() <= most);
            }
        }
    }

    #[test]
    fn sources_need_gold_and_sound_weights() {
        for (role, weight) in [(Role::Taught, 1.0), (Role::Gold, 0.0), (Role::Gold, f32::NAN)] {
            assert!(Sources::new(vec![Source { trees: treebank(1, 1), role, weight }]).is_err());
        }
    }
}
