"""The cheapest tree within a budget of cuts and levels, from whichever kernel suits the table."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.problem.budget import Budget
from mintree.search.costs import MOST_COST, CostTable
from mintree.search.native import kernel
from mintree.search.one_column import OneColumn
from mintree.tree.rank_tree import RankTree

if TYPE_CHECKING:
    from mintree.search.native._bitsets import Engine

KERNELS = ("bins", "bitsets")
SWITCHES = (
    "depth_two",
    "neighbour_bound",
    "tolerance",
    "similarity_bound",
    "cousin_bound",
    "error_cache",
    "row_bits",
    "forecast",
)
_MOST_CUTS_A_COLUMN = {True: 36, False: 20}  # for bitsets, by whether there are just two classes
_FEW_CUTS = 400  # bitsets bounds a price or a size far better, which outweighs its slower levels up to here
_BYTES_A_PAIR_OF_CUTS = 200  # for each class


class Resources(NamedTuple):
    """What a search may use."""

    switches: Mapping[str, int]
    memory_bytes: int
    seconds_left: Callable[[], float]
    threads: int = 1
    kernel: str = "auto"  # or one of KERNELS, or "one_column"


class ErrorSearch:
    """One table's exact search. It keeps what it learns from question to question."""

    def __init__(
        self, table: CostTable, resources: Resources, on_work: Callable[[int], None] | None = None
    ) -> None:
        """`on_work` gets `work` at fixed steps of it. It may raise, but not use this search."""
        self.table, self._resources, self._on_work = table, resources, on_work
        self.work = 0  # counted by the kernel over all questions, in units of roughly a microsecond
        self._engine: Engine | OneColumn | None = None
        self._is_priced = True  # whether the engine knows the price of a cut
        self._earlier_counts: Counter[str] = Counter()

    @cached_property
    def kernel(self) -> str:
        resources, by_column = self._resources, self.table.ranks.max(axis=0)
        if resources.kernel != "auto":
            return resources.kernel
        cuts, classes = int(by_column.sum()), len(np.unique(self.table.labels))
        if cuts**2 * _BYTES_A_PAIR_OF_CUTS * (classes if classes > 2 else 1) > resources.memory_bytes:
            return "bins"
        # The work of bitsets goes with the cuts, and that of bins with their square root in each column.
        is_few = cuts <= max(_FEW_CUTS, np.sqrt(_MOST_CUTS_A_COLUMN[classes <= 2] * by_column).sum())
        return "bitsets" if is_few else "bins"

    @property
    def counters(self) -> Counter[str]:
        counts = self._earlier_counts.copy()
        counts.update(self._engine.counters() if self._engine else {})
        return counts

    def _new_engine(self, table: CostTable, memory_bytes: int) -> "Engine | OneColumn":
        if self.kernel == "one_column":
            return OneColumn(table, memory_bytes // 2)
        module = kernel("bitsets" if self.kernel == "bitsets" else "bins")
        return module.Engine(
            *table.arguments(), memory_bytes, self._resources.threads, dict(self._resources.switches)
        )

    def _whole_engine(self, priced: bool) -> "Engine | OneColumn":
        """Only one is kept, since each may take all the memory."""
        if not self._engine or priced != self._is_priced:
            self._earlier_counts, self._engine, self._is_priced = self.counters, None, priced
            table = self.table if priced else replace(self.table, cut_cost=0)
            self._engine = self._new_engine(table, self._resources.memory_bytes)
        return self._engine

    def minimise(
        self,
        budget: Budget,
        below: int = MOST_COST,
        *,
        enough: int = 0,
        rows: NDArray[np.int32] | None = None,
        on_tree: Callable[[RankTree], object] | None = None,
        on_bound: Callable[[int], None] | None = None,
        most_seconds: float = math.inf,
        priced: bool = True,
        pace: Callable[[float], int] | None = None,
    ) -> RankTree | None:
        """The cheapest tree, or any that costs at most `enough`; None if none costs less than `below`.

        It sees only `rows`, if given. Unless `priced`, cuts cost nothing. Under a limit on the depth alone,
        `bins` tells `pace` what share of its search is done, and takes the answer as a lower `below`.

        `on_bound` gets each better bound. `on_tree` gets the best tree at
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
            engine = self._whole_engine(priced)
        else:
            engine = self._new_engine(self.table.take(rows), self._resources.memory_bytes // 2)
        question, work_before = (budget.size, budget.depth_limit, below, enough), self.work
        seconds = min(most_seconds, self._resources.seconds_left())
        try:
            self.work = work_before + engine.minimise(*question, keep, on_bound, seconds, poll, pace)
        finally:
            tell()
        return best
