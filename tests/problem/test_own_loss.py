"""A loss from outside the package, whose leaves are numbers: that of docs/own-objective.md, and another."""

import json
import pickle
import re
import sqlite3
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mintree
from mintree import CheckError, Goal, InputError, Limits, Loss, Problem, Tree, get_solver
from mintree.analysis import load_runs
from mintree.cli import main
from mintree.reading.frames import to_dataset
from mintree.reading.options import ReadOptions
from mintree.records.file import read_records
from mintree.solving import registry
from mintree.testing.exhaustive import random_table

PAGE = (Path(__file__).parents[2] / "docs" / "own-objective.md").read_text()
SQUARED = "losses.Squared"
PRICES = pd.DataFrame({"area": np.arange(40) * 2.5, "town": ["old", "new"] * 20})
PRICES["price"] = 10.0 * (PRICES["area"] >= 50) + 3 * (PRICES["town"] == "old") + PRICES["area"] / 250
X, Y = PRICES[["area", "town"]], PRICES["price"]


class Absolute(Loss):
    """A leaf predicts its weighted median."""

    def sums(self, targets, weights):
        values, places = np.unique(targets, return_inverse=True)
        return values, np.bincount(places, weights)

    def predict(self, sums):
        values, weights = sums
        return values[np.searchsorted(weights.cumsum(), weights.sum() / 2)]

    def cost(self, sums):
        return sums[1] @ abs(sums[0] - self.predict(sums))

    def row_costs(self, targets, predictions):
        return abs(targets - predictions)


@pytest.fixture(autouse=True)
def documented(tmp_path, monkeypatch):
    source = re.search(r"```python\n(from mintree import Loss.*?)```", PAGE, re.S)[1]
    (tmp_path / "losses.py").write_text(source)
    PRICES.to_csv(tmp_path / "prices.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("losses", None)
    Loss.by_name.pop(SQUARED, None)


def solve(X=X, y=Y, **settings):
    return mintree.solve(X, y, **{"loss": SQUARED, "solver": "exhaustive", "max_depth": 2} | settings)


def squared_error(rows):
    mean = sum(w * y for _, y, w in rows) / (sum(w for _, _, w in rows) or 1)
    return sum(w * (y - mean) ** 2 for _, y, w in rows)


def absolute_error(rows):
    return min(sum(w * abs(y - guess) for _, y, w in rows) for _, guess, _ in rows)


def every_tree(rows, depth, cost, min_leaf):
    """The size and the exact cost of each tree."""
    found = {(0, cost(rows))} if len(rows) >= min_leaf else set()
    for column, value in {cut for x, _, _ in rows for cut in enumerate(x)} if depth else ():
        sides = ([row for row in rows if (row[0][column] <= value) == side] for side in (True, False))
        left, right = (every_tree(side, depth - 1, cost, min_leaf) for side in sides)
        found |= {(a[0] + b[0] + 1, a[1] + b[1]) for a in left for b in right}
    return found


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize(("loss", "cost"), [(SQUARED, squared_error), (Absolute, absolute_error)])
def test_the_optimum_is_that_of_every_tree_in_exact_fractions(loss, cost, seed):
    values, random = random_table(seed).values, np.random.default_rng(seed)
    y = random.integers(-20, 20, len(values)) / 8 * 10.0 ** random.choice([-12, 0, 9])
    weights = np.append(random.choice([0, 0.25, 1, 3], len(y) - 1), 1) if seed % 2 else np.ones(len(y))
    rows = list(zip(values.tolist(), map(Fraction, y), map(Fraction, weights), strict=True))
    min_leaf, max_size, whole = 1 + (seed % 4 == 1), random.integers(1, 4), cost(rows) or 1
    trees = [tree for tree in every_tree(rows, 2, cost, min_leaf) if tree[0] <= max_size]
    settings = {"loss": loss, "max_size": max_size, "min_leaf": min_leaf, "sample_weight": weights}

    result, best = solve(values, y, **settings), min(total for _, total in trees)
    assert (result.status, result.errors) == ("optimal", None)
    assert result.lower_bound <= result.objective == pytest.approx(float(best), abs=1e-9 * whole)
    wrong_by = abs(result.tree.predict(values) - y) ** (2 if loss == SQUARED else 1)
    assert weights @ wrong_by == pytest.approx(float(best), abs=1e-9 * whole)
    assert sum(sum(node.counts) for node in result.tree.nodes if hasattr(node, "counts")) == len(y)

    sparse = solve(values, y, objective="sparse", lambda_=0.1, **settings)
    best = min(total / whole + Fraction(size, 10) for size, total in trees)
    assert (sparse.status, sparse.objective) == ("optimal", pytest.approx(float(best), abs=1e-9))


def test_a_constant_target_needs_no_cut():
    result = solve(y=[0.1] * len(X))
    assert (result.status, result.size, result.objective) == ("optimal", 0, pytest.approx(0))


def test_a_cost_that_disagrees_with_the_rows_gives_no_proof():
    def skewed(factor):
        return type("Skewed", (Absolute,), {"cost": lambda self, sums: factor * Absolute.cost(self, sums)})

    with pytest.raises(CheckError, match="refutes"):
        solve(loss=skewed(1.01))
    assert solve(loss=skewed(0.99)).status == "feasible"


@pytest.mark.filterwarnings(
    "ignore:.*has not seen"
)  # a printed tree names only the categories that it cuts on
def test_the_tree_predicts_prints_saves_and_exports(tmp_path):
    result = solve(sample_weight=[2.0] * len(X))
    tree, expected = result.tree, Y.groupby([X["area"] >= 50, X["town"]]).transform("mean").tolist()
    assert (tree.classes, tree.predict(X).tolist()) == ((), pytest.approx(expected))
    assert "13.29 (10 rows; sd 0.0574)" in tree.to_text() and "13.29" in tree.to_dot()
    assert sum(rule.endswith("then 13.29 (10 rows; sd 0.0574)") for rule in tree.rules()) == 1
    assert any("13.29" in text.get_text() for text in tree.plot().axes[0].texts)
    tree.save("tree.json")
    assert Tree.load("tree.json") == pickle.loads(pickle.dumps(tree)) == tree
    (tmp_path / "result.json").write_text(json.dumps(result.to_dict()))
    assert Tree.load("result.json").predict(X).tolist() == tree.predict(X).tolist()
    X.to_sql("t", database := sqlite3.connect(":memory:"))
    assert [row[0] for row in database.execute(f"SELECT {tree.to_sql()} FROM t")] == pytest.approx(expected)
    database.close()
    with pytest.raises(InputError, match="leaves of this tree are numbers"):
        tree.to_sklearn()


def test_the_command_solves_and_its_tree_predicts(capsys):
    command = f"solve prices.csv --target price --loss {SQUARED} --max-depth 2 --solver exhaustive".split()
    assert main([*command, "--out", "tree.json"]) == 0
    assert "optimal: squared error 0.132, size 3, depth 2 (" in capsys.readouterr().out
    assert main(["predict", "tree.json", "prices.csv"]) == 0
    assert list(map(float, capsys.readouterr().out.split())) == solve().tree.predict(X).tolist()


def test_it_runs_through_a_study_and_its_report(tmp_path):
    (tmp_path / "study.toml").write_text(
        'data = {file = "prices.csv", read = {target = "price"}, folds = 2}\n'
        'solvers = [{solver = "exhaustive"}, {solver = "cores"}]\n'
        f'goal = {{loss = "{SQUARED}", max_depth = [0, 2]}}\n'
    )
    for _ in range(2):  # the second time, it resumes
        assert main(["bench", "study.toml", "--out", "out", "--no-report"]) == 0
    records = read_records("out")
    assert sorted((one.label, one.status, one.ended) for one in records) == (
        [("cores", "unknown", "unsupported")] * 4 + [("exhaustive", "optimal", "finished")] * 4
    )
    assert {(one.wording.title, one.errors, one.held_out.accuracy) for one in records} == {
        ("Least squared error", None, None)
    }
    assert list((tmp_path / "out").rglob("losses.py"))

    (tmp_path / "losses.py").unlink()
    assert main(["report", "out", "--formats", "svg"]) == 0
    by_depth = load_runs("out").groupby("max_depth")["held_out_loss"].mean()
    assert by_depth[0] == pytest.approx(Y.var(ddof=0), rel=0.1) and by_depth[2] < by_depth[0] / 2
    table = pd.read_csv(tmp_path / "out" / "tables" / "results_held_out_loss.csv")
    assert table["exhaustive"].tolist() == pytest.approx(by_depth.tolist())
    assert not list((tmp_path / "out").rglob("*accuracy*"))
    skill = pd.read_csv(tmp_path / "out" / "tables" / "sweep_depth.csv")["skill"]
    assert skill.tolist() == pytest.approx([0, 1 - by_depth[2] / by_depth[0]], abs=0.02)
    assert (tmp_path / "out" / "figures" / "skill_against_size_depth.svg").exists()


@pytest.mark.parametrize("name", sorted(set(registry.BUILT_IN) - {"exhaustive"}))
@pytest.mark.parametrize("settings", [{}, {"objective": "sparse", "lambda_": 0.1}])
def test_every_other_solver_refuses_it(name, settings):
    with pytest.raises(InputError, match=rf"not support.*loss {SQUARED}.*solvers that do: exhaustive$"):
        solve(solver=name, **settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"y": X["town"]}, "row 0: the target is the text 'old'"),
        ({"y": Y.where(Y.index != 7)}, "row 7.*missing"),
        ({"y": Y.where(Y.index != 7, np.inf)}, "row 7.*infinite"),
        ({"y": Y * 1e300, "max_depth": 0}, "must be a finite number"),
        ({"objective": "size"}, "needs an objective that minimises it"),
        ({"class_weight": "balanced"}, "needs classes"),
        ({"conflicts": "majority"}, "needs classes"),
        ({"trees": 3}, "does not go with"),
        ({"loss": "cubic"}, "unknown loss 'cubic'"),
        ({"loss": "pathlib.Path"}, "not a subclass of mintree.Loss"),
        ({"loss": type("Half", (Loss,), {"sums": print})}, "does not define cost, predict, row_costs"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        solve(**settings)


@pytest.mark.parametrize(("target", "cause"), [([], "--target price"), (["--target", "town"], "line 2")])
def test_the_command_does_not_guess_a_numeric_target(target, cause, capsys):
    assert main(f"solve prices.csv --loss {SQUARED} --max-size 1 --solver exhaustive".split() + target) == 2
    assert cause in capsys.readouterr().err


def test_a_bound_without_rare_categories_needs_the_worst_cost_of_a_row():
    """One row of a rare category holds most of the cost, so the bound of the search is far too high."""
    kinds = [f"kind {number}" for number in range(3000) for _ in range(3)] + ["rare"]
    y = np.append(np.arange(9000) // 3 % 2, 1e5)
    options = ReadOptions(categorical=("kind",), numeric_target=True)
    data = to_dataset(pd.DataFrame({"kind": kinds}), y, options)
    goal = Goal(objective="errors", loss=Absolute, max_size=1)
    bounded = type("Bounded", (Absolute,), {"worst_row_cost": lambda self, data: 1e5})
    for one in (goal, replace(goal, loss=bounded)):
        result = get_solver("exhaustive").solve(Problem(data, one), Limits(memory_mb=1))
        assert (result.status, result.narrowed) == ("feasible", ("kind",))
        assert result.lower_bound <= 4500  # the cost of cutting the rare category off
