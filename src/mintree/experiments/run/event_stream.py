"""Streams a run's events to the runner, so that a killed run still has its best tree and bound."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mintree.experiments.plan.job import Job
from mintree.experiments.run.outcome import empty_result
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.records.record import PROVEN, Point
from mintree.solving.events import (
    BoundProven,
    Counted,
    Event,
    Listener,
    Remarked,
    Snapshot,
    Timing,
    TreeAnnounced,
    TreeFound,
)
from mintree.solving.run import Run

MOST_POINTS = 64  # of a trace, in a record
_MOST_HELD = 20_000  # during the run


def throttle_counters(send: Listener, pause: float | None) -> Listener:
    """Wrap `send`, so that it passes each counter on at most once in `pause` seconds.

    Without a `pause`, counters travel only in the snapshots of trees and bounds.
    """
    due: dict[str, float] = {}

    def listener(event: Event) -> None:
        if not isinstance(event, Counted):
            send(event)
        elif pause is not None and (now := time.monotonic()) >= due.get(event.counter, 0):
            due[event.counter] = now + pause
            send(event)

    return listener


class Progress:
    """In the runner: what a solver had reached by its deadline, and when."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._latest: dict[type, TreeFound | BoundProven] = {}
        self._is_proven = False
        self._counters: dict[str, float] = {}
        self._timing = Timing("", None)
        self._message = ""
        self._trace: list[Point] = []

    def note(self, event: Event) -> None:
        match event:
            case TreeFound() | BoundProven() if not self._is_late(event.snapshot):
                self._latest[type(event)] = event
                self._is_proven, self._counters = event.snapshot.is_proven, event.snapshot.counters
                self._add_point(event.snapshot)
            case TreeAnnounced(snapshot):
                self._add_point(snapshot)
            case Counted(counter, value):
                self._counters[counter] = value
            case Timing():
                self._timing = event
            case Remarked(message):
                self._message = message

    def accept(self, final: Result) -> Result:
        """The result to record for a solver that returned `final`."""
        snapshot = Snapshot(final.seconds, final.objective, final.lower_bound, final.status in PROVEN, {})
        if self._is_late(snapshot):
            return replace(self.recover(final.seconds), ended="timeout", stats=final.stats)
        self._add_point(snapshot)
        return final

    def recover(self, seconds: float) -> Result:
        """The result of a run that returned none, rebuilt from its last tree and its last bound."""
        stats = self._timing.added_to(self._counters, seconds)
        result = self._replay() if self._latest else empty_result(self._job)
        return replace(result, seconds=seconds, stats=stats, message=self._message or result.message)

    def trace(self, result: Result) -> list[Point]:
        """An announced tree counts only if the run handed over one that is at least as good."""
        best = math.inf if result.objective is None else result.objective
        return thinned([point for point in self._trace if point.objective is None or point.objective >= best])

    def _replay(self) -> Result:
        job = self._job
        run = Run(
            job.solver.spec, Problem(job.instance.load(), job.goal), replace(job.limits, seconds=math.inf)
        )
        run.shows_fallback = False
        if self._is_proven:  # the proof may be of the fallback leaf
            run.offer_fallback_leaf()
        for kind in (TreeFound, BoundProven):
            if kind in self._latest:
                run.apply(self._latest[kind])
        return run.result("running")

    def _is_late(self, snapshot: Snapshot) -> bool:
        """The grace after the limit is for handing over, so a proof completed in it does not count."""
        return snapshot.is_proven and not self._is_proven and snapshot.seconds > self._job.limits.seconds

    def _add_point(self, snapshot: Snapshot) -> None:
        last = (self._trace[-1].objective, self._trace[-1].lower_bound) if self._trace else (None, 0)
        if (snapshot.objective, snapshot.lower_bound) != last:
            seconds = int(snapshot.seconds * 1e6) / 1e6
            self._trace.append(
                Point(seconds=seconds, objective=snapshot.objective, lower_bound=snapshot.lower_bound)
            )
        if len(self._trace) > _MOST_HELD:
            self._trace = thinned(self._trace, _MOST_HELD // 2)


def thinned(trace: Sequence[Point], most: int = MOST_POINTS) -> list[Point]:
    """Keep the ends, and the point in force at `most - 2` moments, so it never flatters a run.

    Half of the moments are spaced evenly, for integrals over time, and half by ratio, for logarithmic axes.
    """
    if len(trace) <= most:
        return list(trace)
    times = np.array([point.seconds for point in trace]).clip(1e-6)
    spacings = (np.linspace, np.geomspace)
    moments = np.concatenate([spaced(times[0], times[-1], most // 2 + 1)[1:-1] for spaced in spacings])
    in_force = (np.searchsorted(times, moments, side="right") - 1).clip(0)
    return [trace[place] for place in sorted({0, *in_force.tolist(), len(trace) - 1})]
