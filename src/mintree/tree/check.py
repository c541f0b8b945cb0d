"""Measures a tree on the original rows. No solver uses any of this code."""

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.tree.nodes import AnyTree, FlatTree, Leaf
from mintree.tree.tally import tally


class Model(Protocol):
    """A tree or an ensemble."""

    @property
    def size(self) -> int: ...
    @property
    def depth(self) -> int: ...
    def labels(self, values: NDArray[np.float64]) -> NDArray[np.intp]: ...


class Measures(NamedTuple):
    size: int
    depth: int
    errors: int  # rows, or their weight


def wrong_rows(tree: Model, data: Dataset) -> NDArray[np.bool_]:
    return tree.labels(data.values) != data.labels


def measure(tree: Model, data: Dataset) -> Measures:
    """The errors are a count of rows, whatever their weights."""
    return Measures(tree.size, tree.depth, int(np.count_nonzero(wrong_rows(tree, data))))


def smallest_leaf(tree: FlatTree, data: Dataset, weights: NDArray[np.int64] | None = None) -> int:
    """The fewest rows in a leaf; or, given whole weights, the least weight."""
    rows = np.bincount(tree.apply(data.values), weights, minlength=len(tree.nodes))
    return min(int(rows[position]) for position, node in enumerate(tree.nodes) if isinstance(node, Leaf))


def recounted(tree: AnyTree, data: Dataset, weights: NDArray[np.float64] | None) -> AnyTree:
    """A copy whose leaves count the rows of `data` that reach them, and add up those rows' `weights`."""
    leaves, classes, nodes = tree.apply(data.values), len(data.classes), list(tree.nodes)
    ends = np.bincount(leaves, minlength=len(nodes)).cumsum()
    for position, rows in enumerate(np.split(np.argsort(leaves, kind="stable"), ends[:-1])):
        if isinstance(leaf := nodes[position], Leaf):
            labels = data.labels[rows]
            summed = () if weights is None else tally(labels, classes, weights[rows])
            nodes[position] = Leaf(leaf.label, tally(labels, classes), summed)
    return replace(tree, nodes=tuple(nodes))
