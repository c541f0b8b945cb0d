"""Runs the two local searches that shrink a perfect tree. They give trees, and never bounds."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mintree.problem.objectives import LeastDepth
from mintree.search.cores import CoreSearch
from mintree.search.native import kernel
from mintree.solvers.cores.scheduler import Job
from mintree.solving.run import Run
from mintree.tree.rank_tree import RankTree

if TYPE_CHECKING:
    from mintree.search.native import _cores

NO_LIMIT = 2**31 - 1
_LEAST_TURN = 1_000
_MOST_TURN = 100_000  # so that a better tree is reported soon after it is found
_ANNEALING_SHARE = 0.3  # of a turn; the squeeze gets the rest
_STALL_FACTOR, _STALL_WORK = 4, 50_000  # the work grows by this factor and amount without a gain in a stall
_MOST_SQUEEZED_BITS = 2**25  # rows times cuts; the squeeze keeps six times as many


class SmallTrees(Job):
    """Annealing and the squeeze take turns, and each goes on from the other's tree if that is smaller."""

    def __init__(self, run: Run, exact: CoreSearch, switches: Mapping[str, bool]) -> None:
        self._run, self._whole, self._reported = run, exact.whole, (-1, -1)
        self.is_on = switches["shrink"]
        native, whole = kernel("cores"), exact.whole
        self._annealing = native.Annealing(whole.ranks, whole.labels, exact.whole_prover, run.seconds_left)
        self._squeeze: _cores.Squeeze | None = None  # made at the first turn, which most runs never reach
        self._limits_depth = run.goal.max_depth is not None or isinstance(
            run.goal.objective_function, LeastDepth
        )
        is_small = len(whole) <= min(
            native.Squeeze.most_rows, _MOST_SQUEEZED_BITS // (1 + self._annealing.size)
        )
        self._may_squeeze = switches["squeeze"] and is_small and not self._limits_depth

    @property
    def counters(self) -> dict[str, int]:
        return {"shrink": self._annealing.moves, "squeeze": self._squeeze.moves if self._squeeze else 0}

    @property
    def least_turn(self) -> int:
        """Checking a tree takes time too, so a large one is reported less often."""
        size = self._run.best.size if self._run.best else 0
        return max(_LEAST_TURN, size * min(size, _LEAST_TURN))

    @property
    def is_gaining(self) -> bool:
        return self.work < _STALL_FACTOR * self.work_at_last_gain + _STALL_WORK

    def advance(self, credit: float) -> int:
        """A better tree waits in `new_tree`, even after a timeout."""
        self._improve(work := min(int(credit), max(_MOST_TURN, self.least_turn)))
        return work

    def new_tree(self) -> RankTree | None:
        """The best tree, if it has changed since the last call."""
        if (state := (self._annealing.improvements, self._annealing.size)) == self._reported:
            return None
        self._reported, self.work_at_last_gain = state, self.work
        return self._whole.restore(self._annealing.best)

    def adopt(self, nodes: list[tuple[int, int]] | None) -> None:
        """Go on from a smaller tree that another search has found."""
        if nodes and not self._limits_depth:
            self._annealing.start(nodes)

    def limit_depth(self, depth: int) -> None:
        self._annealing.limit_depth(min(depth, NO_LIMIT))

    def _improve(self, work: int) -> None:
        if self._may_squeeze and not self._squeeze:
            self._squeeze = kernel("cores").Squeeze(self._whole.ranks, self._whole.labels)
            self._squeeze.start(self._annealing.best)
        run, annealing, squeeze = self._run, self._annealing, self._squeeze
        enough = run.tie_bound if run.goal.objective_function.breaks_ties else int(run.lower_bound)
        annealing_work = int(work * _ANNEALING_SHARE) if squeeze else work
        annealing.improve(annealing_work, enough, run.seconds_left)
        if not squeeze:
            return
        if annealing.size < squeeze.size:
            squeeze.start(annealing.best)
        try:
            squeeze.improve(work - annealing_work, enough, run.seconds_left)
        finally:
            if squeeze.size < annealing.size:
                annealing.start(squeeze.best)
