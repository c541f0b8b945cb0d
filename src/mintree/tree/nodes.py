"""A tree as plain data. Its nodes are a flat list, so that no operation recurses and depth has no limit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature, Label


class Cut(NamedTuple):
    feature: int
    threshold: float  # values up to this go left
    left: int
    right: int
    group: tuple[int, ...] = ()  # the features of several categories that all go right, `feature` first

    @property
    def features(self) -> tuple[int, ...]:
        return self.group or (self.feature,)


class Leaf(NamedTuple):
    """In a tree without classes, a leaf predicts its `value`, and counts all its rows under the label 0."""

    label: int
    counts: Sequence[int]  # the training rows that end here, by class
    weights: Sequence[float] = ()  # their weights by class, if they have any
    value: float | None = None
    spread: float | None = None  # the weighted standard deviation of those rows' numeric targets
    probabilities: Sequence[float] = ()  # by class, in a tree that was fitted to predict them


@dataclass(frozen=True, repr=False)
class FlatTree:
    """What the check and the exports work on. `Tree` offers them as methods."""

    nodes: tuple[Cut | Leaf, ...]  # in preorder; a cut names its children by position
    features: tuple[Feature, ...]
    classes: tuple[Label, ...]  # empty if the leaves are numbers
    reading: dict[str, str | int] | None = field(default=None, hash=False)  # flags to read new tables with
    fine_columns: tuple[str, ...] = ()  # those where a cut separates training values that float32 would not

    @property
    def size(self) -> int:
        """The number of cuts."""
        return len(self.nodes) // 2

    @cached_property
    def depth(self) -> int:
        """The number of cuts on the longest path."""
        depths = [0] * len(self.nodes)
        for position, node in enumerate(self.nodes):
            if isinstance(node, Cut):
                depths[node.left] = depths[node.right] = depths[position] + 1
        return max(depths)

    @property
    def is_probability_tree(self) -> bool:
        """Whether the leaves were fitted to predict probabilities, as under the loss "brier"."""
        return isinstance(last := self.nodes[-1], Leaf) and bool(last.probabilities)

    @cached_property
    def used_features(self) -> frozenset[int]:
        """The positions in `features` of those that are cut on."""
        return frozenset(place for node in self.nodes if isinstance(node, Cut) for place in node.features)

    @property
    def node_labels(self) -> NDArray[np.intp]:
        """Each leaf's class as a position in `classes`, and -1 for each cut."""
        return np.array([node.label if isinstance(node, Leaf) else -1 for node in self.nodes])

    @property
    def class_array(self) -> NDArray:
        """`classes` as an array."""
        classes = np.array(self.classes)
        if classes.tolist() != list(self.classes):  # numpy made floats of long whole numbers
            return np.array(self.classes, dtype=object)
        return classes

    def apply(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Find the leaf that each row reaches.

        Parameters
        ----------
        values : ndarray of shape (rows, features)
            The rows as `values_of` gives them.

        Returns
        -------
        ndarray of shape (rows,)
            Positions in `nodes`.

        Examples
        --------
        >>> tree = mintree.solve([[1], [4]], ["go", "wait"]).tree
        >>> tree.apply(tree.values_of([[0], [9]])).tolist()
        [1, 2]
        """
        leaves = np.empty(len(values), dtype=np.intp)
        waiting = {0: np.arange(len(values))}
        for position, node in enumerate(self.nodes):
            rows = waiting.pop(position)
            if isinstance(node, Leaf):
                leaves[rows] = position
            else:
                goes_left = values[rows, node.feature] <= node.threshold
                for place in node.group[1:]:
                    goes_left &= values[rows, place] <= node.threshold
                waiting[node.left], waiting[node.right] = rows[goes_left], rows[~goes_left]
        return leaves

    def labels(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Find each row's class, as a number.

        Parameters
        ----------
        values : ndarray of shape (rows, features)
            The rows as `values_of` gives them.

        Returns
        -------
        ndarray of shape (rows,)
            Positions in `classes`.

        Examples
        --------
        >>> tree = mintree.solve([[1], [4]], ["go", "wait"]).tree
        >>> tree.labels(tree.values_of([[0], [9]])).tolist()
        [0, 1]
        """
        return self.node_labels[self.apply(values)]


AnyTree = TypeVar("AnyTree", bound=FlatTree)


def predictions(tree: FlatTree, values: NDArray[np.float64]) -> NDArray:
    """Each row's class; or its number, if the leaves are numbers."""
    if tree.classes:
        return tree.class_array[tree.labels(values)]
    return node_values(tree)[tree.apply(values)]


def node_values(tree: FlatTree) -> NDArray[np.float64]:
    """Each leaf's number, and 0 for each cut."""
    return np.array([node.value if isinstance(node, Leaf) else 0.0 for node in tree.nodes])


def row_counts(tree: FlatTree) -> list[int]:
    """The number of training rows that pass through each node."""
    counts = [0] * len(tree.nodes)
    for position, node in reversed(list(enumerate(tree.nodes))):
        counts[position] = (
            sum(node.counts) if isinstance(node, Leaf) else counts[node.left] + counts[node.right]
        )
    return counts
