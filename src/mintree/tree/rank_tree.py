"""The tree that a solver returns: its nodes hold column numbers, ranks and class numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

LEAF = -1


@dataclass(frozen=True)
class RankTree:
    """The tree that a solver reports, in the columns, ranks and labels of ``run.table``.

    Attributes
    ----------
    nodes : tuple of pairs of int
        The nodes in preorder. A cut is (column, rank), and a leaf is (-1, label).

    Examples
    --------
    >>> RankTree.cut(2, 0, RankTree.leaf(0), RankTree.leaf(1))
    RankTree(nodes=((2, 0), (-1, 0), (-1, 1)))
    """

    nodes: tuple[tuple[int, int], ...]

    @classmethod
    def leaf(cls, label: int) -> Self:
        """Make a leaf with the class `label`."""
        return cls(((LEAF, int(label)),))

    @classmethod
    def cut(cls, column: int, rank: int, left: "RankTree", right: "RankTree") -> Self:
        """Make a tree that sends a row to `left` if its rank in `column` is at most `rank`."""
        return cls(((int(column), int(rank)), *left.nodes, *right.nodes))

    @classmethod
    def from_preorder(cls, nodes: Iterable[Iterable[int]]) -> Self:
        """Make a tree from pairs of any kind of integer, such as the rows of an array."""
        return cls(tuple((int(column), int(value)) for column, value in nodes))

    @property
    def size(self) -> int:
        """The number of cuts."""
        return len(self.nodes) // 2


@dataclass(frozen=True)
class RankEnsemble:
    """The ensemble that a solver reports: trees that vote by majority.

    Parameters
    ----------
    trees : tuple of RankTree
        As many as the goal asks for.
    """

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
        """The number of cuts in all the trees."""
        return sum(tree.size for tree in self.trees)


RankModel = RankTree | RankEnsemble


def widened(tree: RankTree, places: Sequence[int]) -> RankTree:
    """A tree over some columns of a table, which has them at these `places`, as a tree over all of them."""
    return RankTree(tuple((at if at == LEAF else places[at], value) for at, value in tree.nodes))


def each_tree(model: RankModel, change: Callable[[RankTree], RankTree]) -> RankModel:
    return RankEnsemble(tuple(map(change, model.trees))) if isinstance(model, RankEnsemble) else change(model)
