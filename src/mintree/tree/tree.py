"""The tree that a user gets. It is flat, so that no operation recurses and depth has no limit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature, Label
from mintree.data.notation.words import loose

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame
    from sklearn.tree import DecisionTreeClassifier


class Cut(NamedTuple):
    feature: int
    threshold: float  # values up to this go left
    left: int
    right: int


class Leaf(NamedTuple):
    label: int
    counts: Sequence[int]  # the training rows that end here, by class
    weights: Sequence[float] = ()  # their weights by class, if they have any


@dataclass(frozen=True, repr=False)
class Tree:
    nodes: tuple[Cut | Leaf, ...]  # in preorder; a cut names its children by position
    features: tuple[Feature, ...]
    classes: tuple[Label, ...]
    reading: dict[str, str | int] | None = field(default=None, hash=False)  # flags to read new tables with
    fine_columns: tuple[str, ...] = ()  # those where a cut parts training values that float32 would not

    def __repr__(self) -> str:
        return f"<Tree of size {self.size} and depth {self.depth}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_svg_(self) -> str | None:
        """The picture that notebooks show."""
        from mintree.tree.picture import preview

        return preview(self)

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

    @cached_property
    def used_features(self) -> frozenset[int]:
        return frozenset(node.feature for node in self.nodes if isinstance(node, Cut))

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
        return self.node_labels[self.apply(values)]

    @property
    def node_labels(self) -> NDArray[np.intp]:
        return np.array([node.label if isinstance(node, Leaf) else -1 for node in self.nodes])

    @property
    def class_array(self) -> NDArray:
        classes = np.array(self.classes)
        if classes.tolist() != list(self.classes):  # numpy made floats of long whole numbers
            return np.array(self.classes, dtype=object)
        return classes

    def values_of(self, X: Any, every_column: bool = False) -> NDArray[np.float64]:
        """The rows as `apply` takes them. Unless `every_column`, only those that are cut on are read."""
        return self._read(X, None if every_column else self.used_features)

    def _read(self, X: Any, needed: frozenset[int] | None) -> NDArray[np.float64]:
        from mintree.reading.frames import encode

        # A tree without counts came from the nested form, which does not tell the order of the columns.
        by_name = not any(isinstance(node, Leaf) and any(node.counts) for node in self.nodes)
        return encode(X, self.features, needed=needed, by_name=by_name, reading=self.reading)

    def predict(self, X: Any) -> NDArray:
        """Each row's class. A DataFrame's columns are matched by name, an array's by position."""
        return self.class_array[self.labels(self.values_of(X))]

    def to_text(self) -> str:
        """One indented line for each branch."""
        from mintree.tree.exports import to_text

        return to_text(self)

    def to_dot(self) -> str:
        """The tree in Graphviz's language."""
        from mintree.tree.exports import to_dot

        return to_dot(self)

    def to_sql(self, dialect: str | None = None) -> str:
        """Write the tree as a CASE expression.

        Parameters
        ----------
        dialect : {"sqlite", "duckdb", "postgres", "mysql"}, optional
            The database; "postgresql" and "mariadb" work too. By default, SQLite.

        Returns
        -------
        str
            SQL that gives each row the class that `predict` gives, or makes the database report an error.
            It is NULL where `predict` stops for a missing value or an unknown level.
        """
        from mintree.tree.sql import to_sql

        return to_sql([self], dialect)

    def to_sklearn(self, X: Any = None) -> "DecisionTreeClassifier":
        """The same tree in scikit-learn. InputError if float32 is too coarse for the training rows, or X."""
        from mintree.tree.scikit import to_sklearn

        return to_sklearn(self, X)

    def encode(self, X: Any) -> "DataFrame":
        """The numbers that the tree of `to_sklearn` reads, with a column of 0 and 1 for each category."""
        from mintree.tree.scikit import encode

        return encode(self, X)

    def rules(self, label: Label | None = None) -> list[str]:
        """An if-then rule for each leaf, or for each leaf of the class `label`: the terms of its DNF."""
        from mintree.tree.exports import to_rules

        return to_rules(self, label)

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw the tree with matplotlib, and save the picture if `path` is given."""
        from mintree.tree.picture import plot

        return plot(self, path)

    def save(self, path: str | Path) -> None:
        """Write the file that `Tree.load` and `mintree predict` read."""
        from mintree.tree.storage import save

        save(self, path)

    @staticmethod
    def load(path: str | Path) -> "Tree":
        """Read a saved tree, or the tree in what `solve --json` printed."""
        from mintree.tree.storage import load_as

        return load_as(Tree, path)

    def to_nested(self) -> dict[str, Any]:
        """The form that `solve --json` prints."""
        built: dict[int, dict[str, Any]] = {}
        # Without its twins, `predict` would take 250.0 for the category 250.
        alike = defaultdict[tuple[str, str], set[str]](set)
        for feature in self.features:
            alike[feature.column, loose(feature.category or "")].add(feature.category or "")
        for position, node in reversed(list(enumerate(self.nodes))):
            if isinstance(node, Leaf):
                built[position] = {"class": self.classes[node.label]}
                continue
            feature = self.features[node.feature]
            twins = alike[feature.column, loose(feature.category or "")] - {feature.category, ""}
            built[position] = {
                "feature": feature.column,
                **({} if feature.kind == "number" else {"kind": feature.kind}),
                **({} if feature.category is None else {"category": feature.category}),
                **({} if feature.missing is None else {"missing": feature.missing}),
                **({"levels": list(feature.levels)} if feature.levels else {}),
                **({} if feature.origin is None else {"origin": feature.origin}),
                **({"twins": sorted(twins)} if twins else {}),
                "threshold": node.threshold,
                "left": built.pop(node.left),
                "right": built.pop(node.right),
            }
        return built[0]
