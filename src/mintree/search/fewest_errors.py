"""The cheapest tree within a budget of cuts and levels, from whichever kernel suits the table."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.problem.budget import Budget
from mintree.search.costs import MOST_COST, CostTable
from mintree.search.native import kernel
from mintree.tree.rank_tree import RankTree

if TYPE_CHECKING:
    from mintree.search.native._bitsets import Engine

KERNELS = ("bins", "bitsets")
SWITCHES = ("depth_two", "neighbour_bound", "tolerance", "similarity_bound", "cousin_bound", "error_cache")
_MOST_CUTS_A_COLUMN = {True: 36, False: 20}  # for bitsets, by whether there are just two classes
_FEW_CUTS = 400  # bitsets bounds a price or a size far better, which outweighs its slower levels up to here
_BYTES_A_PAIR_OF_CUTS = 200  # for each class


class Means(NamedTuple):
    """What a search may use."""

    switches: Mapping[str, int]
    memory_bytes: int
    seconds_left: Callable[[], float]
    threads: int = 1
    kernel: str = "auto"


class ErrorSearch:
    """One table's exact search. It keeps what it learns from question to question."""

    def __init__(self, table: CostTable, means: Means, on_work: Callable[[int], None] | None = None) -> None:
        """`on_work` gets `work` at fixed steps of it. It may raise, but not use this search."""
        self.table, self._means, self._on_work = table, means, on_work
        self.work = 0  # counted by the kernel over all questions, in units of roughly a microsecond

    @cached_property
    def is_by_bitsets(self) -> bool:
        if self._means.kernel in KERNELS:
            return self._means.kernel == "bitsets"
        by_column, classes = self.table.ranks.max(axis=0), len(np.unique(self.table.labels))
        cuts = int(by_column.sum())
        if cuts**2 * _BYTES_A_PAIR_OF_CUTS * (classes if classes > 2 else 1) > self._means.memory_bytes:
            return False
        # The work of bitsets goes with the cuts, and that of bins with their square root in each column.
        return cuts <= max(_FEW_CUTS, np.sqrt(_MOST_CUTS_A_COLUMN[classes <= 2] * by_column).sum())

    @cached_property
    def _engine(self) -> "Engine":
        return self._new_engine(self.table, self._means.memory_bytes)

    def _new_engine(self, table: CostTable, memory_bytes: int) -> "Engine":
        module, means = kernel("bitsets" if self.is_by_bitsets else "bins"), self._means
        return module.Engine(*table.arguments(), memory_bytes, means.threads, dict(means.switches))

    @property
    def counters(self) -> dict[str, int]:
        return self._engine.counters() if "_engine" in vars(self) else {}

    def minimise(
        self,
        budget: Budget,
        below: int = MOST_COST,
        *,
        enough: int = 0,
        rows: NDArray[np.int32] | None = None,
        on_tree: Callable[[RankTree], object] | None = None,
        on_bound: Callable[[int], None] | None = None,
        share_of_time: float = 1,
    ) -> RankTree | None:
        """The cheapest tree, or any that costs at most `enough`; None if none costs less than `below`.

        It sees only `rows`, if given. `on_bound` gets each better bound. `on_tree` gets the best tree at
        each poll and at the end: checking every tree on the way could take longer than a short search.
        """
        best = told = None

        def keep(nodes: list[tuple[int, int]]) -> None:
            nonlocal best
            best = RankTree(tuple(nodes))

        def tell() -> None:
            nonlocal told
            if on_tree and best and best is not told:
                on_tree(told := best)

        def poll(work: int) -> None:
            self.work = work_before + work
            tell()
            if self._on_work:
                self._on_work(self.work)

        if rows is None:
            engine = self._engine
        else:
            engine = self._new_engine(self.table.take(rows), self._means.memory_bytes // 2)
        question, work_before = (budget.size, budget.depth_limit, below, enough), self.work
        seconds = share_of_time * self._means.seconds_left()
        try:
            self.work = work_before + engine.minimise(*question, keep, on_bound, seconds, poll)
        finally:
            tell()
        return best
