"""Every row of cases/cases.tsv."""

import csv
from pathlib import Path

import pytest

import depboot

CASES = Path(__file__).parent / "cases"
TABLE = (CASES / "cases.tsv").read_text(encoding="utf-8").splitlines()
ROWS = list(csv.DictReader(TABLE, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("block_bytes", [1 << 20, 300])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_case(row, block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", block_bytes)
    path, (expect, _, other) = CASES / row["file"], row["expect"].partition(":")
    if expect == "error":
        with pytest.raises(depboot.DepbootError, match=f"{row['file']}, line {row['line']}: "):
            depboot.read(path, tokenized=True)
        return
    treebank = depboot.read(path, tokenized=True)
    assert (len(treebank), treebank.word_count) == (int(row["sentences"]), int(row["words"]))
    assert treebank.words.height == treebank.to_corpus().word_count == treebank.word_count
    if expect == "identical":
        assert treebank.write(tmp_path / path.name) == []
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()
    if expect == "same-as":
        assert treebank.to_conllu() == depboot.read(CASES / other, tokenized=True).to_conllu()
