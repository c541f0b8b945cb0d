from fractions import Fraction

import numpy as np
import pytest
from search.exhaustive_squares import Exact, random_table

import mintree
from mintree.search.squares import SWITCHES
from mintree.solvers.cores import CoresSolver

TOLERANCE = Fraction(1, 10**9)
LEAST_LEAVES = (
    {},
    {},
    {"min_leaf": 2},
    {"min_leaf": 3},
    {"min_leaf_share": 0.2},
    {"min_leaf": 2, "min_leaf_share": 0.1},
)
GOALS = (
    *({"max_depth": depth} for depth in (1, 2, 3, 4)),
    *({"max_size": size} for size in (2, 3, 4)),
    {"max_size": 5, "max_depth": 3},
    {"objective": "sparse", "lambda_": 0.05},
    {"objective": "sparse", "lambda_": 0.001, "max_depth": 3},
    {"objective": "sparse", "lambda_": 0.01, "max_size": 4},
    {"objective": "regularized", "lambda_": 0.1},
)


def exact_values(exact, goal, result, matrix):
    """The optimum, the value of the result's tree, and the tolerance for both."""
    single, cost = exact.leaf(exact.rows), exact.cost_of(result.tree.apply(matrix))
    limits = goal.get("max_size"), goal.get("max_depth")
    if "objective" not in goal:
        return exact.optimum(*limits), cost, TOLERANCE * single
    price, single = Fraction(str(goal["lambda_"])), single or 1
    if goal["objective"] == "sparse":
        return exact.optimum(*limits, price * single) / single, cost / single + price * result.size, TOLERANCE
    optimum = min(exact.optimum(None, depth) / single + price * depth for depth in range(10))
    return optimum, cost / single + price * result.depth, TOLERANCE


@pytest.mark.parametrize("loss", ["squared", "brier"])
@pytest.mark.parametrize("seed", range(30))
def test_every_goal_agrees_with_exhaustive_search_in_fractions(seed, loss):
    random = np.random.default_rng(seed)
    matrix, targets, weights = random_table(random, loss, rows=12)
    least = LEAST_LEAVES[random.integers(len(LEAST_LEAVES))]
    exact = Exact(matrix, targets, weights, loss, **least)
    for goal in GOALS:
        solver = CoresSolver(**{name: bool(random.random() < 0.8) for name in SWITCHES})
        seen = []
        result = mintree.solve(
            matrix,
            targets,
            sample_weight=weights,
            loss=loss,
            solver=solver,
            on_progress=seen.append,
            **goal,
            **least,
        )
        optimum, value, tolerance = exact_values(exact, goal, result, matrix)
        assert result.status == "optimal", goal
        assert value - tolerance <= result.lower_bound, goal
        assert all(one.lower_bound <= float(optimum) for one in (*seen, result)), goal
