import json

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from mintree.benchmarks.generators import hidden_tree
from mintree.benchmarks.sampling import assign_folds
from mintree.cli import main
from mintree.frontier.points import goal_for
from mintree.frontier.study import study_frontier
from mintree.problem.limits import Limits
from mintree.solvers.cores import CoresSolver
from mintree.solving.greedy import greedy_tree, grow
from mintree.testing.exhaustive import optimum, random_table
from mintree.tree.check import measure


class InterruptedAtThree(CoresSolver):
    def search(self, run):
        if run.goal.max_size == 3:
            raise KeyboardInterrupt
        super().search(run)


@pytest.mark.parametrize("seed", range(12))
def test_points_agree_with_exhaustive_search(seed):
    data = random_table(seed, rows=14, conflicts=True)
    points = study_frontier(data, CoresSolver(), Limits(), max_size=10**9).points
    assert [point.errors for point in points] == [optimum(data, goal_for(k))[0] for k in range(len(points))]
    assert [point.errors for point in points].index(data.table.unavoidable_errors) == len(points) - 1
    for point in points:
        assert point.proven
        assert point.tree.size <= point.size
        assert measure(point.tree, data).errors == point.errors


def test_sizes_beyond_the_time_limit_have_a_tree_and_are_not_proven():
    study = study_frontier(hidden_tree(300, 6, 8, 0, noise=0.2), CoresSolver(), Limits(seconds=1.5), 12)
    errors = [point.errors for point in study.points]
    assert len(errors) == 13
    assert errors == sorted(errors, reverse=True)
    assert study.points[2].proven
    assert not study.points[12].proven
    assert study.seconds < 15


def test_an_interrupt_keeps_the_points_so_far():
    study = study_frontier(hidden_tree(100, 3, 8, 0), InterruptedAtThree(), Limits(), 5, folds=3)
    assert (study.interrupted, study.folds, study.scores) == (True, 0, [])
    assert [point.proven for point in study.points] == [True] * 3 + [False] * 3


def test_folds_are_even_in_every_class():
    data = hidden_tree(103, 2, 6, 0, classes=4)
    fold_of = assign_folds(data, 5, seed=0)
    assert np.ptp(np.bincount(fold_of)) <= 1
    assert all(np.ptp(np.bincount(fold_of[data.labels == label], minlength=5)) <= 1 for label in range(4))


def test_the_rival_accuracy_is_scikit_learns_on_the_same_folds():
    data = hidden_tree(150, 1, 6, 1, noise=0.1)
    scores = study_frontier(data, CoresSolver(), Limits(), 3, folds=3).scores
    fold_of, right = assign_folds(data, 3, seed=0), 0
    for test in (fold_of == fold for fold in range(3)):
        model = DecisionTreeClassifier(max_leaf_nodes=4).fit(data.values[~test], data.labels[~test])
        right += np.count_nonzero(model.predict(data.values[test]) == data.labels[test])
    assert scores[3].sklearn_accuracy == pytest.approx(right / 150)
    assert scores[3].proven_folds == 3
    assert scores[0].accuracy == scores[0].sklearn_accuracy < scores[3].accuracy


@pytest.mark.parametrize("seed", range(6))
def test_one_greedy_fit_holds_the_trees_of_all_smaller_sizes(seed):
    table = random_table(seed, rows=30, conflicts=True).table
    after = grow(table, goal_for(12))
    assert [after(size) for size in range(13)] == [greedy_tree(table, goal_for(size)) for size in range(13)]


def test_scikit_learn_fits_once_a_fold(monkeypatch):
    leaves, fit = [], DecisionTreeClassifier.fit

    def counted(model, *data):
        leaves.append(model.max_leaf_nodes)
        return fit(model, *data)

    monkeypatch.setattr(DecisionTreeClassifier, "fit", counted)
    study_frontier(hidden_tree(60, 2, 6, 0), CoresSolver(), Limits(), 3, folds=2)
    assert leaves == [4, 4]


def test_the_command_prints_a_table_and_draws(tmp_path, capsys):
    assert main(["frontier", "iris", "--folds", "3", "--plot", str(tmp_path / "frontier.svg")]) == 0
    header, *lines = capsys.readouterr().out.splitlines()
    assert "scikit-learn" in header
    assert [line.split()[:4] for line in lines[:3]] == [
        [str(size), errors, errors, "yes"] for size, errors in enumerate(["100", "50", "6"])
    ]
    assert "proven fewest" in (tmp_path / "frontier.svg").read_text()


def test_the_command_prints_json(capsys):
    assert main(["frontier", "iris", "--max-size", "2", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["format"], printed["rows"], printed["folds"]) == (1, 150, 0)
    assert [(point["errors"], point["accuracy"]) for point in printed["points"]] == [
        (errors, None) for errors in (100, 50, 6)
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--folds", "1"], "folds"),
        (["--folds", "151"], "150 rows"),
        (["--max-size", "-1"], "max-size"),
        (["--plot", "frontier.txt"], "suffix"),
        (["--solver", "witness"], "does not support"),
    ],
)
def test_bad_usage_is_one_message(flags, cause, capsys):
    assert main(["frontier", "iris", *flags]) == 2
    assert cause in capsys.readouterr().err
