"""One search in progress: its clock, and the trees and bounds that the solver has reported."""

import math
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mintree.data.ranks import RankedTable
from mintree.errors import CheckError
from mintree.problem.goal import Limits, Problem
from mintree.problem.result import Ending, Result, Status
from mintree.tree.check import Measures, measure
from mintree.tree.rank_tree import RankTree
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Tree

OnProgress = Callable[[Result], None]
Value = int | Fraction | float


class Run:
    """A solver reports through `offer`, `prove` and `refute`; the status follows from those alone."""

    def __init__(self, solver: str, problem: Problem, limits: Limits, on_progress: OnProgress | None) -> None:
        self._start = time.perf_counter()
        self._solver = solver
        self._data = problem.data
        self._tree: Tree | None = None
        self.on_progress = on_progress
        self.goal = problem.goal
        self.limits = limits
        self.table: RankedTable = problem.data.table
        self.best: Measures | None = None
        self.lower_bound: Value = 0
        self.tie_bound = 0  # for the objective depth: no tree of depth `lower_bound` has fewer cuts
        self.stats: dict[str, float] = {}
        self.message = ""
        self.proofs: dict[str, Callable[[], Any]] = {}  # what a certificate of the bounds needs

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.limits.seconds - (time.perf_counter() - self._start))

    def check_time(self) -> None:
        if not self.seconds_left:
            raise TimeoutError

    def count(self, counter: str, amount: float = 1) -> None:
        self.stats[counter] = self.stats.get(counter, 0) + amount

    @property
    def upper_bound(self) -> Value:
        return math.inf if self.best is None else self.goal.value(self.best, len(self.table))

    @property
    def status(self) -> Status:
        if self.best is None:
            return "infeasible" if self.lower_bound == math.inf else "unknown"
        tie_is_open = self.goal.objective == "depth" and self.tie_bound < self.best.size
        return "optimal" if self.lower_bound == self.upper_bound and not tie_is_open else "feasible"

    @property
    def is_settled(self) -> bool:
        return self.status in ("optimal", "infeasible")

    def offer(self, candidate: RankTree) -> Measures:
        """Measure a tree on the original rows, and keep it if it meets the constraints and is the best."""
        tree = place_thresholds(candidate, self._data)
        measures = measure(tree, self._data)
        if self.goal.allows(measures) and (
            self.best is None or self._order(measures) < self._order(self.best)
        ):
            self._tree, self.best = tree, measures
            self._publish()
        return measures

    def prove(self, lower_bound: Value, tie_bound: int = 0) -> None:
        """Report that no tree within the constraints has an objective below `lower_bound`."""
        ceiling = {"size": self.goal.max_size, "depth": self.goal.max_depth}.get(self.goal.objective)
        if ceiling is not None and lower_bound > ceiling:
            lower_bound = math.inf
        if (lower_bound, tie_bound) > (self.lower_bound, self.tie_bound):
            self.lower_bound, self.tie_bound = lower_bound, tie_bound
            self._publish()

    def refute(self, message: str = "") -> None:
        """Report that no tree meets the constraints."""
        self.message = message
        self.prove(math.inf)

    def result(self, ended: Ending) -> Result:
        status = self.status
        unmet = f"no tree meets the constraints ({self.goal})" if status == "infeasible" else ""
        return Result(
            solver=self._solver,
            status=status,
            objective=self._plain(self.upper_bound),
            lower_bound=self._plain(self.lower_bound),
            tree=self._tree,
            errors=None if self.best is None else self.best.errors,
            seconds=time.perf_counter() - self._start,
            stats=dict(self.stats),
            ended="finished" if self.is_settled and ended in ("timeout", "memory") else ended,
            message=self.message or unmet,
        )

    def _order(self, tree: Measures) -> tuple[Value, int, int]:
        return self.goal.value(tree, len(self.table)), tree.size, tree.errors

    def _plain(self, value: Value) -> float | None:
        if value == math.inf:
            return None
        return float(value) if self.goal.objective == "regularized" else int(value)

    def _publish(self) -> None:
        if self.best and (self.lower_bound, self.tie_bound) > (self.upper_bound, self.best.size):
            raise CheckError(
                f"{self._solver} claims the bound {self.lower_bound}, which its tree ({self.best}) refutes"
            )
        if self.on_progress:
            self.on_progress(self.result("running"))
