"""Bounds the cost of a right side for many left sides at once, where each has at most one cut.

Below a cut on a monotone column, a left leaf may be no higher than any right leaf that it faces. It faces
them all, unless both sides cut one other column. This spares most left sides a search of the right side.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.solving.monotone.boxes import Grid

_MOST_PAIRS = 2**22  # that are compared at once


class Stumps(NamedTuple):
    """Subtrees with one cut: an entry in each array for each."""

    cuts: NDArray[np.intp]
    first: NDArray  # the value of the left leaf
    second: NDArray
    first_costs: NDArray
    second_costs: NDArray

    @property
    def costs(self) -> NDArray:
        return self.first_costs + self.second_costs

    def take(self, chosen: NDArray) -> "Stumps":
        return Stumps(*(part[chosen] for part in self))


def partner_costs(
    grid: Grid, root: int, rights: Stumps, leaves: list[tuple[float, float]], rounding: float, lefts: Stumps
) -> NDArray[np.float64]:
    """For each of the `lefts`, no more than the cheapest of the `rights` and `leaves` that agrees with it.

    `leaves` has values and costs. The column of the cut `root` must have no missing values.
    """
    sign = grid.sure_signs[root]
    a, b = sign * lefts.first - rounding, sign * lefts.second - rounding
    c, d, costs = sign * rights.first, sign * rights.second, rights.costs.astype(np.float64)
    floors = np.append(np.minimum(c, d), [sign * value for value, _ in leaves])
    rising = np.argsort(floors)
    cheapest = np.minimum.accumulate(np.append(costs, [cost for _, cost in leaves])[rising][::-1])[::-1]
    bounds = np.append(cheapest, np.inf)[np.searchsorted(floors[rising], np.maximum(a, b))]

    left_columns, right_columns = grid.column_of[lefts.cuts], grid.column_of[rights.cuts]
    for column in set(np.intersect1d(left_columns, right_columns)) - {grid.column_of[root]}:
        own, other = np.flatnonzero(left_columns == column), np.flatnonzero(right_columns == column)
        least = costs[other].min()
        if grid.is_plain[lefts.cuts[own[0]]] and len(own) * len(other) <= _MOST_PAIRS:
            low, high, shift = a[own, None], b[own, None], rights.cuts[other] - lefts.cuts[own, None]
            agree = (low <= c[other]) & (high <= d[other])
            agree &= ((shift <= 0) | (high <= c[other])) & ((shift >= 0) | (low <= d[other]))
            least = np.where(agree, costs[other], np.inf).min(axis=1)
        bounds[own] = np.minimum(bounds[own], least)
    return bounds
