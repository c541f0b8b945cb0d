"""The tree that a solver returns: it speaks of column numbers, ranks and class numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

LEAF = -1


@dataclass(frozen=True)
class RankTree:
    """Nodes in preorder: (column, rank) sends ranks up to its own left, and (LEAF, label) is a leaf."""

    nodes: tuple[tuple[int, int], ...]

    @classmethod
    def leaf(cls, label: int) -> Self:
        return cls(((LEAF, int(label)),))

    @classmethod
    def cut(cls, column: int, rank: int, left: "RankTree", right: "RankTree") -> Self:
        return cls(((int(column), int(rank)), *left.nodes, *right.nodes))

    @classmethod
    def from_preorder(cls, nodes: Iterable[Iterable[int]]) -> Self:
        return cls(tuple((int(column), int(value)) for column, value in nodes))

    @property
    def size(self) -> int:
        return len(self.nodes) // 2
