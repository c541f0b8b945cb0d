import pytest
from search.exhaustive_costs import UNLIMITED, Case, random_case

from mintree.data.generators import hidden_tree
from mintree.search.costs import CostTable
from mintree.solvers.cores import matching_bound


def least_errors(table, size, sizes):
    """The best bound for each of `sizes`, from the matchings that are made for one size."""
    found = [one for one, _ in matching_bound.matchings(table, lambda: size, 2**30) if one]
    return [max((one.least_errors(cuts) for one in found), default=0) for cuts in sizes]


@pytest.mark.parametrize("block_rows", [6, 100])
def test_no_bound_exceeds_the_optimum_of_any_size(block_rows, monkeypatch):
    monkeypatch.setattr(matching_bound, "_STEPS", 30)
    monkeypatch.setattr(matching_bound, "_BLOCK_ROWS", block_rows)
    positive = 0
    for seed in range(60):
        given = random_case(seed, rows=22, columns=3, values=6, classes=7)
        case = Case(given.ranks, given.labels, given.weights, given.counts)
        bounds = least_errors(CostTable(*case.arguments), seed % 4, range(6))
        for size, bound in enumerate(bounds):
            assert bound <= case.cheapest(case.rows, size, UNLIMITED)[0], seed
        positive += bounds[2] > 0
    assert positive > 25


def test_a_cut_without_a_leaf_may_save_pairs_that_point_both_ways():
    case = Case.of([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert least_errors(CostTable(*case.arguments), 3, [3])[0] <= 0
    assert matching_bound.Matching(10, 4, 2).least_errors(3) == 10 - 4 - 2 - 2


def test_the_bound_is_most_of_the_noise():
    table = CostTable.of(hidden_tree(2000, 3, 5, 0, noise=0.2).table)
    assert 0.6 * 400 < least_errors(table, 7, [7])[0] <= 400


def test_a_table_that_does_not_fit_the_memory_gets_no_bound():
    table = CostTable.of(hidden_tree(2000, 3, 5, 0, noise=0.2).table)
    assert not list(matching_bound.matchings(table, lambda: 3, 2**16))
