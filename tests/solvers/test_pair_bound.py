import math
import time
from itertools import combinations

import numpy as np
from scipy.optimize import linprog

from mintree.data.ranks import RankedTable
from mintree.solvers.witness.pair_bound import pair_bound
from mintree.testing.exhaustive import optimum, random_table


def whole_lp(table):
    lefts = np.array([ranks <= rank for ranks in table.ranks.T for rank in range(ranks.max())]).T
    pairs = [(a, b) for a, b in combinations(range(len(table)), 2) if table.labels[a] != table.labels[b]]
    separated = np.array([lefts[a] != lefts[b] for a, b in pairs], dtype=float)
    return linprog(np.ones(lefts.shape[1]), A_ub=-separated, b_ub=-np.ones(len(pairs))).fun


def noise(rows, columns):
    chance = np.random.default_rng(0)
    return RankedTable.from_values(chance.random((rows, columns)), chance.integers(2, size=rows))


def test_figure_4():
    values = np.array([[0, 3], [1, 2], [2, 2], [2, 1], [2, 0]])
    assert pair_bound(RankedTable.from_values(values, np.array([0, 1, 0, 1, 0]))) == 4


def test_lazy_rows_reach_the_value_of_the_whole_lp():
    for seed in range(100):
        table = random_table(seed, rows=30, columns=6, values=8).table
        expected = math.ceil(whole_lp(table) - 1e-6) if table.class_count > 1 else 0
        assert pair_bound(table) == expected, seed


def test_never_above_the_optimum():
    for seed in range(200):
        data = random_table(seed, classes=4)
        assert pair_bound(data.table) <= optimum(data)[0], seed


def test_a_long_table_is_sampled():
    rows = np.arange(50_000)
    assert pair_bound(RankedTable.from_values(rows[:, None], rows // 10_000 % 2)) == 4


def test_stops_once_the_bound_is_enough():
    assert 1 <= pair_bound(noise(300, 2), enough=1) < pair_bound(noise(300, 2))


def test_the_time_limit_reaches_the_lp():
    table, start = noise(1000, 20), time.perf_counter()
    assert pair_bound(table, seconds=0) == 0
    pair_bound(table, seconds=0.2)
    assert time.perf_counter() - start < 5
