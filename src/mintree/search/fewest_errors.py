"""The tree with the fewest errors within a budget of cuts and levels. The search is in native/errors."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.search.native import kernel
from mintree.tree.rank_tree import LEAF, RankTree

SWITCHES = ("depth_two", "neighbour_bound", "similarity_bound", "error_cache")
_BYTES_PER_VALUE = 48  # the kernel's copy of a rank, and its place in the sorted columns of a few levels


class Subtree(NamedTuple):
    nodes: slice  # of the whole tree's
    rows: NDArray[np.int32]
    level: int  # the cuts above it
    size: int
    depth: int
    errors: int


class ErrorSearch:
    """One table's search. It keeps what it learns from question to question."""

    def __init__(
        self,
        table: RankedTable,
        switches: Mapping[str, bool],
        memory_bytes: int,
        seconds_left: Callable[[], float],
    ) -> None:
        rows, self._weights = _merge_repeats(table)
        self._ranks, self._labels = np.ascontiguousarray(table.ranks[rows]), table.labels[rows]
        self._all = np.arange(len(rows), dtype=np.int32)
        self._seconds_left = seconds_left
        # Half of the limit is left to the interpreter and the data.
        spare_bytes = memory_bytes // 2 - _BYTES_PER_VALUE * self._ranks.size
        if spare_bytes <= 0:
            raise MemoryError("the table's sorted columns do not fit in the memory limit")
        overruled = self._weights * (table.majority_labels[rows] != self._labels)
        self._engine = kernel("errors").Engine(
            self._ranks, self._labels, self._weights, overruled, spare_bytes, **switches
        )

    @property
    def counters(self) -> dict[str, int]:
        return dict(self._engine.counters())

    def grow(self, allowed: Budget, enough: int = 0, seed: RankTree | None = None) -> RankTree:
        """A greedy tree that starts with `seed`, and stops at `enough` errors or when time is up."""
        nodes = (seed or RankTree.leaf(0)).nodes
        return RankTree(
            tuple(self._engine.grow(nodes, allowed.size, allowed.levels, enough, self._seconds_left()))
        )

    def minimise(
        self,
        allowed: Budget,
        below: int,
        *,
        enough: int = 0,
        rows: NDArray[np.int32] | None = None,
        on_tree: Callable[[RankTree], object] | None = None,
    ) -> RankTree | None:
        """The tree with the fewest errors, or any with at most `enough`; None if none is `below` that many.

        `rows` are those of a `Subtree`. `on_tree` gets each better tree as it is found.
        """
        best = None

        def keep(nodes: list[tuple[int, int]]) -> None:
            nonlocal best
            best = RankTree(tuple(nodes))
            if on_tree:
                on_tree(best)

        chosen = self._all if rows is None else rows
        self._engine.minimise(chosen, allowed.size, allowed.levels, below, enough, keep, self._seconds_left())
        return best

    def measure(self, tree: RankTree, rows: NDArray[np.int32] | None = None) -> Subtree:
        return deque(self.subtrees(tree, rows), maxlen=1)[0]

    def subtrees(self, tree: RankTree, rows: NDArray[np.int32] | None = None) -> Iterator[Subtree]:
        """Every subtree, each after its own, so that the whole tree comes last."""
        waiting = [self._all if rows is None else rows]
        above: list[tuple[int, NDArray[np.int32], list[Subtree]]] = []  # open cuts, with finished children
        for position, (column, value) in enumerate(tree.nodes):
            rows = waiting.pop()
            if column != LEAF:
                goes_left = self._ranks[rows, column] <= value
                waiting += [rows[~goes_left], rows[goes_left]]
                above.append((position, rows, []))
                continue
            errors = int(self._weights[rows] @ (self._labels[rows] != value))
            done = Subtree(slice(position, position + 1), rows, len(above), 0, 0, errors)
            yield done
            while above and above[-1][2]:
                start, rows, (left,) = above.pop()
                size, depth = left.size + done.size + 1, max(left.depth, done.depth) + 1
                errors = left.errors + done.errors
                done = Subtree(slice(start, position + 1), rows, len(above), size, depth, errors)
                yield done
            if above:
                above[-1][2].append(done)


def _merge_repeats(table: RankedTable) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The rows to search on, and their weights. Weights slow the bounds, so a few repeats stay apart."""
    if 3 * int(table.groups.max()) > 2 * len(table):
        return np.arange(len(table)), np.ones(len(table), dtype=np.int32)
    kinds = table.groups * (int(table.labels.max()) + 1) + table.labels
    _, rows, weights = np.unique(kinds, return_index=True, return_counts=True)
    return rows, weights.astype(np.int32)
