"""The answer to any goal by trying every tree, and small random tables: the yardstick for all solvers.

It shares no code with them, and uses no rule but the definition of a tree.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from mintree.data.dataset import Dataset
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.objective import Value
from mintree.tree.check import Measures


def random_table(
    seed: int, *, rows: int = 10, columns: int = 3, values: int = 4, classes: int = 3, conflicts: bool = False
) -> Dataset:
    """A table of at most these dimensions. Rows may repeat, but contradict each other only if asked."""
    random = np.random.default_rng(seed)
    shape = random.integers(max(1, rows // 2), rows + 1), random.integers(1, columns + 1)
    matrix = random.integers(0, random.integers(2, values + 1, size=shape[1]), size=shape)
    labels = random.integers(0, random.integers(2, classes + 1), size=len(matrix))
    if not conflicts:
        _, first, group = np.unique(matrix, axis=0, return_index=True, return_inverse=True)
        labels = labels[first[group.ravel()]]
    return Dataset.from_arrays(matrix, labels)


def exact_weights(data: Dataset, goal: Goal) -> list[Any]:
    """Each row's weight as the simple fraction that its float stands for."""
    if (weights := row_weights(data, goal.class_weight)) is None:
        return [1] * len(data)
    return [Fraction(weight).limit_denominator(10**6) for weight in weights.tolist()]


def undominated(data: Dataset, *, perfect: bool = False) -> set[Measures]:
    """Each (size, depth, errors) that some tree has and no tree beats in all three."""
    return _enumerator(data, Goal(max_errors=0 if perfect else len(data)))(len(data))


def optimum(data: Dataset, goal: Goal = Goal()) -> tuple[Value, int] | None:
    """The best objective and the fewest cuts that reach it, or None if no tree meets the constraints."""
    within, total = _enumerator(data, goal), sum(exact_weights(data, goal))
    deepest = min(limit for limit in (goal.max_depth, goal.max_size, len(data)) if limit is not None)
    for depth in (min(2, deepest), deepest):  # a larger table can be afforded if two levels settle it
        best = min(
            ((goal.value(tree, total), tree.size) for tree in within(depth) if goal.allows(tree)),
            default=None,
        )
        if best and best <= (goal.value(Measures(3, 3, 0), total), 3):
            break
    return best


def _enumerator(data: Dataset, goal: Goal) -> Callable[[int], set[Measures]]:
    """Gives the undominated trees within a depth."""
    labels, weights = data.labels.tolist(), exact_weights(data, goal)
    scale = math.lcm(*(weight.denominator for weight in weights))
    weights = [int(weight * scale) for weight in weights]  # sums of fractions are slow
    least_weight = Fraction(goal.min_leaf_share or 0).limit_denominator(10**6) * sum(weights)
    lefts = {
        frozenset(np.flatnonzero(column <= value).tolist()) for column in data.values.T for value in column
    }

    @cache
    def trees(rows: frozenset[int], depth: int) -> list[tuple[int, int, int]]:
        by_class = [0] * len(data.classes)
        for row in rows:
            by_class[labels[row]] += weights[row]
        if len(rows) < goal.least_leaf or sum(by_class) < least_weight:
            return []
        if not (errors := sum(by_class) - max(by_class)):
            return [(0, 0, 0)]
        found = set() if goal.is_perfect else {(0, 0, errors)}
        for left in {rows & left for left in lefts} - {rows, frozenset()} if depth else ():
            # n rows need fewer than n levels; saying so lets the cache serve every larger depth.
            sides = (trees(side, min(depth, len(side)) - 1) for side in (left, rows - left))
            found.update((a[0] + b[0] + 1, max(a[1], b[1]) + 1, a[2] + b[2]) for a, b in product(*sides))
        kept: list[tuple[int, int, int]] = []
        for tree in sorted(found):
            if not any(other[1] <= tree[1] and other[2] <= tree[2] for other in kept):
                kept.append(tree)
        return kept

    unit: Any = 1 if scale == 1 else Fraction(1, scale)
    whole = frozenset(range(len(data)))
    return lambda most: {Measures(size, depth, errors * unit) for size, depth, errors in trees(whole, most)}
