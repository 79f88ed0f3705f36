"""The sentences that `suggest` chooses from, and where each of them stands in its source."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from depboot.annotation.annotated import Annotated, Prints, marks, text_prints
from depboot.annotation.comments import name_and_value, named, texts_of, with_comments
from depboot.training.split import fingerprints
from depboot.treebank import Treebank
from depboot.treebank.series import Integers

_LONGEST_NEIGHBOUR = 300
_SENTENCES_AT_ONCE = 20_000
_OPENINGS = ("newdoc", "newdoc id", "newpar", "newpar id")
"""They speak of the sentences that follow, which do not follow in a selection."""


@dataclass(slots=True)
class Place:
    file: str
    number: int
    """Of the sentence in its file, from 1."""
    document: str
    own_id: str
    """The `sent_id` that it came with, if any."""
    text: str
    previous: str = ""
    next: str = ""


@dataclass(frozen=True)
class Candidates:
    trees: Treebank
    places: list[Place]
    prints: Prints
    """Of the text as it was written."""

    def select(self, chosen: Integers) -> "Candidates":
        places = [self.places[at] for at in chosen.tolist()]
        return Candidates(self.trees.select(chosen), places, self.prints[chosen])

    @staticmethod
    def concat(parts: list["Candidates"]) -> "Candidates":
        return Candidates(
            Treebank.concat(part.trees for part in parts),
            [place for part in parts for place in part.places],
            np.concatenate([np.empty(0, np.uint64), *(part.prints for part in parts)]),
        )

    def credited(self, taken: Iterable[str]) -> Treebank:
        """With their places in their comments, and `sent_id`s that are not `taken`."""
        ids, comments = set(taken), []
        for lines, place, mark in zip(
            self.trees.comments, self.places, marks(self.prints).tolist(), strict=True
        ):
            keeps_id = bool(place.own_id) and place.own_id not in ids
            stem = re.sub(r"\W+", "_", PurePosixPath(place.file).name.partition(".")[0])[:30]
            id = place.own_id if keeps_id else f"{stem or 's'}-{place.number}-{mark:08x}"
            ids.add(id)
            added = {
                "source_file": place.file,
                "source_sentence": str(place.number),
                "source_sent_id": "" if keeps_id else place.own_id,
                "document": place.document,
                "previous": _shortened(place.previous[::-1])[::-1],
                "next": _shortened(place.next),
            }
            replaced = {"sent_id", *_OPENINGS, *added}
            kept = [line for line in lines if name_and_value(line)[0] not in replaced]
            new = (f"# {name} = {' '.join(text.split())}" for name, text in added.items() if text)
            comments.append([f"# sent_id = {id}", *kept, *new])
        return with_comments(self.trees, comments)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_NEIGHBOUR else text[:_LONGEST_NEIGHBOUR] + "…"


def placed(blocks: Iterable[Treebank], files: Mapping[str, str]) -> Iterator[Candidates]:
    """All sentences, in batches. No block holds two files; `files` has the name of each source."""
    source, last = None, None
    held: list[Treebank] = []
    places: list[Place] = []

    def batch() -> Candidates:
        trees = Treebank.concat(held)
        prints, tokens = fingerprints(trees), [token[0] for token in trees.multiwords]
        # Only multiword tokens make the words spell something else than the text.
        apart = np.unique(np.searchsorted(trees.starts, tokens, side="right") - 1)
        prints[apart] = text_prints([places[at].text for at in apart.tolist()])
        return Candidates(trees, places, prints)

    for block in blocks:
        if len(places) >= _SENTENCES_AT_ONCE:
            yield batch()
            held, places = [], []
        if block.source != source:
            source, last = block.source, None
        file = files.get(source) or re.split(r"[/\\]", source)[-1]
        # The reader numbers the sentences of plain text.
        has_ids = block.corpus is None or source not in files
        comments = [named(lines) for lines in block.comments]
        for one, text in zip(comments, texts_of(block, comments), strict=True):
            opens = "newdoc" in one or "newdoc id" in one
            carried = last.document if last and not opens else ""
            document = one.get("document") or one.get("newdoc id") or carried
            own_id = one.get("sent_id", "") if has_ids else ""
            place = Place(file, last.number + 1 if last else 1, document, own_id, text)
            if last and last.document == document and not opens:
                last.next, place.previous = text, last.text
            places.append(last := place)
        held.append(block)
    if places:
        yield batch()


def draw(
    batches: Iterable[Candidates], done: Annotated, lengths: range, most: int, seed: int
) -> Candidates:
    """Up to `most` different new sentences: those with the smallest hashes, in their order."""
    salt = np.uint64(np.random.default_rng(seed).integers(2**63))
    drawn = Candidates.concat([])
    for batch in batches:
        sizes = batch.trees.lengths
        fit = (sizes >= lengths.start) & (sizes < lengths.stop)
        new = np.flatnonzero(fit & ~done.includes(batch.trees, batch.prints))
        drawn = Candidates.concat([drawn, batch.select(new)])
        drawn = drawn.select(np.sort(np.unique(drawn.prints ^ salt, return_index=True)[1][:most]))
    return drawn
