//! Ensembles: the best tree under the combined arc scores of any parsers.

use std::sync::Arc;

use crate::corpus::{Alternatives, Candidate, Candidates, Column, Corpus, Interner, UNKNOWN};
use crate::decode::best_tree;
use crate::error::{Error, Result, ensure};
use crate::tag::TagSet;
use crate::watch::Watch;

struct Ballot<'a> {
    words: &'a [Candidates],
    /// The ensemble's number for each of the member's labels.
    labels: Vec<u32>,
    weight: f32,
}

/// Combines scored parses of the words of `corpus`, each with its weight. What `corpus` already
/// has is kept. Each word gets the tag with the most weight behind it, the earlier member winning
/// a tie. The tree has several roots only where some member's has.
pub fn vote(corpus: &Corpus, members: &[(&Corpus, f32)], watch: &Watch) -> Result<Corpus> {
    ensure!(
        !members.is_empty() && members.iter().all(|member| member.1 > 0.0 && member.1.is_finite()),
        "an ensemble needs members with weights above 0"
    );
    let total: f32 = members.iter().map(|member| member.1).sum();
    let mut names = Interner::default();
    let mut ballots = Vec::new();
    for &(parse, weight) in members {
        ensure!(parse.sentences().eq(corpus.sentences()), "the members parsed different sentences");
        ensure!(!parse.head.contains(&UNKNOWN), "a member's parse leaves words without a head");
        let scored = parse
            .alternatives
            .as_ref()
            .ok_or_else(|| Error::Invalid("a member's parse is not scored".into()))?;
        ballots.push(Ballot {
            words: &scored.words,
            labels: names.add_all(&scored.labels),
            weight: weight / total,
        });
    }
    let names = Arc::new(names.into_values());
    let first_labels = members[0].0.deprel.codes_in(&names);
    let words = corpus.map_sentences(4000, watch, |block| {
        let mut analyses = Vec::new();
        for words in block.map(|index| corpus.sentence(index)) {
            let width = words.len() + 1;
            let pooled: Vec<_> = words.clone().map(|word| pool(&ballots, word)).collect();
            let mut scores = vec![0.0; words.len() * width];
            for ((word, arcs), row) in words.clone().zip(&pooled).zip(scores.chunks_mut(width)) {
                arcs.iter().for_each(|arc| row[usize::from(arc.head)] += arc.probability);
                // Where the listed arcs make no tree, the first member's tree is the way out.
                row[members[0].0.head[word] as usize] += 1e-6;
            }
            let roots = |parse: &Corpus| {
                parse.head[words.clone()].iter().filter(|&&head| head == 0).count()
            };
            let tree = best_tree(
                &scores,
                &corpus.head[words.clone()],
                members.iter().all(|member| roots(member.0) == 1),
            );
            for ((word, arcs), head) in words.zip(pooled).zip(tree) {
                let mut candidates = Candidates::default();
                arcs.iter().for_each(|arc| {
                    candidates.offer(arc.head.into(), arc.label.into(), arc.probability)
                });
                let best = |fits: &dyn Fn(u32) -> bool| {
                    let fitting = arcs.iter().filter(|arc| fits(arc.head.into()));
                    fitting
                        .max_by(|a, b| a.probability.total_cmp(&b.probability))
                        .map(|arc| u32::from(arc.label))
                };
                let label = best(&|other| other == head)
                    .or_else(|| best(&|other| (other == 0) == (head == 0)));
                analyses.push((head, label.unwrap_or(first_labels[word]), candidates));
            }
        }
        analyses
    })?;
    let mut voted = vote_on_tags(corpus, members);
    voted.head = Arc::new(words.iter().map(|word| word.0).collect());
    voted.deprel =
        corpus.deprel.or(Column::new(words.iter().map(|word| word.1).collect(), names.clone()));
    voted.alternatives = Some(Alternatives {
        words: Arc::new(words.iter().map(|word| word.2).collect()),
        labels: names,
    });
    Ok(voted)
}

/// Every labelled arc that some member lists for the word, with its mean probability.
fn pool(ballots: &[Ballot], word: usize) -> Vec<Candidate> {
    let mut pooled: Vec<Candidate> = Vec::new();
    for ballot in ballots {
        for arc in ballot.words[word].iter() {
            let (label, probability) =
                (ballot.labels[usize::from(arc.label)] as u16, ballot.weight * arc.probability);
            match pooled.iter_mut().find(|other| (other.head, other.label) == (arc.head, label)) {
                Some(same) => same.probability += probability,
                None => pooled.push(Candidate { head: arc.head, label, probability }),
            }
        }
    }
    pooled
}

fn vote_on_tags(corpus: &Corpus, members: &[(&Corpus, f32)]) -> Corpus {
    let tagset = TagSet::collect(members.iter().map(|member| member.0));
    let tags: Vec<Vec<u32>> = members.iter().map(|member| tagset.encode(member.0)).collect();
    let chosen = (0..corpus.word_count()).map(|word| {
        let proposed = tags.iter().zip(members).map(|(tags, member)| (tags[word], member.1));
        let proposed = proposed.filter(|&(tag, _)| tag != UNKNOWN);
        // The weight behind the whole tag, then that behind each of its columns.
        let support = |tag: u32| {
            proposed.clone().fold((0.0, 0.0), |(whole, parts), (other, weight)| {
                let [ours, theirs] = [tag, other].map(|tag| tagset.tags[tag as usize]);
                let shared = (0..3).filter(|&part| ours[part] == theirs[part]).count();
                (whole + weight * f32::from(tag == other), parts + weight * shared as f32)
            })
        };
        let ranked = proposed.clone().map(|(tag, _)| (support(tag), tag));
        ranked
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map_or(UNKNOWN, |b| b.1)
    });
    tagset.annotate(corpus, &chosen.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planted;

    /// The gold tree, sure of itself, but with every third word wrong from `offset` on.
    fn member(gold: &Corpus, offset: usize) -> Corpus {
        let mut parse = gold.clone();
        let wrong = |word: usize| word % 3 == offset && gold.head[word] != 0;
        let words = (0..gold.word_count()).map(|word| {
            let mut candidates = Candidates::default();
            candidates.offer(
                if wrong(word) { 0 } else { gold.head[word] as usize },
                gold.deprel.codes[word] as usize,
                1.0,
            );
            candidates
        });
        parse.alternatives = Some(Alternatives {
            words: Arc::new(words.collect()),
            labels: gold.deprel.values.clone(),
        });
        parse.upos = (0..gold.word_count())
            .map(|word| if wrong(word) { Some("X") } else { gold.upos.get(word) })
            .collect();
        parse
    }

    #[test]
    fn members_that_err_in_different_places_outvote_each_other() {
        let gold = planted::treebank(50, 1);
        let members = [0, 1, 2].map(|offset| member(&gold, offset));
        let voted = vote(
            &gold.stripped(),
            &members.each_ref().map(|parse| (parse, 1.0)),
            &Watch::default(),
        )
        .unwrap();
        assert_eq!(planted::attachment_score(&gold, &voted), 1.0);
        assert!((0..gold.word_count()).all(|word| voted.upos.get(word) == gold.upos.get(word)));
    }

    #[test]
    fn a_member_without_heads_is_refused() {
        let gold = planted::treebank(2, 1);
        let mut headless = member(&gold, 0);
        headless.head = gold.stripped().head;
        assert!(vote(&gold.stripped(), &[(&headless, 1.0)], &Watch::default()).is_err());
    }

    #[test]
    fn a_weak_first_member_does_not_limit_the_tags() {
        let gold = planted::treebank(20, 1);
        let mut members = [3; 3].map(|never| member(&gold, never));
        let all = |value| (0..gold.word_count()).map(|_| Some(value)).collect();
        (members[0].upos, members[0].feats) = (all("X"), all("Weak=Yes"));
        // The two others then differ in their features, and agree only on the part of speech.
        members[2].feats = all("Odd=Yes");
        let members = members.each_ref().map(|parse| (parse, 1.0));
        let voted = vote(&gold.stripped(), &members, &Watch::default()).unwrap();
        assert!((0..gold.word_count()).all(|word| voted.upos.get(word) == gold.upos.get(word)));
    }
}
