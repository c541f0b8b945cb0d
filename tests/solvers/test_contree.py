import pytest

from mintree.benchmarks import thesis
from mintree.data.dataset import Dataset
from mintree.data.generators import hidden_tree
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.solvers.contree import ContreeSolver
from mintree.solvers.cores import CoresSolver
from mintree.testing.exhaustive import optimum, random_table

pytest.importorskip("pycontree")


class InProcess(ContreeSolver):
    isolated = False


def at_depth(depth):
    return Goal(objective="errors", max_depth=depth)


@pytest.mark.parametrize("depth", range(5))
def test_contree_agrees_with_exhaustive_search(depth):
    for seed in range(40):
        data = random_table(seed, rows=16, classes=4, conflicts=True)
        result = InProcess().solve(Problem(data, at_depth(depth)))
        assert (result.status, result.errors) == ("optimal", optimum(data, at_depth(depth))[0]), seed


def test_close_values_stay_apart():
    data = Dataset.from_arrays([[0], [1e-9], [2e-9], [3e-9]], ["a", "a", "b", "b"])
    result = ContreeSolver().solve(Problem(data, at_depth(1)))
    assert (result.status, result.errors) == ("optimal", 0)


def test_a_search_that_was_cut_short_proves_nothing():
    problem = Problem(hidden_tree(500, 10, 20, 0, noise=0.2), at_depth(5))
    result = ContreeSolver().solve(problem, Limits(seconds=0.5))
    assert (result.status, result.ended, result.lower_bound) == ("feasible", "timeout", 0)


def test_only_a_depth_limit_is_supported():
    assert ContreeSolver.supports(Goal(objective="errors", max_depth=2, max_size=3))
    assert not ContreeSolver.supports(Goal(objective="errors", max_depth=2, max_size=2))
    assert not ContreeSolver.supports(at_depth(21))
    assert not ContreeSolver.supports(Goal(max_depth=2))


@pytest.mark.parametrize("name", thesis.DATASETS)
def test_cores_agrees_with_contree_on_the_benchmark(pmlb_folder, name):
    data = thesis.whole_set(name)
    for depth in (2, 3) if data.values.size < 3000 else (2,):
        ours, theirs = (
            solver.solve(Problem(data, at_depth(depth))) for solver in (CoresSolver(), InProcess())
        )
        assert (ours.status, theirs.status, ours.errors) == ("optimal", "optimal", theirs.errors)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("depth", [2, 3])
def test_cores_agrees_with_contree_on_columns_of_few_and_many_values(classes, depth):
    fine = hidden_tree(200, 6, 12, depth, classes, noise=0.1)
    data = Dataset.from_arrays((fine.values * [2, 2, 3, 5, 20, 200]).astype(int), fine.labels)
    ours, theirs = (solver.solve(Problem(data, at_depth(depth))) for solver in (CoresSolver(), InProcess()))
    assert (ours.status, theirs.status, ours.errors) == ("optimal", "optimal", theirs.errors)


@pytest.mark.parametrize("classes", [2, 3])
def test_cores_agrees_with_contree_where_a_bin_holds_many_values(classes):
    problem = Problem(hidden_tree(3000, 3, 10, 0, classes, noise=0.2), at_depth(2))
    ours, theirs = CoresSolver().solve(problem), InProcess().solve(problem)
    assert (ours.status, ours.errors) == ("optimal", theirs.errors)
    assert ours.stats["bins"] > 0
