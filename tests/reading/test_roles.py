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


def test_too_many_classes_are_pointed_out(read):
    read("x,town\n" + "".join(f"{n % 7},t{n % 60}\n" for n in range(300)), target="town")
    assert "warning: the class column 'town' has 60 values in 300 rows" in read.remarks
    with pytest.warns(UserWarning, match="wrong one; check what y holds"):
        to_dataset([[n % 7] for n in range(20)], list("abcdefghijklmnopqrst"))


@pytest.mark.parametrize(
    ("name", "cells", "is_identifier"),
    [
        ("x", [n * n + 1000 for n in range(25)], True),
        ("serial", [7, *range(2, 70, 5)], True),
        ("x", [n * 37 % 101 for n in range(25)], False),
        ("x", [n + 0.5 for n in range(25)], False),
    ],
)
def test_identifiers(read, name, cells, is_identifier):
    read(f"{name},target\n" + "".join(f"{cell},{n % 2}\n" for n, cell in enumerate(cells)))
    assert ("an identifier" in read.remarks) == is_identifier
