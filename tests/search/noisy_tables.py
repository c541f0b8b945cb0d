"""Tables whose classes are drawn at random, so that a perfect tree is large."""

import numpy as np

from mintree.data.dataset import Dataset


def noise(seed, rows, columns=4, values=50, classes=2):
    random = np.random.default_rng(seed)
    matrix = np.unique(random.integers(0, values, (rows, columns)), axis=0)
    return Dataset.from_arrays(matrix, random.integers(0, classes, len(matrix)))
