import numpy as np
from search.exhaustive_costs import UNLIMITED, random_case

from mintree.data.generators import hidden_tree
from mintree.problem.budget import Budget
from mintree.search.costs import CostTable
from mintree.search.fewest_errors import ErrorSearch, Means
from mintree.solvers.cores import parts_bound
from mintree.tree.rank_tree import RankTree

MEANS = Means({}, 2**28, lambda: 60)


def rising_bounds(table, budget, guide):
    return [bound for bound, _ in parts_bound.rising_bounds(table, budget, guide, MEANS, lambda: 10**9)]


def test_no_bound_exceeds_the_optimum(monkeypatch):
    monkeypatch.setattr(parts_bound, "_FEWEST_ROWS", 3)
    positive = 0
    for seed in range(100):
        case, random = random_case(seed), np.random.default_rng(seed)
        table = CostTable(*case.arguments)
        budget = Budget.tight(int(random.choice([1, 2, 3, UNLIMITED])), int(random.choice([1, 2, UNLIMITED])))
        bounds = rising_bounds(table, budget, RankTree.leaf(0))
        assert bounds == sorted(bounds)
        assert bounds[-1] <= case.cheapest(case.rows, budget.size, budget.depth_limit)[0], seed
        positive += bounds[-1] > 0
    assert positive > 50


def test_two_halves_come_near_the_optimum():
    table, budget = CostTable.of(hidden_tree(1000, 3, 8, 0, noise=0.2).table), Budget.tight(None, 2)
    best = ErrorSearch(table, MEANS).minimise(budget)
    cost = list(table.subtrees(best))[-1].cost
    assert 0.9 * cost < max(rising_bounds(table, budget, best)) <= cost
