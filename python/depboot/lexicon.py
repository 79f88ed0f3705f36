"""A dictionary of full forms, as UDPipe takes one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from depboot import limits
from depboot._native import Corpus, Lexicon, Spelling
from depboot.errors import DepbootError
from depboot.files import Location
from depboot.files.stream import decode, fault, name_of, read_chunks
from depboot.options.training import HasEntries
from depboot.progress import Runner
from depboot.treebank import Treebank, series
from depboot.treebank.series import pl

_COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
_LEAST_COVERAGE = 0.05
_EXPECTED = "a form, then its lemma and up to three columns of tags, with tabs between them"


@dataclass(frozen=True)
class FullForms:
    source: str
    entries: Corpus
    """One sentence, with a word for each entry."""


def read_lexicon(path: Location, *, encoding: str = "utf-8") -> FullForms:
    """Reads lines of form, lemma, UPOS, XPOS and features. Two or three columns are enough."""
    source, parts, count = name_of(path), [], 0
    for chunk, first in read_chunks(path, encoding, 4 << 20):
        parts.append(_entries(decode(chunk, source, first), source, first))
        if (count := count + len(parts[-1])) > limits.LEXICON_ENTRIES:
            raise DepbootError(
                f"{source} has more than {limits.LEXICON_ENTRIES:,} entries, which is the limit. "
                "Keep those of the commoner words."
            )
    if not count:
        raise DepbootError(f"{source} holds no entries. Each line needs {_EXPECTED}.")
    table = pl.concat(parts)
    entries = Corpus(np.array([count], np.uint32), *series.encode(table["form"]))
    for name in _COLUMNS[1:]:
        entries = entries.with_column(name, *series.encode(table[name]))
    return FullForms(Path(source).name, entries)


def lexicon_for(treebank: Treebank, forms: HasEntries, runner: Runner) -> Lexicon:
    """The entries under their forms as this treebank would spell them."""
    words = treebank.to_corpus(())
    spelling = Spelling.learn(words)
    entries = forms.entries.with_spelling(spelling)
    if spelling.marked:
        entries = Corpus.concat([entries, entries.unmarked()])
    with runner.job("Indexing the lexicon") as job:
        lexicon = Lexicon.of(job, entries)
    if (share := lexicon.coverage(words.with_spelling(spelling))) < _LEAST_COVERAGE:
        runner.listener.note(
            f"{forms.source} lists {share:.0%} of the treebank's words, too few to learn much "
            "from. Check that its first column has the forms, and check its encoding."
        )
    return lexicon


def _entries(text: str, source: str, first: int) -> "pl.DataFrame":
    line, fields = pl.col("line"), pl.col("line").str.split("\t")
    lines = (
        pl.select(line=pl.lit(text.replace("\r\n", "\n").replace("\r", "\n")).str.split("\n"))
        .explode("line")
        .with_row_index("number", first)
        .with_columns(line.str.strip_chars_start("\ufeff"))
        .with_columns(line.str.strip_chars_end(" \t"), has_tab=line.str.contains("\t"))
        .filter(line != "", pl.col("has_tab") | ~line.str.starts_with("#"))
    )
    cause = (
        pl.when(~pl.col("has_tab"))
        .then(pl.lit("no tab"))
        .when(line.str.contains("^ *\t"))
        .then(pl.lit("no form"))
        .when(fields.list.len() > len(_COLUMNS))
        .then(pl.format("{} columns", fields.list.len()))
    )
    for number, found, what in lines.select("number", line, cause).drop_nulls().head(1).rows():
        raise fault(source, number, f"expected {_EXPECTED}, but {found[:60]!r} has {what}.")
    table = lines.select(
        **{name: fields.list.get(at, null_on_oob=True) for at, name in enumerate(_COLUMNS)}
    )
    # Spreadsheets put a field with a quotation mark in quotes, and double the mark.
    cell = pl.all().str.strip_chars(" ")
    unquoted = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    table = table.select(pl.when(cell.str.contains('^".+"$')).then(unquoted).otherwise(cell))
    return table.with_columns(pl.exclude("form").replace(["_", ""], None))
