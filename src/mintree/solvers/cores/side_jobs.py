"""Work that borrows the thread of a long exact search, so that a run has much to show if time runs out."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from mintree.solving.run import Run

_PATIENCE_SECONDS = 0.25  # a search that ends sooner is not disturbed, and so repeats exactly
_LEAST_SHARE, _MOST_SHARE = 0.03, 0.35
_STALLED_WEIGHT = 3


class _Done(Exception):
    pass


@dataclass
class _Job:
    turns: Iterator[bool]  # whether each turn gained anything
    seconds: float = 0
    seconds_at_last_gain: float = 0

    @property
    def charge(self) -> float:
        return self.seconds + _STALLED_WEIGHT * max(0, self.seconds - 2 * self.seconds_at_last_gain)


class SideJobs:
    """Their share of the time grows as the limit nears, since a proof becomes ever less likely."""

    def __init__(self, run: Run) -> None:
        self._start, self._limit = time.perf_counter(), max(run.seconds_left, 1e-9)
        self._jobs: list[_Job] = []
        self._is_done: Callable[[], bool] = bool
        self._run, self._spent = run, 0.0

    @contextmanager
    def until(self, is_done: Callable[[], bool], *jobs: Iterator[bool]) -> Iterator[None]:
        """The jobs take turns during the block's searches, and end the block once `is_done`."""
        self._jobs, self._is_done = [_Job(turns) for turns in jobs], is_done
        try:
            with suppress(_Done):
                yield
        finally:
            self._jobs, self._is_done = [], bool  # they refer to the searches, whose memory is due back

    def take_turns(self) -> None:
        while self._jobs and self._is_due(start := time.perf_counter()):
            job = min(self._jobs, key=lambda job: job.charge)
            gained = next(job.turns, None)
            job.seconds += (seconds := time.perf_counter() - start)
            self._spent += seconds
            if gained is None:
                self._jobs.remove(job)
            elif gained:
                job.seconds_at_last_gain = job.seconds
            if self._is_done():
                raise _Done
            self._run.check_time()

    def longest_turn(self) -> float:
        """In seconds, for a job that cannot tell how long its next step takes."""
        return min(self._run.seconds_left, (time.perf_counter() - self._start) / 2)

    def _is_due(self, now: float) -> bool:
        elapsed = now - self._start
        share = min(_MOST_SHARE, _LEAST_SHARE + elapsed / self._limit / 2)
        return elapsed >= min(_PATIENCE_SECONDS, self._limit / 5) and self._spent <= share * elapsed
