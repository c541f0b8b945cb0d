"""Measures a tree on the original rows. No solver uses any of this code."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.tree.tree import Leaf, Tree


class Measures(NamedTuple):
    size: int
    depth: int
    errors: int  # rows, or their weight


def wrong_rows(tree: Tree, data: Dataset) -> NDArray[np.bool_]:
    return tree.labels(data.values) != data.labels


def measure(tree: Tree, data: Dataset) -> Measures:
    """The errors are a count of rows, whatever their weights."""
    return Measures(tree.size, tree.depth, int(np.count_nonzero(wrong_rows(tree, data))))


def smallest_leaf(tree: Tree, data: Dataset) -> int:
    rows = np.bincount(tree.apply(data.values), minlength=len(tree.nodes))
    return min(int(rows[position]) for position, node in enumerate(tree.nodes) if isinstance(node, Leaf))


def recounted(tree: Tree, data: Dataset) -> Tree:
    """With each leaf counting its rows of `data`."""
    counts = np.zeros((len(tree.nodes), len(data.classes)), dtype=np.int64)
    np.add.at(counts, (tree.apply(data.values), data.labels), 1)
    nodes = (
        node._replace(counts=tuple(here.tolist())) if isinstance(node, Leaf) else node
        for node, here in zip(tree.nodes, counts, strict=True)
    )
    return replace(tree, nodes=tuple(nodes))
