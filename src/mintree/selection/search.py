"""Searches the whole table and each fold for every candidate goal, under one limit on time and memory."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.selection.choice import RULES, Rule, default_rule
from mintree.selection.folds import Folds, Split
from mintree.selection.frontier import Fold, Frontier
from mintree.selection.metrics import metric_for
from mintree.selection.sweep import Sweep
from mintree.solving.advice import Stop
from mintree.solving.greedy import warm_up
from mintree.solving.pipeline import Pipeline
from mintree.solving.solver import Solver

# The shares of the time limit by which each phase ends. The rest is only for proving the chosen tree.
_WHOLE_TABLE_ENDS = 0.2
_FIRST_TREES_END = 0.5  # for the sizes of the whole table that have no tree yet
_FOLDS_END = 0.85
_HELD_BYTES_A_CELL = 12  # while a fold is searched: its copy of the values, and the whole table's ranks


def frontier(
    data: Dataset,
    goals: Sequence[Goal],
    solver: Solver,
    limits: Limits,
    *,
    folds: int | Sequence[Split] | None = None,
    seed: int = 0,
    metric: str | None = None,
    rule: Rule | None = None,
    on_step: Callable[[str], object] = str,
) -> Frontier:
    """Find the best tree of each size, and with `folds` choose the one that predicts best.

    Parameters
    ----------
    data : Dataset
        The whole table.
    goals : sequence of Goal
        Goals of the objective "errors". Each is a candidate at every size from 0 to its `max_size`. At one
        size, the earlier goal is preferred. The scores use the first goal's class weights. All
        have the same loss. Unless that is "errors", the greedy tree of each goal is a candidate too.
    solver : Solver
        Searches for every tree.
    limits : Limits
        For all candidates and folds together.
    folds : int or sequence of (train, test), optional
        The number of stratified folds, or the rows of each. Without folds, nothing is chosen.
    seed : int, default=0
        For dealing the rows into folds.
    metric : {"accuracy", "balanced_accuracy", "auc", "brier", "log_loss", "r2"}, optional
        The score on held-out rows. By default it is the one that goes with the loss.
    rule : {"one-se", "best"}, optional
        Choose the smallest size within one standard error of the best score, or with that score. By default
        it is the first for the loss "errors", and otherwise the second.
    on_step : callable, optional
        Called before each search, with words such as "fold 2, size 3".

    Returns
    -------
    Frontier
        After Ctrl-C it holds what was found so far, and `interrupted` is true.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from mintree import Dataset, Goal, Limits, get_solver
    >>> iris = Dataset.from_arrays(*load_iris(return_X_y=True))
    >>> found = frontier(iris, [Goal(objective="errors", max_size=2)], get_solver(), Limits(), folds=3)
    >>> [point.errors for point in found.points], found.chosen.size
    ([100, 50, 6], 2)
    """
    rule = default_rule(goals[0]) if rule is None else rule
    if rule not in RULES:
        raise InputError(f"the rule must be {' or '.join(RULES)}, not {rule!r}")
    scoring, goals = metric_for(metric, goals[0].loss), [Problem(data, goal).goal for goal in goals]
    for goal in goals:
        solver.prepare(goal)
    if folds is not None:
        warm_up()  # as in `solve`, imports are not timed
    search = _Search(solver, limits, on_step)
    held_out = None if folds is None else Folds(data, goals[0].class_weight, scoring, folds, seed)
    pipelines = [Pipeline(Problem(data, goal), solver, limits, search.end) for goal in goals]
    whole = [Sweep(one, one.most_cuts, lambda size: on_step(f"size {size}")) for one in pipelines]

    def so_far(interrupted: bool = False) -> Frontier:
        # Goals can be compared only on the same rows, so only the folds that came furthest count.
        furthest = max((len(fold.searched) for fold in search.folds), default=0)
        return Frontier(
            solver=solver.spec,
            limits=limits,
            rows=len(data),
            metric=scoring,
            rule=rule,
            points=sorted((point for sweep in whole for point in sweep.points), key=lambda point: point.size),
            cart={goal: point for sweep in whole for goal, point in sweep.cart.items()},
            folds=[fold for fold in search.folds if len(fold.searched) == furthest],
            folds_asked=held_out.asked if held_out else 0,
            folds_usable=len(held_out or ()),
            fold_stops=search.stops,
            seconds=time.monotonic() - search.start,
            interrupted=interrupted,
        )

    try:
        if held_out is None:
            for done, sweep in enumerate(whole):
                sweep.search(_share_of(search.end, len(whole) - done), search.end)
        else:
            search.fit(whole, search.time_at(_WHOLE_TABLE_ENDS), search.time_at(_FIRST_TREES_END))
            search.cross_validate(held_out, whole)
            found = so_far()
            sweep = next(one for one in whole if found.curve[0].goal in one.goals)
            if found.chosen and not found.chosen.is_greedy:
                sweep.prove_size(found.chosen.size, search.end)
    except KeyboardInterrupt:
        return so_far(interrupted=True)
    return so_far()


class _Search:
    """The clock, and the folds that are finished."""

    def __init__(self, solver: Solver, limits: Limits, on_step: Callable[[str], object]) -> None:
        self._solver, self._limits, self._on_step = solver, limits, on_step
        self._fits_cart = True  # until scikit-learn fails to keep the limits
        self.start = time.monotonic()
        self.end = self.time_at(1)
        self.folds: list[Fold] = []
        self.stops: list[Stop] = []

    def time_at(self, share: float) -> float:
        return self.start + share * self._limits.seconds

    def fit(self, sweeps: Sequence[Sweep], deadline: float, last_deadline: float) -> None:
        """Fit the trees of one table, and note why any size got none."""
        for done, sweep in enumerate(sweeps):
            own_deadline = _share_of(deadline, len(sweeps) - done)
            if done:
                sweep.learn_from(sweeps[done - 1])
            if self._fits_cart:
                sweep.add_cart(own_deadline, last_deadline)
                self._fits_cart = bool(sweep.cart)
            sweep.search(own_deadline, last_deadline)
            self.stops += [point.stop for point in sweep.points[len(sweep.fitted) :][:1]]

    def cross_validate(self, folds: Folds, whole: Sequence[Sweep]) -> None:
        """Short of time, a few folds with all their trees are worth more than all folds with a few."""
        candidates = [list(sweep.fitted)[: len(sweep.points)] for sweep in whole]
        largest = [goals[-1] for goals in candidates]
        # Single leaves alone are no choice, unless the table has nothing else to offer.
        least = min(len(whole) + 1, sum(len(sweep.points) for sweep in whole))
        if sum(map(len, candidates)) < least:
            return
        try:
            limits = self._limits_of_a_fold(whole[0].pipeline.searched)
        except MemoryError as error:
            self.stops.append(Stop("memory", str(error)))
            return
        for number in range(len(folds)):
            if time.monotonic() >= self.end:
                self.stops.append(Stop("timeout"))
                return
            if len((fold := self._fold(folds, number, largest, limits)).searched) >= least:
                self.folds.append(fold)

    def _limits_of_a_fold(self, data: Dataset) -> Limits:
        """What is held beside a fold's search takes less than setting the search up does."""
        rows, columns = data.values.shape
        self._limits.check_room_for(rows, 2 * columns)
        held_mb = min(rows * columns * _HELD_BYTES_A_CELL / 2**20, self._limits.memory_mb / 2)
        return replace(self._limits, memory_mb=self._limits.memory_mb - held_mb)

    def _fold(self, folds: Folds, number: int, goals: list[Goal], limits: Limits) -> Fold:
        """The fold's tables are freed on return, before the next fold builds its own."""
        deadline = _share_of(self.time_at(_FOLDS_END), len(folds) - number)
        train = folds.training_table(number)
        sweeps = [
            Sweep(
                Pipeline(Problem(train, goal), self._solver, limits, self.end),
                goal.max_size or 0,
                lambda size: self._on_step(f"fold {number + 1}, size {size}"),
            )
            for goal in goals
        ]
        self.fit(sweeps, deadline, self.end)
        points = {goal: point for sweep in sweeps for goal, point in sweep.fitted.items()}
        cart = {goal: point.tree for sweep in sweeps for goal, point in sweep.cart.items()}
        return Fold(
            searched=folds.score(number, {goal: point.tree for goal, point in points.items()}),
            cart=folds.score(number, cart),
            proven={goal for goal, point in points.items() if point.proven},
        )


def _share_of(deadline: float, parts: int) -> float:
    """The end of the first of that many equal parts of the time until `deadline`."""
    now = time.monotonic()
    return now + (deadline - now) / parts
