"""What a drawing shows of each sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from depboot._native import UNKNOWN
from depboot.errors import DepbootError
from depboot.options.annotating import Showing
from depboot.scoring.pairing import NONE, Flags, Pairing
from depboot.treebank import Treebank

_SENT_ID = re.compile(r"#\s*sent_id(?:\s*=\s*|\s+)(.*\S)")
_CONF = re.compile(r"(?:^|\|)Conf=(0(?:\.[0-9]+)?)(?:\||$)")
_RANGE = re.compile(r"([0-9]{1,12})(?:-([0-9]{0,12}))?")


@dataclass(frozen=True)
class Arc:
    head: int | None
    """0 for the root; `None` if missing, or not among the words of this sentence."""
    label: str
    doubt: float | None = None
    """Its confidence, if that is low."""


@dataclass(frozen=True)
class Word:
    form: str
    tag: str
    lemma: str
    feats: str
    """Like the lemma, empty unless asked for."""
    details: str
    arc: Arc
    other: Arc | None
    """The arc of the other parse, where it differs."""
    marked: bool = False
    proposal: str = ""
    """A tag, lemma or feature in place of its own."""


@dataclass(frozen=True)
class Sentence:
    title: str
    words: list[Word]
    note: str = ""
    compared: "Sentence | None" = None

    @property
    def forms(self) -> list[str]:
        return [word.form for word in self.words]

    @property
    def has_doubts(self) -> bool:
        return any(word.arc.doubt is not None for word in self.words)


def _word(row: Mapping[str, Any], other: Arc | None, view: Showing) -> Word:
    stated = _CONF.search(row["misc"] or "")
    doubt = float(stated[1]) if stated else 1
    limit = view["doubtful_below"]
    return Word(
        row["form"],
        row["upos"] or row["xpos"] or "",
        (row["lemma"] or "_") if view["lemmas"] else "",
        (row["feats"] or "") if view["features"] else "",
        "\n".join(
            f"{name}: {row[name]}" for name in ("lemma", "xpos", "feats", "misc") if row[name]
        ),
        Arc(row["head"], row["deprel"] or "_", doubt if doubt < limit else None),
        other,
    )


def _sent_id(comments: list[str]) -> str | None:
    return next((match[1] for line in comments if (match := _SENT_ID.match(line))), None)


def choose(treebank: Treebank, wanted: str | Sequence[int] | None) -> list[int]:
    """Indices from 0, for numbers from 1, ranges of them, or `sent_id`s between commas."""
    count = len(treebank)
    if wanted is None:
        return list(range(count))
    chosen: list[int] = []
    ids = list(map(_sent_id, treebank.comments))
    for item in map(str, wanted.split(",") if isinstance(wanted, str) else wanted):
        match = _RANGE.fullmatch(item := item.strip())
        first = int(match[1]) if match else 0
        last = first if not match or match[2] is None else min(int(match[2] or count), count)
        if 1 <= first <= last <= count:
            chosen += range(first - 1, last)
        elif item in ids:
            chosen.append(ids.index(item))
        else:
            raise DepbootError(
                f"{treebank.source} has no sentence {item!r}. "
                f"Give numbers from 1 to {count}, a range such as 1-20, or a sent_id."
            )
    return chosen


class Sentences:
    """The sentences of a treebank, each made ready for drawing when asked for."""

    def __init__(self, treebank: Treebank, against: Treebank | None, view: Showing) -> None:
        self.treebank, self.view = treebank, view
        self._pairing = None if against is None else Pairing(treebank, against)
        self.differs: Flags = np.zeros(treebank.word_count, bool)
        if pairing := self._pairing:
            theirs = pairing.system.treebank.heads[pairing.partners]
            both_missing = (treebank.heads == UNKNOWN) & (theirs == UNKNOWN)
            self.differs = ~((pairing.same_head | both_missing) & pairing.agree("deprel"))

    def get(self, index: int, view: Showing) -> Sentence:
        start, size = int(self.treebank.starts[index]), int(self.treebank.lengths[index])
        words = [
            _word(row, self._other_arc(at, start, size) if self.differs[at] else None, view)
            for at, row in enumerate(self.treebank.words.slice(start, size).to_dicts(), start)
        ]
        name = _sent_id(self.treebank.comments[index])
        return Sentence(f"Sentence {index + 1}" + (f" ({name})" if name else ""), words)

    def _other_arc(self, row: int, start: int, size: int) -> Arc:
        assert self._pairing
        partners, other = self._pairing.partners, self._pairing.system
        if (partner := int(partners[row])) == NONE:
            return Arc(None, "(no such word)")
        codes, labels = other.coded("deprel")
        label = "_" if codes[partner] == UNKNOWN else labels[codes[partner]]
        if other.treebank.heads[partner] == 0:
            return Arc(0, label)
        heads = np.flatnonzero(partners[start : start + size] == other.treebank.governors[partner])
        return Arc(int(heads[0]) + 1 if len(heads) else None, label)
