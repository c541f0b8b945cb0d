"""The rules in each front end, their messages, and grouped categories in each export."""

import json
import pickle
import warnings
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benching import Bench
from tree.databases import Database

import mintree
from mintree import Goal, InputError, Limits, Problem, RankTree, Run, Tree
from mintree.cli import main
from mintree.problem.recoding import recoded
from mintree.reading.frames import to_dataset
from mintree.solvers.exhaustive import ExhaustiveSolver
from mintree.tree.rules_check import used_columns

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 40, 120),
        "debt": RANDOM.integers(0, 6, 120),
        "job": RANDOM.choice(["art", "bank", "cook", "dock", "farm", "o'clerk"], 120),
    }
)
SCORE = abs(X.age - 30) / 4 + X.debt / 3 + 2 * X.job.isin(["art", "dock", "o'clerk"])
Y = (SCORE + RANDOM.normal(0, 0.5, 120) > 3).astype(int)
FLAGS = ["--thresholds", "age=25:30:35", "--monotone", "age=+", "--max-columns", "2", "--group-categories"]


def assert_keeps_the_rules(tree, predict):
    assert tree.size and len(used_columns(tree)) <= 2
    cuts = [node for node in tree.nodes if hasattr(node, "threshold")]
    assert {cut.threshold for cut in cuts if tree.features[cut.feature].column == "age"} <= {25, 30, 35}
    assert any(cut.group for cut in cuts)
    assert (np.diff([predict(X.assign(age=age)) for age in (0, 26, 31, 99)], axis=0) >= 0).all()


@pytest.mark.parametrize("command", [["solve", "--objective", "errors"], ["frontier", "--folds", "2"]])
def test_the_commands_keep_all_four(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X.assign(target=Y).to_csv("loans.csv", index=False)
    assert main([*command, "loans.csv", "--max-size", "3", *FLAGS, "--out", "tree.json"]) == 0
    assert ("optimal for this order" in capsys.readouterr().out) == (command[0] == "solve")
    assert_keeps_the_rules(tree := Tree.load("tree.json"), tree.predict)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("MinTreeClassifier", {}),
        ("MinTreeClassifier", {"loss": "brier", "missing": "value"}),
        ("MinTreeRegressor", {}),
        ("MinTreeClassifierCV", {"cv": 2}),
        ("MinTreeRegressorCV", {"cv": 2, "min_samples_leaf": 1}),
    ],
)
def test_the_estimators_keep_all_four(kind, settings):
    rules = {"thresholds": {"age": [25, 30, 35]}, "max_columns": 2, "group_categories": True}
    model = getattr(mintree, kind)(max_size=3, monotonic_cst=[1, 0, 0], **rules, **settings)
    model = pickle.loads(pickle.dumps(model.fit(X, SCORE if "Regressor" in kind else Y)))
    assert_keeps_the_rules(model.tree_, model.predict)
    if "Classifier" in kind:
        assert_keeps_the_rules(model.tree_, lambda rows: model.predict_proba(rows)[:, 1])


def test_probabilities_are_monotone_and_agree_with_the_classes_also_beside_new_gaps():
    grid = np.array([[a, b] for b in (0, 1, 2, 3, np.nan) for a in range(4)])
    for seed in range(25):
        random = np.random.default_rng(seed)
        model = mintree.MinTreeClassifier(max_depth=2, monotonic_cst={"x0": -1}, missing="value")
        model.fit(random.integers(0, 4, (40, 2)), random.integers(0, 2, 40))
        shares = model.predict_proba(grid)
        assert (np.diff(shares[:, 1].reshape(5, 4)) <= 0).all()
        assert (shares.argmax(axis=1) == model.predict(grid)).all()


def test_a_study_has_a_key_for_each_rule(tmp_path):
    bench = Bench(tmp_path)
    goal = "objective = 'errors'\nmax_size = 3\nthresholds = 'x=0.5:1.5'\nmax_columns = [0, 1]\n"
    goal += "monotone = 'x=+'\ngroup_categories = true"
    assert bench.study(f"[[solvers]]\nsolver = 'cores'\n[[solvers]]\nsolver = 'cart'\n[goal]\n{goal}") == 0
    found = {(one["solver_name"], one["goal"]["max_columns"]): one for one in bench.records()}
    assert [found["cores", most]["objective"] for most in (0, 1)] == [2, 1]
    assert found["cart", 1]["ended"] == "unsupported"


def test_any_solver_keeps_thresholds_but_must_claim_the_searches():
    result = mintree.solve([[1], [2], [9]], [0, 0, 1], solver="witness", thresholds="x0=1:8.25")
    assert result.tree.nodes[0].threshold == 8.25
    for rule in ({"max_columns": 1}, {"monotone": "x0=+"}):
        with pytest.raises(InputError, match=r"witness does not support .* solvers that do: cores"):
            mintree.solve([[1], [2]], [0, 1], solver="witness", **rule)


@pytest.mark.parametrize("rule", [{"max_columns": 1}, {"monotone": "x0=+"}])
def test_a_run_keeps_no_tree_that_breaks_a_rule(rule):
    data = mintree.Dataset.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    no, yes = RankTree.leaf(0), RankTree.leaf(1)
    run = Run("mine", Problem(data, Goal(**rule)), Limits())
    assert run.offer(RankTree.cut(0, 0, RankTree.cut(1, 0, no, yes), RankTree.cut(1, 0, yes, no))).errors == 0
    assert run.best is None


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"monotone": ["age=+", "age=-"]}, r"monotone gives 'age' both \+ and -"),
        ({"thresholds": "age=1,age=2"}, "thresholds gives 'age' both 1 and 2"),
        ({"monotone": "Age=+"}, "'Age' is not among the columns to cut on: 'age', 'debt', 'job'"),
        ({"thresholds": "age=3", "keep": "debt"}, "'age' is not among the columns to cut on: 'debt'"),
        ({"monotone": {"job": 1}}, "'job' holds categories, which have no order"),
        ({"monotone": "age=up"}, r"the direction of 'age' must be \+ or -, not 'up'"),
        ({"thresholds": "age=10,20"}, "thresholds takes COLUMN=10:20:50, not 'age=10,20'"),
        ({"thresholds": {"age": []}}, "a threshold of 'age' is empty"),
        ({"thresholds": "age=nan"}, "'age' needs a finite number, not 'nan'"),
        ({"max_columns": -1}, "max_columns must be a whole number"),
        ({"group_categories": "job"}, "must be True or False"),
        ({"group_categories": True, "certify": True}, "does not go with group_categories"),
        ({"monotone": "age=+", "trees": 3}, "does not go with monotone"),
    ],
)
def test_a_bad_rule_gets_one_message(rule, message):
    with pytest.raises(InputError, match=message):
        mintree.solve(X, Y, **rule)


def test_rows_against_the_direction_rule_out_a_perfect_tree_which_an_estimator_does_not_ask_for():
    rows, classes = [[1, 1, 0], [0, 5, 1], [2, 0, 0]], [1, 1, 0]
    result = mintree.solve(rows, classes, monotone="x0=+,x1=-")
    assert result.status == "infeasible"
    assert result.message.startswith("the classes of rows 0 and 2 go against x0=+,x1=-")
    assert mintree.solve(rows, classes, monotone="x0=+").size == 1
    assert mintree.MinTreeClassifier(monotonic_cst=[1, -1, 0]).fit(rows, classes).objective_ == 1


@pytest.mark.parametrize("stop", [MemoryError, TimeoutError])
def test_few_columns_are_proven_although_the_search_of_all_columns_hits_a_limit(stop):
    class Narrow(ExhaustiveSolver):
        def _search(self, run):
            if run.table.ranks.shape[1] > 2:
                raise stop
            super()._search(run)

    rows = np.random.default_rng(0).integers(0, 2, (40, 5))
    result = mintree.solve(
        rows, rows[:, 2] ^ rows[:, 4], solver=Narrow(), objective="errors", max_depth=2, max_columns=2
    )
    assert (result.status, result.errors) == ("optimal", 0)


def test_monotone_needs_two_classes_and_an_entry_for_each_column():
    with pytest.raises(InputError, match="monotone needs two classes, and the table has 6"):
        mintree.solve(X[["age"]], X.debt, monotone="age=+")
    with pytest.raises(InputError, match="monotonic_cst has 1 entries, but X has 3 columns"):
        mintree.MinTreeClassifier(monotonic_cst=[1]).fit(X, Y)


@pytest.mark.parametrize(
    ("cells", "threshold"),
    [
        (pd.to_datetime(["2024-01-01", "2024-03-01"]), "2024-01-31"),
        (pd.to_timedelta(["8h", "11h"]), "8:30"),
        (pd.Categorical(["low", "high"], ["low", "fair", "high"], ordered=True), "fair"),
    ],
)
def test_thresholds_are_written_as_the_tree_prints_them(cells, threshold):
    tree = mintree.solve(pd.DataFrame({"a,b%": cells}), [0, 1], thresholds={"a,b%": [threshold]}).tree
    assert f" <= {threshold}" in tree.to_text().replace(f'"{threshold}"', threshold)


def test_a_rare_category_is_shrunk_and_one_without_rows_has_no_place():
    cells = ["rare"] + ["most"] * 20 + ["least"] * 20 + ["held out"]
    data = to_dataset(pd.DataFrame({"c": cells}), [1] + [1] * 18 + [0] * 22 + [1])
    (order,) = recoded(Problem(data.take(np.arange(41)), Goal(group_categories=True))).sources
    assert [data.features[place].category for place in order.places] == ["least", "rare", "most"]
    assert order.typical == 1


def test_hundreds_of_categories_and_three_classes_take_two_cuts():
    kinds = np.arange(3000) % 300
    result = mintree.solve(
        pd.DataFrame({"c": [f"k{x}" for x in kinds]}), kinds % 3, categorical="c", group_categories=True
    )
    assert (result.status, result.size, result.errors) == ("optimal", 2, 0)


@pytest.fixture(params=[0, 1], ids=["gap with the higher", "gap with the lower"])
def grouped(request):
    """A tree with two cuts on groups; new rows; and their classes."""
    rates = {"a": 0, "b": 0, "c": 1, "d": 1, "e": 1, "o'k": 2, "z": 2, None: 2 - 2 * request.param}
    frame = pd.DataFrame({"job": list(rates) * 6})
    tree = mintree.solve(frame, list(rates.values()) * 6, missing="value", group_categories=True).tree
    assert tree.size == 2
    new = pd.DataFrame({"job": [*rates, "unseen"]})
    with warnings.catch_warnings(action="ignore"):
        classes = tree.predict(new).tolist()
        assert classes[:-1] == list(rates.values())
        yield tree, new, classes


def test_groups_are_stored_worded_and_exported(grouped, tmp_path):
    tree, new, classes = grouped
    tree.save(file := tmp_path / "tree.json")
    assert json.loads(file.read_text())["format"] == 4
    assert Tree.load(file) == tree
    (nested := tmp_path / "result.json").write_text(json.dumps({"format": 1, "tree": tree.to_nested()}))
    assert Tree.load(nested).predict(new).tolist() == classes
    assert tree.to_sklearn(new).predict(tree.encode(new)).tolist() == classes
    assert "job is in {" in tree.to_text()
    for cell, label in zip(new.job.fillna("missing"), classes, strict=True):
        (rule,) = tree.rules(label)
        named = rule[rule.index("{") + 1 : rule.index("}")].split(", ")
        assert (cell in named) != ("is not in" in rule)
    assert any("{" in text.get_text() for text in tree.plot().axes[0].texts)


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql"])
def test_groups_in_sql(grouped, dialect):
    tree, new, classes = grouped
    cells = [cell if isinstance(cell, str) else None for cell in new.job]
    with closing(Database(dialect)) as database:
        assert database.classes(tree, "TEXT", cells) == classes


def test_a_group_of_two_columns_is_a_damaged_file(tmp_path):
    tree = mintree.solve(X, Y, objective="errors", max_size=1, group_categories=True).tree
    root = tree.nodes[0]
    replace(tree, nodes=(root._replace(group=(*root.group, 0)), *tree.nodes[1:])).save(tmp_path / "t.json")
    with pytest.raises(InputError, match="node 0 does not fit"):
        Tree.load(tmp_path / "t.json")


def test_a_series_of_signs_goes_by_its_names():
    X = pd.DataFrame({"a": [1, 2, 3, 4], "b": [0, 0, 0, 0]})
    model = mintree.MinTreeRegressor(max_depth=1, monotonic_cst=pd.Series({"b": 0, "a": 1}))
    assert model.fit(X, [4.0, 3.0, 2.0, 1.0]).tree_.size == 0
