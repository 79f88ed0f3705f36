"""Where the lines and fields of a CoNLL block lie, after tidying what editors and `cat` leave."""

import re
from itertools import pairwise

import numpy as np

from depboot.errors import DepbootError
from depboot.files.stream import BOM, decode, fault
from depboot.treebank.series import Integers, pl

_TAB, _FEED, _SPACE, _HASH = b"\t\n #"
_CARRIAGE_RETURNS = re.compile(rb"\r+\n")
_PADDING = re.compile(rb"(?m)^(#.*[^\t\n]|#)\t+$|^((?!#).*[^ \t\n]|)[ \t]+$")
# The last line of a file that has no final line feed, when `cat` has put another file after it.
_GLUED = re.compile(
    rb"(?m)^\d[^\t\n]*(?:\t[^\t\n]*){8}\t[^\t\n]+?"
    rb"(?=(?:\xef\xbb\xbf)?"
    rb"(?:(?<=\t_)#|# ?(?:sent_id|newdoc|newpar|text|global\.columns)\b"
    rb"|1(?:-\d+)?(?:\t[^\t\n]+){9}\r?$))"
)


class Lines:
    """Arrays with one entry a line. Every line of `data` ends in a line feed."""

    def __init__(self, data: bytes, source: str, first_line: int) -> None:
        self.source = source
        try:
            pl.Series([data]).cast(pl.String)  # ten times as fast as decoding
        except pl.exceptions.PolarsError:
            decode(data, source, first_line)
        if b"\r" in data:
            only_returns = data.find(b"\n") == len(data) - 1
            data = data.replace(b"\r" if only_returns else b"\r\n", b"\n")
            data = _CARRIAGE_RETURNS.sub(b"\n", data) if b"\r" in data else data
        self._scan(data)
        self.numbers: Integers = np.arange(first_line, first_line + len(self.ends))

    def _scan(self, data: bytes) -> None:
        codes = np.frombuffer(data, np.uint8)
        marks = np.flatnonzero(codes <= _FEED)
        kinds = codes.take(marks)
        if kinds.min() < _TAB:
            marks, kinds = marks[kinds >= _TAB], kinds[kinds >= _TAB]
        self._feeds = np.flatnonzero(kinds == _FEED)
        self._marks = marks
        # A field is empty if a mark stands right before its own. The data's last byte is a mark.
        before = codes.take(marks - 1)
        self._is_empty = (before == _TAB) | (before == _FEED)
        self.ends = marks[self._feeds]
        self.starts = np.concatenate([[0], self.ends[:-1] + 1])
        self.widths = np.diff(self._feeds, prepend=-1)
        first, last = codes[self.starts], codes[self.ends - 1]
        self.data = data
        self.is_blank = first == _FEED
        self.is_comment = first == _HASH
        self.is_row = ~(self.is_blank | self.is_comment)
        if (first == BOM[0]).any() and (data.startswith(BOM) or b"\n" + BOM in data):
            self._scan(re.sub(rb"(?m)^(?:\xef\xbb\xbf)+", b"", data))
        elif ((last == _TAB) | ((last == _SPACE) & self.is_row)).any():
            self._scan(_PADDING.sub(rb"\1\2", data))

    def unglue(self) -> None:
        """Parts ten-column lines from the start of a next file that runs on in the same line."""
        follows_row = self.is_row[:-1] & ~self.is_blank[1:]
        starts = self.starts[1:][follows_row]
        codes = np.frombuffer(self.data, np.uint8)
        first, second = codes[starts], codes[starts + 1]
        restarts = (first == _HASH) | (
            (first == ord("1")) & ((second == _TAB) | (second == ord("-")))
        )
        suspects = np.union1d(
            np.flatnonzero(follows_row)[restarts], np.flatnonzero(self.is_row & (self.widths == 19))
        )
        found = {at: _GLUED.match(self.data, self.starts[at]) for at in suspects.tolist()}
        cuts = {at: match.end() for at, match in found.items() if match}
        if cuts:
            bounds = [0, *cuts.values(), len(self.data)]
            self.numbers = np.insert(self.numbers, list(cuts), self.numbers[list(cuts)])
            self._scan(b"\n".join(self.data[a:b] for a, b in pairwise(bounds)))

    def empty_fields(self) -> tuple[Integers, Integers]:
        """The line and the column of each."""
        marks = np.flatnonzero(self._is_empty)
        at = np.searchsorted(self._feeds, marks)
        columns = marks - self._feeds[at] + self.widths[at] - 1
        return at[self.is_row[at]], columns[self.is_row[at]]

    def with_tail_joined(self, width: int, stand_in: str) -> bytes:
        """The data, with `stand_in` for the tabs that would open more than `width` fields."""
        column = np.arange(len(self._marks)) - np.repeat(self._feeds - self.widths, self.widths)
        surplus = column >= width
        surplus[self._feeds] = False
        codes = np.frombuffer(self.data, np.uint8).copy()
        codes[self._marks[surplus]] = ord(stand_in)
        return codes.tobytes()

    def texts(self, first: Integers, last: Integers) -> list[str]:
        """The runs of lines from each `first` to its `last`."""
        data, bounds = (
            self.data,
            zip(self.starts[first].tolist(), self.ends[last].tolist(), strict=True),
        )
        return [data[start:end].decode() for start, end in bounds]

    def text(self, line: int) -> str:
        return self.data[self.starts[line] : self.ends[line]].decode()

    def fault(self, line: int, message: str) -> DepbootError:
        return fault(self.source, self.numbers[line], message)
