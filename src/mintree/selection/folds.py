"""Splits the rows into folds, and scores trees on the rows that a fold holds out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.benchmarks.sampling import assign_folds
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.loss import Squared
from mintree.selection.metrics import Metric
from mintree.tree.check import measure
from mintree.tree.tree import Tree

Split = tuple[NDArray[np.intp], NDArray[np.intp]]  # the training rows, and the held-out rows


class Outcome(NamedTuple):
    """How one tree did on the held-out rows of one fold."""

    score: float
    weight: float
    rows: int
    wrong_rows: int | None  # None if the leaves are numbers


class Folds:
    """The folds that the metric can score. Their tables are built on demand, since each is a copy."""

    def __init__(
        self, data: Dataset, class_weight: str | None, metric: Metric, folds: int | Sequence[Split], seed: int
    ) -> None:
        self._data, self._metric = data, metric
        # The scores are weighted as the errors are, or they would undo what class weights are for.
        self._weights = row_weights(data, class_weight)
        has_weight = np.ones(len(data), bool) if self._weights is None else self._weights > 0
        splits: Sequence[tuple[NDArray[np.intp] | None, NDArray[np.intp]]]  # None trains on all other rows
        if isinstance(folds, Sequence):
            splits = folds
        else:
            rows = np.flatnonzero(has_weight)
            dealt = data.with_features([]).take(rows)
            if metric.is_relative:  # numbers are no classes, to be spread evenly
                dealt = replace(dealt, labels=np.zeros_like(dealt.labels))
            fold_of = assign_folds(dealt, folds, seed)
            tests = np.split(rows[np.argsort(fold_of, kind="stable")], np.bincount(fold_of).cumsum()[:-1])
            splits = [(None, test) for test in tests]
        self.asked = len(splits)
        self._splits = [
            (train, test[has_weight[test]])
            for train, test in splits
            if len(np.unique(data.labels[test[has_weight[test]]])) >= metric.least_classes
            and (train is None or has_weight[train].any())
        ]
        if len(self) < min(2, self.asked) or not self.asked:
            needs = "rows of two classes" if metric.least_classes > 1 else "a row with weight"
            raise InputError(
                f"{metric.title} needs {needs} in a fold; only {len(self)} of {self.asked} folds have that"
            )

    def __len__(self) -> int:
        return len(self._splits)

    def training_table(self, fold: int) -> Dataset:
        train, test = self._splits[fold]
        return self._data.take(np.delete(np.arange(len(self._data)), test) if train is None else train)

    def score(self, fold: int, trees: Mapping[Goal, Tree]) -> dict[Goal, Outcome]:
        rows = self._splits[fold][1]
        test = replace(self._data.take(rows), weights=None if self._weights is None else self._weights[rows])
        distinct = {id(tree): tree for tree in trees.values()}  # one tree is often the best for many goals
        outcomes = {}
        for key, tree in distinct.items():
            score = self._metric.score(tree, test)
            if self._metric.is_relative:
                score = 1 + score / self._variance
            wrong_rows = measure(tree, test).errors if tree.classes else None
            outcomes[key] = Outcome(score, test.total_weight, len(test), wrong_rows)
        return {goal: outcomes[id(tree)] for goal, tree in trees.items()}

    @cached_property
    def _variance(self) -> float:
        """The whole table's, since a small fold's own is erratic, and may be 0."""
        weights = np.ones(len(self._data)) if self._weights is None else self._weights
        return Squared().leaf_cost(self._data.numeric_targets, weights) / float(weights.sum()) or 1
