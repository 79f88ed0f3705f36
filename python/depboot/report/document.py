"""What a report says, apart from where it is shown: in the terminal, as a page, or in a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias


class Change(float):
    """A difference, shown with its sign."""

    def __str__(self) -> str:
        return f"{self:+.2f}" if round(self, 2) else "0.00"


Value: TypeAlias = str | int | float | None


def change(after: float | None, before: float | None) -> Change | None:
    return None if after is None or before is None else Change(after - before)


def shown(value: Value) -> str:
    """Counts get separators, other numbers two decimals, and a missing value a dash."""
    if isinstance(value, str | Change):
        return str(value)
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[Value]]
    names: int = 1
    """How many of the first columns hold names, and so stand flush left."""


@dataclass(frozen=True)
class Curves:
    """Dev LAS against the number of sentences added, for each named line."""

    lines: Mapping[str, Sequence[tuple[float, float]]]
    baseline: float
    title: str = ""


@dataclass(frozen=True)
class Stages:
    """The dev LAS of models in the order of their training: name, group and LAS."""

    points: Sequence[tuple[str, str, float]]
    baseline: float


Part: TypeAlias = str | Table | Curves | Stages


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    detail: bool = False
    """Too long for the terminal."""


@dataclass(frozen=True)
class Document:
    title: str
    verdict: str
    sections: Sequence[Section]
