"""The tree that a user gets. It is flat, so that no operation recurses and depth has no limit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature, Label


class Cut(NamedTuple):
    feature: int
    threshold: float  # values up to this go left
    left: int
    right: int


class Leaf(NamedTuple):
    label: int
    counts: tuple[int, ...]  # the training rows that end here, by class


@dataclass(frozen=True)
class Tree:
    nodes: tuple[Cut | Leaf, ...]  # in preorder; a cut names its children by position
    features: tuple[Feature, ...]
    classes: tuple[Label, ...]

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

    def apply(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """The position of the leaf that each row of `values` reaches."""
        leaves = np.empty(len(values), dtype=np.intp)
        waiting = {0: np.arange(len(values))}
        for position, node in enumerate(self.nodes):
            rows = waiting.pop(position)
            if isinstance(node, Leaf):
                leaves[rows] = position
            else:
                goes_left = values[rows, node.feature] <= node.threshold
                waiting[node.left], waiting[node.right] = rows[goes_left], rows[~goes_left]
        return leaves

    def labels(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Each row's class, as a position in `classes`."""
        by_node = np.array([node.label if isinstance(node, Leaf) else -1 for node in self.nodes])
        return by_node[self.apply(values)]

    def to_text(self) -> str:
        """One indented line for each branch."""
        from mintree.tree.exports import to_text

        return to_text(self)

    def to_dot(self) -> str:
        """The tree in Graphviz's language."""
        from mintree.tree.exports import to_dot

        return to_dot(self)

    def rules(self, label: Label | None = None) -> list[str]:
        """An if-then rule for each leaf, or for each leaf of the class `label`: the terms of its DNF."""
        from mintree.tree.exports import to_rules

        return to_rules(self, label)

    def to_nested(self) -> dict[str, Any]:
        """The form that `solve --json` prints."""
        built: dict[int, dict[str, Any]] = {}
        for position, node in reversed(list(enumerate(self.nodes))):
            if isinstance(node, Leaf):
                built[position] = {"class": self.classes[node.label]}
            else:
                built[position] = {
                    "feature": self.features[node.feature].column,
                    "threshold": node.threshold,
                    "left": built.pop(node.left),
                    "right": built.pop(node.right),
                }
        return built[0]
