"""Schedules local search and the matching bound during an exact search for a tree with errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mintree.solvers.cores.scheduler import WORK_PER_SECOND, Job, next_due
from mintree.solving.run import Run

Turns = Iterator[tuple[int, bool]]  # the work of each turn, and whether it improved the tree or the bound

_HEAD_START = WORK_PER_SECOND / 4  # most searches end by then, and need no help
_HEAD_START_A_CELL = 1  # on a large table, a job's first turn alone takes a good part of this
_HEAD_START_SHARE = 0.2  # of a time limit that is too short for that
_LEAST_SHARE, _MOST_SHARE = 0.03, 0.35  # of all work; it grows as the limit nears and a proof gets unlikely
_STEADY_SHARE = 0.3  # once a proof is given up for paced levels, which need an even speed
_GIFT, _MOST_GIFT = 0.04, WORK_PER_SECOND // 2  # of the limit; the work that the jobs get before those levels
_STALLED_WEIGHT = 0.25  # of a job that gained nothing in the second half of its work


class _Done(Exception):
    pass


class _SideJob(Job):
    def __init__(self, turns: Turns) -> None:
        self._turns = turns

    @property
    def weight(self) -> float:
        return _STALLED_WEIGHT if self.work > 2 * self.work_at_last_gain else 1

    def advance(self, credit: float) -> float:
        if (turn := next(self._turns, None)) is None:
            self.is_on = False
            return credit
        work, has_gained = turn
        if has_gained:
            self.work_at_last_gain = self.work + work
        return max(1, work)


class SideJobs:
    """The jobs that borrow the thread of one run's exact searches."""

    def __init__(self, run: Run) -> None:
        self._run, self._work_at_limit = run, run.limits.seconds * WORK_PER_SECOND
        self._jobs: list[_SideJob] = []
        self._is_done: Callable[[], bool] = bool
        self._earned, self._shares = 0.0, (_LEAST_SHARE, _MOST_SHARE)
        head_start = max(_HEAD_START, _HEAD_START_A_CELL * run.table.ranks.size)
        self._head_start = min(head_start, _HEAD_START_SHARE * self._work_at_limit)

    @contextmanager
    def until(self, is_done: Callable[[], bool], *jobs: Turns) -> Iterator[None]:
        """The jobs take turns during the block's searches, and end the block once `is_done`."""
        self._jobs, self._is_done = list(map(_SideJob, jobs)), is_done
        try:
            with suppress(_Done):
                yield
        finally:
            self._earned -= sum(job.credit for job in self._jobs)  # the next jobs inherit credit and debt
            self._jobs, self._is_done = [], bool  # they refer to the searches, which must be freed

    def keep_steady(self, exact_work: int) -> None:
        """The jobs first get a gift of work, since the first level is a share of the best tree's cost."""
        self._shares, self._head_start = (_STEADY_SHARE, _STEADY_SHARE), 0
        gift = min(_MOST_GIFT, _GIFT * self._work_at_limit)
        self._earned = exact_work * _STEADY_SHARE / (1 - _STEADY_SHARE) - gift
        self.take_turns(exact_work)

    def take_turns(self, exact_work: int) -> None:
        """Called by the exact search, with its work so far."""
        if exact_work < self._head_start:
            return
        least, most = self._shares
        share = min(most, least + (exact_work + self._earned) / self._work_at_limit / 2)
        owed = max(0, exact_work * share / (1 - share) - self._earned)
        weights = {job: job.weight for job in self._jobs if job.is_on}
        for job, weight in weights.items():
            job.earn(part := owed * weight / sum(weights.values()))
            self._earned += part
        while not self._is_done():
            if not (due := next_due(self._jobs)):
                return
            self._run.check_time()
            due.take_turn()
        raise _Done
