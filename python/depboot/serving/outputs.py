"""UDPipe's output formats, as one string for each sentence."""

import re

import numpy as np

from depboot.serving.order import Form
from depboot.treebank import Treebank, series
from depboot.treebank.asides import Kind

_OPENS_PARAGRAPH = re.compile(r"#\s*new(?:par|doc)\b")
_ESCAPE = re.compile(r"\\(u(?!D[89A-F])[0-9A-F]{4}|.)")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}


def marks_paragraphs(form: Form) -> bool:
    """Whether an empty line stands before each, which the start of an answer must lose."""
    return not form.options.isdisjoint(("paragraphs", "normalized_spaces"))


def write(treebank: Treebank, form: Form) -> list[str]:
    if not len(treebank):
        return []
    if form.name == "conllu":
        *sentences, last_comments = treebank.to_conllu().split("\n\n")
        ended = [f"{sentence}\n\n" for sentence in sentences]
        ended[-1] += last_comments
        return ended
    if form.name == "horizontal":
        forms = series.per_word(treebank.coded("form"), _unbroken, "", object).tolist()
        written = [f"{' '.join(words)}\n" for words in _by_sentence(treebank, forms)]
    elif form.name == "vertical":
        forms = treebank.listed("form")
        written = ["\n".join(words) + "\n\n" for words in _by_sentence(treebank, forms)]
    elif exact := not form.options:
        written = list(map("".join, _by_sentence(treebank, _spaced(treebank, exact))))
    else:
        tokens = _by_sentence(treebank, _spaced(treebank, exact))
        written = ["".join(spaced).removesuffix(" ") + "\n" for spaced in tokens]
    if not marks_paragraphs(form):
        return written
    return [
        f"\n{text}" if any(map(_OPENS_PARAGRAPH.match, comments)) else text
        for text, comments in zip(written, treebank.comments, strict=True)
    ]


def _unbroken(form: str) -> str:
    return form.replace(" ", "\xa0")


def _by_sentence(treebank: Treebank, items: list[str]) -> list[list[str]]:
    spans = zip(treebank.starts.tolist(), treebank.lengths.tolist(), strict=True)
    return [items[start : start + length] for start, length in spans]


def _spaced(treebank: Treebank, exact: bool) -> list[str]:
    """For each word, the token that starts with it and its spacing, or else nothing."""
    spacing = series.per_word(
        treebank.coded("misc"), lambda misc: _spacing(misc, exact), _spacing("", exact), object
    )
    forms = np.array(treebank.listed("form"), object)
    lines = treebank.asides.only(Kind.MULTIWORD).texts
    for (row, count, form), line in zip(treebank.multiwords, lines, strict=True):
        forms[row : row + count] = spacing[row : row + count] = ""
        forms[row], spacing[row] = form, _spacing(line.rpartition("\t")[2], exact)
    before, inside, after = spacing.T
    spaced: list[str] = (before + np.where(inside == "", forms, inside) + after).tolist()
    return spaced


def _spacing(misc: str, exact: bool) -> tuple[str, str, str]:
    """What stands before a token, in place of its form, and after it."""
    items = dict(item.partition("=")[::2] for item in misc.split("|"))
    after = "" if items.get("SpaceAfter") == "No" else " "
    if not exact:
        return "", "", after
    return (
        _ESCAPE.sub(_unescaped, items.get("SpacesBefore", "")),
        _ESCAPE.sub(_unescaped, items.get("SpacesInToken", "")),
        _ESCAPE.sub(_unescaped, items.get("SpacesAfter", after)),
    )


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, escape[0])
