"""The cheapest tree on a table with one column, which is the best division of its values into intervals."""

import time
from collections.abc import Callable

import numpy as np

from mintree.search.costs import CostTable
from mintree.tree.rank_tree import LEAF

_CELLS_A_WORK = 100  # values times classes


class OneColumn:
    """Stands in for a kernel's engine. It takes no least leaf."""

    def __init__(self, table: CostTable, memory_bytes: int) -> None:
        column = int(table.ranks.max(axis=0).argmax())
        self._table, self._column, self._memory_bytes, self._sizes = table, column, memory_bytes, 0
        self._classes, labels = np.unique(table.labels, return_inverse=True)
        self._ranks, values = np.unique(table.ranks[:, column], return_inverse=True)
        self._before = np.zeros((len(self._ranks) + 1, len(self._classes)), np.int64)  # each class's weight
        np.add.at(self._before, (values + 1, labels), table.weights)
        self._most_right = int(self._before.max(axis=1).sum())
        self._before = self._before.cumsum(axis=0)

    def counters(self) -> dict[str, int]:
        return {"one_column": self._sizes}

    def minimise(
        self,
        size: int,
        depth: int,
        below: int,
        enough: int,
        on_tree: Callable[[list[tuple[int, int]]], object],
        on_bound: Callable[[int], object] | None,
        seconds: float,
        on_work: Callable[[int], object] | None = None,
    ) -> int:
        """A balanced tree of `size` cuts keeps any depth that has room for them."""
        table, before, deadline = self._table, self._before, time.monotonic() + seconds
        total, right = (
            int(before[-1].sum()),
            [before.max(axis=1)],
        )  # by cuts, for the values before each place
        forced, best = (total - self._most_right) * table.error_cost, None
        while (cuts := len(right) - 1) <= size and forced + cuts * table.cut_cost < below:
            self._sizes += 1
            if (cost := (total - int(right[-1][-1])) * table.error_cost + cuts * table.cut_cost) < below:
                below, best = cost, cuts
            if below <= enough and best is not None:
                on_bound = None
                break
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(right) * right[0].nbytes > self._memory_bytes:
                raise MemoryError
            right.append((before + np.maximum.accumulate(right[-1][:, None] - before)).max(axis=1))
        if best is not None:
            on_tree(self._tree(right[:best]))
        if on_bound:
            on_bound(below)
        return len(right) * before.size // _CELLS_A_WORK

    def _tree(self, right: list[np.ndarray]) -> list[tuple[int, int]]:
        before, ends = self._before, [len(self._ranks)]
        for earlier in reversed(right):
            ends.append(int((earlier + (before[ends[-1]] - before).max(axis=1))[: ends[-1]].argmax()))

        def balanced(edges: list[int]) -> list[tuple[int, int]]:
            if len(edges) == 2:
                return [(LEAF, int(self._classes[(before[edges[1]] - before[edges[0]]).argmax()]))]
            middle = len(edges) // 2
            cut = self._column, int(self._ranks[edges[middle] - 1])
            return [cut, *balanced(edges[: middle + 1]), *balanced(edges[middle:])]

        return balanced([0, *reversed(ends)])
