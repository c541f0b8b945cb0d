from contextlib import suppress

import numpy as np
import pytest
from search.exhaustive_costs import ENDLESS, UNLIMITED, Case, random_case

from mintree.search.native import kernel

BINS = kernel("bins")
SWITCHES = ("depth_two", "neighbour_bound", "similarity_bound", "error_cache", "tolerance")
FOR_LARGE_TABLES = ("row_bits", "forecast")
PLAIN = dict.fromkeys(SWITCHES + FOR_LARGE_TABLES, 0)


def noisy_case(seed, rows, classes=2, values=(2, 5, 40, 1000), weights=1, **prices):
    """Binary, few-valued and continuous columns, with a weak signal."""
    random = np.random.default_rng(seed)
    matrix = random.integers(0, values, size=(rows, len(values)))
    signal = (matrix[:, -3:] / values[-3:]).sum(axis=1) + random.normal(0, 0.3, rows)
    return Case.of(matrix, np.floor(signal * classes / 2) % classes, weights, **prices)


def random_switches(random):
    switches = {name: int(random.random() < 0.8) for name in PLAIN}
    return {**switches, "bins": int(random.choice([0, 0, 1, 2, 3]))}


@pytest.mark.parametrize("seed", range(60))
def test_every_question_agrees_with_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    case = random_case(seed, rows=18, columns=3, values=12)
    case.check(case.engine(BINS, **random_switches(random)), random)


@pytest.mark.parametrize("seed", range(8))
def test_threads_agree_with_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    case = random_case(100 + seed, rows=18, columns=3, values=12)
    case.check(case.engine(BINS, threads=3, **random_switches(random)), random)


@pytest.mark.parametrize("seed", range(15))
def test_bins_of_many_vectors_agree_with_the_search_without_them(seed):
    random = np.random.default_rng(seed)
    rows = 120
    weights = [1, random.integers(0, 2**14, rows), random.integers(0, 2**40, rows)][seed % 3]
    cut_cost = int(np.mean(weights) * random.choice([0, 0, 2]))
    min_leaf = int(random.choice([1, 1, 4, 20]))
    case = noisy_case(
        seed, rows, random.choice([2, 5]), weights=weights, min_leaf=min_leaf, cut_cost=cut_cost
    )
    fast = case.engine(BINS, bins=int(random.choice([0, 1, 3, 200])))
    slow = case.engine(BINS, depth_two=0, tolerance=0)
    for budget in ((2, 2), (3, 2), (4, 3), (7, 3)):
        assert case.ask(fast, *budget).cost == case.ask(slow, *budget).cost


@pytest.mark.parametrize("total", [2**8 - 1, 2**8, 2**16 - 1, 2**16, 2**32 - 1, 2**32, 2**50])
def test_weights_that_fill_their_lanes(total):
    weights = np.full(24, total // 24)
    weights[0] += total - weights.sum() - 1
    weights[1] += 1
    case = noisy_case(total, 24, weights=weights)
    assert case.ask(case.engine(BINS, bins=2), 7, 3).cost == case.ask(case.engine(BINS, **PLAIN), 7, 3).cost


@pytest.mark.parametrize("seed", range(12))
def test_rows_counted_by_bits_agree_with_exhaustive_search(seed):
    """Bits need many columns, and copies of three add none to the exhaustive search."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2 + seed % 2, 18)
    weights = random.integers(1, [2, 50, 2**20, 2**40][seed % 4], 3)[labels]
    matrix = np.tile(random.integers(0, 5, (18, 3)), 8)
    case = Case.of(matrix, labels, weights, min_leaf=int(random.choice([1, 1, 3])))
    engine = case.engine(BINS, **random_switches(random) | {"depth_two": 1, "row_bits": 1})
    for budget in ((3, 2), (4, 3), (7, 3)):
        assert case.ask(engine, *budget).cost == case.cheapest(case.rows, *budget)[0]
    assert engine.counters()["row_bits"]


@pytest.mark.parametrize("seed", range(8))
def test_bits_count_many_rows_and_bins_exactly_as_additions_do(seed):
    case = noisy_case(seed, 150, 2 + seed % 3, values=(2, 5, 40, 1000) * 6, min_leaf=1 + seed // 4 * 6)
    case.weights = np.random.default_rng(seed).integers(1, [2, 50, 2**20, 2**40][seed % 4], 4)[case.labels]
    on, off = (case.engine(BINS, row_bits=bits, bins=3 + 2 * seed) for bits in (1, 0))
    for budget in ((2, 2), (3, 2), (7, 3)):
        assert case.ask(on, *budget).cost == case.ask(off, *budget).cost
    assert on.counters()["row_bits"] > off.counters()["row_bits"] == 0


def skewed_case(seed, rows):
    """Its last columns are mostly 0."""
    random = np.random.default_rng(seed)
    matrix = random.integers(0, rows // 3, (rows, 3)) * (random.random((rows, 3)) < [1, 0.6, 0.3])
    weights = random.integers(1, [2, 4, 2**40][seed % 3], rows)
    return Case.of(matrix, random.integers(0, 2 + seed % 2, rows), weights, cut_cost=int(seed % 5 == 4))


def test_forecasts_agree_with_exhaustive_search():
    forecasts = 0
    for seed in range(20):
        random, case = np.random.default_rng(seed), skewed_case(seed, 18)
        engine = case.engine(BINS, threads=1 + seed % 2, **random_switches(random) | {"forecast": 1})
        case.check(engine, random, questions=6)
        forecasts += engine.counters()["forecast"]
    assert forecasts


@pytest.mark.parametrize("seed", range(12))
def test_a_level_that_is_lowered_or_stopped_at_any_moment_proves_a_true_bound(seed):
    random, case = np.random.default_rng(seed), skewed_case(seed, 120)
    plain, depth = case.engine(BINS, forecast=0), 3 + seed % 2
    best = case.ask(plain, UNLIMITED, depth).cost
    engine = case.engine(BINS, threads=1 + seed // 6)
    shares = []
    for share, seconds in ((0.5, 600), (2, 10 ** random.uniform(-4, -2)), (1.2, 600)):
        levels, bounds, trees = [int(share * best)], [], []

        def pace(done, levels=levels):
            shares.append(done)
            levels.append(levels[-1] - int(random.random() < 0.2) * (levels[-1] // 20))
            return levels[-1]

        with suppress(TimeoutError):
            engine.minimise(UNLIMITED, depth, levels[0], 0, trees.append, bounds.append, seconds, None, pace)
            assert bounds[-1] >= min(levels[-1], best)
            assert levels[-1] <= best or case.measure(trees[-1], case.rows).cost == best
        assert all(bound <= best for bound in bounds)
    assert 0 <= min(shares) < max(shares) <= 1
    assert engine.counters()["forecast"] > plain.counters()["forecast"] == 0
    assert case.ask(engine, UNLIMITED, depth).cost == best


def test_hundreds_of_classes():
    case = noisy_case(0, 500, classes=300)
    assert case.ask(case.engine(BINS), 3, 2).cost == case.ask(case.engine(BINS, depth_two=0), 3, 2).cost


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_has_a_counter_and_keeps_the_optimum(switch):
    case = noisy_case(1, 80)
    on, off = case.engine(BINS), case.engine(BINS, **{switch: 0})
    assert case.ask(on, 5, 4).cost == case.ask(off, 5, 4).cost
    assert on.counters()[switch] > 0
    assert off.counters()[switch] == 0


@pytest.mark.parametrize("seed", range(20))
def test_a_shallower_or_smaller_tree_wins_a_tie(seed):
    case = noisy_case(seed, 12, values=(3, 4, 9))
    for size, depth in ((3, 2), (5, 5)):
        assert case.ask(case.engine(BINS), size, depth)[:2] == case.cheapest(case.rows, size, depth)
    found = case.ask(case.engine(BINS), UNLIMITED, 5)
    assert not found.depth or case.cheapest(case.rows, UNLIMITED, found.depth - 1)[0] > found.cost


@pytest.mark.parametrize("budget", [(7, 3), (4, 4)])
def test_little_memory_costs_time_and_not_the_optimum(budget):
    case = noisy_case(2, 60, classes=3, values=(50,) * 12)
    tight = case.engine(BINS, memory_bytes=120_000)
    assert case.ask(tight, *budget).cost == case.ask(case.engine(BINS), *budget).cost
    with pytest.raises(MemoryError):
        case.engine(BINS, memory_bytes=1000)


@pytest.mark.parametrize("threads", [1, 2])
def test_bounds_rise_to_the_optimum_on_any_threads(threads):
    case, bounds = noisy_case(3, 200), []
    found = case.ask(case.engine(BINS, threads=threads), UNLIMITED, 4, bounds=bounds)
    assert bounds[-1] == found.cost
    assert len(bounds) > 2 or threads > 1


@pytest.mark.parametrize("threads", [1, 2])
def test_running_out_of_time_is_not_a_no_on_any_threads(threads):
    case = noisy_case(4, 600, values=(1000,) * 8)
    engine = case.engine(BINS, threads=threads)
    with pytest.raises(TimeoutError):
        case.ask(engine, UNLIMITED, 6, below=20, seconds=0.05)
    assert case.ask(engine, 3, 2, below=ENDLESS) == case.ask(case.engine(BINS), 3, 2)
