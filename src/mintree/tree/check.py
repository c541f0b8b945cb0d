"""Measures a tree on the original rows. No solver uses any of this code."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.tree.ensemble import Model
from mintree.tree.nodes import AnyTree, FlatTree, Leaf
from mintree.tree.tally import tally

LeafMaker = Callable[[int, NDArray[np.intp]], Leaf]  # from a solver's label, and the rows that reach it


class Measures(NamedTuple):
    size: int
    depth: int
    errors: Any  # the total loss; by default the wrong rows, or their weight


def wrong_rows(tree: Model, data: Dataset) -> NDArray[np.bool_]:
    return tree.labels(data.values) != data.labels


def measure(tree: Model, data: Dataset) -> Measures:
    """The errors are a count of rows, whatever their weights."""
    return Measures(tree.size, tree.depth, int(np.count_nonzero(wrong_rows(tree, data))))


def smallest_leaf(tree: FlatTree, data: Dataset, weights: NDArray[np.int64] | None = None) -> int:
    """The fewest rows in a leaf; or, given whole weights, the least weight."""
    rows = np.bincount(tree.apply(data.values), weights, minlength=len(tree.nodes))
    return min(int(rows[position]) for position, node in enumerate(tree.nodes) if isinstance(node, Leaf))


def class_leaves(data: Dataset, weights: NDArray[np.float64] | None) -> LeafMaker:
    """Makes leaves that count their rows of `data` by class, and add up these weights of theirs."""

    def leaf(label: int, rows: NDArray[np.intp]) -> Leaf:
        labels, classes = data.labels[rows], len(data.classes)
        summed = () if weights is None else tally(labels, classes, weights[rows])
        return Leaf(label, tally(labels, classes), summed)

    return leaf


def rows_by_leaf(tree: FlatTree, data: Dataset) -> Iterator[tuple[int, Leaf, NDArray[np.intp]]]:
    """Each leaf's position, the leaf, and the rows of `data` that reach it."""
    leaves = tree.apply(data.values)
    ends = np.bincount(leaves, minlength=len(tree.nodes)).cumsum()
    for position, rows in enumerate(np.split(np.argsort(leaves, kind="stable"), ends[:-1])):
        if isinstance(leaf := tree.nodes[position], Leaf):
            yield position, leaf, rows


def recounted(tree: AnyTree, data: Dataset, make_leaf: LeafMaker) -> AnyTree:
    """A copy whose leaves are made anew from the rows of `data` that reach them."""
    nodes = list(tree.nodes)
    for position, leaf, rows in rows_by_leaf(tree, data):
        nodes[position] = make_leaf(leaf.label, rows)
    return replace(tree, nodes=tuple(nodes))
