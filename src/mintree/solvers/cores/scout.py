"""Looks for a smaller perfect tree among those whose root is balanced. It gives trees, and never bounds.

Some optimal tree usually has such a root, and a search costs what its larger side does. The full search
comes to those roots last, as the lopsided ones leave it the cores that refute them.
"""

from mintree.search.cores import CoreSearch, Refutation
from mintree.solving.run import Run
from mintree.tree.rank_tree import RankTree

_LAG = 3  # sides within this of the bound would take longer than the bound's next cut


class Scout:
    least_turn = 1_000

    def __init__(self, run: Run, exact: CoreSearch, is_on: bool) -> None:
        self._run, self._exact, self._may_run = run, exact, is_on
        self._ruled_out = 0  # no tree below the best has so few cuts on both sides of its root
        self._found: RankTree | None = None
        self.answers = 0

    @property
    def is_on(self) -> bool:
        return self._may_run and bool(self._run.best) and self._side <= self._run.lower_bound - _LAG

    def take_turn(self, credit: float) -> float:
        """Returns how much of the credit it took. A better tree waits in `news`."""
        if not self.is_on:
            return credit
        run, before, size = self._run, self._exact.work, self._size
        answer = self._exact.decide(
            size, run.goal.max_depth or size, int(credit), run.seconds_left, self._side
        )
        self.answers += answer is not None
        if isinstance(answer, Refutation):
            self._ruled_out = self._side
        else:
            self._found = answer
        return max(1, self._exact.work - before)

    def news(self) -> RankTree | None:
        found, self._found = self._found, None
        return found

    @property
    def _size(self) -> int:
        return int(self._run.upper_bound) - 1

    @property
    def _side(self) -> int:
        return max(self._ruled_out + 1, self._size // 2)
