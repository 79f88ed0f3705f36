"""Which system word stands for which gold word, when the two may be tokenised differently."""

import os
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from depboot._native import UNKNOWN, align_words
from depboot.errors import DepbootError
from depboot.treebank import Treebank, series
from depboot.treebank.series import Coded, Integers

Flags = NDArray[np.bool_]
NONE = -1
"""The partner of a word that has none."""

_SPACES = re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")  # Unicode's category Zs


def per_word(column: Coded, describe: Callable[[str], int]) -> NDArray[np.int64]:
    """Describes each distinct value once. A missing value is described as `_`."""
    return series.per_word(column, describe, describe("_"), np.int64)


class Numbering(dict[Hashable, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


@dataclass(frozen=True)
class Side:
    """A treebank, with what scoring asks of it computed once."""

    treebank: Treebank
    _coded: dict[str, Coded] = field(default_factory=dict)

    def coded(self, name: str) -> Coded:
        if name not in self._coded:
            self._coded[name] = self.treebank.coded(name)
        return self._coded[name]

    def described(self, name: str, describe: Callable[[str], bool]) -> Flags:
        return per_word(self.coded(name), describe) > 0

    @cached_property
    def _multiword_rows(self) -> tuple[Integers, Integers]:
        table = np.array([token[:2] for token in self.treebank.multiwords], np.int64)
        first, counts = table.reshape(-1, 2).T
        return first, series.ranges(first, counts)

    @cached_property
    def opens_token(self) -> Flags:
        first, inside = self._multiword_rows
        opens = np.ones(self.treebank.word_count, bool)
        opens[inside], opens[first] = False, True
        return opens

    @cached_property
    def _tokens(self) -> Coded:
        """The form of each token, without spaces."""
        codes, forms = self.coded("form")
        first, codes = self._multiword_rows[0], codes.copy()
        codes[first] = len(forms) + np.arange(len(first))
        forms = [*forms, *(token[2] for token in self.treebank.multiwords)]
        return codes[self.opens_token], _SPACES.sub("", "\t".join(forms)).split("\t")

    @cached_property
    def text(self) -> str:
        codes, forms = self._tokens
        return "".join(np.array(forms, object)[codes].tolist())

    @cached_property
    def spans(self) -> tuple[Integers, Integers]:
        """Where each word's token starts and ends in `text`."""
        sizes = per_word(self._tokens, len)
        ends, token = np.cumsum(sizes), np.cumsum(self.opens_token) - 1
        return (ends - sizes)[token], ends[token]

    def for_alignment(self, numbers: Numbering) -> NDArray[np.int64]:
        in_multiword = np.zeros(self.treebank.word_count, bool)
        in_multiword[self._multiword_rows[1]] = True
        codes, forms = self.coded("form")
        keys = per_word((codes, forms), lambda form: numbers[_SPACES.sub("", form).lower()])
        # The words of a multiword token are no part of the text, and keep their spaces.
        keys[in_multiword] = per_word(
            (codes[in_multiword], forms), lambda form: numbers[form.lower()]
        )
        return np.column_stack([*self.spans, in_multiword, keys]).ravel()


class Pairing:
    """Arrays here have one entry for each gold word."""

    def __init__(self, gold: Treebank, system: Treebank) -> None:
        self.gold, self.system = Side(gold), Side(system)
        same_words = gold.word_count == system.word_count and bool(
            series.equal(gold.column("form"), system.column("form")).all()
        )
        self.same_tokens = same_words and gold.multiwords == system.multiwords
        # A format without multiword tokens loses the text, but the words still pair off.
        self.by_text = not self.same_tokens and self.gold.text == self.system.text
        self.partners: Integers = np.arange(gold.word_count)
        if self.by_text:
            numbers = Numbering()
            found = align_words(
                self.gold.for_alignment(numbers), self.system.for_alignment(numbers)
            )
            self.partners = np.where(found == UNKNOWN, NONE, found.astype(np.int64))
        elif not same_words:
            raise self._different_texts()
        self.paired: Flags = self.partners != NONE

    def numbered(
        self, name: str, key: Callable[[str], Hashable], numbers: Numbering | None = None
    ) -> tuple[Integers, Integers]:
        """A column of either side, with equal numbers for values of equal `key`."""
        known = Numbering() if numbers is None else numbers
        gold, system = (
            per_word(side.coded(name), lambda value: known[key(value)])
            for side in (self.gold, self.system)
        )
        return gold, system

    def agree(self, name: str, key: Callable[[str], Hashable] | None = None) -> Flags:
        if key is None:
            theirs = self.system.treebank.column(name)
            theirs = series.take(theirs, np.maximum(self.partners, 0)) if self.by_text else theirs
            return self.paired & series.equal(self.gold.treebank.column(name), theirs)
        gold, system = self.numbered(name, key)
        same: Flags = gold == system[self.partners]
        return self.paired & same

    @cached_property
    def same_head(self) -> Flags:
        # What each gold parent, the root and a missing head are called on the system's side.
        expected = np.append(self.partners, [self.system.treebank.word_count, NONE])
        same: Flags = (
            expected[self.gold.treebank.governors] == self.system.treebank.governors[self.partners]
        )
        return self.paired & same

    def on_system_side(self, values: Flags, unpaired: Flags | bool) -> Flags:
        """The gold word's value for each system word that has one."""
        if not self.by_text:
            return values
        moved = np.broadcast_to(unpaired, self.system.treebank.word_count).copy()
        moved[self.partners[self.paired]] = values[self.paired]
        return moved

    def positions(self) -> tuple[tuple[Integers, Integers], tuple[Integers, Integers]]:
        """The start and end of each word's token on either side, on one scale."""
        if self.by_text:
            return self.gold.spans, self.system.spans

        def in_words(side: Side) -> tuple[Integers, Integers]:
            bounds = np.append(np.flatnonzero(side.opens_token), side.treebank.word_count)
            token = np.cumsum(side.opens_token) - 1
            return bounds[token], bounds[token + 1]

        return in_words(self.gold), in_words(self.system)

    def _different_texts(self) -> DepbootError:
        at = len(os.path.commonprefix([self.gold.text, self.system.text]))  # noqa: RUF071

        def describe(side: Side) -> str:
            row = int(np.searchsorted(side.spans[1], at, side="right"))
            if row == side.treebank.word_count:
                return f"{side.treebank.source} ends"
            words = " ".join(side.treebank.column("form").slice(row, 4).to_list())
            return f"{side.treebank.locate(row)} has {words[:60]!r}"

        return DepbootError(
            f"The two files do not hold the same text: {describe(self.gold)} where "
            f"{describe(self.system)}. Score a parse of the same sentences, in the same order."
        )
