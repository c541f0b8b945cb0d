"""The bound by pure boxes, against a linear program over every box and against exhaustive search."""

import math
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy.optimize import linprog

from mintree.data.dataset import Dataset
from mintree.data.generators import hidden_tree
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.search.native import kernel
from mintree.search.part import Part, distinct_rows
from mintree.solvers.cores import CoresSolver, perfect
from mintree.solvers.cores.box_bound import BoxBound
from mintree.solving.run import Run
from mintree.testing.exhaustive import optimum, random_table
from tests.search.noisy_tables import noise


def least_size(data, work):
    whole = Part(data.table, distinct_rows(data.table))
    bound = kernel("boxes").BoxBound(whole.ranks, whole.labels)
    assert bound.advance(work, 60) >= work
    return bound.least_size


def fractional_leaves(values, labels):
    """The least cover of each class by shares of pure boxes, rounded up."""
    spans = [
        [
            (low <= column) & (column <= high)
            for low, high in combinations_with_replacement(np.unique(column), 2)
        ]
        for column in values.T
    ]
    boxes = np.unique([np.logical_and.reduce(sides) for sides in product(*spans)], axis=0)
    covers = [boxes[~boxes[:, labels != label].any(axis=1)][:, labels == label] for label in set(labels)]
    programs = [linprog(np.ones(len(each)), -1.0 * each.T, -np.ones(each.shape[1])) for each in covers]
    return sum(math.ceil(program.fun - 1e-6) for program in programs)


def test_it_is_never_above_the_optimum():
    tight = 0
    for seed in range(300):
        data = random_table(seed, rows=13, columns=4, values=5, classes=4)
        if data.table.class_count > 1:
            bound, least = least_size(data, 300), optimum(data, Goal())[0]
            assert bound <= least, seed
            tight += bound == least
    assert tight > 100


def test_it_nears_the_program_over_all_boxes_from_below():
    shortfalls = []
    for seed in range(12):
        data = noise(seed, 70, *[(2, 10), (3, 5), (4, 3)][seed % 3], classes=2 + seed % 2)
        shortfalls.append(fractional_leaves(data.values, data.labels) - 1 - least_size(data, 20_000))
    assert min(shortfalls) == 0 and sum(shortfalls) < 6


@pytest.mark.parametrize(("rows", "columns", "size"), [(2000, 3, 30), (600, 20, 6), (300, 70, 4)])
def test_it_is_never_above_a_hidden_tree(rows, columns, size):
    assert size // 2 <= least_size(hidden_tree(rows, columns, size, seed=0, classes=3), 50_000) <= size


def test_a_class_with_more_leaves_than_a_window_has_rows():
    line = Dataset.from_arrays(np.arange(600)[:, None], np.arange(600) % 2)
    assert 300 < least_size(line, 3_000_000) <= 599


def test_running_out_of_time_raises():
    data = noise(0, 2000, 6, 50)
    with pytest.raises(TimeoutError):
        kernel("boxes").BoxBound(data.table.ranks, data.table.labels).advance(2**40, 0.01)


@pytest.mark.parametrize(
    ("settings", "goal", "is_used"),
    [({}, {}, True), ({"boxes": False}, {}, False), ({}, {"certify": True}, False)],
)
def test_it_rules_out_a_size_that_the_exact_search_cannot_reach(settings, goal, is_used, monkeypatch):
    monkeypatch.setattr(perfect, "_PATIENCE", 10_000)
    problem = Problem(noise(0, 400, 3, 100), Goal(max_size=40, **goal))
    result = CoresSolver(**settings).solve(problem, Limits(seconds=60 if is_used else 0.3))
    assert (result.status == "infeasible", result.stats["boxes"] > 0) == (is_used, is_used)


@pytest.mark.parametrize(("classes", "is_on"), [(2, True), (500, False)])
def test_it_is_left_out_where_its_copies_would_break_the_memory_limit(classes, is_on):
    run = Run("cores", Problem(noise(0, 4000, 2, 1000, classes)), Limits(memory_mb=200))
    assert BoxBound(run, Part(run.table, distinct_rows(run.table)), True).is_on == is_on
