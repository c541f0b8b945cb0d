"""Lists the candidate goals, averages their scores over the folds, and chooses one by a rule."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np

from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.selection.folds import Outcome
from mintree.solving.solver import Solver, accepts

Rule = Literal["best", "one-se"]
RULES: dict[Rule, str] = {
    "best": "the smallest size with the best held-out {metric}",
    "one-se": "the smallest size within one standard error of the best held-out {metric}",
}
_LEAF_SHARES = (0.02, 0.08)  # a share, unlike a count of rows, means the same in a fold and with weights
_ROUNDING = 1e-12  # scores that are closer than this are equal
_Candidate = TypeVar("_Candidate")


class Score(NamedTuple):
    """How the trees of one goal did over all folds."""

    mean: float  # each fold counts by its weight
    standard_error: float | None  # a single fold has none
    accuracy: float | None  # the share of held-out rows that were right, whatever the metric and the weights
    by_fold: tuple[float, ...]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        scores, weights, rows, wrong_rows = zip(*outcomes, strict=True)
        error = float(np.std(scores, ddof=1) / len(scores) ** 0.5) if len(scores) > 1 else None
        accuracy = None if None in wrong_rows else 1 - sum(wrong_rows) / sum(rows)
        return cls(float(np.average(scores, weights=weights)), error, accuracy, scores)


def default_rule(goal: Goal) -> Rule:
    """For classes, "one-se" is as accurate with half the cuts. A score or a number loses by fewer leaves."""
    return "one-se" if goal.has_default_loss else "best"


def with_least_leaves(problem: Problem, solver: Solver) -> list[Goal]:
    """The goal, and the same with each least leaf worth trying: a small leaf's mean is mostly noise."""
    goal, data = problem.goal, problem.data
    if goal.has_default_loss or goal.min_leaf is not None or goal.min_leaf_share is not None:
        return [goal]
    shares = [share for share in _LEAF_SHARES if goal.has_weights or share * len(data) > 1]
    limited = (replace(goal, min_leaf_share=share) for share in shares)
    return [goal, *(one for one in limited if accepts(solver, one))]


def summarise(goals: Iterable[Goal], folds: Sequence[Mapping[Goal, Outcome]]) -> dict[Goal, Score]:
    """Score those of the goals that have an outcome in every fold."""
    scored = [goal for goal in goals if folds and all(goal in fold for fold in folds)]
    return {goal: Score.of([fold[goal] for fold in folds]) for goal in scored}


def choose(scores: Mapping[_Candidate, Score], rule: Rule) -> _Candidate:
    """Return the first candidate that meets the rule, so they must be listed from the simplest up.

    The rule of one standard error is that of Breiman, Friedman, Olshen and Stone (1984).
    """
    best = max(scores.values(), key=lambda score: round(score.mean / _ROUNDING))
    slack = (best.standard_error or 0) if rule == "one-se" else 0
    return next(goal for goal, score in scores.items() if score.mean >= best.mean - slack - _ROUNDING)
