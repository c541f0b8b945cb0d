"""One table, saved in each of the ways that people save it."""

import gzip
import io
import sys
from datetime import datetime

import pandas as pd
import pytest
from tabular import classes_of, names_of, reader, workbook

from mintree.benchmarks.sources import load
from mintree.data import limits
from mintree.errors import InputError

CLEAN = """income,colour,joined,target
1250.5,green,2024-01-15,yes
980,café,2023-11-02,no
-23000.75,green,2022-03-28,yes
1500,café,2024-02-01,no
"""
DAY = 86_400
VALUES = [
    [1250.5, 0, 1, 19737 * DAY],
    [980, 1, 0, 19663 * DAY],
    [-23000.75, 0, 1, 19079 * DAY],
    [1500, 1, 0, 19754 * DAY],
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def frame():
    return pd.read_csv(io.StringIO(CLEAN), parse_dates=["joined"])


ROWS = [list(frame()), *frame().astype(object).to_numpy().tolist()]
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": GERMAN,
    "decimal commas among spaces": GERMAN.replace(";", " "),
    "thousands points": GERMAN.replace("1250", "1.250").replace("23000", "23.000").replace("1500", "1.500"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"').replace("1500", '"1,500"'),
    "thousands spaces": GERMAN.replace("1250", "1\N{NO-BREAK SPACE}250").replace("23000", "23 000"),
    "currency": CLEAN.replace("980", "$980").replace("-23000.75", '"($23,000.75)"'),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "titles": "Members of the club\nExported, by hand\n\n" + CLEAN,
    "padded titles": "Members;;;\nAs of;2024-03-01;;\n;;;\n" + GERMAN,
    "notes": CLEAN + "\nSource: the club\n\n* as of May\n",
    "padded notes": GERMAN + ";;;\nSource: the club, 2024;;;\n",
    "xlsx with a note below": workbook(data=[*ROWS, [], [None, "Source: the club"]]),
    "delimiter hint": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "spaces around cells": CLEAN.replace(",", " ,  "),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("980", HEADER + "\n980"),
    "target first": frame()[["target", "income", "colour", "joined"]]
    .to_csv(index=False)
    .replace("target", "TARGET"),
    "index": frame().to_csv(),
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook(data=ROWS),
    "xlsx with notes": workbook(notes=[["Read me"]], data=[["Members"], [], *([None, *row] for row in ROWS)]),
    "parquet": frame().to_parquet(),
    "parquet with an index": frame().set_axis([7, 3, 9, 1]).to_parquet(),
    "parquet with a named index": frame().set_index("income").to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(read, form):
    data = read(FORMS[form])
    assert (names_of(data), data.values.tolist()) == (["income", "colour", "joined"], VALUES)
    assert [feature.category for feature in data.features] == [None, "café", "green", None]
    assert classes_of(data) == ["yes", "no", "yes", "no"]
    assert "warning" not in read.remarks


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_short_files_with_an_accent_or_two(read, encoding):
    for word in ["à", "été", "Zürich", "São", "Åre", "Straße", "señor", "œuf", "°", "µm", "a€", "£", "“a”"]:
        for lines in ("x,target\n1,{0}\n2,b\n", "m\tn\n1\t{0}\n22\tb"):
            assert classes_of(read(lines.format(word).encode(encoding))) == [word, "b"]


@pytest.mark.parametrize("body", [BODY, "Members\n" + BODY, GERMAN.split("\n", 1)[1]])
def test_no_header(read, body):
    data = read(body)
    assert (names_of(data), data.values.tolist()) == (["x0", "x1", "x2"], VALUES)
    assert "holds data" in read.remarks


def test_a_first_row_with_gaps_is_no_title(read):
    assert len(read(",2,a\n3,4,b\n5,6,a\n7,8,b\n", missing="value")) == 4


def test_words_alone(read):
    rows = "red,big,yes\nblue,big,no\nred,small,yes\nblue,small,no\n"
    assert (len(read(rows, target="x2")), len(read("colour,size,ripe\n" + rows))) == (4, 4)


def test_a_note_is_no_class(read):
    assert read("target,x\na,1\nb,2\n,\nSource: us,\n", missing="value").classes == ("a", "b")
    assert "Skipped 1 note below the table, from line 5" in read.remarks


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS["gzip"])))
    assert load("-").values.tolist() == VALUES


def test_lines_count_titles_gaps_and_line_breaks(read):
    assert read('Title\n\nx,note,target\n1,"a\nb",0\n\n2,c,1\n').lines.tolist() == [4, 7]


def test_stored_numbers_ignore_the_decimal_mark_of_text_cells(read):
    data = read(
        workbook(data=[["x", "when", "target"], [1.234, datetime(1970, 1, 2), 0], ["1,5", "1970-01-03", 1]])
    )
    assert data.values.tolist() == [[1.234, DAY], [1.5, 2 * DAY]]


@pytest.mark.parametrize(
    ("content", "message", "options", "first_row"),
    [
        ("x;target\n1.200;0\n950;1\n", "line 2, column 'x'.*--decimal", {"decimal": "comma"}, [1200]),
        ("x\ttarget\n1,200\t0\n3,400\t1\n", "--decimal", {"decimal": "comma"}, [1.2]),
        ("x\ttarget\n1.200\t0\n950\t1\n", "--decimal", {"decimal": "point"}, [1.2]),
        ("x,target\n01/02/1970,0\n03/04/1970,1\n", "line 2.*--dates dmy", {"dates": "mdy"}, [DAY]),
        ("2019,2020,kind\n5,6,0\n7,8,1\n", "--header 1", {"header": 1}, [5, 6]),
        ("0,1,2\n5,6,0\n7,8,1\n", "--header 0", {"header": 0}, [0, 1]),
        ("oops,a\n1,b\n2,a\n", "--header", {"header": 1}, [1]),
        ("Made by,Ann\nx,target\n1,a\n2,b\n", "--header", {"header": 2}, [1]),
        ("Survey,2024\ncolour,kind\n" + "red,a\nblue,b\n" * 2, "line 1 or 2", {"header": 2}, [0, 1]),
        ("x:target\n1:0\n2:1\n", "--delimiter", {"delimiter": ":"}, [1]),
        ("x,y,\n1,5,0\n2,6,1\n", "--target", {"target": "x2"}, [1, 5]),
        ("x,target\n1,あ\n2,、\n".encode("shift_jis"), "--encoding", {"encoding": "shift_jis"}, [1]),
        (workbook(a=ROWS, b=[["x", "y"], [4, 0]]), "'a', 'b'.*--sheet", {"sheet": "b"}, [4]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_doubt_names_the_flag_that_settles_it(read, content, message, options, first_row):
    with pytest.raises(InputError, match=message):
        read(content)
    assert read(content, **options).values[0].tolist() == first_row


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (CLEAN + "12,green\n", "line 6 has 2 cells"),
        ("x,target\n1,5,a\n2,5,b\n", "line 2 has 3 cells"),
        ("name,x,target\nLee, Ann,1,a\nRoe, Bob,2,b\n", "line 2 has 4 cells"),
        ('x,target\n1,a\n2,"b\n3,a\n', "line 3 has a quote"),
        ('x\tnote\ttarget\n1\tu\ta\n2\t"\ta\n3\t"\tb\n4\tv\tb\n', "line 3 has a quote"),
        (CLEAN + "\n12\n", "line 7 has 1 cell"),
        (CLEAN + "\nMore\n" + BODY, "line 7 has 1 cell"),
        ("x,target,target\n1,2,3\n", "could be any"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "old or encrypted"),
        (FORMS["gzip"][:-12], "damaged"),
        (FORMS["xlsx"][:900], "damaged"),
        (FORMS["parquet"][:200], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("form", ["clean", "gzip", "xlsx", "parquet"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_limits(read, monkeypatch, form, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="beyond the limit"):
        read(FORMS[form])


def test_the_size_limit_is_on_the_unpacked_file(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="unpacked"):
        read(gzip.compress((HEADER + "\n" + BODY * 100).encode()))
