use std::sync::Arc;

use rand::RngExt;

use super::*;
use crate::codec;
use crate::corpus::{Column, is_forest};
use crate::decode::enumerate::root_count;
use crate::learn::{Role, Source, Sources, seeded};
use crate::planted::{attachment_score, treebank};

fn train(gold: &Corpus) -> GraphParser {
    GraphParser::train(&Sources::only(gold), &Settings::default(), &Watch::default()).unwrap()
}

fn accuracy(parser: &GraphParser, gold: &Corpus) -> f64 {
    attachment_score(
        gold,
        &parser.parse(&gold.stripped().with_tags_of(gold), None, false, &Watch::default()).unwrap(),
    )
}

/// The treebank with a random half of its heads, and another of its labels, unknown.
fn thinned(corpus: &Corpus) -> Corpus {
    let mut rng = seeded(3);
    let mut thin = |codes: &[u32]| -> Vec<u32> {
        codes.iter().map(|&code| if rng.random_bool(0.5) { code } else { UNKNOWN }).collect()
    };
    let mut partial = corpus.clone();
    partial.head = Arc::new(thin(&corpus.head));
    partial.deprel = Column::new(thin(&corpus.deprel.codes), corpus.deprel.values.clone());
    partial
}

#[test]
fn learns_crossing_arcs_from_whole_partial_and_taught_trees() {
    let (gold, test) = (treebank(300, 1), treebank(100, 2));
    assert_eq!(accuracy(&train(&gold), &test), 1.0);
    assert_eq!(accuracy(&train(&thinned(&gold)), &test), 1.0);
    let few = gold.select(&[0, 1]);
    let sources = [(few.clone(), Role::Gold), (gold, Role::Taught)];
    let sources =
        Sources::new(sources.map(|(trees, role)| Source { trees, role, weight: 1.0 }).into());
    let taught = GraphParser::train(&sources.unwrap(), &Settings::default(), &Watch::default());
    assert!(accuracy(&taught.unwrap(), &test) > accuracy(&train(&few), &test));
}

#[test]
fn keeps_known_arcs_that_it_would_never_choose() {
    let (gold, mut rng) = (treebank(200, 1), seeded(4));
    let mut odd = gold.clone();
    let chains = gold.sentences().flat_map(|words| {
        let (length, root) = (words.len() as u32, rng.random_range(1..=words.len() as u32));
        (1..=length).map(move |word| if word == root { 0 } else { word % length + 1 })
    });
    odd.head = Arc::new(chains.collect());
    let given = thinned(&odd);
    for higher_order in [false, true] {
        let parser = GraphParser { higher_order, ..train(&gold) };
        let parsed = parser.parse(&given, None, true, &Watch::default()).unwrap();
        for words in parsed.sentences() {
            assert!(is_forest(&parsed.head[words.clone()]) && root_count(&parsed.head[words]) == 1);
        }
        let alternatives = parsed.alternatives.as_ref().unwrap();
        for (word, candidates) in alternatives.words.iter().enumerate() {
            assert!([UNKNOWN, parsed.head[word]].contains(&given.head[word]));
            assert!([None, parsed.deprel.get(word)].contains(&given.deprel.get(word)));
            let first = candidates.0[0];
            assert_eq!(u32::from(first.head), parsed.head[word]);
            assert_eq!(
                Some(&*alternatives.labels[usize::from(first.label)]),
                parsed.deprel.get(word)
            );
            let total: f32 = candidates.iter().map(|arc| arc.probability).sum();
            assert!(total > 0.0 && total < 1.001);
        }
    }
}

#[test]
fn learns_hundreds_of_labels() {
    let mut gold = treebank(1500, 1);
    let labels: Vec<String> = (0..gold.word_count())
        .map(|word| format!("{}:{}", gold.deprel.get(word).unwrap(), gold.lemma.get(word).unwrap()))
        .collect();
    gold.deprel = labels.iter().map(|label| Some(label.as_str())).collect();
    assert!(gold.deprel.values.len() > 800);
    assert!(accuracy(&train(&gold), &gold) > 0.95);
}

#[test]
fn gives_one_tree_for_a_sentence_too_long_for_the_chart() {
    let gold = treebank(300, 1);
    let mut long = Corpus::new([gold.word_count()], gold.form().clone()).unwrap();
    long.upos = gold.upos.clone();
    let parsed = train(&gold).parse(&long, None, false, &Watch::default()).unwrap();
    assert!(long.word_count() > 1000 && is_forest(&parsed.head) && root_count(&parsed.head) == 1);
    for (word, &head) in parsed.head.iter().enumerate() {
        assert_eq!(parsed.deprel.get(word) == Some("root"), head == 0);
    }
}

#[test]
fn the_stored_model_is_the_same_on_any_number_of_threads() {
    let gold = treebank(100, 1);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        codec::to_bytes(&pool.install(|| train(&gold))).unwrap()
    });
    assert!(one == three);
    assert_eq!(accuracy(&codec::from_bytes(&one).unwrap(), &gold), 1.0);
}
