"""What a solver reports. A run is a stream of these, in its own process and through a pipe alike."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from mintree.problem.objective import Value
from mintree.tree.rank_tree import RankModel


class TreeFound(NamedTuple):
    tree: RankModel


class BoundProven(NamedTuple):
    lower_bound: Value  # infinite if no tree meets the constraints
    tie_bound: int = 0


class Counted(NamedTuple):
    counter: str
    value: float


class Timing(NamedTuple):
    """Seconds are being added to a counter. They still are if the solver is killed before it says stop."""

    counter: str
    since: float | None  # by time.monotonic; None stops the clock

    def added_to(self, counters: dict[str, float], most: float = math.inf) -> dict[str, float]:
        """`most` is the length of a run that has been killed."""
        if self.since is None:
            return dict(counters)
        seconds = counters.get(self.counter, 0) + time.monotonic() - self.since
        return counters | {self.counter: min(seconds, most)}


class Remarked(NamedTuple):
    message: str


Event = TreeFound | BoundProven | Counted | Timing | Remarked
Listener = Callable[[Event], object]
