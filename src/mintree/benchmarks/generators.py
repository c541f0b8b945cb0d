"""Tables with a known answer, labelled by a hidden tree."""

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import InputError


def hidden_tree(
    rows: int, columns: int, cuts: int, seed: int, classes: int = 2, noise: float = 0.0
) -> Dataset:
    """Uniform columns, labelled by a random tree of exactly `cuts` cuts.

    Then `round(noise * rows)` rows get another class, so some tree of that size makes that many errors.
    """
    if columns < 1 or not 0 <= cuts < rows:
        raise InputError(f"a hidden tree of {cuts} cuts needs a column or more, and more rows than cuts")
    if classes < 2 or not 0 <= noise <= 1 or seed < 0:
        raise InputError("a hidden tree needs 2 classes or more, noise from 0 to 1, and a seed of 0 or more")
    random = np.random.default_rng(seed)
    values = random.random((rows, columns))
    labels = np.zeros(rows, dtype=np.int32)
    leaves = [np.arange(rows)]
    for cut in range(1, cuts + 1):
        leaf = leaves.pop(_large_leaf(leaves, random))
        leaf = leaf[np.argsort(values[leaf, random.integers(columns)])]
        parts = np.split(leaf, [round(len(leaf) * random.uniform(0.35, 0.65))])
        # One part changes class, so that no cut is idle. The first cuts bring in a new class each.
        other = (labels[leaf[0]] + random.integers(1, classes)) % classes
        labels[parts[random.integers(2)]] = cut if cut < classes else other
        leaves += parts
    noisy = random.choice(rows, round(noise * rows), replace=False)
    labels[noisy] = (labels[noisy] + random.integers(1, classes, len(noisy))) % classes
    return Dataset.from_arrays(values, labels)


def _large_leaf(leaves: list[NDArray[np.intp]], random: np.random.Generator) -> int:
    """Any leaf with over half the rows of the largest: that varies the shape, and leaves none tiny."""
    sizes = np.array([len(leaf) for leaf in leaves])
    return int(random.choice(np.flatnonzero(2 * sizes > sizes.max())))
