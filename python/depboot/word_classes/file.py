"""Class files: a label, a word and a count on each line, as in the `paths` file of Liang's tool."""

import re
from collections.abc import Iterable
from typing import TypeAlias, cast

from depboot._native import word_keys
from depboot.errors import DepbootError
from depboot.files import Location
from depboot.files.stream import fault, name_of, read_lines
from depboot.options.classes import ClassMethod

Row: TypeAlias = tuple[str, int, str]
"""A word, its count and its label."""

FORMAT = 1
_MAX_CLASSES = 65_535
_HEADER = re.compile(r"# depboot classes, format ([0-9]{1,9})(?:, method (exchange|lda)$)?")
_PATH_ROW = re.compile(r"([01]+)\t([^\t]+)(?:\t *([0-9]{1,18}))?")
_OWN_ROW = re.compile(r"([0-9]+(?::[0-9]+){0,3})\t([^\t]+)(?:\t *([0-9]{1,18}))?")


def to_bytes(method: ClassMethod, rows: Iterable[Row]) -> bytes:
    header = f"# depboot classes, format {FORMAT}, method {method}\n"
    if method == "brown":
        header, rows = "", sorted(rows, key=lambda row: row[2])
    lines = "".join(f"{label}\t{word}\t{count}\n" for word, count, label in rows)
    return (header + lines).encode()


def is_class_file(path: Location, encoding: str = "utf-8") -> bool:
    """Judges by the first line."""
    _, line = next(read_lines(path, encoding), (0, ""))
    row = _PATH_ROW.fullmatch(line)
    return bool(_HEADER.match(line) or (row and row[3]))


def read_classes(path: Location, encoding: str) -> tuple[ClassMethod, Iterable[Row]]:
    source = name_of(path)
    method: ClassMethod = "brown"
    rows: list[tuple[str, str, int]] = []
    for number, line in read_lines(path, encoding):
        if not rows and (header := _HEADER.match(line)):
            method = _method(header, source)
        elif row := (_PATH_ROW if method == "brown" else _OWN_ROW).fullmatch(line):
            rows.append((row[1], row[2].strip(" ") or row[2], int(row[3] or 0)))
        else:
            label = "a path of 0s and 1s" if method == "brown" else "classes such as 3:17:204"
            raise fault(
                source,
                number,
                f"expected {label}, a word and its count, with tabs between them, but found "
                f"{line[:60]!r}. Give a file from `depboot classes`, with its first line, or a "
                "`paths` file from Liang's Brown clustering.",
            )
    if not rows:
        raise DepbootError(f"{source} holds no word classes. Make some with `depboot classes`.")
    # Models ignore case and digits: of the forms that then coincide, the commonest decides.
    rows.sort(key=lambda row: (-row[2], row[1]))
    labels: dict[str, str] = {}
    counts: dict[str, int] = {}
    keys = word_keys([row[1] for row in rows], literal=True)
    for key, (label, _, count) in zip(keys, rows, strict=True):
        labels.setdefault(key, label)
        counts[key] = counts.get(key, 0) + count
    if len({part for label in labels.values() for part in label.split(":")}) > _MAX_CLASSES:
        raise DepbootError(f"{source} has more than {_MAX_CLASSES:,} classes, which is the limit.")
    return method, zip(labels, counts.values(), labels.values(), strict=True)


def _method(header: re.Match[str], source: str) -> ClassMethod:
    if int(header[1]) > FORMAT:
        raise DepbootError(
            f"{source} is in class format {header[1]}, and this depboot reads only up to format "
            f"{FORMAT}. Upgrade depboot."
        )
    if not header[2]:
        raise fault(source, 1, "the line should end in `method exchange` or `method lda`.")
    return cast(ClassMethod, header[2])
