use rand::RngExt;

use super::crossing::projectivise;
use super::oracle::best_moves;
use super::state::{MOVES, NONE, State};
use super::*;
use crate::codec;
use crate::corpus::{Column, is_forest};
use crate::decode::enumerate::{all_trees, root_count};
use crate::learn::{Sources, seeded};
use crate::planted::{attachment_score, treebank};

/// CoNLL heads as a state numbers them.
fn positions(tree: &[u32]) -> Vec<u32> {
    let heads = tree.iter().map(|&head| if head == 0 { tree.len() as u32 + 1 } else { head });
    [0].into_iter().chain(heads).chain([0]).collect()
}

fn crosses(heads: &[u32]) -> bool {
    let arcs = (0..).zip(heads).filter(|arc| *arc.1 != 0);
    let spans: Vec<(u32, u32)> =
        arcs.map(|(word, &head)| (head.min(word), head.max(word))).collect();
    spans.iter().any(|a| spans.iter().any(|b| a.0 < b.0 && b.0 < a.1 && a.1 < b.1))
}

/// The most arcs that can still come out right, found by trying every move. On the way, checks
/// that the oracle allows exactly the moves that keep that number.
fn explore(state: &State, heads: &[u32]) -> usize {
    if state.is_final() {
        let right =
            |&word: &usize| heads[word] as usize != NONE && state.nodes[word].head == heads[word];
        return (1..state.root).filter(right).count();
    }
    let reach = [0, 1, 2].map(|step| {
        state.legal()[step].then(|| {
            let mut next = state.clone();
            match state.link(MOVES[step]) {
                Some(link) => next.attach(link, 0),
                None => next.shift(),
            }
            explore(&next, heads)
        })
    });
    let most = reach.into_iter().max().unwrap();
    assert_eq!(
        best_moves(state, heads),
        reach.map(|n| n == most),
        "{heads:?} {:?} {}",
        state.stack(),
        state.next
    );
    most.unwrap()
}

#[test]
fn the_oracle_is_exact_in_every_state_of_every_small_tree() {
    for tree in (1..=5).flat_map(all_trees).filter(|tree| !crosses(&positions(tree))) {
        for single_root in [false, root_count(&tree) == 1] {
            let mut state = State::default();
            state.start(tree.len(), single_root);
            assert_eq!(explore(&state, &positions(&tree)), tree.len());
        }
    }
}

#[test]
fn lifting_moves_only_crossing_arcs_and_only_to_ancestors() {
    for tree in (1..=6).flat_map(all_trees) {
        let heads = positions(&tree);
        let lifted = projectivise(&heads);
        assert!(!crosses(&lifted), "{tree:?}");
        assert_eq!(lifted == heads, !crosses(&heads), "{tree:?}");
        for word in 1..=tree.len() {
            let mut ancestors =
                std::iter::successors(Some(heads[word]), |&at| Some(heads[at as usize]));
            let dropped = lifted[word] as usize == NONE;
            assert!(if dropped {
                root_count(&tree) > 1
            } else {
                ancestors.by_ref().take(6).any(|at| at == lifted[word])
            });
        }
    }
}

fn trained(gold: &Corpus, hidden: bool, reverse: bool) -> TransitionParser {
    let settings = Settings { seed: 1, hidden, reverse, ..Default::default() };
    TransitionParser::train(&Sources::only(gold), &settings, &Watch::default()).unwrap()
}

fn unparsed(gold: &Corpus) -> Corpus {
    gold.stripped().with_tags_of(gold)
}

#[test]
fn the_planted_grammar_is_learnt_with_its_crossing_arcs() {
    let (train, test) = (treebank(200, 1), treebank(100, 2));
    assert!(test.sentences().any(|words| crosses(&positions(&test.head[words]))));
    for (hidden, reverse) in [(false, false), (false, true), (true, false), (true, true)] {
        let bytes = codec::to_bytes(&trained(&train, hidden, reverse)).unwrap();
        assert_eq!(bytes, codec::to_bytes(&trained(&train, hidden, reverse)).unwrap());
        let parser: TransitionParser = codec::from_bytes(&bytes).unwrap();
        let parsed = parser.parse(&unparsed(&test), None, false, &Watch::default()).unwrap();
        assert_eq!(attachment_score(&test, &parsed), 1.0, "{hidden} {reverse}");
    }
}

#[test]
fn partial_trees_are_learnt_from() {
    let (train, test, mut rng) = (treebank(400, 1), treebank(100, 2), seeded(1));
    let heads = train.head.iter().map(|&head| if rng.random_bool(0.3) { UNKNOWN } else { head });
    let parser = trained(&train.with_heads(heads.collect()).unwrap(), false, false);
    let parsed = parser.parse(&unparsed(&test), None, false, &Watch::default()).unwrap();
    assert!(attachment_score(&test, &parsed) > 0.95);
}

#[test]
fn any_known_heads_hold_and_the_rest_makes_a_scored_tree() {
    let (trees, mut rng) = (all_trees(5), seeded(1));
    let heads =
        trees.concat().into_iter().map(|head| if rng.random_bool(0.4) { UNKNOWN } else { head });
    let words = Corpus::from_words(&vec![vec!["aor", "bus", "cit", "dum", "eem"]; trees.len()]);
    let given = words.unwrap().with_heads(heads.collect()).unwrap();
    for (hidden, reverse) in [(false, true), (true, false)] {
        let parser = trained(&treebank(50, 1), hidden, reverse);
        let parsed = parser.parse(&given, None, true, &Watch::default()).unwrap();
        let alternatives = parsed.alternatives.as_ref().unwrap();
        for words in given.sentences() {
            let (known, tree) = (&given.head[words.clone()], &parsed.head[words.clone()]);
            assert!(
                is_forest(tree) && root_count(tree) == root_count(known).max(1),
                "{known:?} {tree:?}"
            );
            for word in words {
                let (head, label) = (parsed.head[word], parsed.deprel.get(word).unwrap());
                assert!([UNKNOWN, head].contains(&given.head[word]));
                assert_eq!(head == 0, label == "root", "{known:?} {tree:?}");
                let arcs = alternatives.words[word].iter();
                assert!(arcs.clone().map(|arc| arc.probability).sum::<f32>() < 1.001);
                let mut arcs = arcs
                    .map(|arc| (arc.head.into(), &*alternatives.labels[usize::from(arc.label)]));
                assert!(arcs.any(|arc| arc == (head, label)));
            }
        }
    }
}

#[test]
fn known_labels_decide_which_word_is_the_root() {
    let parser = trained(&treebank(50, 1), false, false);
    let mut given = unparsed(&treebank(30, 2));
    let verbs: Vec<bool> =
        (0..given.word_count()).map(|at| given.upos.get(at) == Some("VERB")).collect();
    for (on_verbs, label) in [(true, "obj"), (false, "root")] {
        let marked = |at: usize| {
            if on_verbs {
                verbs[at]
            } else {
                given.feats.get(at) == Some("Case=Acc") && given.upos.get(at) == Some("NOUN")
            }
        };
        let labels: Column = (0..verbs.len()).map(|at| marked(at).then_some(label)).collect();
        given.deprel = labels;
        let parsed = parser.parse(&given, None, false, &Watch::default()).unwrap();
        for (word, &verb) in verbs.iter().enumerate() {
            assert_eq!(parsed.head[word] == 0, parsed.deprel.get(word) == Some("root"));
            assert!(!verb || parsed.head[word] != 0);
        }
    }
}
