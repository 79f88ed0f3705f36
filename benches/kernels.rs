//! The Rust kernels on one thread, in words or samples a second.
//!
//! `python benches/speed.py DATA PEERS RUNS --only kernels` prepares real corpora and models in a
//! folder, names it in `DEPBOOT_BENCH`, and runs this.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use depboot::classes::{Lda, WordCounts, WordVectors, brown};
use depboot::corpus::{Corpus, UNKNOWN};
use depboot::decode::{MAX_HEADS, PrunedGraph, best_projective_tree, best_tree};
use depboot::learn::{Sources, seeded};
use depboot::lexicon::WordClasses;
use depboot::parse::biaffine::{self, Biaffine};
use depboot::parse::graph::{self, GraphParser};
use depboot::parse::transition::{self, TransitionParser};
use depboot::store::Part;
use depboot::tag::Tagger;
use depboot::watch::Watch;
use rand::RngExt;

fn load<T: Part>(name: &str) -> T {
    let folder = std::env::var_os("DEPBOOT_BENCH").expect("run this through benches/speed.py");
    T::from_bytes(&std::fs::read(PathBuf::from(folder).join(name)).unwrap()).unwrap()
}

fn measure<T>(criterion: &mut Criterion, name: &str, units: usize, mut work: impl FnMut() -> T) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    group.throughput(Throughput::Elements(units as u64));
    group.bench_function("one thread", |bencher| bencher.iter(&mut work));
}

fn prediction(criterion: &mut Criterion) {
    let (watch, classes) = (&Watch::default(), Some(Arc::new(load::<WordClasses>("classes"))));
    let [gold, text] =
        ["gold", "text"].map(|name| load::<Corpus>(name).with_classes(classes.clone()));
    let (tagger, words): (Tagger, _) = (load("tagger"), text.word_count());
    measure(criterion, "tag", words, || tagger.tag(&text, watch).unwrap());
    let tagged = tagger.tag(&text, watch).unwrap();
    let sources = &Sources::only(&gold);
    let linear = TransitionParser::train(sources, &Default::default(), watch).unwrap();
    for (name, parser) in
        [("parse, taught transition", load("transition")), ("parse, transition", linear)]
    {
        measure(criterion, name, words, || parser.parse(&tagged, None, false, watch).unwrap());
    }
    let graph = GraphParser::train(sources, &Default::default(), watch).unwrap();
    measure(criterion, "parse, graph", words, || graph.parse(&tagged, None, false, watch).unwrap());
    let network: Biaffine = load("neural");
    measure(criterion, "tag and parse, neural", words, || {
        network.parse(&text, Some(&tagger.tag(&text, watch).unwrap()), None, false, watch).unwrap()
    });
}

/// Random scores, which need far more work than a trained parser's.
fn decoding(criterion: &mut Criterion) {
    const WORDS: usize = 25;
    let mut rng = seeded(1);
    let scores: Vec<f32> = (0..WORDS * (WORDS + 1)).map(|_| rng.random()).collect();
    measure(criterion, "Chu-Liu-Edmonds", WORDS, || {
        best_tree(black_box(&scores), &[UNKNOWN; WORDS], true)
    });
    let near =
        |word: u32| (word.saturating_sub(4)..=WORDS as u32).filter(move |&head| head != word);
    let heads: Vec<Vec<u32>> =
        (1..=WORDS as u32).map(|word| near(word).take(MAX_HEADS).collect()).collect();
    let mut graph = PrunedGraph::new(heads.iter().map(Vec::as_slice), true);
    graph.edges.iter_mut().for_each(|edge| edge.score = rng.random());
    measure(criterion, "Eisner", WORDS, || best_projective_tree(black_box(&graph)));
}

/// One epoch on 300 trees, with all that comes before and after it.
fn training(criterion: &mut Criterion) {
    let (watch, gold) = (&Watch::default(), load::<Corpus>("gold").select(&Vec::from_iter(0..300)));
    let (sources, words) = (&Sources::only(&gold), gold.word_count());
    let settings = transition::Settings { epochs: Some(1), ..Default::default() };
    measure(criterion, "train, transition", words, || {
        TransitionParser::train(sources, &settings, watch)
    });
    let settings = graph::Settings { epochs: Some(1), ..Default::default() };
    measure(criterion, "train, graph", words, || GraphParser::train(sources, &settings, watch));
    let settings = biaffine::Settings { epochs: Some(1), ..Default::default() };
    measure(criterion, "train, neural", words, || Biaffine::train(sources, None, &settings, watch));
}

fn classes(criterion: &mut Criterion) {
    let (watch, text): (_, Corpus) = (&Watch::default(), load("text"));
    let (mut counts, words) = (WordCounts::default(), text.word_count());
    counts.add(&text, watch).unwrap();
    measure(criterion, "exchange", words, || {
        WordClasses::exchange(&counts, &Default::default(), watch)
    });
    measure(criterion, "Brown", words, || brown(&counts, 100, 2, usize::MAX, watch));
    measure(criterion, "vectors", words, || {
        WordVectors::count(&counts, &Default::default(), watch)
    });
    let codes = &text.form().codes;
    let mut lda = Lda::new(&codes[1..], &codes[..words - 1], &Default::default(), watch).unwrap();
    measure(criterion, "LDA", words - 1, || lda.sample(1, watch));
}

criterion_group!(kernels, prediction, decoding, training, classes);
criterion_main!(kernels);
