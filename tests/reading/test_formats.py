"""ARFF, LIBSVM, and the headers of R and Orange, in the spellings that public files have."""

from datetime import UTC, datetime

import pytest
from tabular import classes_of, names_of, reader

from mintree.errors import InputError

HEADER = """% Days
@relation 'some days'
@attribute 'the sky' {clear,'light rain'}
@attribute degrees numeric
@attribute walk {1,0}
@data
"""
ROWS = "clear,20.5,1\n'light rain',0,0\n"
SPELLINGS = {
    "plain": HEADER + ROWS,
    "capitals and tabs": HEADER.replace("@attribute ", "\t@ATTRIBUTE\t").replace(" numeric", "\tREAL") + ROWS,
    "double quotes": (HEADER + ROWS).replace("'", '"'),
    "stray spaces": (HEADER + ROWS).replace(",", " ,\t").replace("{", "{ ").replace("\n", " \n\n"),
    "spaces part the cells": (HEADER + ROWS).replace(",", " "),
    "no quotes around a space": (HEADER + ROWS).replace("'light rain'", "light rain"),
    "comments": (HEADER + ROWS).replace("\n", " % it's so, isn't it\n"),
    "commas at the end": HEADER + ROWS.replace("\n", ",\n"),
    "integer with a range": HEADER.replace("numeric", "integer [0, 30]") + ROWS,
    "values on two lines": HEADER.replace("{clear,", "{clear,\n").replace("walk {", "walk{") + ROWS,
    "string": HEADER.replace("{clear,'light rain'}", "string") + ROWS,
    "sparse": HEADER + "{1 20.5}\n{ 0 'light rain' , 2 0 }\n",
    "sparse and dense": HEADER + "{1 20.5}\n'light rain',0,0\n",
    "windows": ("% caf\xe9\n" + HEADER + ROWS).replace("\n", "\r\n").encode("latin-1"),
    "byte order mark": (HEADER + ROWS).encode("utf-8-sig"),
    "relational": HEADER.replace(
        "@attribute walk", "@attribute b relational\n@attribute f real\n@end b\n@attribute walk"
    )
    + "clear,20.5,'1\\n2',1\n'light rain',0,\"3\",0\n",
}


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def arff(kind, *cells):
    rows = "".join(f"{cell},{'ab'[n % 2]}\n" for n, cell in enumerate(cells))
    return f"@relation r\n@attribute x {kind}\n@attribute y {{a,b}}\n@data\n{rows}"


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_of_arff(read, spelling):
    data = read(SPELLINGS[spelling])
    assert (names_of(data), classes_of(data), data.weights) == (["the sky", "degrees"], [1, 0], None)
    assert [feature.category for feature in data.features] == ["clear", "light rain", None]
    assert data.values.tolist() == [[1, 0, 20.5], [0, 1, 0]]
    assert ("Left out 'b'" in read.remarks) == (spelling == "relational")


def test_nominal_values_are_neither_numbers_nor_missing(read):
    cells = ["007", "7", "7.0", "NA", "' 7'", "'?'", r"'it\'s 5\%'", "<10%", r"'a\d'"]
    data = read(arff("{" + ",".join(cells) + "}", *cells, "?"), missing="value")
    expected = {"007", "7", "7.0", "NA", " 7", "?", "it's 5%", "<10%", r"a\d", ""}
    assert {feature.category for feature in data.features} == expected


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        ("date", "2024-03-15T13:05:00"),
        ("DATE \"yyyy-MM-dd'T'HH:mm:ssZ\"", "2024-03-15T14:05:00+0100"),
        ("date 'dd.MM.yy h:mm a'", "'15.03.24 1:05 PM'"),
        ("date 'yy-MM-dd HH:mm z'", "'24-03-15 13:05 GMT'"),
        ("date yyyyMMddHHmm", "202403151305"),
    ],
)
def test_arff_dates(read, kind, cell):
    data = read(arff(kind, cell, "?"), missing="drop")
    assert data.values.tolist() == [[datetime(2024, 3, 15, 13, 5, tzinfo=UTC).timestamp()]]


def test_arff_weights(read):
    content = HEADER + "clear,1,1, {2.5}\nclear,2,0\n{1 3},{0}\n"
    assert (read(content).weights.tolist(), names_of(read(content))) == ([2.5, 1, 0], ["the sky", "degrees"])
    assert read(content, drop=("instance weight",)).weights is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no rows"),
        (HEADER.replace("@data", ""), "no line @data"),
        (HEADER.replace("numeric", "blob") + ROWS, "line 4"),
        (HEADER + ROWS + "\nfog,1,1\n", "line 10: 'fog' is not among"),
        (HEADER + ROWS + "clear,1\n", "line 9 does not hold"),
        (HEADER + "{7 1}\n", "line 7"),
        (HEADER + ROWS + "clear,warm,1\n", "line 9, column 'degrees': 'warm' is not a number"),
        (HEADER + ROWS + "clear,?,1\n", "line 9.*--missing"),
        (arff("integer", 2**53, 2**53 + 1), "too many digits"),
        (arff("date yyyy", 2024, "soon"), "line 6, 'soon' is no date"),
        ("1 1:2\n0 2:1\n1 2:x\n", "line 3 is not one class"),
        ("1 2:2 1:1\n", "sorted"),
        ("1 999999999:2\n", "beyond the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_broken_files(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_libsvm(read):
    data = read("# two\r\n2 qid:1 0:.5\t2:1e1 # first\r\n\r\n-1\r\n")
    assert (names_of(data), data.values.tolist()) == (["x0", "x1", "x2"], [[0.5, 0, 10], [0, 0, 0]])
    assert (classes_of(data), data.lines.tolist()) == ([2, -1], [2, 4])


@pytest.mark.parametrize("gap", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("row_names", [("3", "8", "9"), ("Fiat 128", "Valiant", "Volvo")])
def test_row_names_as_r_writes_them(read, gap, row_names):
    rows = [["mpg", "kind"], *([name, n + 0.5, "ab"[n % 2]] for n, name in enumerate(row_names))]
    data = read(
        "".join(gap.join(f'"{c}"' if isinstance(c, str) else str(c) for c in row) + "\n" for row in rows)
    )
    assert (names_of(data), data.values.tolist()) == (["mpg"], [[0.5], [1.5], [2.5]])


@pytest.mark.parametrize(
    "header",
    ["kind\tzip\tx\tname\nd\tdiscrete\tc\tstring\nclass\t\t\tmeta\n", "cD#kind\tD#zip\tC#x\tmS#name\n"],
)
def test_the_roles_in_orange_s_header(read, header):
    data = read(header + "a\t10\t1\tAnn\nb\t20\t2\tBob\n")
    assert [(f.column, f.category) for f in data.features] == [("zip", "10"), ("zip", "20"), ("x", None)]
    assert classes_of(data) == ["a", "b"] and "Left out 'name'" in read.remarks


def test_letters_are_not_orange_s_header(read):
    assert len(read("cap\ttarget\nc\td\nm\tw\nc\tw\n")) == 3


def test_a_table_of_words_says_what_it_does_with_its_first_row(read):
    read("green,tiny,maybe\n" + "red,big,yes\nblue,small,no\n" * 2)
    assert "line 1 is taken for the column names; if it is data, give --header 0" in read.remarks


def test_a_second_table_is_not_absorbed(read):
    first = "colour,target\nred,yes\nblue,no\nred,yes\n"
    with pytest.raises(InputError, match="line 6 seems to begin a second table"):
        read(first + "\nshape,count\nround,few\nflat,many\n")
    assert len(read(first + "\ngreen,no\nred,yes\n")) == 5


def test_comments_among_words(read):
    content = 'colour,target\nred,yes\n# new day, new luck\n"a\n# b",no\nblue,no\n'
    with pytest.raises(InputError, match=r"line 3.*--comment"):
        read(content)
    assert (len(read(content, comment="#")), len(read(content, comment="none"))) == (3, 4)
    assert names_of(read("# a b\n1 0\n2 1\n", comment="#", header=1)) == ["a"]


@pytest.mark.parametrize(
    "header",
    ["a,b,kind\nkg,m,\n", "Title\na,b,kind\nkg,m,-\n", "Sizes,,\na,b,kind\n", "Sizes,,Result\na,b,kind\n"],
)
def test_headers_of_two_lines(read, header):
    data = read(header + "1,2,u\n3,4,v\n5,6,u\n", header_rows=2)
    assert (names_of(data), data.values[:, 0].tolist()) == (["a", "b"], [1, 3, 5])


def test_a_line_of_dashes_for_units(read):
    with pytest.raises(InputError, match="--header-rows 2"):
        read("a,b,target\n-,-,\n1,2,u\n3,4,v\n")


def test_quotes_as_plain_text(read):
    content = 'size,target\n"5,a\n6,b\n'
    with pytest.raises(InputError, match="--quote none"):
        read(content)
    assert len(read(content, quote="none", categorical=("size",))) == 2
