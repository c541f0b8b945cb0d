from dataclasses import replace

import numpy as np
import pytest
from search.exhaustive_costs import ENDLESS, UNLIMITED, Case, random_case

from mintree.search.native import kernel

BITSETS = kernel("bitsets")
SWITCHES = ("depth_two", "similarity_bound", "cousin_bound", "error_cache")
ALL_OFF = dict.fromkeys(SWITCHES, 0)


def noisy_case(seed, rows, columns, classes=2, values=2, **rest):
    random = np.random.default_rng(seed)
    matrix = random.integers(0, values, (rows, columns))
    signal = matrix[:, 0] + matrix[:, 1] * matrix[:, 2]
    labels = np.where(random.random(rows) < 0.3, random.integers(0, classes, rows), signal % classes)
    return Case.of(matrix, labels, **rest)


def weighted(case, kind):
    random, rows = np.random.default_rng(0), len(case.labels)
    weights = {
        "plain": case.weights,
        "repeats": random.integers(1, 5, rows),
        "hundreds": random.integers(0, 200, rows),
        "classes": 10**9 + 7**11 * case.labels.astype(np.int64),
        "any": random.integers(0, 2**34, rows),
    }
    return replace(case, weights=weights[kind])


@pytest.mark.parametrize("seed", range(80))
def test_every_question_agrees_with_exhaustive_search(seed):
    random, case = np.random.default_rng(seed), random_case(seed, rows=30, columns=5, values=3)
    switches = {name: int(random.random() < 0.8) for name in SWITCHES}
    memory_bytes = int(random.choice([2000, 30_000, 2**28, 2**28]))
    case.check(case.engine(BITSETS, memory_bytes, **switches), random)


@pytest.mark.parametrize("kind", ["plain", "repeats", "hundreds", "classes", "any"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("rows", "columns"), [(128, 33), (70, 150), (1100, 70)])
def test_lanes_of_every_width_agree_with_the_plain_search(rows, columns, classes, kind):
    case = weighted(noisy_case(rows, rows, columns, classes), kind)
    fast, plain = case.engine(BITSETS), case.engine(BITSETS, **ALL_OFF)
    depth = 3 if columns < 40 else 2
    assert case.ask(fast, 7, depth).cost == case.ask(plain, 7, depth).cost


def test_more_rows_than_sixteen_bits_can_count():
    case = noisy_case(0, 70_000, 4)
    fast, plain = case.engine(BITSETS), case.engine(BITSETS, **ALL_OFF)
    assert case.ask(fast, 3, 2).cost == case.ask(plain, 3, 2).cost


@pytest.mark.parametrize("seed", range(6))
def test_deep_searches_agree_with_those_that_compare_no_sets(seed):
    case = weighted(noisy_case(seed, 110, 5, 2 + seed % 2, values=4), ["plain", "repeats", "any"][seed % 3])
    priced = replace(case, cut_cost=int(2.5 * case.weights.mean()))
    for one, size, depth in (case, 15, 4), (case, 5, 5), (priced, UNLIMITED, UNLIMITED), (priced, 6, 4):
        fast, plain = one.engine(BITSETS), one.engine(BITSETS, similarity_bound=0)
        assert one.ask(fast, size, depth).cost == one.ask(plain, size, depth).cost


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_has_a_counter_and_keeps_the_optimum(switch):
    case = noisy_case(1, 80, 4, values=5)
    on, off = case.engine(BITSETS), case.engine(BITSETS, **{switch: 0})
    assert case.ask(on, 15, 4).cost == case.ask(off, 15, 4).cost
    assert on.counters()[switch] > 0
    assert off.counters()[switch] == 0


def test_little_memory_costs_time_and_not_the_optimum():
    case = noisy_case(2, 100, 14)
    roomy, tight = case.engine(BITSETS), case.engine(BITSETS, memory_bytes=40_000)
    assert case.ask(tight, 31, 5).cost == case.ask(roomy, 31, 5).cost
    assert tight.counters()["nodes"] > roomy.counters()["nodes"]
    with pytest.raises(MemoryError):
        case.engine(BITSETS, memory_bytes=100)


@pytest.mark.parametrize("seed", range(10))
def test_without_a_depth_limit_the_smallest_of_the_cheapest_trees_wins(seed):
    case = random_case(seed, rows=14)
    found = case.ask(case.engine(BITSETS), 6, UNLIMITED)
    assert case.cut_cost or (found.cost, found.size) == case.cheapest(case.rows, 6, UNLIMITED)


def test_the_bound_rises_to_the_sparse_optimum():
    case, bounds = noisy_case(3, 200, 10, cut_cost=2), []
    found = case.ask(case.engine(BITSETS), UNLIMITED, UNLIMITED, bounds=bounds)
    assert len(bounds) > 3
    assert bounds[-1] == found.cost


@pytest.mark.parametrize("threads", [1, 2])
def test_running_out_of_time_is_not_a_no_with_any_threads(threads):
    case = noisy_case(4, 300, 40)
    engine = case.engine(BITSETS, threads=threads)
    with pytest.raises(TimeoutError):
        case.ask(engine, UNLIMITED, 6, seconds=0.05)
    assert case.ask(engine, 7, 3).cost == case.ask(case.engine(BITSETS), 7, 3).cost


@pytest.mark.parametrize("threads", [1, 2])
def test_an_error_in_a_callback_ends_all_threads(threads):
    def refuse(tree):
        if len(tree) > 15:
            raise KeyError

    case = noisy_case(4, 300, 11)
    with pytest.raises(KeyError):
        case.engine(BITSETS, threads=threads).minimise(UNLIMITED, 7, ENDLESS, 0, refuse, None, 600)


@pytest.mark.parametrize("seed", range(4))
def test_threads_find_the_same_optimum(seed):
    case = noisy_case(seed, 200, 10, 2 + seed % 2, min_leaf=1 + seed // 3, cut_cost=2 * (seed % 2))
    together = case.engine(BITSETS, [2**28, 2**17][seed % 2], threads=2 + seed % 2)
    for size, depth in (UNLIMITED, UNLIMITED if seed == 1 else 5), (5, 4):
        assert case.ask(together, size, depth).cost == case.ask(case.engine(BITSETS), size, depth).cost
    assert together.counters()["nodes"] > 1200  # a search of 1,000 nodes starts threads


def test_a_least_weight_holds_where_the_weights_have_a_common_divisor():
    case = Case.of([[0], [0], [1], [1]], [0, 0, 1, 1], weights=6, min_weight=12)
    assert case.ask(case.engine(BITSETS), 1, 1).cost == 0
    assert replace(case, min_weight=13).ask(replace(case, min_weight=13).engine(BITSETS), 1, 1).cost == 12


def test_a_class_too_rare_for_a_leaf_needs_no_search():
    case = noisy_case(0, 200, 30, min_leaf=10)
    case = replace(case, labels=np.int32(case.rows < 5))
    engine = case.engine(BITSETS)
    assert (case.ask(engine, UNLIMITED, 8).cost, engine.counters()["nodes"]) == (5, 0)
