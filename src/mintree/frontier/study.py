"""A table's frontier, its cross-validation and the choice of a size, under one time limit."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.frontier.choice import DEFAULT_RULE, RULES, Rule, Score, choose, comparable, summarise
from mintree.frontier.folds import Fold, Folds, Split
from mintree.frontier.metrics import Metric, metric_named
from mintree.frontier.points import Frontier, Point
from mintree.frontier.rival import greedy_trees, is_quick
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits, watch
from mintree.problem.problem import Problem
from mintree.solving.greedy import warm_up
from mintree.solving.solver import Solver
from mintree.tree.tree import Tree
from mintree.wording import Keyword

FORMAT = 1
# Shares of the time limit, by which the whole table's first turn and the folds end.
_WHOLE_TABLE, _WHOLE_TABLE_AT_LAST, _FOLDS = 0.2, 0.5, 0.85


@dataclass(frozen=True, kw_only=True)
class FrontierStudy:
    solver: str
    rows: int
    is_weighted: bool
    metric: Metric
    rule: Rule
    points: list[Point]
    folds: list[Fold]  # those that were finished
    folds_asked: int = 0
    folds_usable: int = 0
    seconds: float = 0
    interrupted: bool = False
    narrowed: tuple[str, ...] = ()  # as in a Result

    @cached_property
    def scores(self) -> list[Score]:
        """By size, as far as the folds came."""
        return summarise([fold.own for fold in self.folds], self.folds)[: len(self.points)]

    @cached_property
    def greedy_scores(self) -> list[Score]:
        return summarise([fold.greedy for fold in self.folds], self.folds)[: len(self.scores)]

    @property
    def chosen(self) -> Point | None:
        return self.points[choose(self.scores, self.rule)] if self.scores else None

    @property
    def score_title(self) -> str:
        return "weighted " * (self.is_weighted and self.metric.name == "accuracy") + self.metric.title

    @property
    def reason(self) -> str:
        return RULES[self.rule].format(metric=self.score_title)

    @property
    def shortfall(self) -> str:
        """In words: the folds and sizes for which there was no time, if any."""
        if not self.scores:
            return "no fold was finished" * bool(self.folds_usable)
        parts = [f"only {len(self.folds)} of {self.folds_usable} folds were finished"]
        parts *= len(self.folds) < self.folds_usable
        parts += [f"sizes above {len(self.scores) - 1} have no score"] * (len(self.scores) < len(self.points))
        return ", and ".join(parts)

    def to_dict(self) -> dict[str, Any]:
        """The object that `frontier --json` prints."""
        facts = {name: getattr(self, name) for name in ("solver", "rows", "seconds", "interrupted", "rule")}
        facts |= {"folds": len(self.folds), "metric": self.metric.name}
        facts["chosen_size"] = self.chosen and self.chosen.size
        return {"format": FORMAT, **facts, "points": list(map(self._point_dict, self.points))}

    def _point_dict(self, point: Point) -> dict[str, Any]:
        fields = {n: getattr(point, n) for n in ("size", "errors", "objective", "lower_bound", "proven")}
        for prefix, scores in (("", self.scores), ("sklearn_", self.greedy_scores)):
            score = scores[point.size] if point.size < len(scores) else None
            for key, name in (("accuracy",) * 2, ("score", "mean"), ("standard_error",) * 2):
                fields[prefix + key] = score and getattr(score, name)
        is_scored = point.size < len(self.scores)
        fields["proven_folds"] = sum(fold.proven[point.size] for fold in self.folds) if is_scored else None
        return fields | {"tree": point.tree.to_nested()}


def study_frontier(
    data: Dataset,
    goal: Goal,
    solver: Solver,
    limits: Limits,
    *,
    folds: int | Sequence[Split] | None = None,
    seed: int = 0,
    metric: str = "accuracy",
    rule: Rule = DEFAULT_RULE,
    on_step: Callable[[str], object] = str,
) -> FrontierStudy:
    """`goal` asks for the fewest errors at the largest size. Ctrl-C returns what has been found."""
    if rule not in RULES:
        raise InputError(f"the rule must be {' or '.join(RULES)}, not {rule!r}")
    scoring, goal = metric_named(metric), Problem(data, goal).goal
    solver.prepare(goal)
    if folds is not None:
        warm_up()  # as in `solve`, imports are not timed
    search = _Search(goal, solver, limits, on_step)
    held_out = None if folds is None else Folds(data, goal.class_weight, scoring, folds, seed)
    try:
        whole = search.frontier(data, "")
    except TimeoutError:
        raise InputError(
            "the time ran out while the table was sorted; raise ", Keyword("time_limit")
        ) from None

    def so_far(interrupted: bool = False) -> FrontierStudy:
        return FrontierStudy(
            solver=solver.spec,
            rows=len(data),
            is_weighted=goal.has_weights,
            metric=scoring,
            rule=rule,
            points=whole.points,
            folds=comparable(search.finished),
            folds_asked=held_out.asked if held_out else 0,
            folds_usable=len(held_out or ()),
            seconds=time.monotonic() - search.start,
            interrupted=interrupted,
            narrowed=whole.narrowed,
        )

    try:
        if held_out is None:
            whole.search(search.after(1), search.after(1))
        else:
            search.fit(whole, whole.max_size, search.after(_WHOLE_TABLE), search.after(_WHOLE_TABLE_AT_LAST))
            search.score(held_out, whole)
            chosen = so_far().chosen
            whole.prove(search.after(1), first=chosen.size if chosen else 0)
    except KeyboardInterrupt:
        return so_far(interrupted=True)
    return so_far()


class _Search:
    def __init__(self, goal: Goal, solver: Solver, limits: Limits, on_step: Callable[[str], object]) -> None:
        self._goal, self._solver, self._limits, self._on_step = goal, solver, limits, on_step
        self._greedy_keeps_up = True
        self.start = time.monotonic()
        self.finished: list[Fold] = []

    def after(self, share: float) -> float:
        return self.start + share * self._limits.seconds

    def frontier(self, data: Dataset, place: str) -> Frontier:
        return Frontier(
            data,
            self._goal,
            self._solver,
            self._limits,
            lambda size: self._on_step(f"{place}size {size}"),
            watch(self.after(1)),
        )

    def fit(self, frontier: Frontier, largest: int, deadline: float, last_call: float) -> list[Tree]:
        """Returns scikit-learn's trees. They stand wherever the search finds none that errs less."""
        greedy = []
        if not is_quick(frontier.problem, largest):
            frontier.first_trees(last_call)
        if self._greedy_keeps_up:
            found = greedy_trees(frontier.problem, largest, deadline, self._limits.memory_bytes)
            self._greedy_keeps_up = bool(found)
            for size, tree in enumerate(found):
                if time.monotonic() < last_call:
                    greedy.append(frontier.offer(size, tree))
        frontier.search(deadline, last_call)
        return greedy

    def score(self, folds: Folds, whole: Frontier) -> None:
        """Short of time, a few folds with all their trees are worth more than all folds with a few."""
        listed = len(whole.points) - 1
        largest = len(whole.fitted(listed)) - 1
        if listed and not largest:
            return
        self._goal = replace(self._goal, max_size=largest)
        for number, (train, test) in enumerate(folds):
            if (now := time.monotonic()) >= self.after(1):
                return
            try:
                frontier = self.frontier(train, f"fold {number + 1}, ")
            except TimeoutError:
                return
            deadline = now + (self.after(_FOLDS) - now) / (len(folds) - number)
            greedy = self.fit(frontier, largest, deadline, self.after(1))
            if len(points := frontier.fitted(largest)) > min(1, listed):
                self.finished.append(folds.score(points, greedy, test))
