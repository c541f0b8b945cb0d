"""The base classes of all encodings. Each models the trees that fit one budget."""

from abc import ABC, abstractmethod
from pathlib import Path

from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget


def of_exact_size(budget: Budget, cuts: Cuts) -> Budget:
    """Return a budget whose size some tree meets exactly, provided that any tree fits `budget`.

    A tree without useless vertices repeats no cut on a path, and has a row in each leaf. It grows by one
    vertex if a leaf above the last level takes a cut that its path lacks, and keeps its class on both
    sides. So it reaches any size up to that of the complete tree.
    """
    size, depth = min(budget.size, cuts.rows - 1), min(budget.depth_limit, len(cuts))
    return Budget.tight(size, depth, budget.errors, budget.least_size)


class Encoding(ABC):
    """A model of one budget, with the decoder of its solutions. It does not solve."""

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        self.cuts, self.budget = cuts, budget

    @staticmethod
    @abstractmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        """Estimate the memory of the model and a back end's copy of it, before any search.

        The small factors in each estimate are rough counts of clauses or terms per vertex, row or cut.
        """

    @abstractmethod
    def dimensions(self) -> tuple[int, int]:
        """The numbers of variables and constraints."""


class WritableEncoding(Encoding):
    """An encoding that `mintree encode` can write to a file."""

    @abstractmethod
    def write(self, path: Path) -> None:
        """Write the model in the text format that outside solvers of its kind read."""
