import json
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier

from mintree import get_solver
from mintree.benchmarks.sampling import assign_folds
from mintree.cli import main
from mintree.cli.frontier_table import remarks
from mintree.data.dataset import Dataset
from mintree.data.generators import hidden_tree
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.selection.choice import Score, choose
from mintree.selection.metrics import metric_named
from mintree.selection.search import frontier
from mintree.selection.sweep import Sweep
from mintree.solvers.cores import CoresSolver
from mintree.solving.greedy import greedy_tree, grow, warm_up
from mintree.solving.pipeline import Pipeline
from mintree.testing.exhaustive import optimum, random_table
from mintree.tree.check import measure, smallest_leaf
from mintree.tree.shares import leaf_shares
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Tree


def goal_for(size, **constraints):
    return Goal(objective="errors", max_size=size, **constraints)


class InterruptedAtThree(CoresSolver):
    def search(self, run):
        if run.goal.max_size == 3:
            raise KeyboardInterrupt
        super().search(run)


@pytest.mark.parametrize("seed", range(12))
def test_points_agree_with_exhaustive_search(seed):
    data = random_table(seed, rows=14, conflicts=True)
    points = frontier(data, [goal_for(10**9)], CoresSolver(), Limits()).points
    assert [point.errors for point in points] == [optimum(data, goal_for(k))[0] for k in range(len(points))]
    assert [point.errors for point in points].index(data.table.unavoidable_errors) == len(points) - 1
    for point in points:
        assert point.proven
        assert point.tree.size <= point.size
        assert measure(point.tree, data).errors == point.errors


@pytest.mark.parametrize("seed", range(8))
def test_points_keep_the_constraints_and_the_weights(seed):
    data = random_table(seed, rows=14, conflicts=True)
    data = replace(data, weights=np.random.default_rng(seed).choice([0, 0.5, 1, 2.25], len(data)))
    asked = {"max_depth": 2, "min_leaf": 1 + seed % 3, "class_weight": "balanced" if seed % 2 else None}
    for point in frontier(data, [goal_for(8, **asked)], CoresSolver(), Limits(), folds=2).points:
        alone = CoresSolver().solve(Problem(data, goal_for(point.size, **asked)))
        assert (point.proven, point.objective) == (True, alone.objective)
        assert point.errors == measure(point.tree, data).errors
        assert point.size <= 3
        assert point.tree.depth <= 2
        assert smallest_leaf(point.tree, data) >= asked["min_leaf"]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_metrics_are_scikit_learns(classes):
    data = hidden_tree(90, 2, 4, 0, classes=classes, noise=0.3)
    data = replace(data, weights=np.random.default_rng(0).random(90))
    tree = place_thresholds(greedy_tree(data.table, goal_for(4)), data)
    shares = leaf_shares(tree, tree.apply(data.values))
    for name, theirs, answers, settings in (
        ("accuracy", metrics.accuracy_score, tree.labels(data.values), {}),
        ("balanced-accuracy", metrics.balanced_accuracy_score, tree.labels(data.values), {}),
        ("AUC", metrics.roc_auc_score, shares[:, 1] if classes == 2 else shares, {"multi_class": "ovr"}),
    ):
        expected = theirs(data.labels, answers, sample_weight=data.weights, **settings)
        assert metric_named(name).score(tree, data) == pytest.approx(expected)


def test_the_rules():
    means = 0.5, 0.77, 0.79, 0.8, 0.1 + 0.7 + 1e-15, 0.6
    scores = {size: Score(mean, 0.02, mean, ()) for size, mean in enumerate(means)}
    assert (choose(scores, "best"), choose(scores, "one-se")) == (3, 2)


def test_class_weights_count_in_the_score_too():
    data = hidden_tree(200, 1, 1, 0)
    data = replace(data, labels=((data.values[:, 0] > 0.8) & (np.arange(200) % 3 == 0)).astype(np.int32))
    study = frontier(data, [goal_for(1, class_weight="balanced")], CoresSolver(), Limits(), folds=3)
    assert (study.chosen.size, study.score_title) == (1, "weighted accuracy")
    assert study.scores[study.chosen.goal].accuracy < np.mean(data.labels == 0)


@pytest.mark.parametrize(("largest", "shortfall"), [(2, "sizes above 2 have no score"), (0, "no fold")])
def test_only_trees_that_were_fitted_are_scored(largest, shortfall, monkeypatch):
    class Limited(CoresSolver):
        def search(self, run):
            if run.goal.max_size > largest:
                raise MemoryError
            super().search(run)

    monkeypatch.setattr("mintree.selection.sweep.cart_trees", lambda *_: [])
    study = frontier(hidden_tree(100, 2, 6, 0), [goal_for(4)], Limited(), Limits(), folds=3)
    assert shortfall in str(study.shortfall)
    assert str(study.shortfall).endswith("(out of memory); raise memory_limit.")
    scored = [point["score"] is not None for point in study.to_dict()["points"]]
    assert scored == [0 < largest >= size for size in range(5)]
    assert (study.chosen is None) == (not largest)


@pytest.mark.parametrize("seed", range(6))
def test_what_one_least_leaf_teaches_the_next_changes_no_optimum(seed):
    data = hidden_tree(30, 2, 3, seed, noise=0.2)
    data = replace(data, weights=np.random.default_rng(seed).integers(1, 4, 30) / 3 if seed % 2 else None)
    goals = [goal_for(2, loss="brier", min_leaf_share=share) for share in (None, 0.1, 0.3)]
    for point in frontier(data, goals, CoresSolver(), Limits(), folds=2).points:
        best = get_solver("exhaustive").solve(Problem(data, point.goal)).objective
        assert point.proven and point.lower_bound <= best == pytest.approx(point.objective)


def test_greedy_candidates_do_not_wait_for_the_searchs_first_trees(monkeypatch):
    monkeypatch.setattr("mintree.selection.cart._QUICK", 0)
    problem = Problem(hidden_tree(60, 2, 6, 0, noise=0.2), goal_for(3, loss="brier"))
    end, searched = time.monotonic() + 600, []
    sweep = Sweep(Pipeline(problem, CoresSolver(), Limits(), end), 3, searched.append)
    sweep.add_cart(0, end)
    assert list(sweep.cart) == list(sweep.fitted) == sweep.goals and not searched


def test_the_candidates_may_differ_in_more_than_their_size():
    data, goals = hidden_tree(60, 2, 3, 0, noise=0.2), [goal_for(2, min_leaf=15), goal_for(3)]
    both = frontier(data, goals, CoresSolver(), Limits(), folds=3, rule="best")
    alone = [frontier(data, [goal], CoresSolver(), Limits(), folds=3) for goal in goals]
    assert both.scores == alone[0].scores | alone[1].scores
    assert [(point.size, point.goal.min_leaf) for point in both.points[:3]] == [(0, 15), (0, None), (1, 15)]
    assert both.scores[both.chosen.goal].mean == max(score.mean for score in both.scores.values())
    assert all(point.proven for point in both.points)


@pytest.mark.parametrize(("rows", "folds"), [(8000, None), (8000, 3), (3000, 3)])
def test_a_table_without_room_is_not_ranked_or_copied_into_folds(rows, folds):
    """The smaller table has room for its own search, but not for a fold's beside it."""
    values = np.random.default_rng(0).integers(2, size=(rows, 600))
    data = Dataset.from_arrays(values, values[:, 0])
    warm_up()
    tracemalloc.start()
    study = frontier(data, [goal_for(1)], get_solver("cart"), Limits(memory_mb=32), folds=folds)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (4 if rows == 8000 else 32) * 2**20
    assert study.to_dict()["points"][1]["ended"] == ("memory" if rows == 8000 else "finished")
    said = " ".join(remarks(study, 1))
    assert "raise --memory-limit" in said
    assert "--time-limit" not in said


def test_a_tree_that_the_limit_left_half_grown_is_not_scored():
    class Slow(CoresSolver):
        def search(self, run):
            if run.goal.max_size == 1:
                return super().search(run)
            time.sleep(run.seconds_left)
            run.offer(greedy_tree(run.table, goal_for(1)))
            raise TimeoutError

    deadline = time.monotonic() + 0.5
    sweep = Sweep(
        Pipeline(Problem(hidden_tree(100, 2, 6, 0), goal_for(3)), Slow(), Limits(), deadline), 3, int
    )
    sweep.search(deadline, deadline)
    assert len(sweep.fitted) <= 2


def test_scikit_learn_is_stopped_at_the_limit(monkeypatch):
    monkeypatch.setattr("mintree.selection.cart._QUICK", 0)
    monkeypatch.setattr("mintree.selection.cart.grow_for", lambda *_: time.sleep(600))
    study = frontier(hidden_tree(40, 2, 2, 0), [goal_for(2)], CoresSolver(), Limits(seconds=2), folds=2)
    assert (len(study.scores), study.cart_scores) == (3, {})


def test_sizes_beyond_the_time_limit_have_a_tree_and_are_not_proven():
    study = frontier(hidden_tree(300, 6, 8, 0, noise=0.2), [goal_for(12)], CoresSolver(), Limits(seconds=1.5))
    errors = [point.errors for point in study.points]
    assert len(errors) == 13
    assert errors == sorted(errors, reverse=True)
    assert study.points[2].proven
    assert not study.points[12].proven
    assert study.seconds < 15


def test_an_interrupt_keeps_the_points_so_far():
    study = frontier(hidden_tree(100, 3, 8, 0), [goal_for(5)], InterruptedAtThree(), Limits(), folds=3)
    assert (study.interrupted, study.folds, study.scores) == (True, [], {})
    assert [point.proven for point in study.points] == [True] * 3 + [False] * 3


def test_folds_are_even_in_every_class():
    data = hidden_tree(103, 2, 6, 0, classes=4)
    fold_of = assign_folds(data, 5, seed=0)
    assert np.ptp(np.bincount(fold_of)) <= 1
    assert all(np.ptp(np.bincount(fold_of[data.labels == label], minlength=5)) <= 1 for label in range(4))


def test_the_rival_accuracy_is_scikit_learns_on_the_same_folds():
    data = hidden_tree(150, 1, 6, 1, noise=0.1)
    study = frontier(data, [goal_for(3)], CoresSolver(), Limits(), folds=3)
    fold_of, right = assign_folds(data, 3, seed=0), 0
    for test in (fold_of == fold for fold in range(3)):
        model = DecisionTreeClassifier(max_leaf_nodes=4).fit(data.values[~test], data.labels[~test])
        right += np.count_nonzero(model.predict(data.values[test]) == data.labels[test])
    assert [study.cart_scores[goal_for(3)].accuracy, study.cart_scores[goal_for(3)].mean] == pytest.approx(
        [right / 150] * 2
    )
    assert [goal_for(3) in fold.proven for fold in study.folds] == [True] * 3
    assert study.scores[goal_for(0)] == study.cart_scores[goal_for(0)]
    assert study.scores[goal_for(0)].mean < study.scores[goal_for(3)].mean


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
    frontier(hidden_tree(60, 2, 6, 0), [goal_for(3)], CoresSolver(), Limits(), folds=2)
    assert leaves == [4, 4, 4]  # the whole table's too


def test_the_command_prints_a_table_and_draws(tmp_path, capsys):
    assert (
        main(
            ["frontier", "iris", "--max-size", "3", "--folds", "3", "--plot", str(tmp_path / "frontier.svg")]
        )
        == 0
    )
    header, *lines = capsys.readouterr().out.splitlines()
    assert "scikit-learn" in header
    assert [line.split()[:4] for line in lines[:3]] == [
        [str(size), errors, errors, "yes"] for size, errors in enumerate(["100", "50", "6"])
    ]
    assert "proven optimal" in (tmp_path / "frontier.svg").read_text()


def test_the_command_saves_the_size_that_it_chose(tmp_path, capsys):
    command = ["frontier", "iris", "--max-size", "4", "--out", str(path := tmp_path / "tree.json")]
    assert main([*command, "--json", "--rule", "best"]) == 0
    printed = json.loads(capsys.readouterr().out)
    chosen = printed["points"][printed["chosen_size"]]
    assert (printed["folds"], printed["rule"], printed["metric"]) == (5, "best", "accuracy")
    assert chosen["score"] == max(point["score"] for point in printed["points"])
    assert 0 < chosen["standard_error"] < 0.05
    assert Tree.load(path).to_nested() == chosen["tree"]
    assert main(command) == 0
    size, lines = Tree.load(path).size, capsys.readouterr().out.splitlines()
    assert lines[1 + size].endswith("<- chosen")
    assert f"Chose size {size}: the smallest size within one standard error" in lines[7]


def test_the_command_says_which_folds_it_left_out_and_that_larger_sizes_may_pay(tmp_path, capsys):
    (path := tmp_path / "rare.csv").write_text("x,y\n" + "1,common\n" * 20 + "2,rare\n" * 3)
    assert main(["frontier", str(path), "--max-size", "1", "--metric", "balanced-accuracy"]) == 0
    said = capsys.readouterr().err
    assert "2 of the 5 folds hold one class only" in said
    assert "a higher --max-size" not in said  # no tree can do better
    assert main(["frontier", "iris", "--max-size", "1", "--folds", "2"]) == 0
    assert "a higher --max-size" in capsys.readouterr().err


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
        (["--metric", "f1"], "no metric 'f1'"),
        (["--metric", "auc", "--folds", "150"], "rows of two classes"),
        (["--min-leaf", "130", "--folds", "5"], "--min-leaf 130 is above the 120 rows"),
        (["--class-weight", "rose=2"], "no class 'rose'"),
        (["--solver", "witness"], "does not support"),
    ],
)
def test_bad_usage_is_one_message(flags, cause, capsys):
    assert main(["frontier", "iris", *flags]) == 2
    assert cause in capsys.readouterr().err


def test_a_search_starts_from_the_best_earlier_tree_that_fits():
    sizes_at_start = []

    class Watching(CoresSolver):
        def search(self, run):
            sizes_at_start.append(run.best.size)
            super().search(run)

    problem = Problem(hidden_tree(100, 3, 5, 0), Goal(objective="errors", max_size=4))
    pipeline = Pipeline(problem, Watching(), Limits(), time.monotonic() + 600)
    assert [pipeline.search(size, 600).size for size in (1, 3, 2, 4)] == [1, 3, 2, 4]
    assert sizes_at_start == [0, 1, 1, 3]
