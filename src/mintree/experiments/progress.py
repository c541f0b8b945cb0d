"""The way of a run's events from its process to the runner, which so knows what a killed run had reached."""

import time
from dataclasses import replace
from typing import NamedTuple

from mintree.problem.result import Result
from mintree.records.record import PROVEN, Point
from mintree.records.trace import thinned
from mintree.solving.events import BoundProven, Counted, Event, Remarked, Timing, TreeFound
from mintree.solving.process.inside import Send
from mintree.solving.run import Run

_MOST_HELD = 20_000  # points of a trace, during the run


class Started(NamedTuple):
    """The solver's clock runs."""


class Relay:
    """In the run's process: a listener that sends on what the runner needs.

    A counter may change at every node, so it goes at most once in `pause` seconds.
    Without a `pause`, counters go only with trees and bounds.
    """

    def __init__(self, run: Run, send: Send, pause: float | None) -> None:
        self._run, self._send, self._pause = run, send, pause
        self._due: dict[str, float] = {}

    def __call__(self, event: Event) -> None:
        if isinstance(event, Counted):
            if self._pause is not None and (now := time.monotonic()) >= self._due.get(event.counter, 0):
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
