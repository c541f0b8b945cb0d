from functools import partial

import pytest

from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.process.child import Child
from mintree.solving import registry
from mintree.solving.solver import accepts
from mintree.testing import CHECKS, check
from mintree.testing.cases import CASES
from mintree.testing.exhaustive import optimum


@pytest.fixture(params=registry.names())
def solver(request):
    solver = registry.get_solver(request.param)
    for library in solver.libraries:
        if not library.is_installed:
            pytest.skip(f"needs {library.distribution}")
    return solver


@pytest.mark.parametrize("name", CHECKS)
def test_conforms(solver, name, monkeypatch):
    if solver.isolated and name in ("exhaustive", "strategies", "cases", "thresholds", "ensembles"):
        # A fork costs more than these small searches, so they share one. The other checks fork for each.
        solver.load()
        monkeypatch.setattr(type(solver), "isolated", False)
        with Child(lambda _: check(solver, name), print, seconds=600, memory_bytes=2**32) as child:
            child.join()
    else:
        check(solver, name)


@pytest.mark.parametrize("name", CASES)
def test_exhaustive_search_finds_the_known_sizes(name):
    data, size = CASES[name]
    assert optimum(data) == (None if size is None else (size, size))


def test_the_optimum_that_unsound_pruning_misses_is_found_and_proven(solver):
    data, size = CASES["past an idle threshold"]
    goals = Goal(), Goal(objective="errors", max_depth=size), Goal(objective="sparse", lambda_=0.001)
    goal = next(filter(partial(accepts, solver), goals))
    result = solver.solve(Problem(data, goal))
    assert result.errors == 0
    if not solver.exact:
        assert result.lower_bound <= size
    elif goal.is_perfect:
        assert (result.status, result.lower_bound, result.size) == ("optimal", size, size)
