"""Looks for a smaller perfect tree among those whose root is balanced. It gives trees, and never bounds.

Some optimal tree usually has such a root, and a search costs as much as its larger side. The full search
tries those roots last, because the cores of the unbalanced ones help to refute them.
"""

from mintree.search.cores import CoreSearch, Refutation
from mintree.solvers.cores.scheduler import Job
from mintree.solving.run import Run
from mintree.tree.rank_tree import RankTree

_LAG = 3  # a side within this many cuts of the bound would take longer than raising the bound
_HEAD_START = 3_000_000  # of work, which covers the scout's part in most proofs of a few seconds
_EARLY_SHARE = 400  # over the gap squared
_LATE_SHARE = 1.5  # over the gap


class Scout(Job):
    least_turn = 1_000

    def __init__(self, run: Run, exact: CoreSearch, is_on: bool) -> None:
        self._run, self._exact, self.is_on = run, exact, is_on
        self._ruled_out = 0  # no tree below the best has so few cuts on both sides of its root
        self._found: RankTree | None = None
        self.answers = 0

    def earn_share(self, exact_work: float) -> None:
        """The scout goes first while a proof is in sight, as that would ask all that it does anyway.

        After its head start, only a gap of one cut says so. With a wider one, the bound gets the most.
        """
        if not self._is_useful:
            return
        gap = max(1, self._run.upper_bound - self._run.lower_bound)
        share = _EARLY_SHARE / gap**2 * exact_work
        if gap > 1:
            share = min(share, max(_HEAD_START - self.work - self.credit, _LATE_SHARE / gap * exact_work))
        self.earn(share)

    def advance(self, credit: float) -> float:
        """A better tree waits in `new_tree`."""
        if not self._is_useful:
            self.credit = 0
            return 0
        run, before, size = self._run, self._exact.work, self._size
        answer = self._exact.decide(
            size, run.goal.max_depth or size, int(credit), run.seconds_left, self._side
        )
        if answer is not None:
            self.answers += 1
        if isinstance(answer, Refutation):
            self._ruled_out = self._side
        else:
            self._found = answer
        return max(1, self._exact.work - before)

    def new_tree(self) -> RankTree | None:
        found, self._found = self._found, None
        return found

    @property
    def _is_useful(self) -> bool:
        return bool(self._run.best) and self._side <= self._run.lower_bound - _LAG

    @property
    def _size(self) -> int:
        return int(self._run.upper_bound) - 1

    @property
    def _side(self) -> int:
        return max(self._ruled_out + 1, self._size // 2)
