import time
from itertools import product

import numpy as np
import pytest

from mintree.benchmarks.generators import hidden_tree
from mintree.data.dataset import Dataset
from mintree.problem.budget import Budget
from mintree.search.fewest_errors import SWITCHES, ErrorSearch
from mintree.testing.exhaustive import random_table, undominated
from mintree.tree.check import measure
from mintree.tree.thresholds import place_thresholds


def engine_for(data, off=(), memory_bytes=2**30, seconds=600):
    end = time.monotonic() + seconds
    switches = {name: name not in off for name in SWITCHES}
    return ErrorSearch(data.table, switches, memory_bytes, lambda: max(0, end - time.monotonic()))


def checked(tree, data, allowed):
    found = measure(place_thresholds(tree, data), data)
    assert found.size <= allowed.size
    assert found.depth <= allowed.levels
    return found.errors


def fewest(engine, data, allowed):
    return checked(engine.minimise(allowed, len(data)), data, allowed)


def mixed_table(seed, rows, classes, repeats=1):
    """Binary, few-valued and continuous columns, with a weak signal."""
    random = np.random.default_rng(seed)
    values = random.integers(0, [2, 2, 2, 4, 7, 40], size=(rows, 6))
    labels = (values[:, 0] + (values[:, 5] > 15) + (random.random(rows) < 0.3) * values[:, 4]) % classes
    chosen = np.repeat(np.arange(rows), random.integers(1, repeats + 1, rows))
    return Dataset.from_arrays(values[chosen], labels[chosen])


@pytest.mark.parametrize("seed", range(60))
def test_every_room_agrees_with_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    data = random_table(seed, rows=22, columns=3, values=6, classes=4, conflicts=True)
    if seed % 3 == 0:
        data = data.take(np.repeat(np.arange(len(data)), random.integers(1, 9, len(data))))
    trees = undominated(data)
    engine = engine_for(data, off=[name for name in SWITCHES if random.random() < 0.25])
    for size, depth in random.permutation(list(product(range(9), range(1, 6)))).tolist():
        allowed = Budget.tight(size, depth)
        best = min(tree.errors for tree in trees if tree.size <= size and tree.depth <= depth)
        assert engine.minimise(allowed, best) is None
        assert checked(engine.minimise(allowed, best + int(random.integers(1, 4))), data, allowed) == best


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(("rows", "repeats"), [(90, 1), (255, 1), (256, 1), (70, 12), (60, 3000)])
def test_counters_of_every_width_agree_with_the_plain_search(rows, repeats, classes):
    data = mixed_table(rows, rows, classes, repeats)
    fast, plain = engine_for(data), engine_for(data, off=SWITCHES)
    for allowed in (Budget(2, 2), Budget(3, 2), Budget(3, 3), Budget(7, 3)):
        assert fewest(fast, data, allowed) == fewest(plain, data, allowed)


@pytest.mark.parametrize("classes", [2, 3])
def test_columns_that_span_several_vectors(classes):
    random = np.random.default_rng(classes)
    values = np.hstack([random.integers(0, 2, (150, 37)), random.random((150, 2))])
    data = Dataset.from_arrays(values, random.integers(0, classes, 150))
    for allowed in (Budget(2, 2), Budget(3, 2)):
        assert fewest(engine_for(data), data, allowed) == fewest(
            engine_for(data, off=SWITCHES), data, allowed
        )


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_has_a_counter_and_keeps_the_optimum(switch):
    data = mixed_table(1, 60, 2)
    on, off = engine_for(data), engine_for(data, off=[switch])
    assert fewest(on, data, Budget(5, 4)) == fewest(off, data, Budget(5, 4))
    assert on.counters[switch] > 0
    assert off.counters[switch] == 0


def test_little_memory_costs_time_and_not_the_optimum():
    data = mixed_table(2, 60, 3)
    roomy, tight = engine_for(data), engine_for(data, memory_bytes=40_000)
    assert fewest(tight, data, Budget(4, 4)) == fewest(roomy, data, Budget(4, 4))
    assert tight.counters["nodes"] > roomy.counters["nodes"]
    with pytest.raises(MemoryError):
        engine_for(data, memory_bytes=1000)


def test_trees_are_reported_as_they_improve():
    data, allowed, trees = mixed_table(3, 120, 2), Budget(7, 3), []
    best = engine_for(data).minimise(allowed, len(data), on_tree=trees.append)
    errors = [checked(tree, data, allowed) for tree in trees]
    assert len(errors) > 2
    assert errors == sorted(set(errors), reverse=True)
    assert trees[-1] == best


def test_running_out_of_time_is_not_a_no():
    data = hidden_tree(400, 10, 20, seed=0, noise=0.2)
    with pytest.raises(TimeoutError):
        engine_for(data, seconds=0.05).minimise(Budget.tight(None, 6), 20)


def test_greedy_passes_cuts_that_gain_nothing():
    values = np.array(list(product((0, 1), repeat=4)))
    data = Dataset.from_arrays(values, values.sum(axis=1) % 2)
    allowed = Budget.tight(None, None)
    assert checked(engine_for(data).grow(allowed), data, allowed) == 0
    assert engine_for(data).grow(Budget.tight(None, 3)).size == 0
