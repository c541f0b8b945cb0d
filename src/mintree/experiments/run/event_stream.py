"""The way of a run's events from its process to the runner, which so knows what a killed run had reached."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from mintree.problem.result import Result
from mintree.process.inside import Send
from mintree.records.record import PROVEN, Point
from mintree.records.trace import thinned
from mintree.solving.events import BoundProven, Counted, Event, Remarked, Timing, TreeFound
from mintree.solving.run import Run
from mintree.tree.tree import Cut, Leaf, Tree

_MOST_HELD = 20_000  # points of a trace, during the run


class Started(NamedTuple):
    """The solver's clock runs."""


# A Result on its way: its fields but the tree, and a new tree's nodes and fine columns.
# Plain tuples pickle much faster than classes.
_Packed = tuple[dict[str, Any], tuple[list[tuple[Any, ...]], tuple[str, ...]] | None]


class Relay:
    """In the run's process: sends on what the runner needs, and nothing that it has already."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._tree: Tree | None = None
        self._due: dict[str, float] = {}

    def send_state(self, state: Result, counters: Mapping[str, float] | None = None) -> None:
        tree, known, self._tree = state.tree, self._tree, state.tree or self._tree
        fields: dict[str, Any] = vars(state) | {"stats": dict(state.stats if counters is None else counters)}
        if tree and not (known and _have_one_table(tree, known)):
            self._send(Result(**fields))
        else:
            del fields["tree"]
            news = (list(map(tuple, tree.nodes)), tree.fine_columns) if tree and tree is not known else None
            self._send((fields, news))

    def pass_on(self, run: Run, pause: float | None, event: Event) -> None:
        """A counter may change at every node, so it goes at most once in `pause` seconds.

        Without a `pause`, counters go only with trees and bounds.
        """
        if isinstance(event, Counted):
            if pause is not None and (now := time.monotonic()) >= self._due.get(event.counter, 0):
                self._due[event.counter] = now + pause
                self._send(event)
        elif isinstance(event, TreeFound | BoundProven):
            self.send_state(run.result("running"), run.stats)  # the runner adds a timing in progress
        else:
            self._send(event)


def _have_one_table(one: Tree, other: Tree) -> bool:
    return (one.features, one.classes, one.reading) == (other.features, other.classes, other.reading)


class Progress:
    """In the runner: what a solver had reached by its deadline, and when."""

    def __init__(self, start: Result, limit: float) -> None:
        self._in_time, self._limit = start, limit
        self._tree: Tree | None = None  # the last to come, in time or not
        self._timing = Timing("", None)
        self._trace: list[Point] = []

    def note(self, report: Result | _Packed | Counted | Timing | Remarked) -> None:
        if isinstance(report, Counted):
            self._in_time.stats[report.counter] = report.value
        elif isinstance(report, Timing):
            self._timing = report
        elif isinstance(report, Remarked):
            self._in_time = replace(self._in_time, message=report.message)
        else:
            state = report if isinstance(report, Result) else self._unpacked(*report)
            self._tree = state.tree
            if not self._is_late(state):
                self._in_time = state
                self._mark(state)

    def _unpacked(self, fields: dict[str, Any], news: Any) -> Result:
        tree = self._tree
        if tree and news:
            nodes = tuple(Cut(*node) if len(node) == len(Cut._fields) else Leaf(*node) for node in news[0])
            tree = replace(tree, nodes=nodes, fine_columns=news[1])
        return Result(tree=tree, **fields)

    def accept(self, final: Result) -> Result:
        if self._is_late(final):
            return replace(self._in_time, ended="timeout", seconds=final.seconds, stats=final.stats)
        self._mark(final)
        return final

    def salvage(self, seconds: float) -> Result:
        """For a run that gave no result."""
        return replace(
            self._in_time, seconds=seconds, stats=self._timing.added_to(self._in_time.stats, seconds)
        )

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
            seconds = int(result.seconds * 1e6) / 1e6
            self._trace.append(
                Point(seconds=seconds, objective=result.objective, lower_bound=result.lower_bound)
            )
        if len(self._trace) > _MOST_HELD:
            self._trace = thinned(self._trace, _MOST_HELD // 2)
