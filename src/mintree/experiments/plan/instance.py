"""A named table of a study. It is loaded when it is needed, and only the last one is kept."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mintree.data.dataset import Dataset, Feature
from mintree.data.shape import shape
from mintree.problem.limits import Limits
from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.reading.limits import MAX_CELLS
from mintree.records.record import Data, HeldOut, Sample
from mintree.tree.ensemble import Model

THE_REST = (1, 1)  # as a fold: the rows that a sample leaves out
_CELLS_AT_ONCE = 2**21


def _description(feature: Feature) -> tuple[Any, ...]:
    kind = "number" if feature.kind == "time" else feature.kind  # as release 0.1.0 called durations
    origin = () if feature.origin is None else (feature.origin,)
    return feature.column, kind, feature.category, *feature.levels, *origin


@dataclass(frozen=True, eq=False)
class Rows:
    training: Dataset
    held_out: Dataset | None = None

    @cached_property
    def sha256(self) -> str:
        """Names count too, since a record's tree speaks of them."""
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
        copy = Problem(replace(self.training))  # ranking is part of each solver's time
        table = narrowed(copy, Limits().memory_bytes).problem.data.table
        return Data(sha256=self.sha256, **shape(table), classes=table.class_count)


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    sample: Sample
    source: Rows | Callable[[], Rows]
    fold: tuple[int, int] | None = None  # which is held out, from 1, and of how many
    goal: Mapping[str, Any] = field(default_factory=dict)  # the values that its suite suggests
    is_custom: bool = False  # it rests on a user's files or numbers, which may be wrong

    @property
    def rows(self) -> Rows:
        return self.source if isinstance(self.source, Rows) else _take(self)

    def load(self) -> Dataset:
        return self.rows.training

    @cached_property
    def _summary(self) -> tuple[str, bool]:
        return self.rows.sha256, self.load().weights is not None

    @property
    def sha256(self) -> str:
        return self._summary[0]

    @property
    def has_weights(self) -> bool:
        """No suite has any, so a dry run needs no download."""
        return self.is_custom and self._summary[1]

    def in_memory(self) -> "Instance":
        """A copy that holds its rows and their facts, for a run here or on a remote worker."""
        self.rows.facts  # noqa: B018
        return replace(self, source=self.rows)

    def score(self, model: Model | None) -> HeldOut | None:
        if self.fold is None or (test := self.rows.held_out) is None:
            return None
        accuracy = None
        if model is not None and (test.weights is None or test.weights.any()):
            accuracy = float(np.average(model.labels(test.values) == test.labels, weights=test.weights))
        return HeldOut(fold=self.fold[0], folds=self.fold[1], rows=len(test), accuracy=accuracy)


@lru_cache(maxsize=1)
def _take(instance: Instance) -> Rows:
    assert callable(instance.source)
    return instance.source()
