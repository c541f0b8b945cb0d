import pytest

from mintree.benchmarks.sources import load
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.solving import registry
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
def test_conforms(solver, name):
    check(solver, name)


@pytest.mark.parametrize("name", CASES)
def test_exhaustive_search_finds_the_known_sizes(name):
    data, size = CASES[name]
    assert optimum(data) == (None if size is None else (size, size))


def test_no_bound_passes_the_optimum_that_unsound_pruning_misses(solver, pmlb_folder):
    path = pmlb_folder.parent / "cases" / "appendicitis_53.csv"
    if not path.exists() or not solver.supports(Goal()):
        pytest.skip("needs appendicitis_53.csv, and a solver of perfect trees")
    result = solver.solve(Problem(load(str(path))), Limits(seconds=2))
    assert result.lower_bound <= 5
    assert result.size is None or result.size >= 5
