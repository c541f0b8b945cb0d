"""The rivals that optimise in one call of their library."""

import time

import numpy as np
import pytest
from benching import Bench

from mintree import Dataset, Goal, Limits, Problem, RankTree, Run, get_solver
from mintree.data.generators import hidden_tree
from mintree.solvers import streed
from mintree.solvers.one_call import OneCallSolver
from mintree.testing.cases import CASES
from mintree.testing.exhaustive import optimum, random_table


def installed(name):
    solver = get_solver(name)
    if not all(library.is_installed for library in solver.libraries):
        pytest.skip(f"needs the library of {name}")
    return solver


@pytest.mark.parametrize(
    ("name", "seed", "goal"),
    [
        ("dl85", 47, Goal(objective="errors", max_depth=3)),
        ("streed", 6, Goal(objective="sparse", lambda_=0.05)),
    ],
)
def test_our_defaults_find_the_optimum_that_the_authors_miss(name, seed, goal):
    data, solver = random_table(seed, rows=16, columns=4, conflicts=True), installed(name)
    result = solver.solve(Problem(data, goal))
    assert (result.status, result.objective) == ("optimal", float(optimum(data, goal)[0]))
    assert solver.our_variant(goal).startswith("without its")


@pytest.mark.parametrize("name", ["streed", "contree-anytime", "dl85"])
def test_a_search_that_was_cut_short_proves_nothing(name):
    data = hidden_tree(150, 3, 20, 0, noise=0.3)
    result = installed(name).solve(Problem(data, Goal(objective="errors", max_depth=5)), Limits(seconds=0.3))
    assert (result.status, result.ended, result.lower_bound) == ("feasible", "timeout", 0)


@pytest.mark.parametrize("name", ["streed", "contree-anytime", "dl85", "gosdt"])
def test_a_library_is_not_called_once_the_time_is_up(name, monkeypatch):
    kind = {"objective": "sparse", "lambda_": 0.01} if name == "gosdt" else {"objective": "errors"}
    solver, problem = installed(name), Problem(hidden_tree(20, 2, 3, 0, noise=0.3), Goal(max_depth=2, **kind))
    run = solver.start_run(problem, Limits(seconds=60))
    run.offer_fallback_leaf()
    # The time ends after the last look at the clock, as the library's input is ready.
    monkeypatch.setattr(Run, "check_time", lambda run: None)
    monkeypatch.setattr(Run, "seconds_left", 0.0)
    with pytest.raises(TimeoutError):
        solver.search(run)
    assert run.lower_bound == 0


def test_streed_proves_under_sparse_only_what_no_deeper_tree_can_beat(monkeypatch):
    monkeypatch.setattr(streed, "DEPTH_CAP", 2)
    goal = Goal(objective="sparse", lambda_=0.01)
    result = installed("streed").solve(Problem(CASES["deeper than three"].data, goal))
    assert (result.status, result.lower_bound) == ("feasible", 0.03)
    assert "deeper than 2" in result.message


@pytest.mark.parametrize("depth", [254, 255, 256, 10**30])
@pytest.mark.parametrize("name", ["gosdt", "contree-anytime", "dl85", "cart"])
def test_a_library_takes_any_depth(name, depth):
    rows = np.arange(300)  # with fewer cuts, the table would cap the depth
    kind = {"objective": "sparse", "lambda_": 0.2} if name == "gosdt" else {"objective": "errors"}
    problem = Problem(Dataset.from_arrays(rows[:, None], rows < 150), Goal(max_depth=depth, **kind))
    result = installed(name).solve(problem)
    assert (result.status, result.errors) == ("optimal", 0)


@pytest.mark.parametrize(("whole", "limit"), [(False, 0.2), (True, 1.9)])
def test_a_library_that_used_up_its_time_is_not_believed(whole, limit):
    class Boasting(OneCallSolver):
        isolated, counts_whole_seconds = False, whole

        def fitter(self, run):
            def fit(seconds):
                time.sleep(int(seconds) if whole else seconds)
                return RankTree.leaf(run.table.commonest_label), True

            return fit

    problem = Problem(Dataset.from_arrays([[0], [1]], ["a", "b"]), Goal(objective="errors", max_depth=1))
    result = Boasting().solve(problem, Limits(seconds=limit))
    assert (result.status, result.ended, result.lower_bound) == ("feasible", "timeout", 0)


def test_the_anytime_contree_reports_before_its_end(tmp_path):
    installed("contree-anytime")
    bench, data = Bench(tmp_path), hidden_tree(300, 5, 20, 0, noise=0.3)
    table = np.column_stack([data.values, data.labels])
    np.savetxt(bench.data, table, fmt="%.6g", delimiter=",", header="a,b,c,d,e,target", comments="")
    goal = "--objective", "errors", "--max-depth", 5
    assert bench.run("--solver", "contree-anytime", *goal, "--time-limit", 2) == 0
    [record] = bench.records()
    values = [point["objective"] for point in record["trace"]]
    assert record["anytime"] and record["ended"] == "timeout"
    assert len(values) > 1 and values == sorted(values, reverse=True) and values[-1] == record["errors"]
