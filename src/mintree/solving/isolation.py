"""Runs a search in a child process, so that limits and Ctrl-C hold for code that cannot be interrupted."""

from collections import UserDict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from mintree.solving.process.child import Child
from mintree.solving.process.inside import Send
from mintree.solving.run import Run, Value
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

_GRACE_SECONDS = 0.1  # for a library that stops at its own time limit to hand over what it has


def search_in_child(search: Callable[[Run], None], run: Run) -> None:
    """Like `search(run)`. Each report reaches `run` as it is made, so killing the child loses none."""
    Child(
        lambda send: search(_ReportingRun(run, send)),
        partial(_replay, run),
        seconds=run.seconds_left + _GRACE_SECONDS,
        memory_bytes=run.limits.memory_bytes,
    ).join()


def search_watched(search: Callable[[Run], None], on_stat: Callable[[str, float], None], run: Run) -> None:
    """Like `search(run)`, in a process that already is a child and must pass its counters on at once."""

    def watch(report: tuple[Any, ...]) -> None:
        _replay(run, report)
        if report[0] == "stat":
            on_stat(*report[1:])

    search(_ReportingRun(run, watch))


def _replay(run: Run, report: tuple[Any, ...]) -> None:
    match report:
        case ("offer", tree):
            run.offer(tree)
        case ("prove", lower_bound, tie_bound):
            run.prove(lower_bound, tie_bound)
        case ("stat", counter, value):
            run.stats[counter] = value
        case ("message", text):
            run.message = text


class _ReportingRun(Run):
    """The child's copy of a run, which sends every change to the parent."""

    _send: Send

    def __init__(self, run: Run, send: Send) -> None:
        vars(self).update(vars(run), _send=send, on_progress=None)
        self.stats = run.stats

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "stats":
            value = _ReportingStats(value, self._send)
        elif name == "message":
            self._send(("message", value))
        super().__setattr__(name, value)

    def offer(self, candidate: RankTree) -> Measures:
        before = self.best
        measures = super().offer(candidate)
        if self.best is not before:
            self._send(("offer", candidate))
        return measures

    def prove(self, lower_bound: Value, tie_bound: int = 0) -> None:
        before = self.lower_bound, self.tie_bound
        super().prove(lower_bound, tie_bound)
        if (self.lower_bound, self.tie_bound) != before:
            self._send(("prove", lower_bound, tie_bound))


class _ReportingStats(UserDict[str, float]):
    def __init__(self, stats: Mapping[str, float], send: Send = lambda report: None) -> None:
        self._send = send
        super().__init__(stats)

    def __setitem__(self, counter: str, value: float) -> None:
        super().__setitem__(counter, value)
        self._send(("stat", counter, value))
