"""Greedy growth, pruning and local search give valid trees, and the pruning is the best."""

import numpy as np
import pytest
from search.exhaustive_costs import UNLIMITED, Case, random_case
from sklearn.tree import DecisionTreeClassifier

from mintree.search.native import kernel

LEAF = [(-1, 0)]


def local_search(case):
    return kernel("local").Search(*case.arguments)


def test_trees_keep_their_budget_and_mostly_reach_the_optimum():
    optima = 0
    for seed in range(100):
        case, random = random_case(seed, rows=18), np.random.default_rng(seed)
        size, depth = int(random.choice([0, 2, 3, 5, UNLIMITED])), int(random.choice([1, 2, 3, UNLIMITED]))
        search = local_search(case)
        greedy = search.grow(LEAF, size, depth, 0, UNLIMITED, 60)[0]
        first, last = (
            case.measure(tree, case.rows)
            for tree in (greedy, search.improve(greedy, size, depth, 0, 300, 60)[0])
        )
        assert max(first.size, last.size) <= size and max(first.depth, last.depth) <= depth
        assert case.cheapest(case.rows, size, depth)[0] <= last.cost <= first.cost
        optima += last.cost == case.cheapest(case.rows, size, depth)[0]
    assert optima >= 90


@pytest.mark.parametrize("size", [3, 7, 15])
def test_the_greedy_tree_is_no_worse_than_scikit_learns(size):
    for seed in range(5):
        random = np.random.default_rng(seed)
        values = random.random((600, 5))
        case = Case.of(
            values, values[:, :3].sum(axis=1) + random.normal(0, 0.3, 600) > 1.5, random.integers(1, 99, 600)
        )
        theirs = DecisionTreeClassifier(max_leaf_nodes=size + 1).fit(case.ranks, case.labels, case.weights)
        ours = case.measure(local_search(case).grow(LEAF, size, size, 0, UNLIMITED, 60)[0], case.rows)
        assert ours.cost <= case.weights[theirs.predict(case.ranks) != case.labels].sum()


def test_with_enough_it_keeps_the_fewest_cuts():
    case = Case.of(np.arange(12)[:, None], [0, 0, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1])
    trees = [local_search(case).grow(LEAF, 9, 9, enough, UNLIMITED, 60)[0] for enough in (0, 1, 5)]
    assert [case.measure(tree, case.rows)[:2] for tree in trees] == [(0, 3), (1, 1), (5, 0)]


def test_without_time_it_gives_the_tree_that_it_has():
    case = Case.of(np.arange(20_000)[:, None], np.arange(20_000) // 3000 % 2)
    assert len(local_search(case).grow(LEAF, 9, 9, 0, 9, 0)[0]) == 1
