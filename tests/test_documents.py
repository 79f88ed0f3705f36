"""Files, folders and tables in; CoNLL-U with documents, or a table of words, out."""

import csv
import gzip
import re

import polars as pl
import pytest

import depboot
from depboot import DepbootError, Model
from depboot.io import read_raw
from planted_text import french as french
from planted_text import tokens
from support import Recorder, sentences_of

TEXTS = {
    "a.txt": "\ufeffIl parle du livre. 😀 On garde le\r\ncafé.\r\n\r\n\r\nElle l'aime.\r\n",
    "b/c.txt": "On voit le jardin.\n\n" * 5,
    "b/empty.txt": "",
    "d.txt.gz": "Il veut du café.",
}
READERS = {
    "parquet": pl.read_parquet,
    "csv": pl.read_csv,
    "tsv": lambda path: pl.read_csv(path, separator="\t"),
    "jsonl": pl.read_ndjson,
}


@pytest.fixture(scope="module")
def model(model_of, french):
    return Model(model_of("transition").parser, segmenter=french)


@pytest.fixture(params=[16, 1 << 20])
def _blocks(request, monkeypatch):
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", request.param)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "b").mkdir(parents=True)
    for name, text in TEXTS.items():
        data = gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()
        (tmp_path / "in" / name).write_bytes(data)
    for litter in "Thumbs.db", "~$a.xlsx", ".DS_Store":
        (tmp_path / "in" / litter).write_bytes(b"\xff\0")
    return tmp_path / "in"


@pytest.fixture
def parsed(model, tmp_path):
    def parsed(input, name="out.parquet", **options):
        depboot.parse(model, input, path := tmp_path / name, threads=1, **options)
        return READERS.get(path.suffix[1:], depboot.read)(path)

    return parsed


def comments(treebank, key):
    return re.findall(f"(?m)^# {key} = (.*)", treebank.to_conllu())


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("suffix", READERS)
def test_a_folder_gives_the_table_that_its_texts_would(model, parsed, folder, suffix):
    expected = model.parse_texts(TEXTS.values(), TEXTS.keys(), confidence=True).words
    found = parsed(folder, f"out.{suffix}", confidence=True)
    assert found.columns == expected.columns
    # Where a block ends, the spacing there may be recorded on either side.
    assert found.drop("misc").rows() == expected.drop("misc").rows()


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("option", ["offsets", "presegmented", "tokenized"])
def test_conllu_marks_documents_paragraphs_and_offsets(parsed, folder, option):
    found = parsed(folder, "out.conllu", **{"offsets": True, option: True})
    names = comments(found, "newdoc id")
    assert names == ["a.txt", "b/c.txt", "d.txt.gz"]
    assert comments(found, "sent_id") == [str(number + 1) for number in range(len(found))]
    assert found.to_conllu().count("# newpar\n") == 2 + 5 + 1
    starts = [at for at, lines in enumerate(found.comments) if "newdoc" in lines[0]]
    for name, start, end in zip(names, starts, [*starts[1:], None], strict=True):
        for token in tokens(found[start:end]):
            assert TEXTS[name][slice(*map(int, token.misc["TokenRange"].split(":")))] == token.form


@pytest.mark.usefixtures("_blocks")
def test_what_documents_are_called(parsed, folder, tmp_path):
    def ids(*inputs, **options):
        return parsed(inputs, **options)["document"].unique(maintain_order=True).to_list()

    table = pl.DataFrame({"key": [7, 8, 9], "text": ["Un.", None, "Deux et trois et quatre."]})
    table.write_csv(first := tmp_path / "t.csv")
    table.write_parquet(second := tmp_path / "t.parquet")
    assert ids(first) == [0, 2]
    assert ids(first, id_column="key") == ["7", "9"]
    assert ids(second, second, id_column="key") == [7, 9]
    assert ids(second, folder / "a.txt", id_column="key") == ["7", "9", "a.txt"]
    assert ids(first, second) == ["t.csv:0", "t.csv:2", "t.parquet:0", "t.parquet:2"]
    (twin := tmp_path / "a.txt").write_text("Un.")
    assert ids(twin, folder / "a.txt") == [twin.as_posix(), (folder / "a.txt").as_posix()]


def test_ids_that_change_type(parsed, tmp_path, monkeypatch):
    (path := tmp_path / "a.jsonl").write_text('{"id": 1, "text": "a"}\n{"id": "b", "text": "b"}\n')
    assert parsed(path, id_column="id")["document"].to_list() == ["1", "b"]
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", 1)
    with pytest.raises(DepbootError, match="a Parquet column has one type"):
        parsed(path, id_column="id")


@pytest.mark.usefixtures("_blocks")
def test_conllu_files_among_others(parsed, tmp_path):
    def conllu(name, *heads):
        (tmp_path / name).write_text("".join(f"{head}1\tUn" + "\t_" * 8 + "\n\n" for head in heads))
        return tmp_path / name

    first = conllu("a.conllu", "# sent_id = 1\n", "# sent_id = s\n", "")
    second = conllu("b.conllu", "# newdoc id = x\n# sent_id = 1\n", "# sent_id = s\n")
    (text := tmp_path / "c.txt").write_text("Un.")
    joined = parsed([first, second, text], "out.conllu")
    assert comments(joined, "sent_id") == ["1", "s", "3", "4", "s-5", "6"]
    assert comments(joined, "newdoc id") == ["a.conllu", "x", "c.txt"]
    assert parsed(first, "out.conllu").comments == depboot.read(first).comments
    table = parsed([first, second, text], confidence=True, offsets=True)
    assert table["document", "end"].rows()[2:6] == [
        *[("a.conllu", None), ("x", None), ("x", None)],
        ("c.txt", 2),
    ]


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_no_cell_is_a_formula_and_the_guard_can_be_undone(parsed, tmp_path, suffix):
    forms = ["=1+1", "-", "+", "-5", "+a", "@me", "=", "'=1", "'-", "'", "a=b", '"', "--"]
    pl.DataFrame({"id": ["=x"], "text": [" ".join(forms)]}).write_csv(path := tmp_path / "a.csv")
    options = {"tokenized": True, "id_column": "id"}
    assert parsed(path, **options)["form"].to_list() == forms
    found = parsed(path, f"out.{suffix}", **options)
    assert found["form"].to_list()[:4] == ["'=1+1", "-", "+", "'-5"]
    assert found["form"].str.replace(r"^'('*\s*[-+=@])", "$1").to_list() == forms
    with (tmp_path / f"out.{suffix}").open(newline="") as file:
        cells = {cell for row in csv.reader(file, delimiter=",\t"[suffix == "tsv"]) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-", "+"}


@pytest.mark.usefixtures("_blocks")
def test_a_bad_file_stops_the_run_or_is_left_out_whole(model, parsed, folder, tmp_path):
    clean, output, heard = parsed(folder), tmp_path / "out.parquet", Recorder()
    (folder / "b" / "bad.txt").write_bytes(b"Il parle bien.\n\n" * 9 + b"caf\xe9")
    with pytest.raises(DepbootError, match=r"bad.txt, line 19: this is not UTF-8"):
        parsed(folder)
    assert pl.read_parquet(output).equals(clean)
    inputs = [folder, tmp_path / "gone.txt"]
    left = depboot.parse(model, inputs, output, skip_bad=True, runner=heard.runner)
    assert pl.read_parquet(output).equals(clean) and left.empty == 1
    assert [name[-7:] for name in left.skipped] == ["bad.txt", "one.txt"]
    assert heard.notes[:3] == [
        *(f"Left out: {cause}" for cause in left.skipped.values()),
        "1 text is empty, and gave no words.",
    ]
    with pytest.raises(DepbootError, match="No file could be read"):
        parsed(inputs[1], skip_bad=True)


def test_an_output_in_an_input_folder_is_written_once(command, refusal, model_file, folder):
    command("parse", model_file, folder, "-o", output := folder / "b" / "words.csv")
    before = output.read_bytes()
    assert "also an input" in refusal("parse", model_file, folder, "-o", output)
    assert output.read_bytes() == before


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_table_without_words_has_its_columns(parsed, folder, suffix):
    found = parsed(folder / "b" / "empty.txt", f"out.{suffix}", confidence=True)
    assert found.shape == (0, 15)


def test_the_command_takes_several_files_and_writes_a_table_to_a_pipe(command, model_file, folder):
    lines = command("parse", model_file, folder / "d.txt.gz", folder / "b", "--to", "tsv")
    assert [line.split("\t")[0] for line in lines.splitlines()[:2]] == ["document", "d.txt.gz"]
    assert lines.splitlines()[-1].startswith("c.txt\t5\t")


def test_raw_text_takes_the_same(model, folder):
    (folder / "e.csv").write_text("id;text\n007;Un deux\n")
    (folder / "f.txt").write_bytes(b"\xff")
    options = {"id_column": "id", "skip_bad": True, "tokenized": True}
    heard = Recorder()
    (block,) = read_raw(folder, options | {"runner": heard.runner})
    assert sentences_of(block)[-1] == ["Un", "deux"] and "f.txt" in heard.notes[0]
    assert "deux" in depboot.classes(folder, size=2, min_count=1, **options).words
    assert "007" in comments(depboot.suggest(model, folder, 20, **options), "document")
