from dataclasses import replace

import numpy as np
import pytest
from search.exhaustive_costs import ENDLESS, UNLIMITED, Case, random_case

from mintree import solve
from mintree.problem.budget import Budget
from mintree.search.costs import CostTable
from mintree.search.one_column import OneColumn


def test_every_question_agrees_with_exhaustive_search():
    for seed in range(60):
        given, random = random_case(seed, rows=16), np.random.default_rng(seed)
        values = np.column_stack([np.zeros(len(given.rows)), random.integers(12, size=len(given.rows))])
        case = Case.of(
            values, given.labels, given.weights, error_cost=given.error_cost, cut_cost=given.cut_cost
        )
        engine = OneColumn(CostTable(*case.arguments), 2**20)
        for size, depth in (0, 1), (2, 2), (5, 2), (4, 3), (UNLIMITED, UNLIMITED):
            budget, bounds = Budget.tight(size, depth), []
            best = case.cheapest(case.rows, size, depth)
            assert case.ask(engine, budget.size, budget.depth, ENDLESS, -1, bounds)[:2] == best, seed
            assert case.ask(engine, budget.size, budget.depth, best[0], -1, bounds := []) is None
            assert bounds == [best[0]]


def test_one_cut_among_many_columns_agrees_with_exhaustive_search():
    for seed in range(60):
        case = replace(random_case(seed, rows=16), min_leaf=1, min_weight=0)
        if case.ranks.any():
            engine = OneColumn(CostTable(*case.arguments), 2**20)
            assert case.ask(engine, 1, 1)[:2] == case.cheapest(case.rows, 1, 1), seed


def test_one_cut_of_a_tall_table_needs_no_kernel():
    X = np.random.default_rng(0).random((10_000, 3))
    y, goal = X[:, 1] + X[:, 2] / 2 > 0.7, {"objective": "errors", "max_depth": 1}
    on, off = solve(X, y, **goal), solve(X, y, solver="cores:one_column=off", **goal)
    assert (on.status, on.objective) == ("optimal", off.objective)
    assert on.stats["nodes"] == off.stats["one_column"] == 0 < off.stats["nodes"]


@pytest.mark.parametrize(
    "goal", [{"objective": "sparse", "lambda_": 0.002}, {"objective": "errors", "max_size": 20}]
)
def test_a_long_column_is_proven_without_a_search(goal):
    x = np.arange(2000)
    y = np.sin(x / 30) + np.random.default_rng(0).normal(0, 0.5, len(x)) > 0
    result = solve(x[:, None], y, **goal)
    assert (result.status, result.stats["nodes"]) == ("optimal", 0)
    assert result.stats["one_column"] > result.size >= 19
