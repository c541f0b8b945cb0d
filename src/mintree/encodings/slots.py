"""Describes a tree's shape by the child slots of its vertices, for the CP-SAT and ILP models.

Only inner vertices are numbered, breadth-first from 0, so the layout hides no depth limit. Vertex i has
the slots 2i (left) and 2i + 1 (right), and each slot holds a later vertex or a leaf.

An ensemble has a slot for the root of each tree. Those `roots` slots come first, and shift the others.
"""

from collections.abc import Mapping, Sequence

from mintree.encodings.cuts import Cuts
from mintree.tree.rank_tree import RankEnsemble, RankModel, RankTree


def slots_for(vertex: int, roots: int = 0) -> range:
    """The slots in which a vertex can sit, unless it is the root of a single tree."""
    return range(vertex if roots else vertex - 1, roots + 2 * vertex)


def vertices_for(slot: int, size: int) -> range:
    """The vertices that can sit in a slot."""
    return range(slot // 2 + 1, min(slot + 2, size))


def assemble(
    cuts: Cuts, tested: Sequence[int], placements: Mapping[int, int], labels: Mapping[int, int], roots: int
) -> RankModel:
    """Build the model from each vertex's cut, the vertex in each taken slot, and the other slots' classes."""
    trees: dict[int, RankTree] = {}

    def subtree(slot: int) -> RankTree:
        return trees.pop(placements[slot]) if slot in placements else cuts.leaf(labels[slot])

    for vertex in reversed(range(len(tested))):
        left = roots + 2 * vertex
        trees[vertex] = cuts.vertex(tested[vertex], subtree(left), subtree(left + 1))
    return RankEnsemble(tuple(map(subtree, range(roots)))) if roots else trees[0]
