"""CoNLL files as documents: among other files in one output, and in a table of words."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from depboot.segment import NEWPAR, newdocs
from depboot.treebank import Treebank
from depboot.treebank.asides import Asides, Kind
from depboot.treebank.origins import Origins

_NEWDOC = re.compile(r"^# ?newdoc\b(?: id ?= ?(.*))?", re.MULTILINE)
_SENT_ID = re.compile(r"^# ?sent_id ?= ?(.*)", re.MULTILINE)
_NUMBER = re.compile(r"[0-9]*")


@dataclass
class Joiner:
    """Makes the comments of several CoNLL-U files fit into one."""

    _seen: set[int] = field(default_factory=set)
    """The hashes of the names that sentences have had."""

    def opened(self, block: Treebank, name: str) -> Treebank:
        """A file's first block, which starts a document of that name unless it starts its own."""
        if not _has_comments(block) or _NEWDOC.search("\n".join(block[0].comments[0])):
            return block
        opening = newdocs([name])[0].removesuffix(f"\n{NEWPAR}")
        first = Asides.of(np.zeros(1, np.int64), Kind.COMMENT, [opening])
        return replace(block, asides=Asides.merge([first, block.asides]))

    def renamed(self, block: Treebank, first: int) -> Treebank:
        """A `sent_id` that is a number or missing becomes the sentence's number in the output.

        A name stays. If an earlier sentence had it, that number is added to it.
        """
        if not _has_comments(block):
            return block
        texts, numbers = block.asides.texts.copy(), block.sentences_of_asides() + first
        unnamed = np.ones(len(block), bool)
        for at in np.flatnonzero(block.asides.kinds == Kind.COMMENT).tolist():
            if not (found := _SENT_ID.search(texts[at])):
                continue
            name = found[1].strip()
            if _NUMBER.fullmatch(name):
                name = str(numbers[at])
            else:
                while hash(name) in self._seen:
                    name = f"{name}-{numbers[at]}"
                self._seen.add(hash(name))
            texts[at] = texts[at][: found.start(1)] + name + texts[at][found.end(1) :]
            unnamed[numbers[at] - first] = False
        lacking = np.flatnonzero(unnamed)
        lines = [f"# sent_id = {number}" for number in (lacking + first).tolist()]
        asides = replace(block.asides, texts=texts)
        parts = [
            asides.only(Kind.COMMENT),
            Asides.of(2 * block.starts[lacking], Kind.COMMENT, lines),
        ]
        merged = Asides.merge([*parts, asides.without(Kind.COMMENT)]) if lines else asides
        return replace(block, asides=merged)


def with_documents(block: Treebank, current: str) -> tuple[Treebank, str]:
    """The block with the documents that its comments name, and the document that it ends in."""
    ids, starts = [current], np.zeros(len(block), np.int64)
    for sentence, text in zip(
        block.sentences_of_asides().tolist(), block.asides.texts, strict=True
    ):
        if "newdoc" in text and (found := _NEWDOC.search(text)) and found[1]:
            ids.append(found[1].strip())
            starts[sentence] += 1
    return replace(block, origins=Origins(ids, np.cumsum(starts), {})), ids[-1]


def _has_comments(block: Treebank) -> bool:
    return block.layout.format in ("conllu", "conllup")
