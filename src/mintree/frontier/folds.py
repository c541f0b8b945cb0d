"""Holds rows out, and scores the trees of each size on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.benchmarks.sampling import assign_folds
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.frontier.metrics import Metric
from mintree.frontier.points import Point
from mintree.problem.class_weight import row_weights
from mintree.tree.check import measure
from mintree.tree.tree import Tree

Split = tuple[NDArray[np.intp], NDArray[np.intp]]  # the rows to fit, and those to score


class Outcome(NamedTuple):
    """One tree, on one fold's held-out rows."""

    score: float
    wrong_rows: int


class Fold(NamedTuple):
    """Each list goes by size, as far as there was time to fit trees."""

    rows: int
    weight: float
    own: list[Outcome]
    greedy: list[Outcome]
    proven: list[bool]


class Folds:
    """Those that the metric can score. Each is built in its turn, as there may be one for each row."""

    def __init__(
        self, data: Dataset, class_weight: str | None, metric: Metric, folds: int | Sequence[Split], seed: int
    ) -> None:
        self._data, self._metric = data, metric
        # The scores are weighted as the errors are, or they would undo what class weights are for.
        self._scored = replace(data, weights=row_weights(data, class_weight))
        self._counts = np.ones(len(data), bool) if self._scored.weights is None else self._scored.weights > 0
        if isinstance(folds, Sequence):
            tests, self._trains = [test for _, test in folds], [train for train, _ in folds]
        else:
            rows = np.flatnonzero(self._counts)
            fold_of = assign_folds(data.take(rows), folds, seed)
            tests = np.split(rows[np.argsort(fold_of, kind="stable")], np.bincount(fold_of).cumsum()[:-1])
            self._trains = []
        self._tests = {
            number: test[self._counts[test]]
            for number, test in enumerate(tests)
            if len(np.unique(data.labels[test[self._counts[test]]])) >= metric.least_classes
            and (not self._trains or self._counts[self._trains[number]].any())
        }
        self.asked = len(tests)
        if len(self) < min(2, self.asked) or not self.asked:
            needs = "rows of two classes" if metric.least_classes > 1 else "a row with weight"
            raise InputError(
                f"{metric.title} needs {needs} in a fold; only {len(self)} of {self.asked} folds have that"
            )

    def __len__(self) -> int:
        return len(self._tests)

    def __iter__(self) -> Iterator[tuple[Dataset, Dataset]]:
        for number, test in self._tests.items():
            train = self._trains[number] if self._trains else np.delete(np.arange(len(self._data)), test)
            yield self._data.take(train), self._scored.take(test)

    def score(self, points: list[Point], greedy: list[Tree], test: Dataset) -> Fold:
        trees = [point.tree for point in points]
        distinct = {id(tree): tree for tree in trees + greedy}
        outcomes = {
            key: Outcome(self._metric.score(tree, test), measure(tree, test).errors)
            for key, tree in distinct.items()
        }
        return Fold(
            rows=len(test),
            weight=len(test) if test.weights is None else float(test.weights.sum()),
            own=[outcomes[id(tree)] for tree in trees],
            greedy=[outcomes[id(tree)] for tree in greedy],
            proven=[point.proven for point in points],
        )
