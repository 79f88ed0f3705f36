"""Tables of texts, as programs, spreadsheets and people save them."""

import csv
import gzip
import io
import json
from datetime import date

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import depboot
from depboot import DepbootError

ROWS = [
    ("007", "Un café; deux, trois."),
    ("8", 'Il dit "oui"\r\net part.\n\nFin'),
    ("9", ""),
    ("10", '"Non"\tmerci'),
]


@pytest.fixture(params=[16, 1 << 20], autouse=True, scope="module")
def _blocks(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("depboot.io.reading.BLOCK_BYTES", request.param)
        yield


def words_of(path, **options):
    table = depboot.read(path, tokenized=True, **{"id_column": "id"} | options).words
    return table["document", "form", "start", "end"].rows() if len(table) else []


def expected(rows):
    found = []
    for id, text in rows:
        end = 0
        for form in text.split():
            end = text.index(form, end) + len(form)
            found.append((id, form, end - len(form), end))
    return found


def delimited(rows, header=("id", "text"), **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows([header, *rows])
    return out.getvalue()


@pytest.fixture
def saved(tmp_path):
    def saved(name, data):
        (path := tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return saved


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("a.csv", delimited(ROWS), {}),
        ("a.CSV", "\ufeff" + delimited(ROWS, delimiter=";"), {}),
        ("a.csv", delimited(ROWS, delimiter=";").encode("cp1252"), {"encoding": "cp1252"}),
        ("a.csv", delimited(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\n").strip(), {}),
        ("a.csv", "sep=|\r\n" + delimited(ROWS, delimiter="|"), {}),
        ("a.csv", "Survey, \r\n,\r\n\r\n" + delimited(ROWS, (" ID", "Text ")) + ",\r\n\r\n", {}),
        ("a.csv", delimited([(*row, "", "") for row in ROWS], ("id", "text", "note")), {}),
        ("a.csv.gz", gzip.compress(delimited(ROWS).encode()), {}),
        ("a.tsv", delimited(ROWS, delimiter="\t"), {}),
        (
            "a.tsv",
            delimited(
                [(1, *row, *"abc") for row in ROWS], ("#", "id", "text", *"abc"), delimiter="\t"
            ),
            {},
        ),
        ("a.txt", delimited(ROWS, delimiter="\t").encode("utf-16"), {"encoding": "utf-16"}),
        ("a.dat", delimited(ROWS, ("x^", "text")), {"format": "csv", "id_column": "x^"}),
        ("a.jsonl", "\n".join(json.dumps({"id": id, "text": text}) for id, text in ROWS), {}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_each_way_of_saving_reads_alike(saved, name, data, options):
    assert words_of(saved(name, data), **options) == expected(ROWS)


CELLS = st.text(st.sampled_from('ab ,;\t"\n|é'), max_size=8)


@settings(max_examples=40)
@given(st.lists(st.tuples(CELLS.filter(bool), CELLS), max_size=5), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(delimited(rows, delimiter=separator).encode())
    assert words_of(path) == expected(rows)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.tsv", [("1", '"Oui," dit-il.'), ("2", '"Non'), ("3", 'merci"')]),
        ("a.tsv", [("1", "Bon"), ("2", '"Non'), ("3", "merci")]),
        ("a.csv", [("1", 'Un disque de 5" neuf'), ("2", "Fin")]),
    ],
)
def test_quotes_that_enclose_nothing_are_text(saved, name, rows):
    separator = "\t" if name == "a.tsv" else ","
    data = "".join(f"{id}{separator}{text}\n" for id, text in [("id", "text"), *rows])
    assert words_of(saved(name, data)) == expected(rows)


def test_one_column_and_old_line_ends(saved):
    path = saved("a.csv", 'text\rUn, deux\r\r"Trois; ""4"""\r')
    assert words_of(path, id_column=None) == expected([(0, "Un, deux"), (2, 'Trois; "4"')])


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: this row does not have the header's 2 fields"),
        ("a.tsv", "id\ttext\n1\ta\nand more\n", "line 3: this row does not have"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,"c\n3,d\n', "line 4: a quote is out of place"),
        ("a.csv", 'id,text,n\n1, "a, b"\n', "line 2: a quote is out of place"),
        ("a.csv", 'id,text\n1,"a "b" c"\n', "line 2: a quote is out of place"),
        ("a.csv", "id,text\n1,a\n2,é\n".encode("cp1252"), "line 3: this is not UTF-8"),
        ("a.txt", "id\ttext\n".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.csv", "id;kind;body\n1;text;a\n", r"--text-column \(found: id, kind, body\)"),
        ("a.csv", "key,text\n1,a\n", r"--id-column \(found: key, text\)"),
        ("a.csv", "id,text,text\n1,a,b\n", "2 columns are called 'text'"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"text": "b"}', "line 2: there is no id column"),
        ("a.txt", "Just prose.", "are for tables"),
        ("a.xlsx", "id,text\n", "not a readable workbook"),
        ("a.parquet", "id,text\n", "not a readable Parquet"),
        ("a.pdf", "%PDF-1.4", "not plain text"),
    ],
)
def test_faults_are_named(saved, name, data, message):
    with pytest.raises(DepbootError, match=f"{name}.*{message}|{message}.*{name}"):
        words_of(saved(name, data))


@pytest.mark.parametrize("data", ["id\ttext\n1\ta\n", "text,n\na,1\n", '{"text": "a"}\n'])
def test_a_table_under_another_name_is_not_taken_for_prose(saved, data):
    with pytest.raises(DepbootError, match="seems to be a table"):
        depboot.read(saved("a.txt", data))
    assert len(depboot.read(saved("a.txt", "Text, as they say, and text, is prose.\n"))) == 1


@pytest.mark.parametrize("ids", [[7, 8], ["007", "8"], [date(2020, 1, 2), None], [1.5, 2.0]])
@pytest.mark.parametrize("suffix", ["parquet", "excel"])
def test_ids_keep_their_type(tmp_path, suffix, ids):
    table = pl.DataFrame({"id": ids, "text": ["a", "b"]})
    getattr(table, f"write_{suffix}")(path := tmp_path / f"a.{suffix.replace('excel', 'xlsx')}")
    found = depboot.read(path, id_column="id").words["document"]
    assert found.to_list() == ids and found.dtype == table["id"].dtype


def test_json_ids_and_missing_texts(saved):
    lines = '{"id": 7, "text": "a \\ud83d"}\n{"id": 8, "text": NaN}\n{"id": 9, "text": null}\n'
    assert words_of(saved("a.jsonl", lines)) == expected([(7, "a ?")])


def test_a_workbook_of_several_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Collected in May")
        first, second, _ = map(book.add_worksheet, ["May", "June", "Blank"])
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=May!$B$9:$B$9"})
        book.add_chartsheet("Chart").set_chart(chart)
        first.write("B2", "Survey")
        for number, row in enumerate([("id", "text"), *ROWS, (11, 1984)], 3):
            first.write_row(number, 1, row)
        for number, row in enumerate([("text", "id"), (None, None), ("Fin", "x")]):
            second.write_row(number, 0, row)
    assert words_of(path) == expected([*ROWS, ("11", "1984"), ("x", "Fin")])
    assert words_of(path, id_column=None)[-1][0] == "June:1"
    assert words_of(path, id_column=None, sheet="June") == [(1, "Fin", 0, 3)]
    with pytest.raises(DepbootError, match=r"no sheet 'July' \(found: Notes, May"):
        words_of(path, sheet="July")
