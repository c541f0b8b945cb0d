"""The rivals that optimise in one call of their library."""

import pytest

from mintree import Goal, Limits, Problem, get_solver
from mintree.data.generators import hidden_tree
from mintree.solvers import streed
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


def test_streed_proves_under_sparse_only_what_no_deeper_tree_can_beat(monkeypatch):
    monkeypatch.setattr(streed, "DEPTH_CAP", 2)
    goal = Goal(objective="sparse", lambda_=0.01)
    result = installed("streed").solve(Problem(CASES["deeper than three"].data, goal))
    assert (result.status, result.lower_bound) == ("feasible", 0.03)
    assert "deeper than 2" in result.message
