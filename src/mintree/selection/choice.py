"""Averages each candidate goal's scores over the folds, and chooses a goal by a rule."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np

from mintree.problem.goal import Goal
from mintree.selection.folds import Outcome

Rule = Literal["best", "one-se"]
RULES: dict[Rule, str] = {
    "best": "the smallest size with the best held-out {metric}",
    "one-se": "the smallest size within one standard error of the best held-out {metric}",
}
DEFAULT_RULE: Rule = "one-se"  # as accurate on noisy tables, with half the cuts
_ROUNDING = 1e-12  # scores that are closer than this are equal
_Candidate = TypeVar("_Candidate")


class Score(NamedTuple):
    """How the trees of one goal did over all folds."""

    mean: float  # each fold counts by its weight
    standard_error: float | None  # a single fold has none
    accuracy: float  # the share of held-out rows that were right, whatever the metric and the weights
    by_fold: tuple[float, ...]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        scores, weights, rows, wrong_rows = zip(*outcomes, strict=True)
        error = float(np.std(scores, ddof=1) / len(scores) ** 0.5) if len(scores) > 1 else None
        return cls(float(np.average(scores, weights=weights)), error, 1 - sum(wrong_rows) / sum(rows), scores)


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
