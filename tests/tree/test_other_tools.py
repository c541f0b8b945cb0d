"""A tree in SQLite and in scikit-learn must classify as it does itself."""

import pickle
import random
import sqlite3
from contextlib import closing
from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, export_text
from tree.test_exports import NAMES, random_case, random_tree
from tree.test_storage import chain

import mintree
from mintree.data.dataset import Dataset, Feature
from mintree.data.generators import hidden_tree
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.reading.frames import to_dataset
from mintree.reading.options import ReadOptions
from mintree.solving.greedy import greedy_tree
from mintree.tree.rank_tree import RankTree
from mintree.tree.shares import importances
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Cut, Leaf, Tree


def in_sqlite(tree, names, rows):
    """The columns have no types, so SQLite converts nothing."""
    columns = ", ".join('"' + name.replace('"', '""') + '"' for name in names)
    cells = [[str(cell) if isinstance(cell, datetime | time) else cell for cell in row] for row in rows]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({columns})")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", cells)
        return [label for (label,) in database.execute(f"SELECT {tree.to_sql()} FROM t ORDER BY rowid")]


def mixed_case(seed):
    chance = random.Random(seed)
    choices = {
        "it's": [-1.9, 0.1, 2.45, 3.0, None],
        "code": [1, 2, 30, None],
        "grade": ["low", "o'k", "high", None],
        "opens": [time(0), time(9, 30), time(9, 30, 1), time(23), None],
        "day": [datetime(2024, 1, day) for day in (1, 2, 9)],
        "who": ["'); DROP TABLE t; --", *NAMES[:4]],
    }
    rows = [[values[n % len(values)] for values in choices.values()] for n in range(5)]
    rows += [[chance.choice(values) for values in choices.values()] for _ in range(200)]
    frame = pd.DataFrame(rows, columns=list(choices))
    frame["grade"] = pd.Categorical(frame["grade"], choices["grade"][:3], ordered=True)
    y = [chance.choice(["a'b", "c", "d"]) for _ in range(40)]
    data = to_dataset(frame[:40], y, ReadOptions(missing="value", categorical=("code",)))
    assert {feature.kind for feature in data.features} == {"number", "category", "ordered", "time", "date"}
    return random_tree(data, 25, chance), frame, rows


@pytest.mark.parametrize("seed", range(20))
def test_sql_with_awkward_names_and_values(seed):
    tree, names, rows = random_case(seed)
    assert in_sqlite(tree, names, rows) == tree.predict(pd.DataFrame(rows, columns=names)).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_every_kind_of_column(seed):
    tree, frame, rows = mixed_case(seed)
    expected = tree.predict(frame).tolist()
    assert in_sqlite(tree, frame.columns, rows) == expected
    model = pickle.loads(pickle.dumps(tree.to_sklearn(frame)))
    assert model.predict(tree.encode(frame)).tolist() == expected


def test_sql_takes_each_spelling_of_a_code_a_truth_and_a_day():
    coded = mintree.solve([["1"], ["2"], ["3"]], [0, 1, 0], categorical="x0").tree
    assert in_sqlite(coded, ["x0"], [[2], [2.0], ["2"], [3], [20]]) == [1, 1, 1, 0, 0]
    truths = mintree.solve([["True"], ["False"]], [True, False], categorical="x0").tree
    assert in_sqlite(truths, ["x0"], [[True], ["TRUE"], [False], ["False"]]) == [1, 1, 0, 0]
    days = mintree.solve(pd.DataFrame({"x0": [datetime(2024, 1, 1), datetime(2024, 1, 2)]}), [0, 1]).tree
    written = [f"2024-01-01{end}" for end in ("", " 00:00:00", " 00:00:00.000000", " 00:00:01")]
    assert in_sqlite(days, ["x0"], [[day] for day in written]) == [0, 0, 0, 1]


def test_sql_gives_null_where_predict_stops():
    assert in_sqlite(chain(1), ["x0"], [[None], [1]]) == [None, 1]
    tree = Tree(chain(1).nodes, (Feature("x0", "ordered", levels=("low", "high")),), (0, 1))
    assert in_sqlite(tree, ["x0"], [["low"], ["high"], ["other"], [""], [None]]) == [0, 1, None, None, None]


def test_sqlite_takes_a_deep_tree_and_a_bushy_one():
    assert in_sqlite(chain(5000), ["x0"], [[0], [4321], [5000]]) == [0, 1, 0]
    bushy = Tree((*balanced(10),), (Feature("x0"),), (0, 1))
    assert in_sqlite(bushy, ["x0"], [[x] for x in range(1024)]) == [0, 1] * 512


def balanced(depth, first=0, position=0):
    if not depth:
        yield Leaf(first % 2, (1, 1))
        return
    half = 2 ** (depth - 1)
    yield Cut(0, first + half - 0.5, position + 1, position + 2 * half)
    yield from balanced(depth - 1, first, position + 1)
    yield from balanced(depth - 1, first + half, position + 2 * half)


def test_what_sql_cannot_say():
    with pytest.raises(InputError, match="NUL"):
        Tree(chain(1).nodes, (Feature("a\0b"),), (0, 1)).to_sql()
    with pytest.raises(InputError, match="durations"):
        mintree.solve(pd.DataFrame({"x": [timedelta(days=1), timedelta(days=3)]}), [0, 1]).tree.to_sql()


def test_scikit_learn_gets_the_tree_that_it_would_have_fitted():
    plain = hidden_tree(200, 3, 5, 0, classes=3, noise=0.1)
    weights = np.random.default_rng(0).integers(1, 99, 200)
    data = Dataset.from_arrays(plain.values, plain.labels, weights=weights)
    tree = place_thresholds(greedy_tree(data.table, Goal(max_depth=2)), data)
    own = DecisionTreeClassifier(max_depth=2).fit(data.values, data.labels, weights)
    model = tree.to_sklearn()
    assert export_text(model) == export_text(own)
    for name in ("value", "impurity", "n_node_samples", "weighted_n_node_samples"):
        np.testing.assert_allclose(getattr(model.tree_, name), getattr(own.tree_, name))
    np.testing.assert_allclose(list(importances(tree).values()), own.feature_importances_)


def test_scikit_learn_follows_a_leaf_that_is_tied_outvoted_or_uncounted():
    for counts in ((2, 2), (3, 1), (0, 0)):
        tree = Tree((Leaf(1, counts),), (Feature("x0"),), ("a", "b"))
        assert tree.to_sklearn().predict([[0]]).tolist() == ["b"]


def test_float32_is_matched_or_named(tmp_path):
    def stump(low, high):
        data = Dataset.from_arrays([[low], [high]], [0, 1])
        place_thresholds(RankTree.cut(0, 0, *map(RankTree.leaf, (0, 1))), data).save(tmp_path / "tree.json")
        return Tree.load(tmp_path / "tree.json")

    assert stump(1.9, 3).to_sklearn().predict([[2.45], [2.450001]]).tolist() == [0, 1]
    for tree, X, cause in (
        (stump(1.9, 3), [[2.45], [2.45 + 1e-9]], "row 1 of X"),
        (stump(2**24, 2**24 + 1), None, "cannot part the values of 'x0'"),
        (stump(-1e300, 0), None, "cannot hold the threshold"),
    ):
        with pytest.raises(InputError, match=f"float32.*{cause}"):
            tree.to_sklearn(X)


def test_a_notebook_shows_a_picture_of_a_small_tree():
    assert "x0 &lt;= 0.5" in chain(2)._repr_svg_()
    assert chain(51)._repr_svg_() is None
