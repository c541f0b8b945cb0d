"""The smallest ensemble by trying every one: the yardstick for the solvers that take `trees`.

A set of rows is the bits of a number, and a tree is known only by the rows that it gives the second class.
"""

from functools import cache
from itertools import combinations_with_replacement, count, product

import numpy as np

from mintree.data.dataset import Dataset


def fewest_cuts(data: Dataset, trees: int) -> int | None:
    """The least total size of this many trees whose vote is perfect; None if rows contradict each other."""
    rows = {(*row, label) for row, label in zip(data.values.tolist(), data.labels.tolist(), strict=True)}
    if len({row[:-1] for row in rows}) < len(rows):
        return None
    *columns, labels = np.array(sorted(rows)).T
    everything, wanted = _bits(labels >= 0), _bits(labels == 1)
    lefts = {_bits(column <= value) for column in columns for value in column}

    @cache
    def labelings(size: int) -> set[int]:
        """Those that a tree of this size gives, and no smaller one."""
        found = {0, everything}
        for on_left in range(size):
            sides = product(lefts, labelings(on_left), labelings(size - 1 - on_left))
            found.update(left & first | ~left & second for left, first, second in sides)
        return found.difference(*map(labelings, range(size)))

    def can_finish(wrong: tuple[int, ...], sizes: tuple[int, ...]) -> bool:
        """`wrong[k]` holds the rows that k or more of the earlier trees get wrong."""
        if wrong[-1] or not sizes:
            return not wrong[-1]
        for labeling in labelings(sizes[0]):
            more = (wrong[k] | wrong[k - 1] & (labeling ^ wanted) for k in range(1, len(wrong)))
            if can_finish((everything, *more), sizes[1:]):
                return True
        return False

    no_votes = (everything, *[0] * (trees // 2 + 1))
    for total in count():
        rising = combinations_with_replacement(range(total + 1), trees)
        if any(can_finish(no_votes, sizes) for sizes in rising if sum(sizes) == total):
            break
    return total


def _bits(rows: np.ndarray) -> int:
    return sum(1 << row for row in np.flatnonzero(rows).tolist())
