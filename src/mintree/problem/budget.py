"""The question that a search answers: is there a tree within this budget?"""

from dataclasses import dataclass
from typing import Self

from mintree.tree.check import Measures

ANY_SIZE = 2**30 - 1  # the kernels count in 32 bits


@dataclass(frozen=True)
class Budget:
    """The greatest size, depth and number of errors that a tree may have.

    Parameters
    ----------
    size : int
        The most cuts.
    depth : int, optional
        The most cuts on one path.
    errors : int, default=0
        The most wrong rows, or their weight in the units of `run.table.weights`.
    least_size : int, default=1
        Trees with fewer cuts are already ruled out, so a solver need not find them.

    Examples
    --------
    >>> Budget.tight(size=10, depth=2)
    Budget(size=3, depth=2, errors=0, least_size=1)
    """

    size: int
    depth: int | None = None
    errors: int = 0
    least_size: int = 1

    @classmethod
    def tight(cls, size: int | None, depth: int | None, errors: int = 0, least_size: int = 1) -> Self:
        """Neither limit is left looser than the other implies. None is no limit."""
        size = ANY_SIZE if size is None else min(size, ANY_SIZE)
        depth = size if depth is None else min(depth, size)
        return cls(min(size, 2 ** min(depth, 30) - 1), depth, errors, least_size)

    @property
    def depth_limit(self) -> int:
        """The greatest depth, also where only the size limits it."""
        return self.size if self.depth is None else min(self.size, self.depth)

    @property
    def limits_size(self) -> bool:
        """Whether the depth has room for more cuts than the size allows."""
        return self.size < Budget.tight(None, self.depth_limit).size

    def holds(self, tree: Measures) -> bool:
        """Whether the tree keeps the size and the depth, whatever its errors."""
        return tree.size <= self.size and tree.depth <= self.depth_limit

    @property
    def is_minimal(self) -> bool:
        """Whether a tree that fits is a smallest perfect one, and so has no useless cut."""
        return self.least_size >= self.size and not self.errors
