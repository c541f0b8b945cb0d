"""Cross-validates the frontier's trees, beside scikit-learn's greedy trees of the same sizes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.frontier.points import Frontier, goal_for
from mintree.problem.limits import Limits
from mintree.solving.greedy import grow
from mintree.solving.solver import Solver
from mintree.tree.check import measure
from mintree.tree.thresholds import place_thresholds


class Score(NamedTuple):
    """One size's trees, on held-out rows."""

    rows: int
    errors: int
    sklearn_errors: int
    proven_folds: int

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / self.rows

    @property
    def sklearn_accuracy(self) -> float:
        return 1 - self.sklearn_errors / self.rows


def score_folds(
    data: Dataset,
    fold_of: NDArray[np.intp],
    max_size: int,
    solver: Solver,
    limits: Limits,
    on_size: Callable[[int, int], object],
) -> Iterator[list[Score]]:
    """For one fold after another, a score for each size. The folds share the time limit."""
    deadline, folds = time.monotonic() + limits.seconds, int(fold_of.max()) + 1
    for fold in range(folds):
        train, test = data.take(fold_of != fold), data.take(fold_of == fold)
        # scikit-learn cannot be stopped, so it goes first and the search gets what is left.
        greedy = grow(train.table, goal_for(max_size))
        rivals = [measure(place_thresholds(greedy(size), train), test).errors for size in range(max_size + 1)]
        seconds = max((deadline - time.monotonic()) / (folds - fold), limits.seconds / folds / 2)
        frontier = Frontier(train, max_size)
        frontier.search(solver, replace(limits, seconds=seconds), partial(on_size, fold))
        points, scores = frontier.points, []
        for size, sklearn_errors in enumerate(rivals):
            point = points[min(size, len(points) - 1)]
            scores.append(
                Score(len(test), measure(point.tree, test).errors, sklearn_errors, int(point.proven))
            )
        yield scores


def pool(folds: list[list[Score]]) -> list[Score]:
    return [Score(*map(sum, zip(*scores, strict=True))) for scores in zip(*folds, strict=True)]
