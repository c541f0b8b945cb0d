"""The witness kernel on its own: the thesis's examples, every width of row set, and its limits."""

import random
import threading

import numpy as np
import pytest

from mintree.data.ranks import RankedTable
from mintree.search.native import kernel
from mintree.testing.exhaustive import random_table, undominated
from mintree.tree.rank_tree import LEAF

SWITCHES = (
    "dirty_priority",
    "starting_pair",
    "improvement_bound",
    "threshold_constraints",
    "dirty_constraints",
    "subset_cache",
)
FOREVER = 1e9


def table_of(values, labels):
    return RankedTable.from_values(np.array(values), np.array(labels))


FIGURE_1 = table_of([[0, 1], [1, 1], [1, 0], [2, 2]], [0, 0, 1, 1])
FIGURE_4 = table_of([[0, 3], [1, 2], [2, 2], [2, 1], [2, 0]], [0, 1, 0, 1, 0])


def start(table, on=SWITCHES, memory=2**24):
    switches = {name: name in on for name in SWITCHES}
    return kernel("witness").start(table.ranks, table.labels, switches, memory, FOREVER)


def some_switches(seed):
    chance = random.Random(seed)
    return [name for name in SWITCHES if chance.random() < 0.7]


def perfect_depth(nodes, table):
    """The depth of a tree in preorder, which must get every row right."""
    waiting, deepest = [(np.arange(len(table)), 0)], 0
    for column, value in nodes:
        rows, depth = waiting.pop()
        deepest = max(deepest, depth)
        if column == LEAF:
            assert (table.labels[rows] == value).all()
        else:
            left = table.ranks[rows, column] <= value
            waiting += [(rows[~left], depth + 1), (rows[left], depth + 1)]
    assert not waiting
    return deepest


def fits(engine, table, size, depth=None):
    nodes = engine.decide(size, depth, FOREVER)
    if nodes is not None:
        assert len(nodes) // 2 <= size
        assert perfect_depth(nodes, table) <= (size if depth is None else depth)
    return nodes is not None


def least_size(table, *settings):
    engine = start(table, *settings)
    return next(size for size in range(len(table)) if fits(engine, table, size))


def assert_all_answers(engine, table, trees, seed):
    """One engine gets the budgets in any order, so that what it caches for one must hold for the others."""
    most = max(tree.size for tree in trees) + 1
    budgets = [(size, depth) for size in range(most + 1) for depth in (None, 1, 2, 3, 4)]
    random.Random(seed).shuffle(budgets)
    for size, depth in budgets:
        expected = any(tree.size <= size and tree.depth <= (depth or size) for tree in trees)
        assert fits(engine, table, size, depth) == expected, (seed, size, depth)


def refute_figure_4(size, *on):
    engine = start(FIGURE_4, on)
    assert not fits(engine, FIGURE_4, size)
    return engine.counters()


def noise(rows, columns, classes=2):
    chance = np.random.default_rng(rows)
    return table_of(chance.random((rows, columns)), chance.integers(classes, size=rows))


def test_figure_1():
    assert least_size(FIGURE_1, ()) == least_size(FIGURE_1) == 2


def test_figure_4_has_four_refinements_for_a_and_two_for_d():
    # The starting pair (b, c) makes the figure's tree the root's only child.
    assert refute_figure_4(3, "starting_pair") == {"nodes": 2 + 4, "starting_pair_cuts": 1}
    with_priority = refute_figure_4(3, "starting_pair", "dirty_priority")
    assert (with_priority["nodes"], with_priority["priority_choices"]) == (2 + 2, 1)


def test_figure_4_has_the_improvement_bound_2():
    # With two cuts left the figure's tree stays: a bound that is too high would prune it.
    counters = refute_figure_4(3, "starting_pair", "improvement_bound")
    assert (counters["nodes"], counters["improvement_prunes"]) == (2 + 4, 0)


def test_figure_4_needs_four_cuts():
    assert least_size(FIGURE_4) == 4


def test_the_improvement_bound_adds_up_the_classes():
    # Around a witness in the middle, each of two classes needs a cut at either end.
    table = table_of([[2], [0], [1], [3], [4]], [0, 1, 2, 2, 1])
    engine = start(table, ["improvement_bound"])
    assert not fits(engine, table, 3)
    assert engine.counters() == {"nodes": 1, "improvement_prunes": 1}
    assert fits(engine, table, 4)


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_every_budget_agrees_with_exhaustive_search(classes):
    for seed in range(classes * 1000, classes * 1000 + 400):
        data = random_table(seed, rows=11, columns=4, classes=classes)
        engine = start(data.table, some_switches(seed), 2**16)
        assert_all_answers(engine, data.table, undominated(data, perfect=True), seed)


@pytest.mark.parametrize("rows", [64, 65, 128, 129, 256, 257, 512, 513, 700])
def test_every_width_agrees_with_exhaustive_search(rows):
    for seed in range(rows, rows + 25):
        data = random_table(seed, rows=9)
        # Most copies are of one row, so that the other leaves stay small enough for the cache.
        copies = np.random.default_rng(seed).permutation(np.r_[: len(data), [0] * (rows - len(data))])
        table = RankedTable(data.table.ranks[copies], data.table.labels[copies])
        assert_all_answers(start(table, some_switches(seed)), table, undominated(data, perfect=True), seed)


@pytest.mark.parametrize("rows", [60, 120, 256, 300, 600])
def test_ranks_as_high_as_the_row_count(rows):
    values = np.random.default_rng(rows).random((rows, 3))
    labels = np.where(values[:, 0] < 0.5, values[:, 1] < 0.3, 2 * (values[:, 2] < 0.6))
    assert least_size(table_of(values, labels)) == least_size(table_of(values, labels), ()) == 3


def test_columns_beyond_one_register():
    for seed in range(60):
        data = random_table(seed, rows=9, columns=4)
        ranks = np.zeros((len(data), 70), dtype=np.int32)
        ranks[:, random.Random(seed).sample(range(70), len(data.features))] = data.table.ranks
        table = RankedTable(ranks, data.table.labels)
        assert_all_answers(start(table, some_switches(seed)), table, undominated(data, perfect=True), seed)


def test_no_switch_changes_the_size_on_larger_tables():
    for seed in range(150):
        table = random_table(seed, rows=16, columns=5, values=5, classes=2 + seed % 2).table
        assert least_size(table, some_switches(seed)) == least_size(table) == least_size(table, ()), seed


def test_little_memory_drops_the_masks_and_empties_the_cache_but_keeps_the_answer():
    table = noise(30, 5)
    roomy, tight = start(table), start(table, memory=2**14)
    size = least_size(table)
    for engine in (roomy, tight):
        assert not fits(engine, table, size - 1)
        assert fits(engine, table, size)
    assert tight.counters()["cache_entries"] > roomy.counters()["cache_entries"]


def test_a_search_that_outgrows_its_memory_raises():
    with pytest.raises(MemoryError):
        start(noise(2000, 2), memory=2**16).decide(1999, None, FOREVER)


def test_a_deep_tree_needs_no_deep_stack():
    table = table_of(np.arange(1500)[:, None], np.arange(1500) % 2)
    engine, found = start(table, ["threshold_constraints", "dirty_constraints"], 2**30), []
    usual = threading.stack_size(2**17)
    thread = threading.Thread(target=lambda: found.append(engine.decide(1499, None, FOREVER)))
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert perfect_depth(found[0], table) == 1499


def test_a_stopped_search_keeps_its_counters_and_spoils_no_later_answer():
    table = noise(30, 5)
    size, engine = least_size(table), start(table)
    for budget in (size - 1, size - 2):
        with pytest.raises(TimeoutError):
            engine.decide(budget, None, 0)
    assert engine.counters()["nodes"] > 0
    assert fits(engine, table, size)
    assert not fits(engine, table, size - 1)


def test_other_threads_run_during_a_search():
    engine, rounds = start(noise(200, 6)), 0
    thread = threading.Thread(target=pytest.raises, args=(TimeoutError, engine.decide, 25, None, 0.5))
    thread.start()
    while thread.is_alive():
        thread.join(0.005)
        rounds += 1
    assert rounds > 5


def test_tables_without_a_cut():
    assert start(table_of(np.empty((2, 0)), [1, 1])).decide(3, None, FOREVER) == [(LEAF, 1)]
    assert start(table_of(np.empty((4, 0)), [0, 1, 0, 1])).decide(3, None, FOREVER) is None
    assert start(table_of([[0]] * 4, [0, 1, 0, 1])).decide(3, None, FOREVER) is None
