"""Exact cover by 3-sets, as a table: Haussler's reduction, as Andres and Zhao (2022) present it.

Each element is a row of class 1, each triple a column that is 1 on its elements, and one more row of zeros
has class 0. That row's path must cut off all 3n elements, at most three with each cut, so a perfect tree of
depth n exists exactly if n triples cover them.
"""

from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from mintree.data.dataset import Dataset
from mintree.errors import InputError

Triple = tuple[int, ...]


@dataclass(frozen=True)
class ExactCover:
    """An instance of exact cover by 3-sets, with the proof of its answer.

    Attributes
    ----------
    size : int
        The number of triples in a cover. The elements are 0 to ``3 * size - 1``.
    triples : tuple of tuple of int
        The triples to choose from.
    planted : tuple of tuple of int
        A cover, if the instance has one.
    obstacle : frozenset of int
        If it has none: an odd number of elements, of which every triple holds none or two.
    """

    size: int
    triples: tuple[Triple, ...]
    planted: tuple[Triple, ...] = ()
    obstacle: frozenset[int] = frozenset()

    @cached_property
    def data(self) -> Dataset:
        """The instance as a table, with a row for each element and a column for each triple."""
        rows = 3 * self.size + 1
        values = np.zeros((rows, len(self.triples)))
        for column, triple in enumerate(self.triples):
            values[list(triple), column] = 1
        names = ["set_" + "_".join(map(str, triple)) for triple in self.triples]
        return Dataset.from_arrays(values, (np.arange(rows) < rows - 1).astype(int), names)

    def cover(self, tree: Any) -> tuple[Triple, ...] | None:
        """Read an exact cover from a tree.

        Parameters
        ----------
        tree : Tree
            A tree for `data`.

        Returns
        -------
        tuple of tuple of int, or None
            The triples on the path of the row of zeros, or None if they are not an exact cover.
        """
        path, node = [], tree.nodes[0]
        while hasattr(node, "feature"):  # a cut; this package lies below tree/, and cannot import it
            path.append(self.triples[node.feature])
            node = tree.nodes[node.left]
        covered = sorted(element for triple in path for element in triple)
        return tuple(path) if covered == list(range(3 * self.size)) else None


def exact_cover(size: int, triples: int, seed: int, solvable: bool = True) -> ExactCover:
    """Draw an instance of exact cover by 3-sets, in which every element is in some triple.

    Parameters
    ----------
    size : int
        The number of triples in a cover, 2 or more.
    triples : int
        The number of distinct triples to choose from.
    seed : int
        The same seed gives the same instance.
    solvable : bool, default True
        Whether the instance has a cover.

    Returns
    -------
    ExactCover

    Examples
    --------
    >>> exact_cover(size=2, triples=4, seed=0).planted
    ((2, 3, 5), (0, 1, 4))
    """
    if size < 2 or seed < 0:
        raise InputError("an exact cover needs a size of 2 or more, and a seed of 0 or more")
    random = np.random.default_rng(seed)
    start: list[list[int]] = random.permutation(3 * size).reshape(size, 3).tolist()
    planted = tuple(tuple(sorted(triple)) for triple in start) if solvable else ()
    obstacle = frozenset() if solvable else _plant_obstacle(start)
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
    """Return the table of `exact_cover` with the same arguments."""
    return exact_cover(size, triples, seed, solvable).data


def _plant_obstacle(cover: list[list[int]]) -> frozenset[int]:
    """Replace the last triple by two that overlap, and return an obstacle of about half the elements."""
    pairs = [element for triple in cover[: 3 * len(cover) // 4] for element in triple[:2]]
    odd_one, *rest = cover.pop()
    cover += [[odd_one, pairs[0], element] for element in rest]
    return frozenset([odd_one, *pairs])
