"""Files as users save them, broken files, limits and raw text."""

import gzip
import json
import re
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import depboot
from depboot import DepbootError, Treebank, limits
from depboot.io import read_raw

BOM = b"\xef\xbb\xbf"


def row(id, form="w", head="_", misc="_"):
    return f"{id}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"


def sentences_of(blocks):
    words = Treebank.concat(blocks).words
    return words.group_by("sentence", maintain_order=True).agg("form")["form"].to_list()


@pytest.fixture
def read(tmp_path):
    def read(data, name="in.conllu", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return depboot.read(tmp_path / name, **options)

    return read


@pytest.fixture
def clean(cases):
    return (cases / "clean.conllu").read_bytes()


@pytest.fixture(params=[1 << 20, 200], ids=["one block", "many blocks"])
def _blocks(request, monkeypatch):
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", request.param)


def pad(data):
    return b"".join(line + b"\t" * (12 - line.count(b"\t")) + b"\n" for line in data.splitlines())


SAVED = {
    "every line padded": pad,
    "padded, marked and CRLF": lambda data: BOM + pad(data).replace(b"\n", b"\r\n"),
    "CR alone": lambda data: data.replace(b"\n", b"\r"),
    "CRLF twice over": lambda data: data.replace(b"\n", b"\r\r\n"),
    "spaces after words": lambda data: re.sub(rb"(?m)^(\d.*|)\n", rb"\1  \n", data),
    "no blank lines": lambda data: data.replace(b"\n\n", b"\n"),
    "gzipped": gzip.compress,
}


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_untidy_files_read_like_clean_ones(read, clean, save):
    assert read(save(clean)).to_conllu() == clean.decode()


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("comments", [True, False])
@pytest.mark.parametrize("mark", [b"", BOM])
@pytest.mark.parametrize("ending", [b"\n\n", b"\n", b""])
def test_files_joined_with_cat(read, clean, ending, mark, comments):
    clean = clean if comments else re.sub(rb"#.*\n", b"", clean)
    part = mark + clean.rstrip() + ending
    joined = read(part * 3)
    assert joined.to_conllu() == clean.decode() * 3
    assert joined.words["line"][-1] == (part * 3).rstrip().count(b"\n") + 1


FORMS = st.text(st.characters(codec="utf-8", exclude_characters="\t\n"), min_size=1, max_size=4)
AWKWARD = st.sampled_from(["\r", "a\r", "\0", "\x85", "\u2028", "\ufeff", '"', "_", "#", " ", "x^"])


@given(st.lists(st.lists(FORMS | AWKWARD, min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_character_may_stand_in_a_form(tmp_path_factory, sentences):
    path = tmp_path_factory.getbasetemp() / "forms.conllu"
    Treebank.from_words(sentences).write(path)
    assert sentences_of([depboot.read(path)]) == sentences


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
@pytest.mark.usefixtures("_blocks")
def test_named_encoding(read, clean, encoding):
    assert read(clean.decode().encode(encoding), encoding=encoding).to_conllu() == clean.decode()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (row(1) + row(3), 2, "ID is 3, where 2"),
        (row(1) + "\n" + row(2), 3, "ID is 2, where 1"),
        (row(0), 1, "ID is 0"),
        (row("ID") + row(1), 1, "column titles"),
        (row(1) + row("N/A") + row(3), 2, "the ID is 'N/A'"),
        (row(1, head=-1), 1, "HEAD is '-1'"),
        (row(1, head=2**32 - 1), 1, "HEAD is '4294967295'"),
        (row(1, head=2) + row(2, head=3) + row(3, head=2), 2, "2 → 3 → 2"),
        (row(1) + row("2-3") + row(2), 2, "multiword token 2-3"),
        (row("1-2") + row(1) + row("2-3") + row(2) + row(3), 3, "overlap"),
        (row("1-2"), 1, "multiword token 1-2"),
        (row(1) + row("3.1"), 2, "empty node 3.1"),
        ('"# text = a, b"\n' + row(1), 1, "spreadsheet"),
        (row(1).replace("\t", ";"), 1, "semicolons"),
        ("Just some words.\n", 1, "--format text"),
        (row(1) + "\n# global.columns = ID FORM\n1\tw\n", 3, "columns differ"),
        (row(1).encode("utf-16-le"), 1, "--encoding"),
        (b"# caf\xe9\n" + row(1).encode(), 1, "--encoding"),
    ],
)
def test_broken_files_name_line_and_cause(read, text, line, cause):
    with pytest.raises(DepbootError, match=f"in.conllu, line {line}: .*{re.escape(cause)}"):
        read(text)


def test_cut_gzip(read, clean):
    with pytest.raises(DepbootError, match="cut short"):
        read(gzip.compress(clean)[:-20], "in.conllu.gz")


def test_conll_named_txt(read, clean):
    with pytest.raises(DepbootError, match=r"CoNLL file.*--format conllu"):
        read(clean, "in.txt", tokenized=True)
    assert read(clean, "in.txt", format="conllu").word_count == 16


@pytest.mark.parametrize("name", ["in.conll", "in", "a[1].dev"])
@pytest.mark.parametrize("format", ["conllu", "conllx", "conll09"])
def test_format_is_seen_where_the_name_does_not_tell(read, cases, name, format):
    assert read((cases / f"clean.{format}").read_bytes(), name).layout.format == format


def test_older_formats_read_cycles_as_missing_heads(read, tmp_path):
    text = row(1, head=2) + row(2, head=1) + row(3, head=0) + row(4, head=4) + row(5, head=1) + "\n"
    treebank = read(text, "in.conllx")
    assert treebank.words["head"].to_list() == [None, None, 0, None, 1]
    assert "line 1: the heads form a cycle" in treebank.notes[0]
    treebank.write(tmp_path / "out.conllx")
    assert (tmp_path / "out.conllx").read_text() == text
    assert read(treebank.to_conllu()).words["head"].equals(treebank.words["head"])


def test_conll09_columns(cases):
    def tags(name="clean", column="upos", **options):
        return depboot.read(cases / f"{name}.conll09", **options).words[column][1]

    assert (tags(), tags(columns="predicted")) == ("VBD", "VBN")
    assert (tags(pos="fine"), tags(column="xpos", pos="fine")) == (None, "VBD")
    assert (tags("predicted-only"), tags("predicted-only", columns="gold")) == ("VBP", None)


def test_blocks_are_bounded_and_keep_line_numbers(dev, tmp_path, monkeypatch):
    dev.write(path := tmp_path / "dev.conllu.gz")
    whole, fractions = depboot.read(path), []
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", 50_000)
    blocks = list(depboot.read_blocks(path, progress=fractions.append))
    assert max(block.word_count for block in blocks) < dev.word_count / 5
    assert Treebank.concat(blocks).words.equals(whole.words)
    assert fractions[-1] == 1


def test_limits(read, tmp_path, monkeypatch):
    most = limits.SENTENCE_WORDS
    assert read("".join(map(row, range(1, most + 1)))).word_count == most
    with pytest.raises(DepbootError, match=r"line 3: .*5,000 words"):
        read(row(1) + "\n" + "".join(map(row, range(1, most + 2))))
    with pytest.raises(DepbootError, match=r"line 2: .*5,000 words"):
        read("a\n" + "w " * (most + 1), "long.txt", tokenized=True)
    raw = Treebank.concat(read_raw(tmp_path / "long.txt", {"tokenized": True}))
    assert raw.lengths.tolist() == [1, most + 1]
    labels = "".join(f"1\tw\t_\t_\t_\t_\t0\tr{n}\t_\t_\n\n" for n in range(limits.LABELS + 1))
    with pytest.raises(DepbootError, match="2,001 different labels"):
        read(labels).to_corpus()
    monkeypatch.setattr("depboot.io.reading.BLOCK_BYTES", 100)
    monkeypatch.setattr("depboot.limits.LINE_BYTES", 1000)
    with pytest.raises(DepbootError, match="line 3: the line is over the limit"):
        read("a\nb\n" + "c" * 2000, "line.txt", tokenized=True)


def by_paragraph(text):
    sentences = [part.split() for part in text.split("\r\n\r\n") if part.strip()]
    comments = [f"# sent_id = {number + 1}" for number in range(len(sentences))]
    return Treebank.from_corpus(Treebank.from_words(sentences).to_corpus(), comments=comments)


@pytest.mark.usefixtures("_blocks")
def test_running_text_is_cut_at_paragraph_ends(read):
    treebank = read("one two\r\nthree\r\n\r\n" * 50, "in.txt", segment=by_paragraph)
    assert sentences_of([treebank]) == [["one", "two", "three"]] * 50
    assert treebank.comments == [[f"# sent_id = {number}"] for number in range(1, 51)]


def test_raw_sources(tmp_path, cases, dev):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.txt").write_text("a 10\xa0000\n", encoding="utf-8")
    (tmp_path / "b.jsonl").write_text('{"body": "b\\nc"}\n\n{"body": null}\n')
    pl.DataFrame({"body": ["d e", None], "n": [1, 2]}).write_parquet(tmp_path / "c[1].parquet")
    (tmp_path / "sub" / "d.txt.gz").write_bytes(gzip.compress(b"f"))
    (tmp_path / ".hidden").write_bytes(b"\xff")
    sources = [tmp_path, cases / "clean.conllu", dev[:2]]
    blocks = list(read_raw(sources, {"tokenized": True, "text_column": "body"}))
    assert sentences_of(blocks)[:5] == [["a", "10\xa0000"], ["b"], ["c"], ["d", "e"], ["f"]]
    assert len(Treebank.concat(blocks)) == 5 + 3 + 2
    assert Treebank.concat(blocks).words["upos"].is_null().all()
    for name in "b.jsonl", "c[1].parquet":
        with pytest.raises(DepbootError, match=r"--text-column \(found: body\)"):
            list(read_raw(tmp_path / name, {"tokenized": True}))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_parquet_file_whose_name_is_not_utf_8(tmp_path):
    with (path := tmp_path / "caf\udce9.parquet").open("wb") as file:
        pl.DataFrame({"text": ["d e"]}).write_parquet(file)
    assert sentences_of(read_raw(path, {"tokenized": True})) == [["d", "e"]]


def test_broken_json_names_its_line(read):
    with pytest.raises(DepbootError, match="line 2: each line must be a JSON object"):
        read(json.dumps({"text": "a"}) + "\n{oops\n", "in.jsonl", tokenized=True)


PIECES = [
    b"",
    b"\t",
    b"\n",
    b"\n\n",
    b"\r",
    b" ",
    b"#",
    b"_",
    b"0",
    b"1",
    b"-",
    b".",
    b"\xff",
    b"\0",
]
PIECES += [BOM, b"99999999999", row("1-2").encode(), row("0.1").encode(), row(1).encode()]
PIECES += [b"# global.columns = FORM ID HEAD\n", b"x^"]
EDITS = st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 30, 9999]), st.sampled_from(PIECES))
SEEDS = ["clean.conllu", "empty-nodes.conllu", "clean.conllx", "clean.conll09", "clean.txt"]


@settings(max_examples=150)
@given(st.sampled_from(SEEDS), st.lists(EDITS, min_size=1, max_size=3))
def test_damage_gives_a_message_or_a_usable_treebank(cases, tmp_path_factory, name, edits):
    data = (cases / name).read_bytes()
    for place, length, piece in edits:
        at = int(place * len(data))
        data = data[:at] + piece + data[at + length :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(data)
    try:
        treebank = depboot.read(path, tokenized=True)
    except DepbootError as error:
        assert f"{name}, line " in str(error)
        return
    assert treebank.to_corpus().word_count == depboot.info(treebank).facts["words"]
    path.write_bytes(treebank.to_conllu().encode())
    again = depboot.read(path, format="conllu")
    assert again.words.select("sentence", "form", "head").equals(
        treebank.words.select("sentence", "form", "head")
    )
