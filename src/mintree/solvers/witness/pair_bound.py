"""Computes the pair bound of Staus (2024, section 5.2) on the size of a perfect tree, before the search.

A perfect tree separates every two rows of different classes. So its size is at least the value of this LP:
give the cuts the least total weight such that those between each such pair weigh at least 1. The LP has a
constraint per pair. Only violated ones are added, round by round, and the value after any round is a bound.
"""

import math
import time

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable

# Of a larger table a sample of rows is used, whose bound holds for the whole.
_MOST_ROWS, _MOST_CUTS, _FEWEST_ROWS = 1000, 20_000, 8
_MOST_NONZEROS = 1_000_000  # of the LP
_TOLERANCE = 1e-6
_TIE_BREAK = 1e-4  # the total weight that is spread over the cuts, so that fewer cuts mean a nearer pair
_CELLS_PER_STEP = 2**24  # compared between two looks at the clock


def pair_bound(table: RankedTable, seconds: float = math.inf, enough: float = math.inf) -> int:
    """A lower bound on the size of a perfect tree. Stops early after `seconds`, or on reaching `enough`."""
    deadline = time.perf_counter() + seconds
    table = _sample(table)
    if table.class_count < 2 or not table.ranks.any():
        return 0
    program, bound = _CoverProgram(table), 0
    while bound < enough:
        pairs, distances = program.nearest_pairs(deadline)
        # Divided by the least distance, the weights satisfy every pair, which caps the LP's value.
        if not len(pairs) or 0 < program.weights.sum() <= (bound + _TOLERANCE) * distances.min():
            break
        if not program.add(pairs[distances < 1 - _TOLERANCE]) or not program.solve(deadline):
            break
        bound = max(bound, math.ceil(program.proven_value() - _TOLERANCE))
    return bound


def _sample(table: RankedTable) -> RankedTable:
    rows = _MOST_ROWS
    if table.ranks.max(axis=0).sum() > _MOST_CUTS:
        rows = min(rows, max(_FEWEST_ROWS, _MOST_CUTS // table.ranks.shape[1]))
    if len(table) <= rows:
        return table
    chosen = np.linspace(0, len(table) - 1, rows).astype(np.intp)
    return RankedTable.from_values(table.ranks[chosen], table.labels[chosen])


class _CoverProgram:
    def __init__(self, table: RankedTable) -> None:
        import highspy

        self.labels = table.labels
        counts = table.ranks.max(axis=0)
        # Cuts are numbered column after column; these are the first ones that each row is left of.
        self.cuts = table.ranks + (np.cumsum(counts) - counts)
        self.weights = np.zeros(counts.sum())
        self.entry_rows = self.entry_cuts = np.empty(0, dtype=np.intp)
        self.highs = highspy.Highs()
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("presolve", "off")
        self.highs.setOptionValue("solver", "simplex")
        size = len(self.weights)
        self.highs.addVars(size, self.weights, np.full(size, np.inf))
        self.highs.changeColsCost(size, np.arange(size, dtype=np.int32), np.ones(size))

    def nearest_pairs(self, deadline: float) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Each row with its nearest of another class, and the weight between them; none if time is up."""
        from scipy.spatial.distance import cdist

        places = np.concatenate(([0], np.cumsum(self.weights)))[self.cuts]
        # Of equally violated pairs, that with the fewest cuts is the strongest.
        nudged = places + self.cuts * (_TIE_BREAK / len(self.weights))
        nearest = np.empty(len(places), dtype=np.intp)
        step = max(1, _CELLS_PER_STEP // places.size)
        for start in range(0, len(places), step):
            if time.perf_counter() > deadline:
                return np.empty((0, 2), dtype=np.intp), np.empty(0)
            distances = cdist(nudged[start : start + step], nudged, "cityblock")
            distances[self.labels[start : start + step, None] == self.labels] = np.inf
            nearest[start : start + step] = distances.argmin(axis=1)
        rows = np.arange(len(places))
        is_new = (nearest[nearest] != rows) | (rows < nearest)
        pairs = np.column_stack((rows, nearest))[is_new]
        return pairs, np.abs(places - places[nearest]).sum(axis=1)[is_new]

    def add(self, pairs: NDArray[np.intp]) -> bool:
        """Add a constraint for as many of the pairs as there is room for. Returns whether it added any."""
        a, b = self.cuts[pairs[:, 0]], self.cuts[pairs[:, 1]]
        sizes = np.abs(a - b).sum(axis=1)
        order = np.argsort(sizes, kind="stable")
        order = order[np.cumsum(sizes[order]) <= _MOST_NONZEROS - len(self.entry_cuts)]
        if not (count := len(order)):
            return False
        sizes, firsts, lengths = sizes[order], np.minimum(a, b)[order].ravel(), np.abs(a - b)[order].ravel()
        cuts = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        rows = np.repeat(self.highs.getNumRow() + np.arange(count), sizes)
        self.entry_rows, self.entry_cuts = np.append(self.entry_rows, rows), np.append(self.entry_cuts, cuts)
        starts = (np.cumsum(sizes) - sizes).astype(np.int32)
        lower, upper = np.ones(count), np.full(count, np.inf)
        self.highs.addRows(count, lower, upper, len(cuts), starts, cuts.astype(np.int32), np.ones(len(cuts)))
        return True

    def solve(self, deadline: float) -> bool:
        import highspy

        seconds = max(0.0, deadline - time.perf_counter())
        self.highs.setOptionValue("time_limit", self.highs.getRunTime() + seconds)  # it counts all rounds
        self.highs.run()
        if self.highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return False
        self.weights = np.maximum(self.highs.getSolution().col_value, 0)
        return True

    def proven_value(self) -> float:
        """The dual solution's value, scaled to be feasible: it holds whatever the LP solver's tolerances."""
        duals = np.maximum(self.highs.getSolution().row_dual, 0)
        loads = np.bincount(self.entry_cuts, weights=duals[self.entry_rows])
        return float(duals.sum() / loads.max(initial=1))
