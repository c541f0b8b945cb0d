"""Generates tables that are labelled by a hidden tree, so that a good answer is known."""

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import InputError

_LEFT_SHARE = 0.35, 0.65  # a cut falls near the middle of its leaf, so that neither side is tiny


def hidden_tree(
    rows: int, columns: int, cuts: int, seed: int, classes: int = 2, noise: float = 0.0
) -> Dataset:
    """Draw a table of uniform columns, and label it by a random tree.

    Parameters
    ----------
    rows, columns : int
        The shape of the table.
    cuts : int
        The size of the hidden tree. A smaller tree may fit the table too.
    seed : int
        The same seed gives the same table.
    classes : int, default 2
        The number of classes.
    noise : float, default 0
        The share of rows that then get another class. The hidden tree makes ``round(noise * rows)`` errors.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> hidden_tree(rows=100, columns=3, cuts=4, seed=0).values.shape
    (100, 3)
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
        parts = np.split(leaf, [round(len(leaf) * random.uniform(*_LEFT_SHARE))])
        # One part changes class, so that every cut matters. The first cuts each add a new class.
        other = (labels[leaf[0]] + random.integers(1, classes)) % classes
        labels[parts[random.integers(2)]] = cut if cut < classes else other
        leaves += parts
    noisy = random.choice(rows, round(noise * rows), replace=False)
    labels[noisy] = (labels[noisy] + random.integers(1, classes, len(noisy))) % classes
    return Dataset.from_arrays(values, labels)


def _large_leaf(leaves: list[NDArray[np.intp]], random: np.random.Generator) -> int:
    """Pick a leaf with over half the rows of the largest. The shape then varies, but no leaf is tiny."""
    sizes = np.array([len(leaf) for leaf in leaves])
    return int(random.choice(np.flatnonzero(2 * sizes > sizes.max())))
