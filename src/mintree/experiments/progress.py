"""The way of a run's events from its process to the runner, which so knows what a killed run had reached."""

import math
import time
from dataclasses import replace
from typing import NamedTuple

from mintree.problem.result import Result
from mintree.records.record import PROVEN, Point
from mintree.records.trace import thinned
from mintree.solving.events import BoundProven, Counted, Event, Remarked, Timing, TreeFound
from mintree.solving.process.inside import Send
from mintree.solving.run import Run

_COUNTER_SECONDS = 0.05
_MOST_HELD = 20_000  # points of a trace, during the run


class Started(NamedTuple):
    """The solver's clock runs."""


class Relay:
    """In the run's process: a listener that sends on what the runner needs.

    A counter may change at every node, so it goes only now and then, unless `every_count` is set.
    """

    def __init__(self, run: Run, send: Send, every_count: bool) -> None:
        self._run, self._send = run, send
        self._pause = 0.0 if every_count else _COUNTER_SECONDS
        self._due: dict[str, float] = {}

    def __call__(self, event: Event) -> None:
        if isinstance(event, Counted):
            if (now := time.monotonic()) >= self._due.get(event.counter, -math.inf):
                self._due[event.counter] = now + self._pause
                self._send(event)
        elif isinstance(event, TreeFound | BoundProven):
            state = self._run.result("running")
            tree = state.tree if isinstance(event, TreeFound) else None  # else the runner has it
            self._send(replace(state, tree=tree, stats=dict(self._run.stats)))
        else:
            self._send(event)

    def send_counters(self) -> None:
        for counter, value in self._run.stats.items():
            self._send(Counted(counter, value))


class Progress:
    """In the runner: what a solver had reached by its deadline, and when."""

    def __init__(self, start: Result, limit: float) -> None:
        self._in_time, self._limit = start, limit
        self._timing = Timing("", None)
        self._trace: list[Point] = []

    def note(self, report: Result | Counted | Timing | Remarked) -> None:
        if isinstance(report, Counted):
            self._in_time.stats[report.counter] = report.value
        elif isinstance(report, Timing):
            self._timing = report
        elif isinstance(report, Remarked):
            self._in_time = replace(self._in_time, message=report.message)
        elif not self._is_late(report):
            self._in_time = replace(report, tree=report.tree or self._in_time.tree)
            self._mark(report)

    def accept(self, final: Result) -> Result:
        if self._is_late(final):
            return replace(self._in_time, ended="timeout", seconds=final.seconds, stats=final.stats)
        self._mark(final)
        return final

    def salvage(self, seconds: float) -> Result:
        """For a run that gave no result."""
        return replace(self._in_time, seconds=seconds, stats=self._timing.added_to(self._in_time.stats))

    @property
    def trace(self) -> list[Point]:
        return thinned(self._trace)

    def _is_late(self, result: Result) -> bool:
        """The grace is not for searching: a proof completed in it does not count."""
        is_new_proof = result.status in PROVEN and self._in_time.status not in PROVEN
        return is_new_proof and result.seconds > self._limit

    def _mark(self, result: Result) -> None:
        last = (self._trace[-1].objective, self._trace[-1].lower_bound) if self._trace else (None, 0)
        if (result.objective, result.lower_bound) != last:
            seconds = min(round(result.seconds, 6), result.seconds)
            self._trace.append(
                Point(seconds=seconds, objective=result.objective, lower_bound=result.lower_bound)
            )
        if len(self._trace) > _MOST_HELD:
            self._trace = thinned(self._trace, _MOST_HELD // 2)
