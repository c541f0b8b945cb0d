"""A leaf's rows or weights by class. With many classes, only those that the leaf holds take memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_DENSE = 50  # classes


@dataclass(frozen=True, slots=True)
class SparseTally(Sequence[Any]):
    """Reads like the tuple that it stands for."""

    classes: int
    held: tuple[tuple[int, Any], ...]  # the labels with more than 0, in order, and their amounts

    def __len__(self) -> int:
        return self.classes

    def __getitem__(self, label: Any) -> Any:
        return _dense(self.classes, dict(self.held))[label]

    def __iter__(self) -> Iterator[Any]:
        return iter(_dense(self.classes, dict(self.held)))


def tally(labels: NDArray[np.integer], classes: int, weights: NDArray | None = None) -> Sequence[Any]:
    amounts = np.bincount(labels, weights, classes)
    if classes <= MOST_DENSE:
        return tuple(amounts.tolist())
    return from_held({int(label): amounts[label].item() for label in np.flatnonzero(amounts)}, classes)


def from_held(amounts: Mapping[int, Any], classes: int) -> Sequence[Any]:
    if classes <= MOST_DENSE:
        return tuple(_dense(classes, amounts))
    return SparseTally(classes, tuple(sorted(amounts.items())))


def held(amounts: Sequence[Any]) -> dict[int, Any]:
    if isinstance(amounts, SparseTally):
        return dict(amounts.held)
    return {label: amount for label, amount in enumerate(amounts) if amount}


def _dense(classes: int, amounts: Mapping[int, Any]) -> list[Any]:
    dense = [0] * classes
    for label, amount in amounts.items():
        dense[label] = amount
    return dense
