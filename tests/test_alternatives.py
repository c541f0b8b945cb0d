"""`mintree.alternatives` and its command give checked trees, exact counts, and honest answers at a limit."""

import json
import math
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from search.all_trees import all_trees

import mintree
from mintree.cli import main
from mintree.search.near_optimal import NearOptimalTrees
from mintree.tree.rank_tree import LEAF

SHALLOW = {"objective": "errors", "max_depth": 2}
IRIS = ["alternatives", "iris", "--objective", "errors", "--max-depth", "2"]


def table(seed=0, rows=30):
    random = np.random.default_rng(seed)
    return random.integers(0, 4, (rows, 3)), random.integers(0, 2, rows)


def columns_of(tree):
    return frozenset(tree.features[at].column for at in tree.used_features)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("settings", "within"),
    [
        (SHALLOW, 1),
        (SHALLOW | {"max_columns": 2}, 1),
        (SHALLOW | {"class_weight": "balanced", "min_leaf": 3}, 1.5),
        ({"objective": "sparse", "lambda_": 1 / 30, "max_depth": 2}, 2 / 30),
        (SHALLOW | {"loss": "squared"}, 0.5),
    ],
)
def test_the_trees_and_their_summary_agree_with_exhaustive_search(settings, within, seed):
    X, y = table(seed)
    problem = mintree.Problem(mintree.Dataset.from_arrays(X, y), mintree.Goal(**settings))
    every = all_trees(problem.searched, problem.goal)
    cuts = {nodes: [f"x{column}" for column, _ in nodes if column != LEAF] for nodes in every}
    every = {
        nodes: float(x)
        for nodes, x in every.items()
        if len(set(cuts[nodes])) <= settings.get("max_columns", 3)
    }
    inside = [nodes for nodes, value in every.items() if value <= min(every.values()) + within + 1e-10]

    near = mintree.alternatives(X, y, within=within, all=True, **settings)
    assert [one.objective for one in near] == pytest.approx(sorted(every[nodes] for nodes in inside))
    assert (near.count, near.complete) == (len(inside), True)
    used = Counter(column for nodes in inside for column in set(cuts[nodes]))
    assert near.summary.used == {column: count / len(inside) for column, count in used.items()}
    predicted = np.array([one.tree.predict(X) for one in near])
    if "loss" in settings:
        assert near.summary.spread == pytest.approx(np.ptp(predicted, axis=0).mean())
    else:
        assert near.summary.disagreement == np.ptp(predicted, axis=0).mean()


def test_by_default_five_trees_use_different_columns_and_set_the_margin():
    X, y = table()
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.array(list("wxyz"))[X[:, 2]]})
    near = mintree.alternatives(frame, y, **SHALLOW)
    shown = list(near)
    assert len({columns_of(one.tree) for one in shown}) == 5
    assert near.within == shown[-1].objective - near.objective
    assert near.count == mintree.alternatives(frame, y, within=near.within, **SHALLOW).count


def test_a_large_table_is_solved_again_without_each_column(monkeypatch):
    monkeypatch.setattr("mintree.solving.alternatives.MANY_CUTS", 5)
    (X, y), goal = table(), {"objective": "errors", "max_depth": 3}
    near = mintree.alternatives(X, y, **goal)
    shown = list(near)
    assert len({columns_of(one.tree) for one in shown}) == 5
    assert [one.objective for one in shown] == sorted(one.objective for one in shown)
    for one in shown:
        assert one.objective == mintree.solve(X, y, keep=columns_of(one.tree), **goal).objective
    assert (near.within, near.count) == (0, mintree.alternatives(X, y, within=0, **goal).count)


def test_given_thresholds_and_groups_of_categories_are_kept():
    X, y = table()
    frame = pd.DataFrame({"a": X[:, 0], "kind": np.array(list("wxyz"))[X[:, 2]]})
    rules = {"thresholds": {"a": [1.25]}, "group_categories": True}
    near = mintree.alternatives(frame, y, within=math.inf, all=True, objective="errors", max_depth=1, **rules)
    texts = [one.tree.to_text() for one in near]
    assert (near.count, near.complete) == (len(texts), True) == (1 + 1 + 3, True)
    assert re.findall(r"a <= ([0-9.]+)", "".join(texts)) == ["1.25"]


@pytest.mark.parametrize(("limit", "ended"), [(TimeoutError, "timeout"), (MemoryError, "memory")])
def test_a_limit_keeps_the_trees_and_gives_a_lower_bound(limit, ended, monkeypatch, capsys):
    def count(self, most):
        self.counted = 77
        raise limit

    monkeypatch.setattr(NearOptimalTrees, "count", count)
    assert main([*IRIS, "--within", "1", "--json"]) == 0
    printed = capsys.readouterr()
    answer = json.loads(printed.out)
    assert (answer["count"], answer["complete"], answer["ended"], len(answer["trees"])) == (
        77,
        False,
        ended,
        5,
    )
    assert "At least 77 trees" in printed.err


def test_ctrl_c_keeps_the_trees(monkeypatch, capsys):
    def count(self, most):
        raise KeyboardInterrupt

    monkeypatch.setattr(NearOptimalTrees, "count", count)
    assert main(IRIS) == 130
    assert re.search("Tree 5.*At least 5 trees", capsys.readouterr().out, re.DOTALL)


def test_without_a_proven_optimum_only_the_solvers_tree_is_given():
    near = mintree.alternatives(*table(), solver="cart", within=1, **SHALLOW)
    assert (list(near), near.count, near.complete, near.summary) == ([near.best], 1, False, None)


def test_an_infeasible_problem_has_no_trees():
    near = mintree.alternatives(*table(), max_depth=1)
    assert (list(near), near.count, near.complete) == ([], 0, True)


def test_the_command_saves_the_tree_that_is_picked(tmp_path, capsys):
    assert main([*IRIS, "--within", "1", "--pick", "3", "--out", str(tmp_path / "tree.json"), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["objective"], answer["count"], answer["complete"]) == (6, 1454, True)
    assert mintree.Tree.load(tmp_path / "tree.json").to_nested() == answer["trees"][2]["tree"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--within", "-1"], "--within must be a number of 0 or more"),
        (["--within", "nan"], "--within must be a number of 0 or more"),
        (["--top", "0"], "--top must be a whole number of 1 or more"),
        (["--pick", "6"], "--pick must be from 1 to --top"),
        (["--within", "0", "--top", "99", "--pick", "99"], "found only"),
        (["--monotone", "petal width (cm)=+"], "--monotone depends on where a threshold lies"),
    ],
)
def test_bad_flags_get_one_message(flags, message, capsys):
    assert main([*IRIS, *flags]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("price", [0.03, 0.05, 0.07])
def test_the_margin_of_the_best_tree_is_zero_and_counts_it(price):
    goal = {"objective": "sparse", "lambda_": price, "max_depth": 2}
    near, exact = (
        mintree.alternatives(*table(), top=1, **goal),
        mintree.alternatives(*table(), within=0, **goal),
    )
    assert near.within == 0 and near.count == exact.count > 0
