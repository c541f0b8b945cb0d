"""An ensemble's way through the product: forms, files, commands, the estimator and studies."""

import json
import pickle
import re
import sqlite3
from contextlib import closing
from itertools import product

import numpy as np
import pandas as pd
import pytest
from benching import Bench
from sklearn.exceptions import ConvergenceWarning

import mintree
from mintree import (
    Dataset,
    Ensemble,
    Goal,
    InputError,
    Limits,
    MinTreeClassifier,
    Problem,
    RankTree,
    Run,
    Tree,
)
from mintree.analysis import load_runs
from mintree.benchmarks.sampling import sampled_rows
from mintree.cli import main
from mintree.tree import deep_json
from mintree.tree.rank_tree import LEAF

pytest.importorskip("ortools")

X = pd.DataFrame(product((0, 1), ("off", "on"), (1.5, 2.5)), columns=["a", "b", "c"])
VOTES = X["a"] + (X["b"] == "on") + (X["c"] > 2)
Y = np.where(VOTES > 1, "yes", "no").tolist()


class Unanimous(mintree.Solver):
    """Its second tree is a leaf that is wrong on most rows, as only a vote can afford."""

    handles = ("size", "trees")

    def search(self, run):
        no, yes = RankTree.leaf(0), RankTree.leaf(1)
        trees = (RankTree.cut(0, 0, no, yes), no, RankTree.cut(2, 0, no, yes))
        run.offer(mintree.RankEnsemble(trees))


@pytest.fixture(scope="module")
def result():
    return mintree.solve(X, Y, trees=3, solver="cpsat")


def test_three_trees_are_smaller_than_one(result):
    assert (result.status, result.size, result.depth, result.tree) == ("optimal", 3, 1, None)
    assert [tree.size for tree in result.trees] == [1, 1, 1]
    assert result.ensemble.predict(X[["c", "b", "a"]]).tolist() == Y
    single = mintree.solve(X, Y, trees=1)
    assert (single.size, single.trees, "trees" in single.to_dict()) == (5, [single.tree], False)


def test_each_form_has_every_tree(result):
    ensemble = result.ensemble
    for n, tree in enumerate(ensemble.trees, start=1):  # a tree that only votes shows no rates
        assert f"tree {n} of 3\n" + re.sub(r";[^)]*", "", str(tree)) in str(ensemble)
    assert [rule[:7] for rule in ensemble.rules("yes")] == ["tree 1:", "tree 2:", "tree 3:"]
    assert len(set(re.findall(r"-> (\w+)", ensemble.to_dot()))) == 6
    figure = ensemble.plot()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 3 * (1 + 3 + 2)  # a title, nodes and the words on edges
    assert all(box.count_overlaps(boxes) == 1 and figure.bbox.contains(*box.max) for box in boxes)


def test_sql_counts_the_votes_and_keeps_a_gap(result):
    with closing(sqlite3.connect(":memory:")) as database:
        pd.concat([X, X[:1].assign(a=np.nan)]).to_sql("t", database)
        found = database.execute(f"SELECT {result.ensemble.to_sql()} FROM t").fetchall()
    assert [label for (label,) in found] == [*Y, None]


def test_a_file_gives_the_ensemble_back(result, tmp_path):
    result.ensemble.save(path := tmp_path / "vote.json")
    assert (json.loads(path.read_text())["format"], Ensemble.load(path)) == (4, result.ensemble)
    with pytest.raises(InputError, match=r"holds an ensemble; Ensemble\.load"):
        Tree.load(path)
    result.trees[0].save(path)
    with pytest.raises(InputError, match=r"holds a single tree; Tree\.load"):
        Ensemble.load(path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file["trees"].pop(), "odd number of trees"),
        (lambda file: file.update(trees=[1, 2, 3]), "odd number of trees"),
        (lambda file: file["trees"][2]["nodes"].pop(), "node 2 is missing"),
        (lambda file: file.pop("classes"), "classes"),
        (
            lambda file: file.update(trees=[{"class": c} for c in "abc"]) or file.pop("features"),
            "two classes",
        ),
    ],
)
def test_a_damaged_file_is_refused(result, tmp_path, damage, cause):
    result.ensemble.save(path := tmp_path / "vote.json")
    damage(file := json.loads(path.read_text()))
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match=cause):
        Ensemble.load(path)


def test_the_json_of_a_deep_ensemble_reads_back(tmp_path):
    rows = np.arange(1500)
    run = Run("test", Problem(Dataset.from_arrays(rows[:, None], rows % 2), Goal(trees=3)), Limits())
    chain = [node for row in rows[:-1] for node in ((0, row), (LEAF, row % 2))]
    run.offer(RankTree.from_preorder([*chain, (LEAF, 1)]))
    (path := tmp_path / "printed.json").write_text(deep_json.dumps(run.result("timeout").to_dict()))
    assert (Ensemble.load(path).predict(pd.DataFrame({"x0": rows})) == rows % 2).all()


def test_the_commands_solve_show_and_predict(tmp_path, capfd):
    data, saved, printed = (str(tmp_path / name) for name in ("t.csv", "saved.json", "printed.json"))
    X.assign(target=Y).to_csv(data, index=False)
    assert main(["solve", data, "--trees", "5", "--solver", "cpsat", "--json", "--out", saved]) == 0
    (tmp_path / "printed.json").write_text(text := capfd.readouterr().out)
    assert (len(json.loads(text)["trees"]), json.loads(text)["size"]) == (5, 3)
    for file in (saved, printed):
        assert main(["predict", file, data]) == 0
        assert capfd.readouterr().out.split() == Y
        assert main(["show", file]) == 0
        assert "tree 5 of 5" in capfd.readouterr().out
    assert main(["solve", data, "--trees", "3", "--max-depth", "2"]) == 2
    assert "does not go with --max-depth" in capfd.readouterr().err


def test_the_estimator_gives_the_shares_of_the_votes():
    model = MinTreeClassifier(trees=3, solver="cpsat", missing="value").fit(X, Y)
    model = pickle.loads(pickle.dumps(model))
    assert (model.status_, model.objective_, model.predict(X).tolist()) == ("optimal", 3, Y)
    assert model.predict_proba(X)[:, 1].tolist() == (VOTES / 3).tolist()
    assert (model.apply(X).shape, model.decision_path(X).shape) == ((8, 3), (8, 9))
    assert model.feature_importances_ == pytest.approx([1 / 3] * 3)
    assert model.predict(X[-1:].assign(a=np.nan)).tolist() == ["yes"]
    assert not hasattr(model, "tree_")
    assert not hasattr(model.set_params(trees=1, solver="cores").fit(X, Y), "ensemble_")


def test_the_estimator_leaves_an_outvoted_leaf_its_class():
    rows = pd.concat([X, *[X[-1:]] * 9])
    both = ((rows["a"] > 0) & (rows["c"] > 2)).tolist()
    model = MinTreeClassifier(trees=3, solver=Unanimous()).fit(rows.assign(b=0), both)
    assert model.predict(rows.assign(b=0)).tolist() == both


def test_the_estimator_has_an_ensemble_at_any_time_limit():
    rows = np.random.default_rng(0).random((300, 4))
    with pytest.warns((ConvergenceWarning, UserWarning)):
        model = MinTreeClassifier(trees=3, solver="cpsat", time_limit=0.001).fit(
            rows[:, 1:], rows[:, 0] > 0.5
        )
    assert (len(model.ensemble_.trees), model.score(rows[:, 1:], rows[:, 0] > 0.5)) == (3, 1)


def test_the_estimator_refuses_what_a_vote_cannot_keep():
    with pytest.raises(InputError, match="does not go with weights"):
        MinTreeClassifier(trees=3).fit(X, Y, sample_weight=np.arange(8))
    with pytest.raises(InputError, match="does not go with trees"):
        MinTreeClassifier(trees=3, min_weight_fraction_leaf=0.1).fit(X, Y)


@pytest.mark.filterwarnings("ignore:column .b. holds")  # the nested form names only the categories it tests
def test_a_study_scores_the_vote_on_the_rows_left_out(tmp_path):
    bench = Bench(tmp_path)
    table = pd.concat([X.assign(target=Y)] * 3)
    table.to_csv(bench.data, index=False)
    bench.entry = "rows = 14\nscore_rest = true"
    assert bench.study("[[solvers]]\nsolver = 'cpsat'\n[goal]\ntrees = [1, 3]") == 0
    one, three = sorted(bench.records(), key=lambda record: record["goal"]["trees"])
    assert ("trees" in one, len(three["trees"]), three["status"]) == (False, 3, "optimal")
    (path := tmp_path / "record.json").write_text(json.dumps(three))
    rest = table.iloc[np.delete(np.arange(24), sampled_rows(table, 14, 0))]
    accuracy = (Ensemble.load(path).predict(rest) == rest["target"]).mean()
    assert three["held_out"] == {"fold": 1, "folds": 1, "rows": 10, "accuracy": accuracy}
    assert set(load_runs(bench.out)["goal"]) == {"objective size", "objective size, trees 3"}


def test_a_study_records_three_classes_as_unsupported(tmp_path):
    bench = Bench(tmp_path)
    bench.data.write_text("x,target\n0,a\n1,b\n2,c\n")
    assert bench.run("--trees", "3", "--solver", "cpsat") == 0
    assert [(record["ended"], record["message"]) for record in bench.records()] == [
        ("unsupported", "an ensemble needs two classes, not 3")
    ]
