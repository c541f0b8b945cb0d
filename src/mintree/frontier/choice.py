"""Sums up the folds, and chooses a size."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np

from mintree.frontier.folds import Fold, Outcome

Rule = Literal["best", "one-se"]
RULES: dict[Rule, str] = {
    "best": "the smallest size with the best held-out {metric}",
    "one-se": "the smallest size within one standard error of the best held-out {metric}",
}
DEFAULT_RULE: Rule = "one-se"  # as accurate on noisy tables, with half the cuts
_ROUNDING = 1e-12


class Score(NamedTuple):
    """One size's trees, over the folds."""

    mean: float  # each fold counts by its weight, so accuracy is that of all held-out rows
    standard_error: float | None  # none from one fold
    accuracy: float  # the share of rows, whatever the metric and the weights
    by_fold: tuple[float, ...]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], folds: Sequence[Fold]) -> Self:
        scores, wrong_rows = zip(*outcomes, strict=True)
        mean = float(np.average(scores, weights=[fold.weight for fold in folds]))
        error = float(np.std(scores, ddof=1) / len(folds) ** 0.5) if len(folds) > 1 else None
        return cls(mean, error, 1 - sum(wrong_rows) / sum(fold.rows for fold in folds), scores)


def comparable(folds: list[Fold]) -> list[Fold]:
    """Those that came furthest. Sizes can be compared only on the same rows."""
    furthest = max((len(fold.own) for fold in folds), default=0)
    return [fold for fold in folds if len(fold.own) == furthest]


def summarise(outcomes: list[list[Outcome]], folds: list[Fold]) -> list[Score]:
    """A score for each size that has an outcome in every fold."""
    return [Score.of(by_fold, folds) for by_fold in zip(*outcomes, strict=False)]


def choose(scores: Sequence[Score], rule: Rule) -> int:
    """The rule of one standard error is that of Breiman, Friedman, Olshen and Stone (1984)."""
    best = max(scores, key=lambda score: round(score.mean / _ROUNDING))
    slack = (best.standard_error or 0) if rule == "one-se" else 0
    return next(size for size, score in enumerate(scores) if score.mean >= best.mean - slack - _ROUNDING)
