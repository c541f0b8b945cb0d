"""Where a table may mean two things, a message says so. A clean one gets none."""

import warnings

import numpy as np
import pandas as pd
import pytest
from tabular import reader

from mintree.errors import InputError
from mintree.reading.frames import encode, to_dataset


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def table(cells):
    return "x,target\n" + "".join(f"{cell},{n % 2}\n" for n, cell in enumerate(cells.split()))


def test_clean_frames_raise_no_warning():
    frame = pd.DataFrame(
        {
            "rising": np.arange(24) * 5,
            "day": ["2024-01-31", "2024-02-01"] * 12,
            "opened": ["7:50", "13:00"] * 12,
            "stamp": pd.date_range("2024", periods=24, tz="Europe/Paris"),
            "band": pd.cut(np.arange(24), 8),
            "word": ["None", "some"] * 12,
            "truth": [True, False] * 12,
        }
    )
    with warnings.catch_warnings(action="error"):
        for X in (frame, np.arange(48).reshape(-1, 2)):
            data = to_dataset(X, [0, 1] * 12)
            assert np.array_equal(encode(X, data.features), data.values)


@pytest.mark.parametrize("cells", ["15/03/24", "15.03.24", "24/03/15 23/05/15", "15/03/24 28/03/24 02/12/23"])
def test_short_dates_ask_for_their_order(read, cells):
    with pytest.raises(InputError, match="--dates dmy or --dates ymd"):
        read(table(cells))


def test_codes_stay_apart_among_fractions(read):
    assert [feature.category for feature in read(table("007 7 7.5")).features] == ["007", "7", "7.5"]


@pytest.mark.parametrize("top", ["shape,size,y\n", "Table 2,,\nshape,taste,z\n"])
def test_a_second_table_with_a_title_or_some_of_the_same_names(read, top):
    with pytest.raises(InputError, match="second table"):
        read(
            f"colour,size,y\nred,big,yes\nblue,small,no\n\n{top}round,big,yes\nflat,small,no\n",
            missing="value",
        )


def test_an_arff_class_that_comes_first(read):
    content = "@relation r\n@attribute %s {a,b}\n@attribute w numeric\n@data\n{1 1}\n{0 b}\n"
    for name in ("@@class@@", "class-att"):
        assert read(content % name).classes == ("a", "b")
    with pytest.raises(InputError, match="--target w or --target Type"):
        read(content % "Type")


def test_an_arff_day_may_have_a_time(read):
    data = read(
        "@relation r\n@attribute d date yyyy-MM-dd\n@attribute y {a}\n@data\n'1970-01-02 00:01:00',a\n"
    )
    assert data.values.tolist() == [[86_460]]


def test_libsvm_rows_of_several_classes_are_refused(read):
    with pytest.raises(InputError, match="line 1 is not one class"):
        read("1,2 1:1\n2 2:1\n3,1 1:4\n")
