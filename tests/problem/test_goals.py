import time

import numpy as np
import pytest

from mintree.benchmarks.generators import hidden_tree
from mintree.data.dataset import Dataset
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.solvers.cores import CoresSolver
from mintree.solving import cores_errors
from mintree.testing.exhaustive import optimum, random_table


def random_goal(objective, random):
    def limit(beyond):
        return None if random.random() < 0.4 else int(random.integers(beyond))

    size, depth = limit(9), limit(6)
    if objective == "errors":
        return Goal(objective=objective, max_size=50 if size == depth else size, max_depth=depth)
    if objective == "regularized":
        price = float(random.choice([0, 0.01, 0.05, 0.1, 0.3]))
        return Goal(objective=objective, max_size=size, max_depth=depth, lambda_=price)
    return Goal(objective=objective, max_size=size, max_depth=depth, max_errors=int(random.integers(1, 5)))


@pytest.mark.parametrize("objective", ["size", "depth", "errors", "regularized"])
def test_goals_with_errors_agree_with_exhaustive_search(objective):
    for seed in range(120):
        random = np.random.default_rng(seed)
        data = random_table(seed, rows=20, values=5, classes=4, conflicts=seed % 2)
        goal = random_goal(objective, random)
        solver = CoresSolver(**{option.name: random.random() < 0.75 for option in cores_errors.OPTIONS})
        progress = []
        result = solver.solve(Problem(data, goal), on_progress=progress.append)
        if (best := optimum(data, goal)) is None:
            assert result.status == "infeasible", seed
            continue
        assert (result.status, result.objective) == ("optimal", float(best[0])), seed
        assert all(step.lower_bound <= result.objective for step in progress), seed
        assert objective != "depth" or result.size == best[1], seed


@pytest.mark.parametrize(
    "goal",
    [
        Goal(objective="errors", max_size=40),
        Goal(objective="errors", max_depth=8),
        Goal(objective="regularized", lambda_=0.001),
        Goal(objective="size", max_errors=60),
        Goal(objective="depth", max_errors=20),
    ],
    ids=str,
)
def test_at_the_time_limit_there_is_a_tree_as_good_as_the_hidden_one(goal):
    result = CoresSolver().solve(Problem(hidden_tree(600, 8, 10, 0, 3, 0.1), goal), Limits(seconds=0.5))
    assert (result.status, result.ended) == ("feasible", "timeout")
    assert result.errors <= 60


@pytest.mark.parametrize("size", [None, 10**12])
def test_limits_beyond_any_tree_leave_only_the_unavoidable_errors(size):
    data = random_table(5, rows=300, columns=6, conflicts=True)
    result = CoresSolver().solve(Problem(data, Goal(objective="errors", max_size=size, max_depth=10**12)))
    assert (result.status, result.errors) == ("optimal", data.table.unavoidable_errors)


def test_the_time_limit_holds_with_thousands_of_classes():
    data = Dataset.from_arrays(np.random.default_rng(0).random((3000, 5)), np.arange(3000) // 2)
    start = time.process_time()
    result = CoresSolver().solve(Problem(data, Goal(objective="errors", max_depth=3)), Limits(seconds=1))
    assert time.process_time() - start < 10
    assert result.lower_bound == 3000 - 2 * 8


def test_polish_improves_on_the_greedy_tree():
    problem = Problem(hidden_tree(200, 5, 12, 0, noise=0.2), Goal(objective="errors", max_size=25))
    plain, polished = (CoresSolver(polish=on).solve(problem, Limits(seconds=0.7)) for on in (False, True))
    assert polished.errors < plain.errors
    assert polished.stats["polish"] > plain.stats["polish"] == 0
