"""The answer to any goal by trying every tree, and small random tables: the yardstick for all solvers.

It shares no code with them, and uses no rule but the definition of a tree.
"""

from collections import Counter
from functools import cache

import numpy as np

from mintree.data.dataset import Dataset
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


def undominated(data: Dataset, *, perfect: bool = False) -> set[Measures]:
    """Each (size, depth, errors) that some tree has and no tree beats in all three."""
    labels = data.labels.tolist()
    lefts = {
        frozenset(np.flatnonzero(column <= value).tolist()) for column in data.values.T for value in column
    }

    @cache
    def trees(rows: frozenset[int]) -> list[tuple[int, int, int]]:
        errors = len(rows) - max(Counter(labels[row] for row in rows).values())
        if not errors:
            return [(0, 0, 0)]
        found = set() if perfect else {(0, 0, errors)}
        for left in {rows & left for left in lefts} - {rows, frozenset()}:
            found.update(
                (a[0] + b[0] + 1, max(a[1], b[1]) + 1, a[2] + b[2])
                for a in trees(left)
                for b in trees(rows - left)
            )
        kept: list[tuple[int, int, int]] = []
        for tree in sorted(found):
            if not any(other[1] <= tree[1] and other[2] <= tree[2] for other in kept):
                kept.append(tree)
        return kept

    return {Measures(*tree) for tree in trees(frozenset(range(len(data))))}


def optimum(data: Dataset, goal: Goal = Goal()) -> tuple[Value, int] | None:
    """The best objective and the fewest cuts that reach it, or None if no tree meets the constraints."""
    allowed = filter(goal.allows, undominated(data, perfect=goal.is_perfect))
    return min(((goal.value(tree, len(data)), tree.size) for tree in allowed), default=None)
