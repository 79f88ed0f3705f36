use std::slice::from_ref;
use std::sync::Arc;

use super::train::{Trainer, design};
use super::*;
use crate::corpus::{Corpus, UNKNOWN};
use crate::learn::{Role, Source, Sources, seeded};
use crate::math::add;
use crate::nn::Matrix;
use crate::planted::{attachment_score, treebank};
use crate::watch::Watch;

/// With blank guesses, so that the tags have to be learnt.
fn train(sources: Sources, init: Option<&Biaffine>, epochs: usize) -> Biaffine {
    let shape = Shape { input: 32, units: 32, layers: 2, arc: 32, label: 16, tag: 16 };
    let settings =
        Settings { shape, init, epochs: Some(epochs), batch_words: 60, ..Settings::default() };
    let guesses: Vec<Corpus> = sources.all().iter().map(|source| source.trees.stripped()).collect();
    Biaffine::train(&sources, Some(&guesses), &settings, &Watch::default()).unwrap()
}

fn assert_learnt(parser: &Biaffine) {
    let (test, bare) = (treebank(100, 2), treebank(100, 2).stripped());
    let parsed = parser.parse(&bare, Some(&bare), None, true, &Watch::default()).unwrap();
    assert!(attachment_score(&test, &parsed) > 0.97);
    assert!((0..test.word_count()).all(|word| parsed.upos.get(word) == test.upos.get(word)));
}

#[test]
fn learns_a_planted_grammar_from_partial_trees_and_continues_from_it() {
    let gold = treebank(300, 1);
    let heads = (0..gold.word_count()).map(|at| if at % 3 == 0 { UNKNOWN } else { gold.head[at] });
    let parser = train(Sources::only(&gold.with_heads(heads.collect()).unwrap()), None, 15);
    assert_learnt(&parser);
    assert_learnt(&train(Sources::only(&treebank(20, 3)), Some(&parser), 1));
}

#[test]
fn learns_from_taught_trees_but_takes_no_labels_from_related_ones() {
    let mut related = treebank(5, 4);
    related.deprel = (0..related.word_count()).map(|_| Some("foreign")).collect();
    let sources = [
        (treebank(300, 1), Role::Taught, 15.0),
        (treebank(8, 3), Role::Gold, 1.0),
        (related, Role::Related, 1.0),
    ];
    let sources = sources.map(|(trees, role, weight)| Source { trees, role, weight });
    let parser = train(Sources::new(sources.into()).unwrap(), None, 10);
    assert_learnt(&parser);
    assert_eq!(parser.architecture.config.scheme.labels.len(), 4);
}

#[test]
fn gradients_match_finite_differences() {
    let (mut gold, mut rng) = (treebank(3, 1), seeded(3));
    gold.context = Some(Arc::new(Matrix::uniform(gold.word_count(), 3, 1.0, &mut rng).values));
    let shape = Shape { input: 5, units: 4, layers: 2, arc: 3, label: 3, tag: 4 };
    let (sources, settings) = (Sources::only(&gold), Settings { shape, ..Settings::default() });
    let architecture = design(&sources, from_ref(&gold), true, &settings).unwrap();
    let trainer = Trainer::new(&architecture, &sources, from_ref(&gold), &settings);
    let examples = batches::batches(&sources, &settings, &mut rng).remove(0);

    let mut random = |rows, columns| Matrix::uniform(rows, columns, 0.7, &mut rng);
    let mut all = architecture.layers().map(|size| random(size.inputs + 1, size.outputs));
    all.0.push(("table".into(), random(architecture.vocabulary.features().len(), shape.input)));
    let step = |all: &Named<Matrix>| {
        let layers = all.map(|weights| Dense::new(weights, true));
        let mut gradients = all.map(|weights| Matrix::zeros(weights.rows, weights.columns));
        let (loss, batch, d_sums) =
            trainer.step((&layers, &all["table"]), &examples, 5, &mut gradients);
        for row in 0..d_sums.rows {
            for &feature in batch.features(row) {
                add(gradients["table"].row_mut(feature as usize), d_sums.row(row));
            }
        }
        (loss, gradients)
    };
    for (name, gradient) in step(&all).1.0 {
        let (mut error, mut size) = (0.0, 0.0);
        for (cell, &expected) in gradient.values.iter().enumerate() {
            let [above, below] = [0.005, -0.005].map(|change| {
                let mut moved = all.clone();
                moved[&name].values[cell] += change;
                step(&moved).0
            });
            error += ((above - below) / 0.01 - expected).abs();
            size += expected.abs();
        }
        assert!(error < 0.03 * size, "{name}: {error} of {size}");
    }
}
