from dataclasses import replace

import numpy as np
import pytest
from pysat.solvers import Solver

from mintree import Goal, Limits, Problem, SolverCrash, get_solver
from mintree.data.generators import hidden_tree
from mintree.solvers.maxsat import MaxSatSolver
from mintree.testing.exhaustive import optimum

GOAL = Goal(objective="errors", max_depth=2)


@pytest.fixture
def alone(monkeypatch):
    """Without the greedy tree, which on small tables leaves little to find."""
    monkeypatch.setattr("mintree.solvers.maxsat.offer_greedy_tree", lambda run: None)
    monkeypatch.setattr(MaxSatSolver, "isolated", False)


@pytest.mark.parametrize("seed", range(24))
def test_every_report_agrees_with_exhaustive_search(seed, alone):
    data = hidden_tree(12, 3, 5, seed, classes=2 + seed % 2, noise=0.4)
    if seed % 3:
        data = replace(data, weights=np.random.default_rng(seed).choice([0.25, 1, 3, 40], len(data)))
    problem, reports = Problem(data, replace(GOAL, max_depth=1 + seed % 4 % 3)), []
    backend = ["glucose4", "cadical195", "minisat22"][seed // 8]
    result = get_solver(f"maxsat:backend={backend}").solve(problem, Limits(), reports.append)
    best = float(optimum(data, problem.goal)[0])
    assert (result.status, result.objective) == ("optimal", best)
    assert all(report.lower_bound <= best for report in reports)


def test_trees_and_bounds_are_reported_on_the_way(alone):
    reports = []
    result = get_solver("maxsat").solve(
        Problem(hidden_tree(30, 3, 6, 0, noise=0.4), GOAL), Limits(), reports.append
    )
    assert len({report.lower_bound for report in reports} - {0, result.objective}) >= 2
    assert {report.objective for report in reports if report.size and report.status != "optimal"}


def test_an_oracle_that_stops_proves_nothing(alone, monkeypatch):
    for method in ("solve", "solve_limited"):
        monkeypatch.setattr(Solver, method, lambda *given, **keywords: None)
    with pytest.raises(SolverCrash, match="stopped without an answer"):
        get_solver("maxsat").solve(Problem(hidden_tree(12, 3, 5, 0, noise=0.4), GOAL))


def test_too_deep_a_tree_is_refused_with_its_size(alone):
    result = get_solver("maxsat").solve(
        Problem(hidden_tree(99, 3, 5, 0, noise=0.4), replace(GOAL, max_depth=255))
    )
    assert result.ended == "memory"
    assert "would take about" in result.message
