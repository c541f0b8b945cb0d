"""Near-optimal trees are counted, listed and sampled as exhaustive search has them."""

import math
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from search.all_trees import all_trees

from mintree import Dataset, Goal, Loss, Problem
from mintree.search.near_optimal import NearOptimalTrees
from mintree.tree.rank_tree import LEAF

MEMORY = 2**28


class Absolute(Loss):
    def sums(self, targets, weights):
        return targets, weights

    def predict(self, sums):
        return min(sums[0], key=lambda value: sums[1] @ abs(sums[0] - value))

    def cost(self, sums):
        return sums[1] @ abs(sums[0] - self.predict(sums))

    def row_costs(self, targets, predictions):
        return abs(targets - predictions)


# The rows, and the number of values in each column. Each is small enough for its goals' depth.
FEW, NUMERIC, DEEP, TINY = (16, [2, 2, 3, 2]), (24, [900, 900]), (12, [2, 2, 2, 2]), (6, [3, 2, 2])
CASES = [
    (FEW, {"objective": "errors", "max_depth": 3}),
    (FEW, {"objective": "errors", "max_depth": 3, "min_leaf": 2}),
    (FEW, {"objective": "errors", "max_size": 3}),
    (FEW, {"objective": "sparse", "lambda_": 0.03, "max_depth": 3}),
    (FEW, {"objective": "sparse", "lambda_": 0.02, "max_depth": 3, "max_size": 4, "min_leaf_share": 0.1}),
    (FEW, {"objective": "regularized", "lambda_": 0.05, "max_depth": 3}),
    (FEW, {"objective": "size", "max_errors": 4, "max_depth": 3}),
    (FEW, {"objective": "depth", "max_errors": 4, "max_size": 3}),
    (FEW, {"objective": "errors", "loss": "squared", "max_depth": 3}),
    (FEW, {"objective": "sparse", "loss": "brier", "lambda_": 0.02, "max_depth": 3}),
    (FEW, {"objective": "errors", "loss": Absolute, "max_depth": 2}),
    (NUMERIC, {"objective": "sparse", "lambda_": 0.01, "max_depth": 2}),
    (NUMERIC, {"objective": "errors", "max_size": 2, "min_leaf": 4}),
    ((12, [90, 90]), {"objective": "sparse", "loss": "squared", "lambda_": 0.01, "max_depth": 2}),
    ((8, [30, 3]), {"objective": "sparse", "lambda_": 0.02, "max_depth": 3}),
    (DEEP, {"objective": "sparse", "lambda_": 0.04, "max_depth": 4}),
    (TINY, {"objective": "sparse", "lambda_": 0.1}),
    (TINY, {"objective": "sparse", "lambda_": 0}),
    (TINY, {"objective": "size", "max_errors": 1}),
    (TINY, {"objective": "depth", "max_errors": 1}),
]


def random_problem(shape, settings, seed):
    """By its seed, it has two or three classes, and no weights, small ones, or some beyond 16 bits.

    With an odd seed, neighbouring features come from one column, as categories do.
    """
    (rows, values), random = shape, np.random.default_rng(seed)
    X = random.integers(0, values, (rows, len(values)))
    goal = Goal(**settings)
    y = random.integers(0, 3 if seed % 4 == 3 else 2, rows)
    if goal.loss_function.has_numeric_target:
        y = 1e6 + y + random.integers(0, 4, rows) / 4
    weights = [None, random.integers(1, 4, rows), random.integers(1, 40_000, rows), None][seed % 4]
    names = [f"x{column // 2 if seed % 2 else column}" for column in range(len(values))]
    return Problem(Dataset.from_arrays(X, y, names, weights if goal.counts_errors else None), goal)


def columns_of(nodes, groups):
    return frozenset(groups[column] for column, _ in nodes if column != LEAF)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("shape", "settings"), CASES)
def test_counts_order_and_samples_agree_with_exhaustive_search(shape, settings, seed):
    problem = random_problem(shape, settings, seed)
    data, goal = problem.searched, problem.goal
    every = all_trees(data, goal)
    values = sorted(every.values(), key=float)
    trees = NearOptimalTrees(data, goal, MEMORY)
    for most in [*values[:1], *values[len(values) // 20 :][:1], *values[-1:]]:
        near = {nodes for nodes, value in every.items() if float(value) <= float(most) + 1e-10}
        assert trees.count(most) == len(near)
        drawn = [tree.nodes for tree in trees.sample(most, 300)]
        assert len(near.intersection(drawn)) == len(drawn) == min(300, len(near))

    listed = list(islice(trees.in_order(), 300))
    expected = pytest.approx([float(value) for value in values[:300]], rel=1e-9, abs=1e-9)
    assert [float(one.objective) for one in listed] == expected
    assert [float(every[nodes]) for nodes in dict.fromkeys(one.tree.nodes for one in listed)] == expected

    groups, best = [feature.column for feature in data.features], {}
    for nodes, value in every.items():
        used = columns_of(nodes, groups)
        best[used] = min(best.get(used, math.inf), float(value))
    different = [one.tree.nodes for one in trees.in_order(is_distinct=True)]
    assert [float(every[nodes]) for nodes in different] == pytest.approx(sorted(best.values()))
    assert {columns_of(nodes, groups) for nodes in different} == best.keys()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ((150, [2] * 50 + [3, 5]), {"objective": "sparse", "lambda_": 0.01, "max_depth": 2}),
        ((150, [2] * 7 + [4]), {"objective": "sparse", "lambda_": 0.005, "max_depth": 4}),
        ((80, [200, 200, 4]), {"objective": "errors", "max_depth": 3}),
        ((60, [200, 200, 200, 2]), {"objective": "sparse", "lambda_": 0.01, "max_depth": 3}),
        ((80, [200, 200, 4]), {"objective": "errors", "max_size": 3, "min_leaf": 3}),
    ],
)
def test_the_vector_code_changes_no_answer(shape, settings, seed):
    problem = random_problem(shape, settings, seed)
    fast, plain = (
        NearOptimalTrees(problem.searched, problem.goal, MEMORY, vectors=on) for on in (True, False)
    )
    most = next(fast.in_order()).objective * Fraction(11, 10)
    assert fast.count(most) == plain.count(most) > 1
    different = ([one.objective for one in trees.in_order(0, most, True)] for trees in (fast, plain))
    assert next(different) == next(different)


def test_a_limit_leaves_a_lower_bound_and_a_graph_that_still_counts_right():
    problem = random_problem((200, [2] * 12), {"objective": "errors", "max_depth": 4}, 0)
    data, goal = problem.searched, problem.goal
    whole = NearOptimalTrees(data, goal, MEMORY).count(70)
    cramped = NearOptimalTrees(data, goal, 100_000)
    with pytest.raises(MemoryError):
        cramped.count(70)
    assert 0 < cramped.counted < whole

    seconds = [0]
    hurried = NearOptimalTrees(data, goal, MEMORY, lambda: seconds[0])
    with pytest.raises(TimeoutError):
        hurried.count(70)
    seconds[0] = math.inf
    assert hurried.count(70) == whole


def test_counts_go_beyond_64_bits_and_stop_at_128():
    """On one column with a row for each value, no tree has an error, and Catalan's numbers count them."""

    def count(rows):
        data = Dataset.from_arrays(np.arange(rows)[:, None], [0] * rows)
        return NearOptimalTrees(data, Goal(objective="sparse", lambda_=0.01), MEMORY).count(math.inf)

    by_size = (math.comb(31, size) * math.comb(2 * size, size) // (size + 1) for size in range(32))
    assert count(32) == sum(by_size) > 2**64
    with pytest.raises(OverflowError):
        count(61)
