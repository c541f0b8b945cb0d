"""One search in progress: its clock, its best tree and its proven bound. It checks what a solver reports."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from mintree.data.ranks import RankedTable
from mintree.errors import CheckError
from mintree.problem.class_weight import row_weights
from mintree.problem.lemmas import Lemmas
from mintree.problem.limits import Limits, watch
from mintree.problem.narrowing import narrowed
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.recoding import FOR_THAT_ORDER, recoded
from mintree.problem.result import Ending, Result, Status
from mintree.problem.rules import allowed_thresholds, directions
from mintree.search.exits import check_exit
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
from mintree.tree.check import Measures, recounted, rows_by_leaf, smallest_leaf
from mintree.tree.ensemble import Ensemble, Model, model_of, trees_of
from mintree.tree.rank_tree import RankEnsemble, RankModel, RankTree
from mintree.tree.rules_check import is_monotone, keeps_thresholds, used_columns
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Tree

OnProgress = Callable[[Result], None]
_LARGEST_BOUND = 1e300  # results hold floats


class _Found(NamedTuple):
    """A tree or an ensemble that has passed its check."""

    measures: Measures
    model: Model
    wrong_rows: int | None


class Run:
    """A solver reports through `offer`, `prove` and `refute`; the status follows from those alone.

    Each report that improves on the run goes to the `listeners` as an event, which another run can `apply`.

    Attributes
    ----------
    table : RankedTable
        The rows to search: `ranks`, `labels` and `weights`.
    goal : Goal
    limits : Limits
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
        self._recoding = recoded(problem)
        self._narrowing = narrowed(self._recoding.problem, limits.memory_bytes)
        self._solver, self.limits = solver, limits
        self.problem, self.goal = self._narrowing.problem, self._narrowing.problem.goal
        self._rows = self.problem.searched.unranked
        self._loss = self.goal.loss_function
        scale = self._loss.scale(self.problem.searched)
        self._scale = scale * self._rows.unit
        self.slack: Value = 0  # errors are counted exactly
        if self._loss.tolerance:
            self.slack = self.value(Measures(0, 0, self._loss.tolerance * scale)) - self.value(
                Measures(0, 0, 0)
            )
        self.max_errors = int((self.goal.max_errors or 0) // self._rows.unit)  # in the table's units
        self.on_progress = on_progress
        self.shows_fallback = True  # whether a result may hold the fallback tree while that is unproven
        self.listeners: list[Listener] = []
        self.best: Measures | None = None
        self.best_tree: RankTree | None = None  # None while the best is an ensemble
        self.lower_bound: Value = 0
        self.tie_bound = 0  # if the objective breaks ties: no tree of value `lower_bound` has fewer cuts
        self.proofs: dict[str, Callable[[], Lemmas]] = {}  # what a certificate of the bounds needs
        self._best_found: _Found | None = None
        self._best_offered: _Found | None = None  # by the solver, so never the fallback tree
        self._stats = _Counters(self.listeners)
        self._timing = Timing("", None)
        self._message = ""

    @cached_property
    def table(self) -> RankedTable:
        return self.problem.searched.ranked(self._check_grace)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.limits.seconds - (time.perf_counter() - self._start))

    def check_time(self) -> None:
        check_exit()
        if not self.seconds_left:
            raise TimeoutError

    def value(self, tree: Measures) -> Value:
        """The objective, for measures whose errors are in the table's units, as all a solver's are."""
        return self.goal.value(self._weighted(tree), self._scale)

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
        is_proven = self._narrowing.bounds(
            self.lower_bound + self.slack, self.tie_bound
        ) >= self.required_bounds(answer)
        if answer is None:
            return "infeasible" if is_proven else "unknown"
        return "optimal" if is_proven else "feasible"

    def offer(self, candidate: RankModel) -> Measures:
        """Measure a tree on the original rows, and keep it if it meets the constraints and is the best.

        Where the goal has several trees, their vote is measured, and a single tree gets leaves beside it.
        """
        measures, found = self._check(candidate, self._best_offered)
        if found:
            self._best_offered = found
            self._keep_if_best(candidate, found)
            self._improved(TreeFound(candidate, self._snapshot()))
        return measures

    def announce(self, errors: int) -> None:
        """Report the errors of a tree that will be offered later, under the objective `errors`.

        This only dates the tree in a study's trace. It changes neither the best tree nor the status.
        """
        objective = self._plain(self.value(Measures(0, 0, errors)))
        _tell(self.listeners, TreeAnnounced(self._snapshot()._replace(objective=objective)))

    def offer_fallback_leaf(self) -> None:
        """Offer the best single leaf. It is not the solver's work, so listeners do not hear of it."""
        tree = RankTree.leaf(self._rows.commonest_label)
        if found := self._check(tree, self._best_found)[1]:
            self._keep_if_best(tree, found)
            self._improved(None)

    def result_of(self, tree: RankTree, best: Result) -> Result | None:
        """Check a tree without keeping it, and describe it beside `best`. None if it breaks a constraint."""
        measures, found = self._check(tree, None)
        if found is None:
            return None
        objective = self._plain(self.value(measures))
        assert objective is not None and best.objective is not None
        if objective < best.objective - 2 * self.slack:
            raise CheckError(f"{best.solver} proved {best.objective} optimal, but a tree has {objective}")
        status: Status = "optimal" if objective <= best.objective + self.slack else "feasible"
        result = best.with_trees(trees_of(found.model))
        return replace(result, status=status, objective=objective, errors=found.wrong_rows, stats={})

    @property
    def is_narrowed(self) -> bool:
        """Whether `table` lacks some categories, even ones that no best tree needs."""
        return len(self.problem.data.features) < len(self._narrowing.whole.data.features)

    def _check(self, candidate: RankModel, to_beat: _Found | None) -> tuple[Measures, _Found | None]:
        """The candidate's measures, and its model if it meets the constraints and beats `to_beat`."""
        data, searched, loss = self.problem.data, self.problem.searched, self._loss
        make_leaf = loss.leaves(searched, searched.weights)
        trees = [
            place_thresholds(one, searched, self._check_grace, make_leaf, aligned=bool(self.goal.monotone))
            for one in self._voters(candidate)
        ]
        model = model_of(trees)
        cost, wrong_rows = loss.assess(model, searched, self._rows.units)
        measures = Measures(model.size, model.depth, cost)
        is_better = not to_beat or self._order(measures) < self._order(to_beat.measures)
        if not (is_better and all(self.allows(tree, measures) for tree in trees)):
            return measures, None
        if len(searched) < len(data):
            make_leaf = loss.leaves(data, row_weights(data, self.goal.class_weight))
            trees = [recounted(tree, data, make_leaf) for tree in trees]
            wrong_rows = wrong_rows if wrong_rows is None else loss.assess(model, data, None).wrong_rows
        model = model_of([self._restored(self._narrowing.widened(tree)) for tree in trees])
        return measures, _Found(measures, model, wrong_rows)

    def _restored(self, tree: Tree) -> Tree:
        """Over the columns as they were given, where it must keep the rules and part the rows alike."""
        recoding, whole = self._recoding, self._recoding.whole
        if not recoding.sources:
            return tree
        restored = recoding.restored(tree)
        allowed = allowed_thresholds(whole.goal.thresholds, whole.data.features)
        is_alike = all(sum(leaf.counts) == len(rows) for _, leaf, rows in rows_by_leaf(restored, whole.data))
        if not (is_alike and keeps_thresholds(restored, allowed)):
            raise CheckError(f"the tree changed when its columns were restored ({whole.goal})")
        return restored

    def _keep_if_best(self, candidate: RankModel, found: _Found) -> None:
        if not self.best or self._order(found.measures) < self._order(self.best):
            self._best_found, self.best = found, found.measures
            self.best_tree = candidate if isinstance(candidate, RankTree) else None

    def _meets_bounds(self, tree: Measures | None) -> bool:
        return (self.lower_bound + self.slack, self.tie_bound) >= self.required_bounds(tree)

    @property
    def _answer(self) -> _Found | None:
        """What a result holds."""
        offered = self._best_offered
        is_fallback_proven = self.is_settled and not self._meets_bounds(offered and offered.measures)
        return self._best_found if self.shows_fallback or is_fallback_proven else offered

    def _voters(self, candidate: RankModel) -> tuple[RankTree, ...]:
        if isinstance(candidate, RankTree):
            candidate = RankEnsemble.around(candidate, self.goal.trees, len(self.problem.data.classes))
        if len(candidate.trees) != self.goal.trees:
            raise CheckError(f"the solver's ensemble has {len(candidate.trees)} trees, not {self.goal.trees}")
        return candidate.trees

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
            self._improved(BoundProven(lower_bound, tie_bound, self._snapshot()))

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
        _tell(self.listeners, Remarked(message))

    @property
    def stats(self) -> dict[str, float]:
        return self._stats

    @stats.setter
    def stats(self, counters: Mapping[str, float]) -> None:
        self._stats.update({} if counters is self._stats else counters)

    def count(self, counter: str, amount: float = 1) -> None:
        self._stats[counter] = self._stats.get(counter, 0) + amount

    @contextmanager
    def timing(self, counter: str) -> Iterator[None]:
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
                _tell(self.listeners, event)
            case TreeAnnounced():
                _tell(self.listeners, event)

    @property
    def has_given_thresholds(self) -> bool:
        """Whether `table` holds intervals in place of some columns' values."""
        return bool(self._recoding.whole.goal.thresholds)

    def result(self, ended: Ending) -> Result:
        narrowing, message, now = self._narrowing, self.message, self._snapshot()
        _, model, errors = self._answer or (None, None, None)
        if self.best is None and self.is_settled:
            message = (
                message or f"no {self.goal.model_noun} meets the constraints ({self._recoding.whole.goal})"
            )
            if narrowing.kept is not None and len(narrowing.kept) < len(narrowing.whole.data.features):
                message = f"without rare categories, {message}"
        if self.status == "optimal" and self._recoding.has_groups:
            message = message or FOR_THAT_ORDER
        columns = () if self.status == "optimal" else narrowing.columns
        if columns:
            message = "; ".join(filter(None, (str(narrowing), message)))
        return Result(
            solver=self._solver,
            status=self.status,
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
        lower_bound = self._narrowing.bounds(self.lower_bound, self.tie_bound)[0]
        return Snapshot(
            seconds=time.perf_counter() - self._start,
            objective=self._plain(objective),
            lower_bound=self._plain(min(lower_bound, objective)),  # which rounding may have passed
            is_proven=self.status in ("optimal", "infeasible"),
            counters=dict(self._stats),
        )

    def _weighted(self, tree: Measures) -> Measures:
        return Measures(tree.size, tree.depth, tree.errors * self._rows.unit)

    def allows(self, tree: Tree, measures: Measures) -> bool:
        if self.goal.least_leaf > 1 and smallest_leaf(tree, self.problem.data) < self.goal.least_leaf:
            return False
        least_weight = self.goal.min_leaf_weight(self._rows.total_weight)
        if least_weight and smallest_leaf(tree, self.problem.searched, self._rows.weights) < least_weight:
            return False
        if self.goal.max_columns is not None and len(used_columns(tree)) > self.goal.max_columns:
            return False
        if self.goal.monotone and not is_monotone(tree, directions(self.goal.monotone)):
            return False
        return self.goal.allows(self._weighted(measures))

    def _order(self, tree: Measures) -> tuple[Value, int, int]:
        return self.value(tree), tree.size, tree.errors

    def _plain(self, value: Value) -> float | None:
        if value == math.inf:
            return None
        return int(value) if self.goal.is_whole else float(value)

    def _improved(self, event: Event | None) -> None:
        if self.best and (self.lower_bound - self.slack, self.tie_bound) > (
            self.upper_bound,
            self.best.size,
        ):
            tree = f"its tree of size {self.best.size} and value {float(self.upper_bound):.12g}"
            raise CheckError(
                f"{self._solver} claims the bound {float(self.lower_bound):.12g}, which {tree} refutes"
            )
        if event:
            _tell(self.listeners, event)
        if self.on_progress:
            self.on_progress(self.result("running"))


def _tell(listeners: list[Listener], event: Event) -> None:
    for listener in listeners:
        listener(event)


class _Counters(dict[str, float]):
    """A dict in which each change is an event. dict's own methods would bypass `__setitem__`."""

    update: Any = MutableMapping.update
    setdefault: Any = MutableMapping.setdefault

    def __init__(self, listeners: list[Listener]) -> None:
        self._listeners = listeners

    def __setitem__(self, counter: str, value: float) -> None:
        super().__setitem__(counter, value)
        if self._listeners:
            _tell(self._listeners, Counted(counter, value))

    def __ior__(self, counters: Any) -> Self:  # type: ignore[misc, override]
        self.update(counters)
        return self
