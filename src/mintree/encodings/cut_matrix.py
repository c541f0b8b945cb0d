"""Turns every cut into a binary column, for the libraries that take only binary features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mintree.encodings.base import Encoding
from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree

# A node of a library's tree: a leaf's class, or a column with the subtrees for its zeros and its ones.
NodeParts = int | tuple[int, Any, Any]


class CutMatrix(Encoding):
    """A matrix of rows x cuts, in which no column equals another or its complement."""

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        self.matrix = cuts.goes_right().astype(np.intc, order="C")

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        return 16 * cuts.rows * len(cuts)

    def dimensions(self) -> tuple[int, int]:
        return len(self.cuts), self.cuts.rows

    def decode(self, node: Any, parts_of: Callable[[Any], NodeParts]) -> RankTree:
        """Convert a library's tree, whose nodes `parts_of` takes apart."""
        if isinstance(parts := parts_of(node), int):
            return self.cuts.leaf(parts)
        cut, zeros, ones = parts
        return self.cuts.vertex(cut, self.decode(zeros, parts_of), self.decode(ones, parts_of))
