"""Several trees that vote. See docs/ensembles.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature, Label
from mintree.tree.tree import Tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Ensemble:
    """An odd number of trees with the same features and two classes. The majority gives a row its class."""

    trees: tuple[Tree, ...]

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self.trees)} trees and size {self.size}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_svg_(self) -> str | None:
        """The picture that notebooks show."""
        from mintree.tree.picture import preview

        return preview(self)

    @property
    def size(self) -> int:
        """The cuts of all the trees."""
        return sum(tree.size for tree in self.trees)

    @property
    def depth(self) -> int:
        """That of the deepest tree."""
        return max(tree.depth for tree in self.trees)

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.trees[0].features

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.trees[0].classes

    @property
    def reading(self) -> dict[str, str | int] | None:
        return self.trees[0].reading

    @property
    def used_features(self) -> frozenset[int]:
        return frozenset(feature for tree in self.trees for feature in tree.used_features)

    def values_of(self, X: Any) -> NDArray[np.float64]:
        """The rows as `votes` and `labels` take them."""
        return self.trees[0]._read(X, self.used_features)

    def votes(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """For each row and class, the number of trees that give the row this class."""
        counts = np.zeros((len(values), len(self.classes)), dtype=np.intp)
        for tree in self.trees:
            counts[np.arange(len(values)), tree.labels(values)] += 1
        return counts

    def labels(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Each row's class, as a position in `classes`."""
        return self.votes(values).argmax(axis=1)

    def predict(self, X: Any) -> NDArray:
        """Each row's class. A DataFrame's columns are matched by name, an array's by position."""
        return self.trees[0].class_array[self.labels(self.values_of(X))]

    def to_text(self) -> str:
        """Each tree under its number."""
        numbered = enumerate(self.trees, start=1)
        return "\n\n".join(f"tree {number} of {len(self.trees)}\n{tree}" for number, tree in numbered)

    def to_dot(self) -> str:
        """The trees in Graphviz's language, each in a box."""
        from mintree.tree.exports import vote_to_dot

        return vote_to_dot(self.trees)

    def to_sql(self, dialect: str | None = None) -> str:
        """A CASE expression that counts the votes. `dialect` is as in `Tree.to_sql`."""
        from mintree.tree.sql import to_sql

        return to_sql(self.trees, dialect)

    def rules(self, label: Label | None = None) -> list[str]:
        """The rules of each tree, after its number. A row meets one rule of each, which casts one vote."""
        numbered = enumerate(self.trees, start=1)
        return [f"tree {number}: {rule}" for number, tree in numbered for rule in tree.rules(label)]

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw the trees side by side with matplotlib, and save the picture if `path` is given."""
        from mintree.tree.picture import plot

        return plot(self, path)

    def save(self, path: str | Path) -> None:
        """Write the file that `Ensemble.load` and `mintree predict` read."""
        from mintree.tree.storage import save

        save(self, path)

    @staticmethod
    def load(path: str | Path) -> "Ensemble":
        """Read a saved ensemble, or the one in what `solve --json` printed."""
        from mintree.tree.storage import load_as

        return load_as(Ensemble, path)

    def to_nested(self) -> list[dict[str, Any]]:
        """The form that `solve --json` prints."""
        return [tree.to_nested() for tree in self.trees]


Model = Tree | Ensemble


def model_of(trees: Sequence[Tree]) -> Model:
    return Ensemble(tuple(trees)) if len(trees) > 1 else trees[0]


def trees_of(model: Model) -> tuple[Tree, ...]:
    return model.trees if isinstance(model, Ensemble) else (model,)
