use std::ops::Range;

use rand::RngExt;

use super::check::{Crossings, above, tangles};
use super::*;
use crate::corpus::is_forest;
use crate::learn::{Rng, Role, Source, Sources, seeded};
use crate::planted::treebank;
use crate::scheme::Attachment;

fn learn(gold: &Corpus) -> Rules {
    Rules::learn(&Sources::only(gold), None, TOLERANCE)
}

/// From each word's tag, head and label.
fn sentence(words: &[(&str, u32, &str)]) -> Corpus {
    let mut corpus =
        Corpus::from_words(&[Vec::from_iter(words.iter().map(|word| word.2))]).unwrap();
    corpus.upos = words.iter().map(|word| Some(word.0)).collect();
    corpus.deprel = words.iter().map(|word| Some(word.2)).collect();
    corpus.with_heads(words.iter().map(|word| word.1).collect()).unwrap()
}

fn broken(rules: &Rules, corpus: &Corpus) -> Vec<(usize, usize, String)> {
    rules.breaches(corpus).into_iter().map(|one| (one.word, one.other, one.rule)).collect()
}

fn two_subjects() -> Corpus {
    sentence(&[("NOUN", 3, "nsubj"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root")])
}

fn random_heads(words: usize, rng: &mut Rng) -> Vec<u32> {
    let mut heads = vec![UNKNOWN; words];
    let mut placed = vec![];
    while placed.len() < words {
        let word = rng.random_range(0..words);
        if heads[word] == UNKNOWN {
            heads[word] =
                if placed.is_empty() { 0 } else { placed[rng.random_range(0..placed.len())] };
            placed.push(word as u32 + 1);
        }
    }
    heads
}

#[test]
fn planted_rules_are_found_and_no_false_ones() {
    let rules = learn(&treebank(200, 1));
    assert_eq!(broken(&rules, &treebank(300, 2)), []);
    assert_eq!(broken(&rules, &two_subjects()), [(1, 0, "nsubj twice under one head".into())]);
    let mistagged = sentence(&[("ADJ", 2, "obj"), ("VERB", 0, "root")]);
    assert_eq!(broken(&rules, &mistagged), [(0, 0, "obj on a word tagged ADJ".into())]);
    let no_leaf = sentence(&[
        ("NOUN", 2, "obj"),
        ("ADJ", 3, "amod"),
        ("NOUN", 4, "nsubj"),
        ("VERB", 0, "root"),
    ]);
    assert_eq!(broken(&rules, &no_leaf), [(0, 1, "obj under a word labelled amod".into())]);
}

#[test]
fn few_chances_make_no_rule_unless_other_trees_add_some() {
    let (few, many, watched) = (treebank(3, 1), treebank(200, 2), two_subjects());
    let with = |gold: &Corpus, trees: &Corpus, role| {
        let sources = [(gold, Role::Gold), (trees, role)].map(|(trees, role)| Source {
            trees: trees.clone(),
            role,
            weight: 1.0,
        });
        Rules::learn(&Sources::new(sources.into()).unwrap(), None, TOLERANCE)
            .breaches(&watched)
            .len()
    };
    assert!(learn(&Corpus::concat(&[&few; 100])).breaches(&watched).is_empty());
    assert_eq!([with(&few, &many, Role::Taught), with(&few, &many, Role::Related)], [0, 1]);
    // What the gold trees do is allowed, and what they clearly avoid is not.
    assert_eq!(with(&Corpus::concat(&[&few, &watched]), &many, Role::Related), 0);
    let mut careless = many.clone();
    careless.deprel = (0..many.word_count())
        .map(|word| many.deprel.get(word).map(|label| if label == "obj" { "nsubj" } else { label }))
        .collect();
    assert_eq!(with(&many, &careless, Role::Related), 1);
    let continued = Rules::learn(&Sources::only(&few), Some(&learn(&many)), TOLERANCE);
    assert_eq!(continued.breaches(&watched).len(), 1);
}

#[test]
fn trees_that_earlier_rules_have_seen_count_once() {
    let gold = treebank(20, 1);
    let again = Rules::learn(&Sources::only(&gold), Some(&learn(&gold)), TOLERANCE);
    assert!(
        crate::codec::to_bytes(&again).unwrap() == crate::codec::to_bytes(&learn(&gold)).unwrap()
    );
}

#[test]
fn crossings_match_their_definition() {
    let (mut rng, mut crossings) = (seeded(1), Crossings::default());
    for count in (1..12).cycle().take(500).chain([63, 64, 65, 200]) {
        let heads = [UNKNOWN].into_iter().chain(random_heads(count, &mut rng));
        let words = Vec::from_iter(heads.map(|head| Word { head, label: 0, tag: 0 }));
        let span = |at: usize| (at.min(words[at].head as usize), at.max(words[at].head as usize));
        let cross = |one, other| {
            let ((a, b), (c, d)) = (span(one), span(other));
            a < c && c < b && b < d || c < a && a < d && d < b
        };
        let inner = (1..=count).filter(|&at| words[at].is_inner());
        let mut found = Vec::new();
        crossings.each(&words, |at| found.push(at));
        assert_eq!(
            found,
            Vec::from_iter(inner.clone().filter(|&at| (1..=count).any(|other| cross(at, other))))
        );
        for at in inner {
            // It is not projective, or stands in the gap of an arc that its head is outside of.
            let head = words[at].head as usize;
            let has_gap = (span(at).0 + 1..span(at).1)
                .any(|word| above(&words, word).all(|above| above != head));
            let in_gap = (1..=count)
                .any(|other| cross(at, other) && (span(other).0..span(other).1).contains(&at));
            assert_eq!((1..=count).any(|other| tangles(&words, at, other)), has_gap || in_gap);
        }
    }
}

/// A parser with a random probability for each arc but those of roots.
struct Random {
    arcs: Vec<Attachment>,
    offers: Vec<Vec<(Attachment, f32)>>,
    longest_chain: usize,
}

impl Random {
    fn new(words: usize, labels: u32, rng: &mut Rng) -> Self {
        let heads = random_heads(words, rng).into_iter();
        let arcs = Vec::from_iter(
            heads.map(|head| Attachment { head, label: rng.random_range(0..labels) }),
        );
        let offers = (1..).zip(&arcs).map(|(word, &own)| {
            let heads = (0..=words as u32).filter(|&head| head != word);
            let all =
                heads.flat_map(|head| (0..labels).map(move |label| Attachment { head, label }));
            all.map(|arc| (arc, if arc == own { 0.3 } else { rng.random_range(0.0..0.3) }))
                .collect()
        });
        Self { offers: offers.collect(), arcs, longest_chain: 3 }
    }

    fn tree(&self, given: &Corpus, labels: &[String]) -> Corpus {
        let mut tree = given.with_heads(self.arcs.iter().map(|arc| arc.head).collect()).unwrap();
        let chosen = Column::new(self.arcs.iter().map(|arc| arc.label).collect(), labels.to_vec());
        tree.deprel = given.deprel.or(chosen);
        tree
    }

    fn mend(&mut self, rules: &Rules, given: &Corpus) -> Vec<(usize, Change)> {
        let changes = Mender::new(rules, given, &rules.names.labels, &[]).mend(self).to_vec();
        for &(word, change) in &changes {
            let Change::Arc(arc) = change else { panic!("no tags were offered") };
            self.arcs[word] = arc;
        }
        changes
    }
}

impl Parse for Random {
    fn rows(&self) -> Range<usize> {
        0..self.arcs.len()
    }

    fn arc(&self, word: usize) -> Attachment {
        self.arcs[word]
    }

    fn offer_arcs(&mut self, word: usize, offers: &mut Offers) {
        offers.extend(self.offers[word].iter().map(|&(arc, chance)| (Change::Arc(arc), chance)));
    }

    fn longest_chain(&self) -> usize {
        self.longest_chain
    }
}

#[test]
fn any_parse_stays_a_tree_and_keeps_what_is_given() {
    let (rules, mut rng, mut breaches) = (learn(&treebank(200, 1)), seeded(2), [0; 2]);
    let labels = &rules.names.labels;
    for count in (1..15).cycle().take(600).chain([100]) {
        let mut parse = Random::new(count, labels.len() as u32, &mut rng);
        let bare = Corpus::from_words(&[vec!["w"; count]]).unwrap();
        let mut some = || rng.random_bool(0.2);
        let mut given = bare
            .with_heads(
                parse.arcs.iter().map(|arc| if some() { arc.head } else { UNKNOWN }).collect(),
            )
            .unwrap();
        given.deprel =
            parse.arcs.iter().map(|arc| some().then_some(&*labels[arc.label as usize])).collect();
        let (before, old) = (rules.breaches(&parse.tree(&given, labels)).len(), parse.arcs.clone());
        let changes = parse.mend(&rules, &given);
        let after = parse.tree(&given, labels);
        assert!(
            is_forest(&after.head) && after.head.iter().filter(|&&head| head == 0).count() == 1
        );
        for (word, (old, new)) in old.iter().zip(&parse.arcs).enumerate() {
            assert!(given.head[word] == UNKNOWN || new.head == old.head);
            assert!(given.deprel.get(word).is_none() || new.label == old.label);
        }
        assert!(before > 0 || changes.is_empty());
        breaches = [breaches[0] + before, breaches[1] + rules.breaches(&after).len()];
    }
    // The planted language has no sentence of more than five words, so many breaches must stay.
    assert!(breaches[1] * 4 < breaches[0] * 3, "{breaches:?}");
}

#[test]
fn a_single_breach_gets_the_cheapest_change_of_all() {
    let (rules, mut rng, mut checked) = (learn(&treebank(200, 1)), seeded(3), 0);
    let (labels, bare) = (&rules.names.labels, Corpus::from_words(&[vec!["w"; 3]]).unwrap());
    for _ in 0..500 {
        let mut parse =
            Random { longest_chain: 1, ..Random::new(3, labels.len() as u32, &mut rng) };
        let [Breach { word, other, .. }] = rules.breaches(&parse.tree(&bare, labels))[..] else {
            continue;
        };
        let mut best = (0.0, None);
        for word in [word, other] {
            let own = parse.arcs[word];
            for (arc, chance) in parse.offers[word].clone() {
                parse.arcs[word] = arc;
                let heads = Vec::from_iter(parse.arcs.iter().map(|arc| arc.head));
                let is_tree = is_forest(&heads) && (arc.head == 0) == (own.head == 0);
                if is_tree
                    && chance > best.0
                    && rules.breaches(&parse.tree(&bare, labels)).is_empty()
                {
                    best = (chance, Some((word, Change::Arc(arc))));
                }
            }
            parse.arcs[word] = own;
        }
        // A word may be in two breaches that are listed as one.
        if let (Some(best), [change]) = (best.1, &parse.mend(&rules, &bare)[..]) {
            assert_eq!(*change, best);
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}
