"""Holds the lemmas that a search hands over to be written as a certificate."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Batch(NamedTuple):
    """Lemmas of one budget, none of which rests on another. The arrays have a column for each."""

    size: int
    depth: int
    slots: NDArray[Any]  # where each is kept for later lemmas
    rows: NDArray[Any]
    hints: NDArray[Any]  # slots


class Lemmas(NamedTuple):
    """Cores with their budgets and hints, the last of which refutes a budget for the whole table."""

    rows: NDArray[np.intp]  # the table's row behind each number in a batch's `rows`
    total: int
    slots: int
    batches: Iterator[Batch]
