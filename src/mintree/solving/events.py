"""The events by which a run reports its progress.

They are the only messages that a search sends from a child process, be it to `solve` or to a study's runner.
"""

import math
import time
from collections.abc import Callable, MutableMapping
from typing import Any, NamedTuple, Self

from mintree.problem.objective import Value
from mintree.tree.rank_tree import RankModel


class Snapshot(NamedTuple):
    """Where a run stands after an event, in the terms of its result."""

    seconds: float
    objective: float | None
    lower_bound: float | None
    is_proven: bool
    counters: dict[str, float]


class Started(NamedTuple):
    """The solver's clock has started."""


class TreeFound(NamedTuple):
    tree: RankModel
    snapshot: Snapshot


class TreeAnnounced(NamedTuple):
    """A library says that it has a better tree, but hands it over only at its end."""

    snapshot: Snapshot


class BoundProven(NamedTuple):
    lower_bound: Value  # infinite if no tree meets the constraints
    tie_bound: int
    snapshot: Snapshot


class Counted(NamedTuple):
    counter: str
    value: float


class Timing(NamedTuple):
    """A counter of seconds has started or stopped. If the solver is killed, it counts until then."""

    counter: str
    since: float | None  # by time.monotonic; None stops the clock

    def added_to(self, counters: dict[str, float], most: float = math.inf) -> dict[str, float]:
        """The counters with the seconds so far. `most` is the length of a run that has been killed."""
        if self.since is None:
            return dict(counters)
        seconds = counters.get(self.counter, 0) + time.monotonic() - self.since
        return counters | {self.counter: min(seconds, most)}


class Remarked(NamedTuple):
    message: str


Event = Started | TreeFound | TreeAnnounced | BoundProven | Counted | Timing | Remarked
Listener = Callable[[Event], object]


def tell(listeners: list[Listener], event: Event) -> None:
    for listener in listeners:
        listener(event)


class Counters(dict[str, float]):
    """A dict in which each change is an event. dict's own methods would bypass `__setitem__`."""

    update: Any = MutableMapping.update
    setdefault: Any = MutableMapping.setdefault

    def __init__(self, listeners: list[Listener]) -> None:
        self._listeners = listeners

    def __setitem__(self, counter: str, value: float) -> None:
        super().__setitem__(counter, value)
        if self._listeners:
            tell(self._listeners, Counted(counter, value))

    def __ior__(self, counters: Any) -> Self:  # type: ignore[misc, override]
        self.update(counters)
        return self
