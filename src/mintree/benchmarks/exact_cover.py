"""Exact cover by 3-sets, as a table: Haussler's reduction, as Andres and Zhao (2022) present it.

Each element is a row of class 1, each triple a column that is 1 on its elements, and one more row of zeros
has class 0. That row's path must cut off all 3n elements, at most three with each cut, so a perfect tree of
depth n exists exactly if n triples cover them.
"""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.tree.tree import Cut, Tree

Triple = tuple[int, ...]


@dataclass(frozen=True)
class ExactCover:
    size: int  # the triples in a cover; the elements are 0 to 3 * size - 1
    triples: tuple[Triple, ...]
    planted: tuple[Triple, ...] = ()  # of a yes instance: a cover
    # Of a no instance: an odd number of elements, of which every triple holds none or two.
    obstacle: frozenset[int] = frozenset()

    @cached_property
    def data(self) -> Dataset:
        rows = 3 * self.size + 1
        values = np.zeros((rows, len(self.triples)))
        for column, triple in enumerate(self.triples):
            values[list(triple), column] = 1
        names = ["set_" + "_".join(map(str, triple)) for triple in self.triples]
        return Dataset.from_arrays(values, (np.arange(rows) < rows - 1).astype(int), names)

    def cover(self, tree: Tree) -> tuple[Triple, ...] | None:
        """The triples on the path of the row of zeros, or None if they are no exact cover."""
        path, node = [], tree.nodes[0]
        while isinstance(node, Cut):
            path.append(self.triples[node.feature])
            node = tree.nodes[node.left]
        covered = sorted(element for triple in path for element in triple)
        return tuple(path) if covered == list(range(3 * self.size)) else None


def exact_cover(size: int, triples: int, seed: int, solvable: bool = True) -> ExactCover:
    """A random instance with that many distinct triples. They leave no element out."""
    if size < 2 or seed < 0:
        raise InputError("an exact cover needs a size of 2 or more, and a seed of 0 or more")
    random = np.random.default_rng(seed)
    start: list[list[int]] = random.permutation(3 * size).reshape(size, 3).tolist()
    planted = tuple(tuple(sorted(triple)) for triple in start) if solvable else ()
    obstacle = frozenset() if solvable else _spoil(start)
    others = 3 * size - len(obstacle)
    most = comb(others, 3) + comb(len(obstacle), 2) * others
    if not len(start) <= triples <= most:
        raise InputError(f"this exact cover takes {len(start)} to {most} triples, not {triples}")
    chosen = {tuple(sorted(triple)) for triple in start}
    while len(chosen) < triples:
        triple = sorted(random.choice(3 * size, 3, replace=False).tolist())
        if len(obstacle.intersection(triple)) % 2 == 0:
            chosen.add(tuple(triple))
    return ExactCover(size, tuple(sorted(chosen)), planted, obstacle)


def cover_table(size: int, triples: int, seed: int, solvable: bool = True) -> Dataset:
    """Only the table, for a suite."""
    return exact_cover(size, triples, seed, solvable).data


def _spoil(cover: list[list[int]]) -> frozenset[int]:
    """Replace the last triple by two that overlap, and return an obstacle of about half the elements."""
    pairs = [element for triple in cover[: 3 * len(cover) // 4] for element in triple[:2]]
    odd_one, *rest = cover.pop()
    cover += [[odd_one, pairs[0], element] for element in rest]
    return frozenset([odd_one, *pairs])
