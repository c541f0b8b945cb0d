"""The problems that the conformance suite puts to a solver: only those that it declares."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import CheckError
from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.solving.solver import Solver, accepts
from mintree.testing.exhaustive import random_table

Draw = Callable[[np.random.Generator, int], NDArray]

_TABLES = 36  # shared among the kinds of goal, of which each gets one at least
_WEIGHTS = (0, 0.1, 0.5, 1, 1, 1 / 3, 2, 7.25)
_AWKWARD_TARGETS: tuple[Draw, ...] = (
    lambda random, rows: random.normal(size=rows),
    lambda random, rows: random.integers(0, 3, rows) / 10,
    lambda random, rows: 1e9 + random.normal(0, 1e-3, rows),
    lambda random, rows: 1e-12 * random.normal(size=rows),
    lambda random, rows: random.normal(size=rows) + np.eye(rows)[1] * 10.0 ** random.integers(2, 13),
)
_AWKWARD_WEIGHTS: tuple[Draw, ...] = (
    lambda random, rows: 3.0 * np.append(random.integers(0, 4, rows - 1), 1),
    lambda random, rows: 2.0 ** random.integers(0, 40, rows),
)


def accepted(solver: Solver, goals: Iterable[Goal]) -> list[Goal]:
    return [goal for goal in goals if accepts(solver, goal)]


def goals(random: Random) -> list[Goal]:
    """One goal of each kind: each objective with each set of limits that it can have."""
    found = []
    for sized, bounded in product((False, True), repeat=2):
        size = random.randint(1, 4) if sized else None
        depth = random.randint(1, 3) if bounded else None
        within = partial(Goal, max_size=size, max_depth=depth)
        for goal in (within(), within(objective="depth")):
            found += [goal, replace(goal, certify=True), replace(goal, max_errors=random.randint(1, 2))]
        if sized or bounded:
            found.append(within(objective="errors"))
        for priced in ("regularized", "sparse"):
            found.append(within(objective=priced, lambda_=random.choice((0, 0.05, 0.125, 0.3))))
    return found


def enriched(goal: Goal, random: Random) -> list[Goal]:
    """With weights, with a least leaf by rows or by weight, and with mixtures of those."""
    if goal.certify:
        return []
    by_class = replace(goal, class_weight="balanced", weighted=random.random() < 0.5)
    weighed = by_class if random.random() < 0.3 else replace(goal, weighted=True)
    by_rows = [replace(one, min_leaf=random.randint(2, 3)) for one in (goal, weighed)]
    by_weight = replace(random.choice((goal, weighed, by_rows[1])), min_leaf_share=random.choice((0.1, 0.25)))
    return [weighed, *by_rows, by_weight]


def random_problems(solver: Solver, first_seed: int) -> Iterator[tuple[Random, Problem]]:
    """Rounds of the kinds of goal that the solver declares, plain and enriched, each on its own table."""
    count = 0
    for round_ in range(_TABLES):
        for plain in accepted(solver, goals(Random(first_seed + round_))):
            if round_ and count >= _TABLES:
                return
            random = Random(seed := first_seed + (count := count + 1))
            yield random, _on_a_table(plain, seed)
            if richer := accepted(solver, enriched(plain, random)):
                yield random, _on_a_table(random.choice(richer), seed + 500)
    if not count:
        raise CheckError(f"{solver.spec} declares no goal that the suite knows")


def shallow_goals(solver: Solver) -> list[Goal]:
    """For each objective, the easiest goal that the solver takes and that allows two full levels."""
    limits = [(None, 2), (3, None), (3, 2), (None, 3)]
    found = []
    for name in ("size", "depth", "errors", "regularized", "sparse"):
        within = partial(Goal, objective=name, lambda_=0.05 if name in ("regularized", "sparse") else None)
        limited = [within(max_size=size, max_depth=depth) for size, depth in limits]
        found += accepted(solver, limited if name == "errors" else [*limited, within()])[:1]
    return found


def chequered(number: int, rows: int = 24) -> Dataset:
    """Three cuts are perfect, but a greedy rule misses the first, and each of the others has one threshold.

    Those two differ from number to number, so five tables need ten thresholds of the same column.
    """
    x, y = np.arange(rows), np.arange(rows) % 2
    low, high = 4 + number, rows - 4 - number
    y[[low - 1, low]], y[[high - 1, high]] = 1, 0
    return Dataset.from_arrays(np.column_stack([x, y]), np.where(y, x < low, x >= high))


def voted_table(seed: int) -> Dataset:
    """Three stumps decide the class, but for a few rows. So a vote is often smaller than a tree."""
    random = np.random.default_rng(seed)
    matrix = random.permutation(list(product((0, 1), (0, 1), (0, 1, 2))))
    votes = (matrix > [0, 0, random.integers(2)]) ^ (random.random(3) < 0.5)
    return Dataset.from_arrays(
        matrix, ((votes.sum(axis=1) > 1) ^ (random.random(len(matrix)) < 0.1)).astype(int)
    )


def awkward_table(seed: int, goal: Goal, rows: int, columns: int = 3) -> Dataset:
    """A table for the goal. Rows may be equal, and targets and weights may be of very different sizes."""
    random = np.random.default_rng(seed)
    matrix = random.integers(0, random.choice([2, 3, rows], columns), (rows, columns))
    if goal.loss_function.has_numeric_target:
        targets = _AWKWARD_TARGETS[random.integers(len(_AWKWARD_TARGETS))](random, rows)
    else:
        targets = random.integers(0, random.choice([2, 2, 3, 7]), rows)
    data = Dataset.from_arrays(matrix, targets)
    # Class weights make fractions of them, which `AllTrees` finds again only if they are simple.
    draw = _AWKWARD_WEIGHTS[0 if goal.class_weight else random.integers(len(_AWKWARD_WEIGHTS))]
    return replace(data, weights=draw(random, rows)) if goal.weighted else data


def _on_a_table(goal: Goal, seed: int) -> Problem:
    data = random_table(seed, columns=4, conflicts=not goal.is_perfect)
    if goal.weighted:
        weights = np.random.default_rng(seed).choice(_WEIGHTS, len(data))
        data = replace(data, weights=weights + (not weights.any()))
    return Problem(data, goal)
