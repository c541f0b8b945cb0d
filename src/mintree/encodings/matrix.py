"""Every cut as a binary column, for the libraries that take no other features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mintree.encodings.base import Encoding
from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree

# A library's node as a class, or as a column with the subtrees of its zeros and of its ones.
Opened = int | tuple[int, Any, Any]


class CutMatrix(Encoding):
    """No column equals another column or its complement."""

    def __init__(self, cuts: Cuts, question: Budget) -> None:
        super().__init__(cuts, question)
        self.matrix = cuts.goes_right().astype(np.intc, order="C")

    @staticmethod
    def bytes_needed(cuts: Cuts, question: Budget) -> int:
        return 16 * cuts.rows * len(cuts)

    def dimensions(self) -> tuple[int, int]:
        return len(self.cuts), self.cuts.rows

    def decode(self, node: Any, opened: Callable[[Any], Opened]) -> RankTree:
        if isinstance(parts := opened(node), int):
            return self.cuts.leaf(parts)
        cut, zeros, ones = parts
        return self.cuts.vertex(cut, self.decode(zeros, opened), self.decode(ones, opened))
