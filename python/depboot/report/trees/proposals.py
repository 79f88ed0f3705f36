"""A row of an audit as a sentence to draw."""

from dataclasses import replace

from depboot.errors import DepbootError
from depboot.options.annotating import Showing
from depboot.report.findings import Finding, changed_field, changes_arc, pieces, sides
from depboot.report.trees.sentences import Arc, Sentence, Sentences


def with_proposal(sentences: Sentences, finding: Finding) -> Sentence:
    """Its word is marked, and so is the word to compare it with, which may be in another tree."""
    field, (place, change, reason) = changed_field(finding), pieces(finding)
    view = sentences.view | Showing(
        lemmas=sentences.view["lemmas"] or field == "lemma",
        features=sentences.view["features"] or field == "feats",
        # Confidences that are left in corrected trees say nothing about them.
        doubtful_below=0,
    )

    def marked(index: int, *numbers: int) -> Sentence:
        sentence = sentences.get(index, view)
        words = [replace(w, marked=at in numbers) for at, w in enumerate(sentence.words, 1)]
        return replace(sentence, words=words)

    index, number, other = finding["sentence"], finding["id"], finding["other_sentence"]
    sentence = marked(index, number, *[finding["other_id"]] * (other == index))
    proposed = Arc(finding["proposed_head"], finding["proposed_deprel"] or "_")
    sentence.words[number - 1] = replace(
        sentence.words[number - 1],
        other=proposed if changes_arc(finding) else None,
        proposal=sides(finding)[1] if field else "",
    )
    return replace(
        sentence,
        title=f"{place}: {change}",
        note=f"{sentence.title}. Score {finding['score']:.2f}. {reason or finding['kind']}",
        compared=None if other in (None, index) else marked(other, finding["other_id"]),
    )


def require_fit(sentences: Sentences, findings: list[Finding]) -> None:
    treebank = sentences.treebank
    for finding in findings:
        index, number = finding["sentence"], finding["id"]
        fits = max(index, finding["other_sentence"] or 0) < len(treebank)
        if not fits or treebank[index].listed("form")[number - 1 : number] != [finding["form"]]:
            raise DepbootError(
                f"These findings are not about {treebank.source} as it is now. Audit it again."
            )
