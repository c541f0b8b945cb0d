"""The tree that a solver returns: its nodes hold column numbers, ranks and class numbers."""

from collections.abc import Callable, Iterable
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


@dataclass(frozen=True)
class RankEnsemble:
    """Trees that vote by majority."""

    trees: tuple[RankTree, ...]

    @classmethod
    def around(cls, tree: RankTree, trees: int, classes: int = 2) -> Self:
        return cls((tree,)).padded(trees, classes)

    def padded(self, trees: int, classes: int = 2) -> Self:
        """An ensemble of this many trees with the same majority: it adds leaves whose votes cancel out."""
        leaves = (RankTree.leaf(place % classes) for place in range(trees - len(self.trees)))
        return type(self)((*self.trees, *leaves))

    @property
    def size(self) -> int:
        return sum(tree.size for tree in self.trees)


RankModel = RankTree | RankEnsemble


def each_tree(model: RankModel, change: Callable[[RankTree], RankTree]) -> RankModel:
    return RankEnsemble(tuple(map(change, model.trees))) if isinstance(model, RankEnsemble) else change(model)
