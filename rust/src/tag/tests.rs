use super::*;
use crate::corpus::{Column, Corpus};
use crate::learn::{Role, Source, Sources};
use crate::planted::treebank;
use crate::watch::Watch;

fn trained(gold: &Corpus) -> Tagger {
    Tagger::train(&Sources::only(gold), 1, Tagger::BYTES, &Watch::default()).unwrap()
}

fn held_out(gold: &Corpus) -> Corpus {
    Tagger::jackknife(gold, 1, Tagger::BYTES, &Watch::default()).unwrap()
}

fn agreement(a: &Column, b: &Column) -> f64 {
    (0..a.codes.len()).filter(|&word| a.get(word) == b.get(word)).count() as f64
        / a.codes.len() as f64
}

fn every_other(column: &Column) -> Column {
    (0..column.codes.len()).map(|word| column.get(word).filter(|_| word % 2 == 0)).collect()
}

#[test]
fn endings_are_learnt_from_partly_tagged_words() {
    let (mut train, test) = (treebank(200, 1), treebank(50, 2));
    (train.upos, train.feats) = (every_other(&train.upos), every_other(&train.feats));
    let tagged = trained(&train).tag(&test.stripped(), &Watch::default()).unwrap();
    assert_eq!(
        [agreement(&test.upos, &tagged.upos), agreement(&test.feats, &tagged.feats)],
        [1.0; 2]
    );
    assert!(!tagged.xpos.has_any());
}

#[test]
fn a_thousand_tags_are_told_apart() {
    let forms: Vec<String> =
        (0..1000u32).map(|n| char::from_u32(0x4e00 + n).unwrap().into()).collect();
    let xpos: Vec<String> = (0..1000).map(|n| format!("{}:{}", n % 200, n / 200)).collect();
    let mut gold =
        Corpus::new([1; 1000], forms.iter().map(|form| Some(&**form)).collect()).unwrap();
    gold.xpos = xpos.iter().map(|tag| Some(&**tag)).collect();
    let tagged = trained(&gold).tag(&gold.stripped(), &Watch::default()).unwrap();
    assert!(agreement(&gold.xpos, &tagged.xpos) > 0.99);
}

#[test]
fn given_tags_stay_and_steer_the_other_columns() {
    let mut given = Corpus::from_words(&[vec!["abit", "abum", "abus"]]).unwrap();
    given.upos = [Some("NOUN"), Some("NEW"), None].into_iter().collect();
    let tagged = trained(&treebank(100, 1)).tag(&given, &Watch::default()).unwrap();
    assert_eq!([0, 1, 2].map(|at| tagged.upos.get(at).unwrap()), ["NOUN", "NEW", "NOUN"]);
    assert!(tagged.feats.get(0).is_some());
}

#[test]
fn without_tags_to_learn_none_are_given() {
    let bare = treebank(5, 1).stripped();
    assert!(!trained(&bare).tag(&bare, &Watch::default()).unwrap().upos.has_any());
    assert!(!held_out(&bare).upos.has_any());
}

#[test]
fn jack_knifed_tags_come_from_other_sentences() {
    let mut gold = treebank(50, 1);
    let tags = (0..gold.word_count())
        .map(|word| if word == 0 { Some("ONCE") } else { gold.upos.get(word) });
    gold.upos = tags.collect();
    let tagged = held_out(&gold);
    assert!(tagged.upos.get(0) != Some("ONCE") && agreement(&gold.upos, &tagged.upos) > 0.95);
    assert_eq!(tagged.head, gold.head);
    assert!(held_out(&treebank(1, 1)).upos.has_any());
}

#[test]
fn labels_are_guessed_and_a_margin_withholds_the_doubtful() {
    let (train, test, watch) = (treebank(200, 1), treebank(50, 2), Watch::default());
    let source = |trees, role| Source { trees, role, weight: 1.0 };
    let sources = vec![source(treebank(70, 3), Role::Taught), source(train.clone(), Role::Gold)];
    let sources = Sources::new(sources).unwrap();
    let hinted = LabelGuesser::jackknife(&sources, 1, &watch).unwrap();
    assert!(agreement(&train.deprel, &hinted.hint) > 0.99);
    let guesser = LabelGuesser::train(&sources, 1, &watch).unwrap();
    assert!(agreement(&test.deprel, &guesser.guess(&test, &watch).unwrap().hint) > 0.99);
    let kept = |corpus: &Corpus| {
        agreement(&test.deprel, &guesser.label_confident(corpus, 0.5, &watch).unwrap().deprel)
    };
    assert!(kept(&test) > 0.9 && kept(&test.stripped()) < 0.1);
}
