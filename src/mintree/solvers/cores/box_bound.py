"""Bounds the size of a perfect tree by covering each class with pure boxes. It serves large tables."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mintree.problem.objectives import FewestCuts
from mintree.search.native import kernel
from mintree.search.part import Part
from mintree.solvers.cores.scheduler import Job
from mintree.solving.run import Run

if TYPE_CHECKING:
    from mintree.search.native import _boxes

_TURN = 50_000  # units of work; short runs never earn that much
_WINDOW_ROWS = 255  # kMostRows of the kernel
_MOST_BYTES = 2**28


class BoxBound(Job):
    least_turn = _TURN

    def __init__(self, run: Run, whole: Part, is_on: bool) -> None:
        self._run, self._whole = run, whole
        is_small = _bytes_needed(whole) <= min(_MOST_BYTES, run.limits.memory_bytes // 10)
        # A certificate holds cores only.
        self.is_on = (
            is_on and is_small and type(run.goal.objective_function) is FewestCuts and not run.goal.certify
        )
        self.least_size = self.steps = 0

    def advance(self, credit: float) -> int:
        try:
            return self._kernel.advance(min(int(credit), _TURN), self._run.seconds_left)
        finally:
            self.least_size, self.steps = self._kernel.least_size, self._kernel.steps
            self._run.prove(self.least_size)

    @cached_property
    def _kernel(self) -> "_boxes.BoxBound":
        return kernel("boxes").BoxBound(self._whole.ranks, self._whole.labels)


def _bytes_needed(whole: Part) -> int:
    """Each class keeps the table in bytes, a row set for each cut of its window, and a square matrix."""
    rows, columns = whole.ranks.shape
    windows = np.minimum(np.bincount(whole.labels), _WINDOW_ROWS)
    of_classes = rows * (2 * columns + 40) + 128 * columns * (windows + 1) + 8 * windows**2
    return int(of_classes.sum() + 2 * of_classes.max())  # one class at a time opens further windows
