"""Shares one thread between the exact search and the jobs that improve the tree or the bound beside it.

The exact search earns credit for the jobs, and a job runs when it has enough for a turn. Both are measured
in work that the kernels count, never by the clock, so that a run on one thread repeats exactly.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

WORK_PER_SECOND = 1_000_000  # roughly; the exact searches count in such units


class Job(ABC):
    """A search that works in short turns."""

    is_on = True
    credit: float = 0  # negative after a turn that took more than it was given
    work: float = 0
    work_at_last_gain: float = 0

    @property
    def least_turn(self) -> int:
        """The credit that is worth a turn."""
        return 1

    @abstractmethod
    def advance(self, credit: float) -> float:
        """Search for about `credit` units of work, and return how many it took."""

    def earn(self, work: float) -> None:
        if self.is_on:
            self.credit += work

    def take_turn(self) -> None:
        spent = self.advance(self.credit)
        self.credit -= spent
        self.work += spent


def next_due(jobs: Iterable[Job]) -> Job | None:
    """The first job that has the credit for a turn."""
    return next((job for job in jobs if job.credit >= job.least_turn), None)
