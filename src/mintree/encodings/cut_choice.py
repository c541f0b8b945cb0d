"""Encodes which cut each vertex tests, by an order encoding along each chain of cuts (see `Cuts`).

A clause that is learnt about one threshold then holds for all the thresholds beyond it, and a row needs one
literal per chain rather than one per cut. If each cut is its own chain, this is one variable per cut.
"""

import numpy as np
from numpy.typing import NDArray

from mintree.encodings.cuts import Cuts
from mintree.encodings.formula import FALSE, Formula, Literals, Values


class CutChoice:
    """Each vertex whose literal in `inner` is true tests exactly one cut, and the others none.

    `left[..., f]`: the vertex tests f or a later cut of its chain, so it sends left every row that f does.
    `right[..., f]`: it tests f or an earlier cut of its chain.
    """

    def __init__(self, formula: Formula, cuts: Cuts, inner: Literals) -> None:
        self._formula, self._cuts = formula, cuts
        chain = formula.variables(*inner.shape, len(cuts.firsts))
        formula.exactly_one(np.concatenate([chain, -inner[..., None]], axis=-1))
        self.left, self.right = chain[..., cuts.chain_of], chain[..., cuts.chain_of]
        later, earlier = formula.variables(2, *inner.shape, len(cuts.links))
        self.left[..., cuts.links + 1], self.right[..., cuts.links] = later, earlier
        follow_order(formula, cuts, self.left, self.right)
        formula.add(-later, -earlier)
        formula.add(-chain[..., cuts.chain_of[cuts.links]], later, earlier)

    def define_tests(self) -> Literals:
        """Return the literals "the vertex tests the cut f", which the papers call a[..., f]."""
        tests, chained = self.left.copy(), (self._cuts.firsts < self._cuts.lasts)[self._cuts.chain_of]
        tests[..., chained] = self._formula.conjunction(self.left[..., chained], self.right[..., chained])
        return tests

    def within(self, side: int) -> Literals:
        """For each cut f, the literal that the vertex's left (0) or right (1) side lies within f's."""
        return self.left if side else self.right

    def route_rows(self) -> Literals:
        """Return a literal "goes right" for each vertex and row. All vertices must be inner ones."""
        goes_right = self._formula.variables(*self.left.shape[:-1], self._cuts.rows)
        reasons = by_row(self._cuts, self.left, self.right)
        for goes, because in zip((-goes_right, goes_right), reasons, strict=True):
            self._formula.add(-goes, any_of=because)
            self._formula.add(goes[..., None], -because)
        return goes_right

    def decode(self, values: Values) -> NDArray[np.intp]:
        return (values[self.left] & values[self.right]).argmax(axis=-1)


def follow_order(formula: Formula, cuts: Cuts, left: Literals, right: Literals) -> None:
    """What holds for all the rows on one side of a cut holds for the narrower sides of its chain."""
    formula.add(-left[..., cuts.links + 1], left[..., cuts.links])
    formula.add(-right[..., cuts.links], right[..., cuts.links + 1])


def by_row(cuts: Cuts, left: Literals, right: Literals) -> tuple[Literals, Literals]:
    """Pick, for each row and chain, the literals of the narrowest left and right sides that hold the row.

    The shapes go from (..., cuts) to (..., rows, chains). Where no side holds the row, the literal is FALSE.
    """
    none = np.full((*left.shape[:-1], 1), FALSE, dtype=np.int32)
    nearest_left, nearest_right = cuts.nearest
    return np.append(left, none, -1)[..., nearest_left], np.append(right, none, -1)[..., nearest_right]
