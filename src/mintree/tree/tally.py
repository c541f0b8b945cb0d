"""A leaf's rows or weights by class. With many classes, only those that the leaf holds take memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_DENSE_CLASSES = 50  # with more, a tally is sparse


@dataclass(frozen=True, slots=True)
class SparseTally(Sequence[Any]):
    """Behaves like a tuple with one amount for each class."""

    classes: int
    nonzero: tuple[tuple[int, Any], ...]  # pairs of a label and its amount, in order

    def __len__(self) -> int:
        return self.classes

    def __getitem__(self, label: Any) -> Any:
        return _dense(self.classes, dict(self.nonzero))[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(_dense(self.classes, dict(self.nonzero)))


def tally(labels: NDArray[np.integer], classes: int, weights: NDArray | None = None) -> Sequence[Any]:
    amounts = np.bincount(labels, weights, classes)
    if classes <= MAX_DENSE_CLASSES:
        return tuple(amounts.tolist())
    return from_nonzero({int(label): amounts[label].item() for label in np.flatnonzero(amounts)}, classes)


def from_nonzero(amounts: Mapping[int, Any], classes: int) -> Sequence[Any]:
    if classes <= MAX_DENSE_CLASSES:
        return tuple(_dense(classes, amounts))
    return SparseTally(classes, tuple(sorted(amounts.items())))


def nonzero(amounts: Sequence[Any]) -> dict[int, Any]:
    if isinstance(amounts, SparseTally):
        return dict(amounts.nonzero)
    return {label: amount for label, amount in enumerate(amounts) if amount}


def _dense(classes: int, amounts: Mapping[int, Any]) -> list[Any]:
    dense = [0] * classes
    for label, amount in amounts.items():
        dense[label] = amount
    return dense
