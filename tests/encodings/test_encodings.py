import numpy as np
import pytest
from pysat.solvers import Solver

from mintree import Dataset, Goal, Limits, Problem, Run, get_solver
from mintree.encodings.base import of_exact_size
from mintree.encodings.cuts import Cuts
from mintree.encodings.dt1 import Dt1
from mintree.encodings.paths import ForkPaths, StepPaths
from mintree.encodings.templates import templates
from mintree.problem.budget import Budget
from mintree.testing.cases import CASES
from mintree.testing.exhaustive import random_table, undominated
from mintree.tree.check import measure
from mintree.tree.thresholds import place_thresholds

CATALAN = [1, 2, 5, 14, 42, 132, 429]
WITHIN_DEPTH_3 = [1, 2, 5, 6, 6, 4, 1]


def test_template_counts():
    def counts(levels, depth):
        return [len(list(templates(size, levels, depth))) for size in range(1, 8)]

    assert counts(7, 7) == CATALAN
    assert counts(7, 3) == WITHIN_DEPTH_3
    assert counts(2, 7) == [1, 2, 5, 10, 18, 30, 47]


@pytest.mark.parametrize("kind", [Dt1, StepPaths, ForkPaths])
@pytest.mark.parametrize(("depth", "expected"), [(7, CATALAN), (3, WITHIN_DEPTH_3)])
def test_each_shape_has_one_assignment(kind, depth, expected):
    one_class = Cuts.of(Dataset.from_arrays(np.eye(7), np.zeros(7)).table, ordered=True)
    for size, shapes in enumerate(expected, start=1):
        model = kind(one_class, Budget(size, depth, least_size=0))
        parts = (model.leaf, model.children) if kind is Dt1 else (model.ended, model.turns_right)
        variables = [int(x) for x in np.unique(np.append(*parts)) if x > 1]
        with Solver(name="glucose4", bootstrap_with=model.formula) as backend:
            found = 0
            while backend.solve():
                found += 1
                values = backend.get_model()
                backend.add_clause([-values[variable - 1] for variable in variables] or [-1])
        assert found == shapes


@pytest.mark.parametrize(
    "spec",
    [
        "narodytska",
        "narodytska:order=off,split=off",
        "janota:levels=9",
        "janota:forks=off",
        "janota:forks=off,order=off,levels=1",
        "cpsat",
        "cpsat:order=off",
        "ilp:order=on",
        "ilp:split=off,order=off",
    ],
)
def test_every_budget_agrees_with_exhaustive_search(spec):
    """Also above the optimum, where a model of exactly k cuts must be able to pad a smaller tree."""
    solver = get_solver(spec)
    with_errors = solver.supports(Goal(max_errors=1))
    for seed in range(9):
        data = random_table(seed, rows=8, conflicts=with_errors and seed % 2)
        run, trees = Run(spec, Problem(data), Limits(), None), undominated(data)
        cuts = Cuts.of(data.table, ordered=solver.settings["order"])
        for size, depth in [(1, 1), (2, 2), (3, 2), (3, 3), (5, 2), (5, 3), (5, 5)]:
            errors = seed % 3 if with_errors else 0
            fitting = [tree.size for tree in trees if tree.depth <= depth and tree.errors <= errors]
            least = min(fitting, default=size + 1)
            budget = of_exact_size(Budget(size, depth, errors, min(least, size)), cuts)
            if budget.size:
                tree = solver.answer(cuts, budget, run)
                assert (tree is not None) == (least <= size), (seed, budget)
                if tree:
                    found = measure(place_thresholds(tree, data), data)
                    assert Goal(max_size=size, max_depth=depth, max_errors=errors).allows(found)


@pytest.mark.parametrize("spec", ["janota", "janota:forks=off"])
def test_rules_against_useless_vertices_refuse_a_size_above_the_optimum(spec):
    data, solver = CASES["no useful second cut"].data, get_solver(spec)
    cuts, run = Cuts.of(data.table, ordered=True), Run(spec, Problem(data), Limits(), None)
    assert solver.answer(cuts, Budget(2, 2, least_size=2), run) is None
    assert solver.answer(cuts, of_exact_size(Budget(2), cuts), run).size == 2


def test_equal_and_mirrored_cuts_are_kept_once_and_rows_are_weighed():
    data = Dataset.from_arrays([[0, 0, 2], [1, 1, 1], [2, 1, 0], [2, 1, 0], [2, 1, 0]], [0, 1, 0, 0, 1])
    cuts = Cuts.of(data.table, ordered=True)
    assert (cuts.columns.tolist(), cuts.thresholds.tolist()) == ([0, 0], [0, 1])
    assert sorted(cuts.weights) == [1, 1, 1, 2]
