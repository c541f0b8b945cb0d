"""Degenerate tables under extreme constraints and limits, for every objective of `cores`."""

import math
from itertools import product

import numpy as np
import pytest

from mintree.certificate import verify
from mintree.data.dataset import EDGE, Dataset
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.solvers.cores import CoresSolver
from mintree.testing.exhaustive import optimum

HUGE = 10**12
TABLES = {
    "one row": Dataset.from_arrays([[1]], ["a"]),
    "no columns": Dataset.from_arrays(np.zeros((3, 0)), [1, 2, 1]),
    "constant columns": Dataset.from_arrays(np.ones((3, 2)), [0, 1, 0]),
    "a class without rows": Dataset.from_arrays(np.arange(6)[:, None], [0, 2, 3, 0, 2, 1]).take(range(5)),
    "extreme values": Dataset.from_arrays(
        [[-EDGE, EDGE], [EDGE, 1], [0, -EDGE], [-0.0, 5e-324], [0, 0]], [True, False, True, False, True]
    ),
}
GOALS = [
    {"objective": "size", "certify": True},
    {"objective": "depth", "certify": True},
    {"objective": "size", "max_errors": 1},
    {"objective": "depth", "max_errors": 1},
    {"objective": "errors"},
    {"objective": "regularized", "lambda_": 1e-9},
]


@pytest.mark.parametrize("name", TABLES)
def test_each_goal_is_settled_and_each_certificate_holds(name):
    data = TABLES[name]
    for settings, max_size, max_depth in product(GOALS, [0, 3, HUGE], [None, 0, 1, 31, HUGE]):
        goal = Goal(**settings, max_size=max_size, max_depth=max_depth)
        settled, starved = (
            CoresSolver().solve(Problem(data, goal), limits)
            for limits in (Limits(seconds=math.inf), Limits(seconds=1e-9, memory_mb=1e-9))
        )
        expected = optimum(data, goal)
        assert settled.status == ("optimal" if expected else "infeasible"), goal
        if expected:
            assert starved.lower_bound <= settled.objective == float(expected[0]), goal
        for result in (settled, starved) if goal.certify else ():
            claim = verify(result.certificate, data)
            assert (claim.status, claim.lower_bound) == (result.status, result.lower_bound), goal
