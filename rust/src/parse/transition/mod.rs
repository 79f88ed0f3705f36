//! The greedy transition parser.

mod crossing;
mod guide;
mod known;
mod linear;
mod morphology;
mod network;
mod oracle;
mod parse;
mod probabilities;
mod state;
mod templates;
mod trace;
mod train;
mod words;

use serde::{Deserialize, Serialize};

pub use train::Settings;

use crate::corpus::{Corpus, UNKNOWN};
use crate::error::Result;
use crate::learn::Weights;
use crate::parallel;
use crate::rules::Rules;
use crate::scheme::Scheme;
use crate::watch::Watch;
use parse::Run;

/// What is settled before any weight is learnt.
#[derive(Serialize, Deserialize)]
struct Grammar {
    scheme: Scheme,
    reading: words::Reading,
    choices: guide::LabelChoices,
}

#[derive(Serialize, Deserialize)]
enum Model {
    Linear(linear::Linear),
    Network(network::FrozenNetwork),
}

#[derive(Serialize, Deserialize)]
pub struct TransitionParser {
    grammar: Grammar,
    model: Model,
    lowering: Weights,
}

impl TransitionParser {
    pub fn parse(
        &self,
        corpus: &Corpus,
        rules: Option<&Rules>,
        scored: bool,
        watch: &Watch,
    ) -> Result<Corpus> {
        let Grammar { scheme, reading, .. } = &self.grammar;
        let annotated = corpus.deprel.has_any() || corpus.head.iter().any(|&head| head != UNKNOWN);
        let labels = annotated.then(|| scheme.encode(corpus));
        // Built here once, instead of by every thread.
        corpus.types();
        watch.expect(corpus.word_count());
        let blocks = parallel::map(corpus.blocks(16_384), |block| -> Result<_> {
            watch.advance(corpus.words_of(block.clone()).len())?;
            let labels = labels.as_deref();
            Ok(match &self.model {
                Model::Network(model) => {
                    Run::new(self, model.guide(), scored).block(corpus, labels, rules, block)
                }

                Model::Linear(model) => {
                    Run::new(self, model.guide(reading), scored).block(corpus, labels, rules, block)
                }
            })
        });
        let (arcs, candidates): (Vec<_>, Vec<_>) = blocks.into_iter().collect::<Result<_>>()?;
        Ok(scheme.annotate(corpus, &arcs.concat(), scored.then(|| candidates.concat())))
    }
}

#[cfg(test)]
mod tests;
