"""What all encodings share: the question that they put, and what a solver needs to know of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mintree.encodings.cuts import Cuts


@dataclass(frozen=True)
class Question:
    """Is there a tree with exactly `size` cuts, at most `depth` levels and at most `errors` errors?"""

    size: int
    depth: int
    errors: int = 0
    minimal: bool = False  # no smaller tree fits, so a model may forbid useless vertices

    @classmethod
    def at_most(cls, cuts: Cuts, size: int, depth: int | None, errors: int = 0, least_size: int = 1) -> Self:
        """The question whose answer is yes exactly if a tree with at most `size` cuts fits.

        A tree without useless vertices repeats no cut on a path, and has a row in each leaf. It grows by one
        vertex if a leaf above the last level takes a cut that its path lacks, and keeps its class on both
        sides. So it reaches any size up to that of the complete tree.
        """
        size = min(size, cuts.rows - 1)
        depth = min(size, len(cuts), size if depth is None else depth)
        size = min(size, 2**depth - 1)
        return cls(size, depth, errors, minimal=least_size >= size and not errors)


class Encoding(ABC):
    """A model of one question, and the way from its solutions to trees. It solves nothing."""

    def __init__(self, cuts: Cuts, question: Question) -> None:
        self.cuts, self.question = cuts, question

    @staticmethod
    @abstractmethod
    def bytes_needed(cuts: Cuts, question: Question) -> int:
        """An estimate for the model together with a back end's copy of it, before any search."""

    @abstractmethod
    def dimensions(self) -> tuple[int, int]:
        """The numbers of variables and constraints."""


class WritableEncoding(Encoding):
    @abstractmethod
    def write(self, path: Path) -> None:
        """Write the model in the text format that outside solvers of its kind read."""
