from dataclasses import replace

import numpy as np
import pytest

from mintree import Dataset, Goal, Problem
from mintree.problem.budget import Budget
from mintree.search.costs import MOST_COST
from mintree.search.local import LocalSearch
from mintree.search.native import kernel
from mintree.search.squares import SWITCHES, SquaresTable
from mintree.testing.exhaustive import AllTrees
from mintree.testing.problems import awkward_table
from mintree.tree.rank_tree import RankTree

LEAST_LEAVES = ({}, {}, {"min_leaf": 2}, {"min_leaf": 3}, {"min_leaf_share": 0.2})
BUDGETS = ((1, 1), (2, 2), (3, 2), (3, 3), (4, 3), (7, 3), (5, 4))
ROUNDING = 1000  # in units of cost, of which a single leaf has over 10^13


def table_of(problem, price_share=0):
    data, loss = problem.searched, problem.goal.loss_function
    numbers = data.numeric_targets if loss.has_numeric_target else None
    return SquaresTable.of_loss(data.table, numbers, problem.goal, price_share * loss.scale(data))


def engine_of(table, memory_bytes=2**28, threads=1, **switches):
    return kernel("squares").Engine(*table.arguments(), memory_bytes, threads, switches, *table.moments())


def ask(engine, size, depth, seconds=600):
    """The last tree, and all bounds."""
    trees, bounds = [], [0]
    engine.minimise(size, depth, MOST_COST, 0, trees.append, bounds.append, seconds)
    return RankTree(tuple(trees[-1])), bounds


def least_cost(engine, size, depth):
    return pytest.approx(ask(engine, size, depth)[1][-1], abs=ROUNDING)


def cost_of(table, tree):
    return list(table.subtrees(tree))[-1].cost


def noisy_table(seed, rows, classes=0, values=(2, 5, 40, 1000), price_share=0, weights=None, **least):
    """Binary, few-valued and continuous columns, with a weak signal. No classes means a numeric target."""
    random = np.random.default_rng(seed)
    matrix = random.integers(0, values, size=(rows, len(values)))
    signal = (matrix[:, -3:] / values[-3:]).sum(axis=1) + random.normal(0, 0.3, rows)
    data = Dataset.from_arrays(matrix, np.floor(signal * classes / 2) % classes if classes else signal)
    goal = Goal(objective="errors", max_depth=9, loss="brier" if classes else "squared", **least)
    return table_of(Problem(replace(data, weights=weights), goal), price_share)


def check_against_fractions(seed, loss, threads):
    random = np.random.default_rng(seed)
    least = LEAST_LEAVES[random.integers(len(LEAST_LEAVES))]
    goal = Goal(objective="errors", max_depth=9, loss=loss, weighted=random.random() < 0.5, **least)
    problem = Problem(awkward_table(seed, goal, rows=14), goal)
    table, exact = table_of(problem, random.choice([0, 0, 0.03])), AllTrees(problem.data, goal)
    switches = {name: int(random.random() < 0.8) for name in SWITCHES}
    engine = engine_of(table, threads=threads, bins=int(random.choice([0, 1, 2, 3, 5])), **switches)
    unit = problem.searched.table.unit
    price, slack = table.cut_cost * table.loss_per_cost * unit, exact.single_leaf_cost / 10**10
    for size, depth in random.permutation(BUDGETS).tolist():
        optimum = min(cost + price * cuts for cuts, _, cost in exact.within(depth) if cuts <= size)
        tree, bounds = ask(engine, size, depth)
        assert optimum - slack <= table.least_loss(max(bounds), size) * unit <= optimum
        assert tree.size <= size
        assert cost_of(table, tree) == pytest.approx(bounds[-1], abs=ROUNDING)


@pytest.mark.parametrize("loss", ["squared", "brier"])
@pytest.mark.parametrize("seed", range(30))
def test_every_question_agrees_with_exhaustive_search_in_fractions(seed, loss):
    check_against_fractions(seed, loss, threads=1)


@pytest.mark.parametrize("seed", range(6))
def test_threads_agree_with_exhaustive_search(seed):
    check_against_fractions(100 + seed, ("squared", "brier")[seed % 2], threads=3)


@pytest.mark.parametrize("seed", range(24))
def test_bins_of_many_vectors_agree_with_the_search_without_them(seed):
    random = np.random.default_rng(seed)
    rows = 90
    weights = [None, random.integers(0, 9, rows) * 1.0, 2.0 ** random.integers(0, 30, rows)][seed % 3]
    least = [{}, {}, {"min_leaf": 4}, {"min_leaf": 15}, {"min_leaf_share": 0.05}][random.integers(5)]
    classes, price_share = (0, 2, 0, 6)[seed % 4], random.choice([0, 0, 0.02])
    table = noisy_table(seed, rows, classes, price_share=price_share, weights=weights, **least)
    fast = engine_of(table, bins=int(random.choice([0, 1, 3, 9, 200])))
    slow = engine_of(table, depth_two=0, tolerance=0)
    for budget in ((2, 2), (3, 2), (4, 3), (7, 3)):
        tree, bounds = ask(fast, *budget)
        assert [cost_of(table, tree), bounds[-1]] == [least_cost(slow, *budget)] * 2


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_has_a_counter_and_keeps_the_optimum(switch):
    table = noisy_table(1, 60)
    on, off = engine_of(table), engine_of(table, **{switch: 0})
    assert ask(on, 5, 4)[1][-1] == least_cost(off, 5, 4)
    assert on.counters()[switch] > 0
    assert off.counters()[switch] == 0


@pytest.mark.parametrize("budget", [(7, 3), (4, 4)])
def test_little_memory_costs_time_and_not_the_optimum(budget):
    table = noisy_table(2, 30, classes=3, values=(50,) * 6)
    assert ask(engine_of(table, memory_bytes=50_000), *budget)[1][-1] == least_cost(engine_of(table), *budget)
    with pytest.raises(MemoryError):
        engine_of(table, memory_bytes=1000)


@pytest.mark.parametrize("threads", [1, 2])
def test_running_out_of_time_is_not_a_no_on_any_threads(threads):
    table = noisy_table(4, 300, values=(1000,) * 6)
    engine = engine_of(table, threads=threads)
    with pytest.raises(TimeoutError):
        ask(engine, 63, 6, seconds=0.05)
    assert ask(engine, 7, 3)[1][-1] == least_cost(engine_of(table), 7, 3)


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_local_search_improves_the_greedy_tree_and_never_passes_the_optimum(classes):
    table, budget = noisy_table(5, 200, classes), Budget.tight(None, 3)
    local = LocalSearch(table, lambda: 600)
    assert cost_of(table, local.greedy(Budget(1), 0)) == least_cost(engine_of(table), 1, 1)
    tree = greedy = local.greedy(budget, 0)
    for _ in range(3):
        tree = local.improve(budget, 0, tree)
    assert ask(engine_of(table), 7, 3)[1][-1] - ROUNDING <= cost_of(table, tree) < cost_of(table, greedy)
