"""Which columns of a table are wanted, and how to find them in its header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from depboot.errors import DepbootError
from depboot.treebank.origins import Ids
from depboot.treebank.series import pl

TITLE_ROWS = 20
"""How many rows may stand above the header."""


class Rows(NamedTuple):
    texts: list[str]
    """A missing text is an empty one."""
    ids: "Ids | None"
    """From the id column, if one is named."""
    sheet: str | None = None
    """Where a file has several tables, the name of this one."""


@dataclass(frozen=True)
class Columns:
    text: str
    id: str | None

    def missing(self, name: str, present: Iterable[str]) -> str:
        role = "text" if name == self.text else "id"
        found = ", ".join(one[:40] for one in islice(filter(None, present), 30)) or "none"
        return (
            f"there is no {role} column {name!r}. Name one with --{role}-column (found: {found})."
        )

    def places(self, header: Sequence[str], source: str) -> tuple[int, int | None]:
        """Of the text and of the id."""

        def place(name: str) -> int:
            found = places_of(name, header)
            if len(found) > 1:
                raise DepbootError(
                    f"{source}: {len(found)} columns are called {name!r}. Rename one."
                )
            if not found:
                raise DepbootError(f"{source}: {self.missing(name, header)}")
            return found[0]

        return place(self.text), None if self.id is None else place(self.id)

    def header_row(self, rows: Iterable[Sequence[str]]) -> int | None:
        """The row that names the text column, if only titles and blank rows stand above it."""
        for number, row in enumerate(islice(rows, TITLE_ROWS + 1)):
            if places_of(self.text, row):
                return number
            if _filled(row) > 1:
                break
        return None


def places_of(name: str, header: Sequence[str]) -> list[int]:
    """Unless a name fits exactly, case and the spaces around it do not count."""
    exact = [at for at, one in enumerate(header) if one == name]
    loose = name.strip().casefold()
    return exact or [at for at, one in enumerate(header) if one.strip().casefold() == loose]


def likely_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """For the message that the text column is missing."""
    filled = [row for row in rows if _filled(row)]
    return next((row for row in filled if _filled(row) > 1), filled[0] if filled else [])


def rows_of(texts: "pl.Series", ids: "pl.Series | None", sheet: str | None = None) -> Rows:
    listed = texts.to_list()
    return Rows([text or "" for text in listed] if texts.null_count() else listed, ids, sheet)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
