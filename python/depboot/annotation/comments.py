"""The comments of a sentence, as `# name = value`."""

from collections.abc import Sequence
from dataclasses import replace

from depboot.treebank import Treebank
from depboot.treebank.asides import Asides, Kind


def name_and_value(line: str) -> tuple[str, str]:
    """The first version of CoNLL-U had no `=` after `sent_id`."""
    name, _, value = line.lstrip("# \t").partition("=")
    if name.startswith("sent_id ") and not value:
        name, _, value = name.partition(" ")
    return name.strip(), value.strip()


def named(lines: Sequence[str]) -> dict[str, str]:
    return dict(map(name_and_value, lines))


def with_comments(treebank: Treebank, comments: Sequence[Sequence[str]]) -> Treebank:
    """With these lines in place of each sentence's own, if its format has comments at all."""
    if treebank.layout.format in ("conllx", "conll09"):
        return treebank
    texts = Asides.of(2 * treebank.starts, Kind.COMMENT, ["\n".join(lines) for lines in comments])
    return replace(treebank, asides=Asides.merge([texts, treebank.asides.without(Kind.COMMENT)]))


def texts_of(treebank: Treebank, comments: Sequence[dict[str, str]]) -> list[str]:
    """Each sentence as it was written or, failing that, as its tokens."""
    if all(one.get("text") for one in comments):
        return [one["text"] for one in comments]
    forms = treebank.listed("form")
    for row, count, token in treebank.multiwords:
        forms[row : row + count] = [token] + [""] * (count - 1)
    spans = zip(comments, treebank.starts.tolist(), treebank.lengths.tolist(), strict=True)
    return [one.get("text") or " ".join(filter(None, forms[at : at + n])) for one, at, n in spans]
