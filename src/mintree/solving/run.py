"""One search in progress: its clock, its best tree, its proven bound, and the status that follows."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property, lru_cache, partial

from mintree.data.ranks import RankedTable
from mintree.errors import CheckError
from mintree.problem.goal import Goal
from mintree.problem.lemmas import Lemmas
from mintree.problem.limits import Limits, watch
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.recoding import FOR_THAT_ORDER
from mintree.problem.result import Ending, Result, Status
from mintree.search.exits import check_exit
from mintree.solving.checker import Checker, Measured
from mintree.solving.events import (
    BoundProven,
    Counted,
    Counters,
    Event,
    Listener,
    Remarked,
    Snapshot,
    Timing,
    TreeAnnounced,
    TreeFound,
    tell,
)
from mintree.tree.check import Measures
from mintree.tree.ensemble import Ensemble
from mintree.tree.rank_tree import RankModel, RankTree
from mintree.tree.tree import Tree

OnProgress = Callable[[Result], None]
_LARGEST_BOUND = 1e300  # results hold floats


class Run:
    """One search in progress, which gives a solver its table, its goal and its clock.

    The solver reports through `offer`, `prove` and `refute`, and the status follows from those alone.
    Each report that improves on the run goes to the `listeners` as an event, which another run can `apply`.

    Attributes
    ----------
    table : RankedTable
        The rows to search. `ranks` has each value's rank in its column, `labels` each row's class as a
        number, and `weights` its weight as a whole number.
    goal : Goal
        The objective and the constraints.
    limits : Limits
        The time, memory and threads that the search may use.
    lower_bound, upper_bound : number
        The proven bound, and the objective of the best tree.
    slack : number
        How far rounding may leave the bound below the objective of an optimal tree.
    stats : dict
        The solver's counters.

    Examples
    --------
    >>> import mintree
    >>> run = Run("mine", Problem(mintree.Dataset.from_arrays([[0], [1]], [0, 1])), Limits())
    >>> run.offer(RankTree.cut(0, 0, RankTree.leaf(0), RankTree.leaf(1)))
    Measures(size=1, depth=1, errors=0)
    >>> run.prove(1)
    >>> run.status
    'optimal'
    """

    def __init__(
        self, solver: str, problem: Problem, limits: Limits, on_progress: OnProgress | None = None
    ) -> None:
        self._start = time.perf_counter()
        self._check_grace = watch(time.monotonic() + limits.seconds)
        self.checker = Checker(problem, limits.memory_bytes, self._check_grace)
        self._solver, self.limits = solver, limits
        self.problem, self.goal = self.checker.problem, self.checker.problem.goal
        self._rows, loss = self.problem.searched.unranked, self.goal.loss_function
        scale = loss.scale(self.problem.searched)
        # A search asks for the same few values all the time, and exact fractions are slow.
        self._value = lru_cache(typed=True)(partial(_value, self.goal, scale, self._rows.unit))
        self.slack: Value = 0  # errors are counted exactly
        if loss.tolerance:
            self.slack = self._value(0, 0, loss.tolerance * scale) - self._value(0, 0, 0)
        self.max_errors = int((self.goal.max_errors or 0) // self._rows.unit)  # in the table's units
        self.on_progress = on_progress
        self.shows_fallback = True  # whether a result may hold the fallback tree while that is unproven
        self.listeners: list[Listener] = []
        self.best: Measures | None = None
        self.best_tree: RankTree | None = None  # None while the best is an ensemble
        self.lower_bound: Value = 0
        self.tie_bound = 0  # if the objective breaks ties: no tree of value `lower_bound` has fewer cuts
        self.proofs: dict[str, Callable[[], Lemmas]] = {}  # what a certificate of the bounds needs
        self._best_found: Measured | None = None
        self._best_offered: Measured | None = None  # by the solver, so never the fallback tree
        self._stats = Counters(self.listeners)
        self._timing = Timing("", None)
        self._message = ""

    @cached_property
    def table(self) -> RankedTable:
        return self.problem.searched.ranked(self._check_grace)

    @property
    def seconds_left(self) -> float:
        """The time until the limit, or 0 after it."""
        return max(0.0, self.limits.seconds - (time.perf_counter() - self._start))

    def check_time(self) -> None:
        """Raise TimeoutError if the time is up. A search calls this often."""
        check_exit()
        if not self.seconds_left:
            raise TimeoutError

    def value(self, tree: Measures) -> Value:
        """The objective, for measures whose errors are in the table's units, as all a solver's are."""
        return self._value(*tree)

    def required_bounds(self, tree: Measures | None) -> tuple[Value, int]:
        """What the two bounds must reach for this tree to be optimal."""
        if tree is None:
            return math.inf, 0
        return self.value(tree), tree.size if self.goal.objective_function.breaks_ties else 0

    @property
    def upper_bound(self) -> Value:
        return self.required_bounds(self.best)[0]

    @property
    def is_settled(self) -> bool:
        return self._meets_bounds(self.best)

    @property
    def status(self) -> Status:
        """On the whole table, also where the search leaves rare categories out."""
        answer = self._answer and self._answer.measures
        bounds = self.checker.narrowing.bounds(self.lower_bound + self.slack, self.tie_bound)
        is_proven = bounds >= self.required_bounds(answer)
        if answer is None:
            return "infeasible" if is_proven else "unknown"
        return "optimal" if is_proven else "feasible"

    def offer(self, candidate: RankModel) -> Measures:
        """Measure a tree on the original rows, and keep it if it meets the constraints and is the best.

        Where the goal has several trees, their vote is measured, and a single tree gets leaves beside it.

        Parameters
        ----------
        candidate : RankTree or RankEnsemble
            The solver's answer so far.

        Returns
        -------
        Measures
            Its `size`, `depth` and `errors`, whether or not it was kept.
        """
        measured = self.checker.measure(candidate)
        if self._beats(measured, self._best_offered) and (found := self.checker.accept(measured)):
            self._best_offered = found
            self._keep_if_best(candidate, found)
            self._improved(partial(TreeFound, candidate))
        return measured.measures

    def announce(self, errors: int) -> None:
        """Report the errors of a tree that will be offered later, under the objective `errors`.

        This only dates the tree in a study's trace. It changes neither the best tree nor the status.
        """
        objective = self.goal.reported(self.value(Measures(0, 0, errors)))
        tell(self.listeners, TreeAnnounced(self._snapshot()._replace(objective=objective)))

    def offer_fallback_leaf(self) -> None:
        """Offer the best single leaf. It is not the solver's work, so listeners do not hear of it."""
        tree = RankTree.leaf(self._rows.commonest_label)
        measured = self.checker.measure(tree)
        if self._beats(measured, self._best_found) and (found := self.checker.accept(measured)):
            self._keep_if_best(tree, found)
            self._improved(None)

    def allows(self, tree: Tree, measures: Measures) -> bool:
        """Whether a tree over the searched features keeps the goal's constraints."""
        return self.checker.allows(tree, measures)

    def _beats(self, one: Measured, other: Measured | None) -> bool:
        return other is None or self._order(one.measures) < self._order(other.measures)

    def _order(self, tree: Measures) -> tuple[Value, int, int]:
        return self.value(tree), tree.size, tree.errors

    def _keep_if_best(self, candidate: RankModel, found: Measured) -> None:
        if self._beats(found, self._best_found):
            self._best_found, self.best = found, found.measures
            self.best_tree = candidate if isinstance(candidate, RankTree) else None

    def _meets_bounds(self, tree: Measures | None) -> bool:
        return (self.lower_bound + self.slack, self.tie_bound) >= self.required_bounds(tree)

    @property
    def _answer(self) -> Measured | None:
        """What a result holds."""
        best, offered = self._best_found, self._best_offered
        if self.shows_fallback or best is offered:
            return best
        is_only_fallback_proven = self.is_settled and not self._meets_bounds(offered and offered.measures)
        return best if is_only_fallback_proven else offered

    def prove(self, lower_bound: Value, tie_bound: int = 0) -> None:
        """Report that no tree within the constraints has an objective below `lower_bound`."""
        for bound in (lower_bound, tie_bound):
            if not (bound <= _LARGEST_BOUND or bound == math.inf):  # NaN fails every comparison
                fault = "is not a number" if bound != bound else f"is larger than {_LARGEST_BOUND:g}"
                raise CheckError(f"{self._solver} claims a bound that {fault}")
        if not (self.best or self.goal.counts_errors):  # no tree within the limits may reach the bound
            limits = self.goal.max_size, self.goal.max_depth
            size, depth = (len(self._rows) if most is None else most for most in limits)
            if lower_bound > self.value(Measures(size, depth, 0)):
                lower_bound = math.inf
        if (lower_bound, tie_bound) > (self.lower_bound, self.tie_bound):
            self.lower_bound, self.tie_bound = lower_bound, tie_bound
            self._improved(partial(BoundProven, lower_bound, tie_bound))

    def refute(self, message: str = "") -> None:
        """Report that no tree meets the constraints."""
        self.message = message
        self.prove(math.inf)

    @property
    def message(self) -> str:
        return self._message

    @message.setter
    def message(self, message: str) -> None:
        self._message = message
        tell(self.listeners, Remarked(message))

    @property
    def stats(self) -> dict[str, float]:
        return self._stats

    @stats.setter
    def stats(self, counters: Mapping[str, float]) -> None:
        self._stats.update({} if counters is self._stats else counters)

    def count(self, counter: str, amount: float = 1) -> None:
        """Add to a counter in `stats`."""
        self._stats[counter] = self._stats.get(counter, 0) + amount

    @contextmanager
    def timing(self, counter: str) -> Iterator[None]:
        """Add the seconds of a ``with`` block to a counter, also if the search is killed within it."""
        self.check_time()
        self.apply(Timing(counter, start := time.monotonic()))
        try:
            yield
        finally:
            self.apply(Timing(counter, None))
            self.count(counter, time.monotonic() - start)

    def apply(self, event: Event) -> None:
        match event:
            case TreeFound(tree):
                self.offer(tree)
            case BoundProven(lower_bound, tie_bound):
                self.prove(lower_bound, tie_bound)
            case Counted(counter, value):
                self._stats[counter] = value
            case Remarked(message):
                self.message = message
            case Timing():
                self._timing = event
                tell(self.listeners, event)
            case TreeAnnounced():
                tell(self.listeners, event)

    def result(self, ended: Ending) -> Result:
        recoding, narrowing = self.checker.recoding, self.checker.narrowing
        status, message, now = self.status, self.message, self._snapshot()
        _, model, errors = self._answer or (None, None, None)
        if self.best is None and self.is_settled:
            message = message or f"no {self.goal.model_noun} meets the constraints ({recoding.whole.goal})"
            if narrowing.lacks_categories:
                message = f"without rare categories, {message}"
        if status == "optimal" and recoding.has_groups:
            message = message or FOR_THAT_ORDER
        columns = () if status == "optimal" else narrowing.columns
        if columns:
            message = "; ".join(filter(None, (str(narrowing), message)))
        return Result(
            solver=self._solver,
            status=status,
            objective=now.objective,
            lower_bound=now.lower_bound,
            tree=model if isinstance(model, Tree) else None,
            ensemble=model if isinstance(model, Ensemble) else None,
            errors=errors,
            seconds=now.seconds,
            stats=self._timing.added_to(self._stats),
            ended="finished" if self.is_settled and ended in ("timeout", "memory") else ended,
            message=message,
            narrowed=columns,
        )

    def _snapshot(self) -> Snapshot:
        objective = self.required_bounds(self._answer and self._answer.measures)[0]
        lower_bound = self.checker.narrowing.bounds(self.lower_bound, self.tie_bound)[0]
        return Snapshot(
            seconds=time.perf_counter() - self._start,
            objective=self.goal.reported(objective),
            lower_bound=self.goal.reported(min(lower_bound, objective)),  # which rounding may have passed
            is_proven=self.status in ("optimal", "infeasible"),
            counters=dict(self._stats),
        )

    def _improved(self, make_event: Callable[[Snapshot], Event] | None) -> None:
        bounds = self.lower_bound - self.slack, self.tie_bound
        if self.best and bounds > (self.upper_bound, self.best.size):
            tree = f"its tree of size {self.best.size} and value {float(self.upper_bound):.12g}"
            raise CheckError(
                f"{self._solver} claims the bound {float(self.lower_bound):.12g}, which {tree} refutes"
            )
        if make_event and self.listeners:
            tell(self.listeners, make_event(self._snapshot()))
        if self.on_progress:
            self.on_progress(self.result("running"))


def _value(goal: Goal, scale: Value, unit: Fraction | int, size: int, depth: int, errors: Value) -> Value:
    return goal.value(Measures(size, depth, errors * unit), scale * unit)
