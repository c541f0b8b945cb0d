"""An instance is a named table of a study. It is loaded on demand, and only the last one stays in memory."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mintree.data.dataset import Dataset, Feature
from mintree.data.limits import MAX_CELLS
from mintree.data.shape import shape
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.records.record import Data, HeldOut, Sample
from mintree.tree.ensemble import Model
from mintree.tree.tree import Tree

UNSAMPLED_ROWS = (1, 1)  # in place of a fold: the rows that a sample leaves out are held out
_CELLS_AT_ONCE = 2**21  # are hashed, so that no copy of a large table is made


def _description(feature: Feature) -> tuple[Any, ...]:
    """Return what the hash takes of a feature. Stored records depend on it, so it must not change."""
    kind = "number" if feature.kind == "time" else feature.kind  # release 0.1.0 hashed durations so
    origin = () if feature.origin is None else (feature.origin,)
    return feature.column, kind, feature.category, *feature.levels, *origin


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that a solver sees, and those on which its tree is scored."""

    training: Dataset
    held_out: Dataset | None = None

    @cached_property
    def sha256(self) -> str:
        """The hash of the cells and of the names, since a record's tree refers to those."""
        features = list(map(_description, self.training.features))
        digest = hashlib.sha256(json.dumps([features, self.training.classes]).encode())
        for part in filter(None, (self.training, self.held_out)):
            values = part.values if part.values.size <= MAX_CELLS else part.compact.values
            step = 1 + _CELLS_AT_ONCE // max(1, values.shape[1])
            blocks = [(values[start : start + step], "<f8") for start in range(0, len(part), step)]
            for cells, kind in (*blocks, (part.labels, "<i4"), (part.weights, "<f8")):
                digest.update(b"" if cells is None else np.asarray(cells, kind).tobytes())
        return digest.hexdigest()

    @cached_property
    def facts(self) -> Data:
        """The hash and the shape, for the record."""
        copy = Problem(replace(self.training))  # ranking the original would save the solver that time
        table = narrowed(copy, Limits().memory_bytes).problem.data.table
        return Data(sha256=self.sha256, **shape(table), classes=table.class_count)


@dataclass(frozen=True, eq=False)
class Instance:
    """A data set, or a sample or a fold of one, under its name in records."""

    name: str
    sample: Sample
    source: Rows | Callable[[], Rows]
    fold: tuple[int, int] | None = None  # the held-out fold, counted from 1, and the number of folds
    goal: Mapping[str, Any] = field(default_factory=dict)  # the values that its suite suggests
    is_custom: bool = False  # it comes from a user's files or numbers, and so needs checking

    @property
    def rows(self) -> Rows:
        return self.source if isinstance(self.source, Rows) else _take(self)

    def load(self) -> Dataset:
        """Return the training rows."""
        return self.rows.training

    @cached_property
    def sha256(self) -> str:
        return self.rows.sha256

    @property
    def has_weights(self) -> bool:
        """No suite has weights, so a dry run need not download one to find out."""
        return self.is_custom and self.load().weights is not None

    def in_memory(self) -> "Instance":
        """Return a copy that holds its rows and their facts, and so can be sent to a worker."""
        self.rows.facts  # noqa: B018
        return replace(self, source=self.rows)

    def score(self, model: Model | None, goal: Goal) -> HeldOut | None:
        """Measure the model on the held-out rows, if there are any."""
        if self.fold is None or (test := self.rows.held_out) is None:
            return None
        scores = HeldOut(fold=self.fold[0], folds=self.fold[1], rows=len(test), accuracy=None)
        if model is not None and model.classes:
            is_right = model.labels(test.values) == test.labels
            scores.accuracy = float(np.average(is_right, weights=test.weights))
        if model is not None and not goal.has_default_loss:
            loss, train = goal.loss_function, self.load()
            leaf = loss.leaves(train, train.weights)(0, np.arange(len(train)))
            cost, leaf_cost = (
                loss.assess(one, test, test.weights).cost
                for one in (model, Tree((leaf,), train.features, model.classes))
            )
            scores.loss, scores.skill = cost / test.total_weight, 1 - cost / leaf_cost if leaf_cost else 0
        return scores


@lru_cache(maxsize=1)
def _take(instance: Instance) -> Rows:
    assert callable(instance.source)
    return instance.source()
