"""Both searches for ensembles against exhaustive search, and beyond its reach against each other."""

from itertools import product

import numpy as np
import pytest

from mintree import Dataset, Goal, InputError, Limits, Problem, get_solver
from mintree.search.ensembles import EnsembleSearch, size_splits
from mintree.solvers.cores import ensembles, perfect
from mintree.solvers.witness import SWITCHES
from mintree.testing.exhaustive import random_table
from mintree.testing.exhaustive_votes import fewest_cuts
from mintree.tree.check import wrong_rows
from mintree.tree.ensemble import model_of
from mintree.tree.thresholds import place_thresholds

OPTIONS = {
    "cores": [*perfect.OPTIONS, *ensembles.OPTIONS],
    "witness": [switch for switch in SWITCHES if switch.for_ensembles is not False],
}


def random_switches(name, random):
    return {option.name: bool(random.random() < 0.7) for option in OPTIONS[name]}


def voted(seed, rows, columns=4, values=4, stumps=3, flips=0.1):
    """Stumps vote on the class, but for some rows. So a vote is often smaller than a tree."""
    random = np.random.default_rng(seed)
    matrix = np.unique(random.integers(0, values, (rows, columns)), axis=0)
    cuts = matrix[:, np.arange(stumps) % columns] >= values // 2 + random.integers(-1, 2, stumps) * (
        values > 3
    )
    labels = (2 * cuts.sum(axis=1) > stumps) ^ (random.random(len(matrix)) < flips)
    return Dataset.from_arrays(matrix, labels.astype(int))


def small_table(seed):
    return voted(seed, 12, 3, 3) if seed % 2 else random_table(seed, rows=11, columns=4, classes=2)


def solve(name, data, switches=None, seconds=60, **goal):
    solver = type(get_solver(name))(**switches or {})
    return solver.solve(Problem(data, Goal(**{"trees": 3} | goal)), Limits(seconds=seconds))


@pytest.mark.parametrize("name", OPTIONS)
def test_random_switches_agree_with_exhaustive_search(name):
    for seed in range(40):
        data, trees = small_table(seed), 5 if seed % 4 == 3 else 3
        result = solve(name, data, random_switches(name, np.random.default_rng(seed)), trees=trees)
        assert (result.status, result.size) == ("optimal", fewest_cuts(data, trees)), seed


def test_the_kernel_decides_each_size_as_exhaustive_search_does():
    """A single tree would hide a wrong 'no' wherever it is the optimum."""
    for seed in range(100):
        data, trees = small_table(seed), 5 if seed % 4 == 3 else 3
        if data.table.class_count < 2:
            continue
        search = EnsembleSearch(
            data.table, random_switches("cores", np.random.default_rng(seed)), 2**26, lambda: 60
        )
        least = fewest_cuts(data, trees)
        assert not any(map(search.decide, size_splits(least - 1, trees))), seed
        found = list(filter(None, map(search.decide, size_splits(least, trees))))
        assert found, seed
        for each in found:
            vote = model_of([place_thresholds(tree, data) for tree in each.trees])
            assert vote.size == least and not wrong_rows(vote, data).any(), seed


@pytest.mark.parametrize("trees", [3, 5])
def test_the_two_searches_agree_on_larger_tables(trees):
    gains = 0
    for seed in range(90 // trees):
        data, random = voted(seed, 26, 5, 2 + seed % 3, trees, flips=0.03), np.random.default_rng(seed)
        kept = {"dirty_priority": True, "improvement_bound": True}
        sizes = {solve("witness", data, random_switches("witness", random) | kept, trees=trees).size}
        sizes.add(solve("cores", data, random_switches("cores", random), trees=trees).size)
        assert len(sizes) == 1, seed
        gains += sizes.pop() < solve("cores", data, trees=1).size
    assert gains > 5


@pytest.mark.parametrize("rows", [64, 65, 129, 253, 254])
@pytest.mark.parametrize(
    ("name", "switches", "columns"),
    [("cores", {}, 18), ("cores", {"working_set": False}, 18), ("witness", {"pair_bound": False}, 5)],
)
def test_every_width_of_row_set(rows, name, switches, columns):
    result = solve(name, voted(rows, rows, columns=columns, values=1000, flips=0), switches)
    assert (result.status, result.size) == ("optimal", 3)


def test_witness_on_a_wide_table():
    result = solve("witness", voted(65, 65, columns=18, values=1000, flips=0), {"pair_bound": False})
    assert (result.status, result.size) == ("optimal", 3)


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("trees", [5, 99])
def test_the_majority_of_five_bits(name, trees):
    bits = np.array(list(product((0, 1), repeat=5)))
    result = solve(name, Dataset.from_arrays(bits, bits.sum(axis=1) > 2), trees=trees, max_size=5)
    assert (result.status, result.size, len(result.trees)) == ("optimal", 5, trees)


@pytest.mark.parametrize("name", OPTIONS)
def test_the_time_limit_leaves_a_perfect_vote_and_a_bound(name):
    result = solve(name, voted(0, 300, values=50, flips=0.5), seconds=0.5)
    assert (result.status, result.ended, result.errors) == ("feasible", "timeout", 0)
    assert 1 <= result.lower_bound < result.size


def test_stores_without_memory_change_no_answer():
    data = voted(1, 40)
    on = dict.fromkeys((option.name for option in OPTIONS["cores"]), True)
    least, search = solve("cores", data).size, EnsembleSearch(data.table, on, 80_000, lambda: 60)
    assert [any(map(search.decide, size_splits(size, 3))) for size in (least - 1, least)] == [False, True]


def test_size_splits_leave_out_the_leaves_that_cancel():
    assert list(size_splits(4, 7)) == [
        (0, 0, 4),
        (0, 1, 3),
        (0, 2, 2),
        (0, 0, 1, 1, 2),
        (0, 0, 0, 1, 1, 1, 1),
    ]


def test_witness_refuses_what_holds_for_one_tree_only():
    with pytest.raises(InputError, match="subset_cache does not apply to several trees: "):
        solve("witness", small_table(1), {"subset_cache": True})
