"""Describes a tree's shape by the child slots of its vertices, for the CP-SAT and ILP models.

Only inner vertices are numbered, breadth-first from 0, so the layout hides no depth limit. Vertex i has
the slots 2i (left) and 2i + 1 (right), and each slot holds a later vertex or a leaf.
"""

from collections.abc import Mapping, Sequence

from mintree.encodings.cuts import Cuts
from mintree.tree.rank_tree import RankTree


def slots_for(vertex: int) -> range:
    """The slots in which a vertex other than the root can sit."""
    return range(vertex - 1, 2 * vertex)


def vertices_for(slot: int, size: int) -> range:
    """The vertices that can sit in a slot."""
    return range(slot // 2 + 1, min(slot + 2, size))


def assemble(
    cuts: Cuts, tested: Sequence[int], placements: Mapping[int, int], labels: Mapping[int, int]
) -> RankTree:
    """Build the tree from each vertex's cut, the vertex in each taken slot, and the other slots' classes."""
    trees: dict[int, RankTree] = {}
    for vertex in reversed(range(len(tested))):
        left, right = (
            trees.pop(placements[slot]) if slot in placements else cuts.leaf(labels[slot])
            for slot in (2 * vertex, 2 * vertex + 1)
        )
        trees[vertex] = cuts.vertex(tested[vertex], left, right)
    return trees[0]
