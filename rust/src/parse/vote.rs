//! Ensembles: the best tree under the combined arc scores of any parsers.

use std::ops::Range;
use std::sync::Arc;

use crate::corpus::{Alternatives, Candidate, Candidates, Column, Corpus, Interner, UNKNOWN};
use crate::decode::best_tree;
use crate::error::{Error, Result, ensure};
use crate::rules::{Change, Mender, Offers, Parse, Rules};
use crate::scheme::Attachment;
use crate::tag::TagSet;
use crate::watch::Watch;

struct Ballot<'a> {
    words: &'a [Candidates],
    /// The ensemble's number for each of the member's labels.
    labels: Vec<u32>,
    weight: f32,
}

/// Combines scored parses of the words of `corpus`, each with its weight. What `corpus` already
/// has is kept, and otherwise the `rules` are. Each word gets the tag with the most weight behind it, the earlier member winning
/// a tie. The tree has several roots only where some member's has.
pub fn vote(
    corpus: &Corpus,
    members: &[(&Corpus, f32)],
    rules: Option<&Rules>,
    watch: &Watch,
) -> Result<Corpus> {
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
    let tags = TagVotes::new(members);
    let part = rules.map_or(0, Rules::tag_part);
    let words = corpus.map_sentences(4000, watch, |block| {
        let mut analyses: Vec<(Attachment, u32, Candidates)> = Vec::new();
        let mut mender =
            rules.map(|rules| Mender::new(rules, corpus, &names, &tags.set.names[part]));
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
            let start = analyses.len();
            for ((word, arcs), head) in words.clone().zip(&pooled).zip(tree) {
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
                let arc = Attachment { head, label: label.unwrap_or(first_labels[word]) };
                analyses.push((arc, tags.best(word, |_| true), candidates));
            }
            let Some(mender) = &mut mender else { continue };
            let mut parse = Voted {
                rows: words.clone(),
                analyses: &analyses[start..],
                pooled: &pooled,
                tags: &tags,
                part,
            };
            for &(at, change) in mender.mend(&mut parse) {
                let (arc, tag, candidates) = &mut analyses[start + at];
                match change {
                    Change::Arc(new) => arc.amend(new, Some(candidates)),
                    Change::Tag(new) => {
                        *tag = tags.best(words.start + at, |tag| tags.set.part(tag, part) == new)
                    }
                }
            }
        }
        analyses
    })?;
    let mut voted = tags.set.annotate(corpus, &Vec::from_iter(words.iter().map(|word| word.1)));
    voted.head = Arc::new(words.iter().map(|word| word.0.head).collect());
    let labels = words.iter().map(|word| word.0.label).collect();
    voted.deprel = corpus.deprel.or(Column::new(labels, names.clone()));
    voted.listed.clone_from(&members[0].0.listed);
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

/// A finished parse, as rules see it.
struct Voted<'a> {
    rows: Range<usize>,
    analyses: &'a [(Attachment, u32, Candidates)],
    pooled: &'a [Vec<Candidate>],
    tags: &'a TagVotes,
    /// Which column of a tag the rules speak of.
    part: usize,
}

impl Parse for Voted<'_> {
    fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    fn arc(&self, word: usize) -> Attachment {
        self.analyses[word].0
    }

    fn tag(&self, word: usize) -> u32 {
        self.tags.set.part(self.analyses[word].1, self.part)
    }

    fn offer_arcs(&mut self, word: usize, offers: &mut Offers) {
        offers.extend(self.pooled[word].iter().map(|arc| {
            let (head, label) = (arc.head.into(), arc.label.into());
            (Change::Arc(Attachment { head, label }), arc.probability)
        }));
    }

    fn offer_tags(&mut self, word: usize, offers: &mut Offers) {
        let votes = self.tags.proposed(self.rows.start + word);
        let votes = votes.map(|(tag, weight)| (self.tags.set.part(tag, self.part), weight));
        let total: f32 = votes.clone().map(|vote| vote.1).sum();
        offers.extend(votes.clone().map(|(tag, _)| {
            let behind = votes.clone().filter(|vote| vote.0 == tag).map(|vote| vote.1);
            (Change::Tag(tag), behind.sum::<f32>() / total)
        }));
    }
}

struct TagVotes {
    set: TagSet,
    /// Each member's tags, and its weight.
    members: Vec<(Vec<u32>, f32)>,
}

impl TagVotes {
    fn new(members: &[(&Corpus, f32)]) -> Self {
        let set = TagSet::collect(members.iter().map(|member| member.0));
        let members = members.iter().map(|&(parse, weight)| (set.encode(parse), weight)).collect();
        Self { set, members }
    }

    fn proposed(&self, word: usize) -> impl Iterator<Item = (u32, f32)> + Clone {
        let proposed = self.members.iter().map(move |(tags, weight)| (tags[word], *weight));
        proposed.filter(|&(tag, _)| tag != UNKNOWN)
    }

    fn best(&self, word: usize, eligible: impl Fn(u32) -> bool) -> u32 {
        // The weight behind the whole tag, then that behind each of its columns.
        let support = |tag: u32| {
            self.proposed(word).fold((0.0, 0.0), |(whole, parts), (other, weight)| {
                let [ours, theirs] = [tag, other].map(|tag| self.set.tags[tag as usize]);
                let shared = (0..3).filter(|&part| ours[part] == theirs[part]).count();
                (whole + weight * f32::from(tag == other), parts + weight * shared as f32)
            })
        };
        let tags = self.proposed(word).map(|(tag, _)| tag).filter(|&tag| eligible(tag));
        tags.map(|tag| (support(tag), tag))
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map_or(UNKNOWN, |best| best.1)
    }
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
            None,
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
        assert!(vote(&gold.stripped(), &[(&headless, 1.0)], None, &Watch::default()).is_err());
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
        let voted = vote(&gold.stripped(), &members, None, &Watch::default()).unwrap();
        assert!((0..gold.word_count()).all(|word| voted.upos.get(word) == gold.upos.get(word)));
    }
}
