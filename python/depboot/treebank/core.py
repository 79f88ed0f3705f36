"""The `Treebank` class."""

import html
import os
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

import depboot
from depboot.formats import OutputFormat
from depboot.treebank import combine, render
from depboot.treebank.series import Integers
from depboot.treebank.table import WordTable
from depboot.treebank.writing import write_blocks


class Treebank(WordTable):
    """Immutable sentences, with or without trees. `depboot.read` makes one from a file.

    `len()` counts sentences, `words` is the table of words, and slices are treebanks too.
    """

    @staticmethod
    def concat(parts: Iterable["Treebank"]) -> "Treebank":
        """All sentences of all parts. Parts in different formats are joined as CoNLL-U."""
        return combine.concat(list(parts) or [Treebank.from_words([])])

    def select(self, indices: Sequence[int] | Integers) -> "Treebank":
        """The given sentences (counted from 0), in the given order."""
        return combine.select(self, indices)

    def __getitem__(self, index: int | slice) -> "Treebank":
        chosen = range(len(self))[index]
        return self.select([chosen] if isinstance(chosen, int) else chosen)

    def documents(self) -> list["Treebank"]:
        """A treebank for each text that `Model.parse_texts` took, with `sent_id`s from 1."""
        if self.origins is None or len(self.origins.ids) == 1:
            return [self]
        order = np.argsort(self.origins.documents, kind="stable")
        bounds = np.searchsorted(self.origins.documents[order], range(len(self.origins.ids) + 1))
        return [self.select(order[a:b]).numbered_from(1) for a, b in pairwise(bounds.tolist())]

    def __repr__(self) -> str:
        return f"<Treebank of {len(self):,} sentences, {self.word_count:,} words: {self.source}>"

    def _repr_html_(self) -> str:
        """A notebook draws the first trees."""
        drawn = depboot.show(self[:5])._repr_html_() if self else ""
        return f"<p>{html.escape(repr(self))}</p>{drawn}"

    def to_conllu(self) -> str:
        return render.to_bytes(render.converted(self, "conllu")[0]).decode()

    def write(
        self, path: str | os.PathLike[str] | None, format: OutputFormat | None = None
    ) -> list[str]:
        """Writes a file, whole or not at all, in the format of its name (`.gz` too) or `format`.

        Returns what that format had no place for, if anything.
        """
        with write_blocks(path, format) as writer:
            writer.write(self)
        return writer.dropped
