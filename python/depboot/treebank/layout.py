"""Which columns each CoNLL format has, under the names that a treebank gives them."""

from dataclasses import dataclass, replace

from depboot.formats import ColumnSide, ConllFormat, Pos

ANALYSIS = ("lemma", "upos", "xpos", "feats", "head", "deprel")
HEADER = "# global.columns"
TWIN = "other "
"""Marks the column of a CoNLL-2009 pair that is carried along but not used."""


@dataclass(frozen=True)
class Layout:
    format: ConllFormat
    names: tuple[str, ...]
    header: str | None = None
    """The line that declares the columns, as it stood at the top of the file."""
    side: ColumnSide | None = None
    """The columns of CoNLL-2009 that the user asked for."""

    def for_analysis(self) -> "Layout":
        """The same format, with room for all that a model predicts."""
        if self.format == "conllx":
            return CONLLX
        if self.format == "conll09":
            return replace(self, names=(*self.names[:12], "fillpred", "pred"))
        return self.including(ANALYSIS)

    def including(self, names: tuple[str, ...]) -> "Layout":
        """CoNLL-U Plus with these columns too. Other formats cannot grow."""
        missing = tuple(name for name in names if name not in self.names)
        return plus(self.names + missing) if missing and self.format == "conllup" else self


CONLLU = Layout("conllu", ("id", "form", *ANALYSIS, "deps", "misc"))
CONLLX = Layout("conllx", ("id", "form", *ANALYSIS, "phead", "pdeprel"))


def plus(names: tuple[str, ...]) -> Layout:
    declared = " ".join(name.upper() if name in CONLLU.names else name for name in names)
    return Layout("conllup", names, f"{HEADER} = {declared}")


def declared_names(header: str) -> tuple[str, ...]:
    names = header.partition("=")[2].split()
    return tuple(name.lower() if name.lower() in CONLLU.names else name for name in names)


def conll09(pos: Pos, predicted: tuple[bool, ...] = (False,) * 5) -> Layout:
    """Says for each of the five pairs whether its predicted column is the one in use.

    The last column holds PRED and all the argument columns after it, whose number varies.
    """
    names = ["id", "form"]
    paired = ("lemma", "upos" if pos == "coarse" else "xpos", "feats", "head", "deprel")
    for name, swapped in zip(paired, predicted, strict=True):
        names += [TWIN + name, name] if swapped else [name, TWIN + name]
    return Layout("conll09", (*names, "fillpred", "pred"))
