"""Wraps the kernel `ensembles`: the core-guided search for ensembles, on a working set of rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from mintree.data.ranks import RankedTable
from mintree.search.cores import FIRST_WORKING_ROWS
from mintree.search.native import kernel
from mintree.search.part import Part, distinct_rows
from mintree.search.working_set import WorkingSet
from mintree.tree.rank_tree import RankEnsemble


def size_splits(size: int, trees: int) -> Iterator[tuple[int, ...]]:
    """The budgets of the trees, rising, for each way to share out `size` cuts.

    Leaves of opposite classes cancel, and leaves of one class must not decide the vote. So m trees with cuts
    need at most m - 1 leaves beside them, and the ensemble may be shorter than `trees`.
    """
    for with_cuts in range(1, min(size, trees) + 1):
        leaves = (0,) * (min(trees, max(3, 2 * with_cuts - 1)) - with_cuts)
        yield from (leaves + budgets for budgets in _rising(size, with_cuts, 1))


def _rising(total: int, parts: int, least: int) -> Iterator[tuple[int, ...]]:
    if parts == 1:
        yield (total,)
        return
    for first in range(least, total // parts + 1):
        yield from ((first, *rest) for rest in _rising(total - first, parts - 1, first))


class EnsembleSearch:
    """Decides whether trees with given budgets can vote every row right. The table has two classes."""

    def __init__(
        self,
        table: RankedTable,
        switches: Mapping[str, bool],
        memory_bytes: int,
        seconds_left: Callable[[], float],
    ) -> None:
        self._settings, self._seconds_left = (dict(switches), memory_bytes), seconds_left
        self._past_counters: Counter[str] = Counter(working_set=0)
        rows, self._working = distinct_rows(table), None
        if switches["working_set"] and len(rows) > kernel("ensembles").most_narrow_rows:
            self._working = WorkingSet(table, FIRST_WORKING_ROWS, growth=lambda rows: max(4, rows // 8))
        self._open(self._working.part if self._working else Part(table, rows))

    @property
    def counters(self) -> dict[str, int]:
        total = self._past_counters.copy()
        total.update(self._engine.counters())
        return dict(total)

    def decide(self, budgets: Sequence[int]) -> RankEnsemble | None:
        while (trees := self._engine.decide(budgets, self._seconds_left())) is not None:
            found = RankEnsemble(tuple(map(self._part.restore, trees)))
            if not self._working or not (added := self._working.add_counterexamples(found)):
                return found
            self._past_counters.update(self._engine.counters(), working_set=added)
            self._open(self._working.part)
        return None

    def _open(self, part: Part) -> None:
        self._part = part
        self._engine = kernel("ensembles").start(
            part.ranks, part.labels, *self._settings, self._seconds_left()
        )
