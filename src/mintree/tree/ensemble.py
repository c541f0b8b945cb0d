"""Several trees that vote. See docs/ensembles.md."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature, Label
from mintree.tree.tree import Tree


@dataclass(frozen=True, repr=False)
class Ensemble:
    """An odd number of trees with the same features and two classes. The majority gives a row its class."""

    trees: tuple[Tree, ...]

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self.trees)} trees and size {self.size}>"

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

    def votes(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """For each row and class, the number of trees that give the row this class."""
        counts = np.zeros((len(values), len(self.classes)), dtype=np.intp)
        for tree in self.trees:
            counts[np.arange(len(values)), tree.labels(values)] += 1
        return counts

    def labels(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Each row's class, as a position in `classes`."""
        return self.votes(values).argmax(axis=1)

    def to_nested(self) -> list[dict[str, Any]]:
        """The form that `solve --json` prints."""
        return [tree.to_nested() for tree in self.trees]


Model = Tree | Ensemble
