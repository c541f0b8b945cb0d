"""Measures a tree on the original rows. No solver uses any of this code."""

from typing import NamedTuple

import numpy as np

from mintree.data.dataset import Dataset
from mintree.tree.tree import Tree


class Measures(NamedTuple):
    size: int
    depth: int
    errors: int


def measure(tree: Tree, data: Dataset) -> Measures:
    return Measures(tree.size, tree.depth, int(np.count_nonzero(tree.labels(data.values) != data.labels)))
