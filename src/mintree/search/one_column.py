"""The cheapest tree that cuts one column only, which is the best division of its values into intervals."""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import by_columns
from mintree.search.costs import CostTable, MinLeaf
from mintree.tree.rank_tree import LEAF

Nodes = list[tuple[int, int]]
_CELLS_A_WORK, _BYTES_A_CELL = 100, 64  # a cell is one class at one value
_TALL_ROWS, _FEW_CLASSES = 10_000, 8  # then a kernel's sorted copy of the table costs more than these passes


def suits(table: CostTable, most_cuts: int, memory_bytes: int) -> bool:
    """Whether OneColumn is exact for this table and limit, and quicker than a kernel."""
    tops, classes = table.ranks.max(axis=0), int(table.labels.max()) + 1
    is_tall_stump = most_cuts == 1 and len(table) >= _TALL_ROWS and classes <= _FEW_CLASSES
    return (
        table.min_leaf == MinLeaf()
        and (np.count_nonzero(tops) == 1 or (is_tall_stump and tops.any()))
        and int(tops.max()) * classes * _BYTES_A_CELL < memory_bytes
    )


class OneColumn:
    """Stands in for a kernel's engine if there is one column, or at most one cut."""

    def __init__(self, table: CostTable, memory_bytes: int) -> None:
        self._table, self._memory_bytes, self._passes = table, memory_bytes, 0

    def counters(self) -> dict[str, int]:
        return {"one_column": self._passes}

    def minimise(
        self,
        size: int,
        depth: int,
        below: int,
        enough: int,
        on_tree: Callable[[Nodes], object],
        on_bound: Callable[[int], object] | None,
        seconds: float,
        on_work: Callable[[int], object] | None = None,
        pace: Callable[[float], int] | None = None,
    ) -> int:
        """A balanced tree of `size` cuts keeps any depth that has room for them."""
        table, deadline, work = self._table, time.monotonic() + seconds, 0
        classes, total = int(table.labels.max()) + 1, int(table.weights.sum())
        ranks = by_columns(table.ranks, np.int32)
        for column in np.flatnonzero(tops := ranks.max(axis=0)).tolist() or [0]:
            places = int(tops[column]) + 2
            cells = table.labels * np.intp(places) + ranks[:, column] + 1
            weights = (
                np.bincount(cells, table.weights, classes * places).astype(np.int64).reshape(classes, -1)
            )
            forced = (total - int(weights.max(axis=0).sum())) * table.error_cost
            before = weights.cumsum(axis=1)  # each class's weight before each place
            right: list[NDArray[np.int64]] = []  # by cuts, the most weight before each place that is right
            best = None
            while (cuts := len(right)) <= size and forced + cuts * table.cut_cost < below:
                if time.monotonic() > deadline:
                    raise TimeoutError
                if cuts * before[0].nbytes > self._memory_bytes:
                    raise MemoryError
                earlier = np.maximum.accumulate(right[-1] - before, axis=1) if right else 0
                right.append((before + earlier).max(axis=0))
                self._passes, work = self._passes + 1, work + before.size // _CELLS_A_WORK
                if (cost := (total - int(right[-1][-1])) * table.error_cost + cuts * table.cut_cost) < below:
                    below, best = cost, cuts
                    if cost <= enough:
                        on_tree(_tree(column, before, right[:cuts]))
                        return work
            if best is not None:
                on_tree(_tree(column, before, right[:best]))
        if on_bound:
            on_bound(below)
        return work


def _tree(column: int, before: NDArray[np.int64], right: list[NDArray[np.int64]]) -> Nodes:
    """Finds the intervals from the last to the first, and cuts them in a balanced way."""
    ends = [before.shape[1] - 1]
    for earlier in reversed(right):
        ends.append(int((earlier + (before[:, ends[-1], None] - before).max(axis=0))[: ends[-1]].argmax()))

    def balanced(edges: list[int]) -> Nodes:
        if len(edges) == 2:
            return [(LEAF, int((before[:, edges[1]] - before[:, edges[0]]).argmax()))]
        middle = len(edges) // 2
        return [(column, edges[middle] - 1), *balanced(edges[: middle + 1]), *balanced(edges[middle:])]

    return balanced([0, *reversed(ends)])
