"""Which columns are cut on, which holds the weights, and the doubts about that choice."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from tabular import classes_of, names_of, reader

from mintree.errors import InputError
from mintree.reading.frames import encode, to_dataset
from mintree.reading.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    return reader(tmp_path)


def test_the_weights_are_no_feature_and_no_class(read):
    data = read("x;kind;w\n1;a;0,5\n;b;9\n3;b;0\n", weights="W", missing="drop")
    assert (names_of(data), classes_of(data), data.weights.tolist()) == (["x"], ["a", "b"], [0.5, 0])


@pytest.mark.parametrize("missing", ["error", "drop", "value"])
@pytest.mark.parametrize("weight", ["-1", "", "NA", "inf", "1e999", "heavy"])
def test_a_bad_weight_is_refused_with_its_line(read, weight, missing):
    with pytest.raises(InputError, match=r"line 3.*: the weight is"):
        read(f"x,w,target\n1,1,a\n2,{weight},b\n", weights="w", missing=missing)


def test_the_rows_that_are_left_need_some_weight(read):
    with pytest.raises(InputError, match="weight is zero"):
        read("x,w,target\n,1,a\n2,0,b\n", weights="w", missing="drop")


def test_the_majority_goes_by_weight(read):
    data = read("x,w,target\n1,1,a\n1,1,a\n1,3,b\n", weights="w", conflicts="majority")
    assert classes_of(data) == ["b"] * 3


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_sample_weight_follows_the_dropped_rows(kind):
    said, dropping = [], ReadOptions(missing="drop")
    data = to_dataset([[1], [None], [3]], [0, 1, 1], dropping, said.append, sample_weight=kind([2, 5, 0.5]))
    assert data.weights.tolist() == [2, 0.5]


@pytest.mark.parametrize(
    ("weights", "message"), [([1, -2], "row 1.*-2"), ([None, 1], "row 0.*missing"), ([1], "for each")]
)
def test_bad_sample_weight(weights, message):
    with pytest.raises(InputError, match=message):
        to_dataset([[1], [2]], [0, 1], sample_weight=weights)


def test_keep_leaves_the_classes_and_the_weights(read):
    content = "a,b,c,w,kind\n1,,3,2,u\n4,oops,6,1,v\n"
    data = read(content, keep=("c,A",), weights="w")
    assert (names_of(data), classes_of(data), data.weights.tolist()) == (["a", "c"], ["u", "v"], [2, 1])
    with pytest.raises(InputError, match="no column 'e' to keep"):
        read(content, keep=("e",))
    with pytest.raises(InputError, match="no column is left"):
        read(content, keep=("kind",))


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array])
def test_sparse_matrices(kind):
    data = to_dataset(kind([[0, 2], [3, 0]]), [0, 1])
    assert data.values.tolist() == encode(kind(data.values), data.features).tolist() == [[0, 2], [3, 0]]
    with pytest.raises(InputError, match="beyond the limit"):
        to_dataset(kind((10**5, 10**4)), np.zeros(10**5))


def test_many_classes_are_in_doubt_unless_their_column_is_named(read):
    content = "x,town\n" + "".join(f"{n % 7},t{n % 60}\n" for n in range(300))
    with pytest.raises(InputError, match="'town' has 60 values in 300 rows"):
        read(content)
    assert len(read(content, target="town").classes) == 60


def with_first_column(name, cells):
    return f"{name},v,target\n" + "".join(f"{cell},{n % 3},{n % 2}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("id", [17, 4, 99]),
        ("CustomerID", [n * 37 % 101 for n in range(25)]),
        ("Order #", range(100, 106)),
        ("patient", [n * 7 % 25 for n in range(25)]),
        ("Name", ["Ash", "Elm", "Fir", "Oak"]),
    ],
)
def test_an_identifier_is_left_out_unless_it_is_kept(read, name, cells):
    assert names_of(read(with_first_column(name, cells))) == ["v"]
    assert f"{name!r} looks like an identifier" in read.remarks
    assert names_of(read(with_first_column(name, cells), keep=(name, "v"))) == [name, "v"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("serial", [7, *range(2, 70, 6)]),
        ("CustomerNumber", range(90000, 10000, -5003)),
        ("lfd", range(12)),
        ("X", range(1, 13)),
    ],
)
def test_a_column_that_may_be_an_identifier_is_in_doubt(read, name, cells):
    with pytest.raises(InputError, match=rf"(?s)may be an identifier.*--drop {name}$"):
        read(with_first_column(name, cells))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", range(25)),
        ("age", range(20, 45)),
        ("uric_acid", range(300, 312)),
        ("acid", [n * 37 % 101 for n in range(25)]),
        ("id", [n + 0.5 for n in range(25)]),
        ("D#2", [5, 1, 6, 2, 7, 3]),
        ("group_id", [1, 2, 3] * 8),
    ],
)
def test_a_feature_is_no_identifier(read, name, cells):
    assert names_of(read(with_first_column(name, cells))) == [name, "v"]
