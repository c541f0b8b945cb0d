"""What the cells of a column come to mean."""

import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from tabular import classes_of, names_of, reader

from mintree.benchmarks.sources import ReadOptions, load
from mintree.data.dataset import EDGE
from mintree.errors import InputError
from mintree.reading.frames import encode, to_dataset


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return reader(tmp_path_factory.mktemp("columns"))


def table(*cells, delimiter=";"):
    return f"x{delimiter}target\n" + "".join(f"{cell}{delimiter}{n % 2}\n" for n, cell in enumerate(cells))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_floats_keep_every_digit(read, numbers):
    assert read(table(*numbers, delimiter=",")).values[:, 0].tolist() == numbers


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=4),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_grouped_numbers(read, cents, signs):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", signs)) for amount in cents]
    assert read(table(*cells)).values[:, 0].tolist() == [amount / 100 for amount in cents]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234.567", "1.200"], [1234567, 1200]),
        (["0,125", "1,200"], [0.125, 1.2]),
        (["12,34,567", "5"], [1234567, 5]),
        (["12.5%", "7 %", "0"], [0.125, 0.07, 0]),
        (["\N{MINUS SIGN}3,5 €", "1,5E+3 €"], [-3.5, 1500]),
        (["9007199254740992", "9007199254740994"], [2**53, 2**53 + 2]),
    ],
)
def test_written_numbers(read, cells, numbers):
    assert read(table(*cells)).values[:, 0].tolist() == numbers


def test_other_columns_show_the_decimal_mark(read):
    assert read("a;b;target\n1.200;0,5;0\n950;2;1\n").values.tolist() == [[1200, 0.5], [950, 2]]
    assert "thousands separator" in read.remarks


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-15", ()),
        ("2024/3/15", ()),
        ("15/03/2024", ()),
        ("3/15/24", ()),
        ("15.03.2024", ()),
        ("15-Mar-24", ()),
        ("Friday, March 15th, 2024", ()),
        ("3/15/2024 1:05 PM", (13, 5)),
        ("3/15/2024 12:05 AM", (0, 5)),
        ("2024-03-15T10:00:01.5+02:00", (8, 0, 1, 500_000)),
    ],
)
def test_dates(read, cell, moment):
    data = read(table(cell))
    assert data.features[0].kind == "date"
    assert data.values[0, 0] == datetime(2024, 3, 15, *moment, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "three", "4"], "line 4, column 'x': 'three' is not a number"),
        (["abc", "2", "3"], "line 2, column 'x': 'abc' is not a number"),
        (["1.5", "2.5", "3,5"], "line 4.*decimal point"),
        (["2024-01-01", "2024-01-02", "soon"], "line 4.*not a date"),
        (["2024-01-01", "2024-02-30"], "line 3.*not a date"),
        (["13/01/2024", "01/13/2024"], "not a date"),
        (["59:30", "1:02:03"], "line 2.*hours or minutes"),
        (["$5", "€6"], "another unit"),
        (["5%", "6"], "another unit"),
        (["9007199254740992", "9007199254740993"], "line 3.*too many digits"),
        (["1", "", "3"], "line 3, column 'x': the value is missing"),
        (["1", "-", "3"], "line 3.*missing"),
        (["a", "NA"], "line 3.*missing.*--categorical"),
        (["1", "-inf"], "line 3.*infinite"),
        (["1", "1e999"], "line 3.*infinite"),
    ],
)
def test_cells_that_stop_the_reading(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(table(*cells))


def test_spellings_that_look_the_same_are_one_category(read):
    data = read(table("thé vert", "the\N{COMBINING ACUTE ACCENT}\N{NO-BREAK SPACE}vert"))
    assert [feature.category for feature in data.features] == ["thé vert"]


def test_missing_rows_dropped(read):
    data = read("x,c,target\n1,a,0\n,b,1\ninf,a,0\n4,?,1\n5,c,1\n", missing="drop")
    assert (data.lines.tolist(), data.values.tolist()) == ([2, 6], [[1, 1, 0], [5, 0, 1]])
    assert "Dropped 3 rows" in read.remarks


def test_missing_as_a_value_can_go_either_way(read):
    data = read("x,c,target\n1,a,0\nNA,,1\n2,a,\n", missing="value")
    assert data.values.tolist() == [[1, 1, 1, 0], [-EDGE, EDGE, 0, 1]]
    assert "Dropped 1 row with a missing value in 'target'" in read.remarks


def test_categorical_and_drop(read):
    data = read(
        'zip,"a,b",c,d,target\n10,1,1,NA,0\n2.0,2,2,EU,1\n', categorical=("ZIP,d",), drop=("a,b", "c")
    )
    assert [(f.column, f.category) for f in data.features] == [
        ("zip", "10"),
        ("zip", "2"),
        ("d", "EU"),
        ("d", "NA"),
    ]
    with pytest.raises(InputError, match="no column 'e' to drop; the columns are 'x', 'target'"):
        read(table(1, 2), drop=("e",))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["10", "2", "2.0"], [10, 2, 2]),
        (["0.5", "1.5", "0.5"], [0.5, 1.5, 0.5]),
        (["01", "1", "2"], ["01", "1", "2"]),
        (["0.5", "0.50", "2.0", "2"], [0.5, 0.5, 2, 2]),
        (["0.5", ".5", "+0.5", "1"], [0.5, 0.5, 0.5, 1]),
        (["1E2", "10E1", "1"], [100, 100, 1]),
        (["1.10", "1.20"], [1.1, 1.2]),
        (["+1", "1", "-0.0", "0"], [1, 1, 0, 0]),
        (["+", "-", "None"], ["+", "-", "None"]),
        (["9007199254740993", "9007199254740992", "7"], [2**53 + 1, 2**53, 7]),
    ],
)
def test_class_labels(read, cells, labels):
    found = classes_of(read("x,target\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))))
    assert list(map(repr, found)) == list(map(repr, labels))


def test_classes_that_are_kept_as_text_may_still_be_missing(read):
    assert classes_of(read("x,target\n1,1.1\n2,NA\n3,1.10\n", missing="drop", categorical=("target",))) == [
        "1.1",
        "1.10",
    ]


@pytest.mark.parametrize("step", [0.37, 1000])
def test_continuous_classes(read, step):
    content = "x,price\n" + "".join(f"{n % 7},{n * step}\n" for n in range(40))
    with pytest.raises(InputError, match="'price' looks continuous"):
        read(content)
    assert len(read(content, categorical=("price",)).classes) == 40


def test_a_repeated_name_is_numbered(read):
    assert names_of(read("x,x,target\n1,2,a\n3,4,b\n")) == ["x", "x.1"]
    assert "is called 'x.1'" in read.remarks


def test_summary(read):
    read(",x,c,d,kind\n0,1,u,2024-01-01,a\n1,2,v,2024-01-02,b\n")
    for part in (
        "index column",
        "2 rows and 4 columns",
        "numbers: 'x'",
        "dates: 'd'",
        "'c' (2)",
        "'a' (1), 'b' (1)",
    ):
        assert part in read.remarks


def test_conflicts(read):
    content = "x,target\n1,a\n1,b\n1,b\n2,a\n"
    assert classes_of(read(content)) == list("abba")
    assert classes_of(read(content, conflicts="majority")) == list("bbba")
    assert "Overruled 1 row by the majority of their equals: line 2" in read.remarks


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_bundled_sets_are_those_of_scikit_learn(name):
    data, theirs = load(name), getattr(datasets, f"load_{name}")()
    assert np.array_equal(data.values, theirs.data)
    assert names_of(data) == list(theirs.feature_names)
    assert classes_of(data) == theirs.target_names[theirs.target].tolist()


def test_plain_tables_need_no_heavy_library(tmp_path):
    (path := tmp_path / "plain.csv").write_text(table(1, 2))
    script = f"import sys; from mintree.benchmarks.sources import load; load({str(path)!r})"
    script += "; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "sklearn", "pyarrow", "matplotlib"} & set(loaded.split())


def test_benchmark_sources(pmlb_folder):
    whole, less = load("thesis:cleve/20/3"), load("thesis:cleve/20/3", ReadOptions(drop=("Age",)))
    assert (len(whole), len(load("pmlb:cleve"))) == (60, 303)
    assert names_of(less) == names_of(whole)[1:]
    assert np.array_equal(less.values, whole.values[:, list(map(whole.features.index, less.features))])


def test_a_frame_is_read_like_its_file(read):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int64"),
            "c": ["red", "blue", None],
            "d": pd.to_datetime(["2024-01-01", None, "2023-05-06"]),
            "b": [True, False, True],
            "k": pd.Categorical([3, 1, 3]),
        }
    )
    data = to_dataset(frame, ["u", "v", "u"], ReadOptions(missing="value"))
    saved = read(
        frame.assign(target=["u", "v", "u"]).to_csv(index=False), missing="value", categorical=("k",)
    )
    assert (data.features, data.values.tolist()) == (saved.features, saved.values.tolist())
    assert np.array_equal(encode(frame.iloc[:, ::-1], data.features), data.values)


def test_dropped_rows_keep_their_numbers():
    with pytest.warns(UserWarning, match="Dropped 1 row"):
        data = to_dataset([[None], [1], [2]], [0, 1, 0], ReadOptions(missing="drop"))
    assert data.name_rows([0, 1]) == "rows 1 and 2"


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.array([[2**53], [2**53 + 1]]), [0, 1], "too many digits"),
        ([[2**53, 0.5], [2**53 + 1, 0.5]], [0, 1], "too many digits"),
        ([[1.0], [np.nan]], [0, 1], "row 1, column 'x0'"),
        (np.ma.masked_equal([[1], [2]], 2), [0, 1], "missing"),
        ([[1], [2]], [0, None], "row 1, column 'y'"),
        ([[1], [2]], [0], "one class for each"),
        ([[1], [2]], [0, "a"], "mixes"),
        ([[1], [2, 3]], [0, 1], "equal length"),
        ([[1], [2], [3]], [0.1, 0.2, 0.3], "continuous"),
    ],
)
def test_bad_arrays(X, y, message):
    with pytest.raises(InputError, match=message):
        to_dataset(X, y)


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ([1, None, 3], "missing='value'"),
        ([None, None, None], "leave the column out"),
        ([1, "two", 3], "categorical="),
        (["1,200", "5", "6"], "could be 1200 or 1.200; convert the column to numbers"),
        (["01/02/2024"] * 3, "to_datetime"),
    ],
)
def test_advice_in_python_names_no_flag(cells, advice):
    with pytest.raises(InputError, match=advice) as raised:
        to_dataset([[cell] for cell in cells], [0, 1, 0])
    assert "--" not in str(raised.value)


def test_warnings_and_predictions_in_python_name_no_flag():
    with pytest.warns(UserWarning, match="identifier.*leave the column out of X$"):
        data = to_dataset(pd.DataFrame({"id": [4, 9, 7]}), [0, 1, 0])
    with pytest.raises(InputError, match=r"missing values there; leave out such rows$"):
        encode([[None]], data.features)


def test_decimals_need_no_decimal_mark():
    assert to_dataset([[Decimal("1.200")], [Decimal(5)]], [0, 1]).values.tolist() == [[1.2], [5]]
