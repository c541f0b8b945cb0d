"""A lower bound on the errors of every tree of k cuts, from close pairs of rows of different classes.

Give each pair a weight, so that no row's pairs outweigh the row. A tree gets a row of every pair wrong,
unless one of its cuts parts the pair, and no cut parts more than the worst threshold does. A cut beside a
leaf helps only the pairs whose row on that side has the leaf's class, and over half of all cuts are such.

The best weights solve a linear program, which mirror ascent approaches. Any weights give a true bound.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.search.costs import CostTable

_NEIGHBOURS = 8  # of each row; fewer if the pairs times the columns would exceed the next number
_MOST_ENTRIES = 2**20
_BYTES_A_CELL = 500
_BLOCK_ROWS, _CHUNK_ROWS = 4096, 128  # a row's neighbours come from its block, for a chunk of rows in a turn
_CLASS_GROUPS = 4  # further classes share a group, which only overstates what a cut parts
_TOTAL = 2**40  # of all rows. Whole numbers this small add up exactly as floats
_STEPS, _STEPS_A_TURN = 300, 5
_MOST_WORK_A_TURN = 100_000  # on a large table a turn is one step, so that it keeps the time limit
_HOPELESS_STEPS = 50  # a bound that is not positive by then stays so
_FIRST_RATE, _FIRST_SOFTNESS = 3, 0.1  # of the ascent and of the maximum; both fall with the root of the step
_LEAST_SLOPE = -3  # keeps the first steps from wiping a pair out
_FIRST_DROP, _NEGLIGIBLE = 20, 1e-3  # from this step on, pairs with this share of a row's weight are dropped
_CELLS_A_WORK = 1000  # numbers that numpy handles in a unit of work


class Matching(NamedTuple):
    """Weights in units of the table's."""

    total: Fraction
    parted: Fraction  # the most that one cut parts
    parted_by_leaf: Fraction  # the same, of the pairs that have one class on one side

    def least_errors(self, size: int) -> Fraction:
        without_leaf = _cuts_without_leaf(size)
        return self.total - without_leaf * self.parted - (size - without_leaf) * self.parted_by_leaf


def matchings(
    table: CostTable, size: Callable[[], int], memory_bytes: int
) -> Iterator[tuple[Matching | None, int]]:
    """Ever better matchings for trees of `size()` cuts, or None while it prepares; and each turn's work."""
    if not 0 < table.ranks.size * _BYTES_A_CELL <= memory_bytes:
        return
    table, found = table.take(np.flatnonzero(table.weights)), []
    for pairs, work in _close_pairs(table):
        found.append(pairs.min(axis=0) * len(table) + pairs.max(axis=0))
        yield None, work
    if len(keys := np.unique(np.concatenate(found or [[]]))):
        ascent = _Ascent(table, np.stack(np.divmod(keys, len(table))))
        while ascent.steps < _STEPS:
            cuts, count = size(), min(_STEPS_A_TURN, 1 + _MOST_WORK_A_TURN // ascent.work)
            steps = (ascent.step(cuts) for _ in range(count))
            best = max(steps, key=lambda matching: matching.least_errors(cuts))
            yield best, count * ascent.work
            if ascent.steps >= _HOPELESS_STEPS and best.least_errors(cuts) <= 0:
                return


def _cuts_without_leaf(size: int) -> int:
    """A tree has one more cut above two leaves than it has cuts above none."""
    return max(0, size - 1) // 2


def _close_pairs(table: CostTable) -> Iterator[tuple[NDArray[np.intp], int]]:
    """Each row with its nearest rows of other classes. Distance is the number of rows between two values."""
    rows, columns = table.ranks.shape
    neighbours = min(_NEIGHBOURS, 1 + _MOST_ENTRIES // max(1, table.ranks.size))
    far = np.iinfo(np.int16).max
    places = np.empty((columns, rows), np.int16 if columns < 1000 else np.int32)
    for place, ranks in zip(places, table.ranks.T, strict=True):
        counts = np.bincount(ranks)
        place[:] = ((counts.cumsum() - counts / 2) / rows * max(32, far // columns))[ranks]
    blocks = [np.arange(rows)] if rows else []
    while blocks:
        points = places[:, block := blocks.pop()]
        if len(block) > _BLOCK_ROWS:
            blocks += np.array_split(block[np.argsort(points[points.std(axis=1).argmax()], kind="stable")], 2)
            continue
        labels, count = table.labels[block], min(neighbours, len(block) - 1)
        for start in range(0, len(block), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            distances = sum(np.abs(column[chunk, None] - column) for column in points)
            distances = np.where(labels[chunk, None] == labels, np.iinfo(places.dtype).max, distances)
            nearest = np.argpartition(distances, count, axis=1)[:, :count]
            pairs = np.stack([block[chunk].repeat(count), block[nearest.ravel()]])
            yield (
                pairs[:, np.not_equal(*table.labels[pairs])],
                distances.size * (columns + 10) // _CELLS_A_WORK,
            )


class _Ascent:
    """Each step moves weight away from the pairs that the worst thresholds part."""

    def __init__(self, table: CostTable, pairs: NDArray[np.intp]) -> None:
        self.steps, self._pairs, self._unit = 0, pairs, Fraction(int(table.weights.sum()), _TOTAL)
        self._capacities = table.weights / float(self._unit) * (1 - 1e-9)  # the margin covers rounding
        self._scores = np.log(self._capacities[pairs].min(axis=0) / _NEIGHBOURS)
        self._penalties = np.zeros(len(table))  # of the rows that are full
        # A pair is an interval of thresholds in each column. It counts in the plane of its left row's class,
        # and with more than two classes also in that of its right row's.
        classes, labels = np.unique(table.labels, return_inverse=True)
        self._groups = min(len(classes), _CLASS_GROUPS)
        values = table.ranks.max(axis=0).astype(np.intp) + 1
        first, second = (table.ranks + (values.cumsum() - values))[pairs]
        groups = labels[pairs, None] % self._groups
        planes = [np.where(first < second, groups[0], groups[1])]
        if len(classes) > 2:
            planes.append(self._groups + np.where(first < second, groups[1], groups[0]))
        self._shape = len(planes) * self._groups, int(values.sum())
        self._starts, self._ends = (
            np.hstack([plane * self._shape[1] + end(first, second) for plane in planes])
            for end in (np.minimum, np.maximum)
        )

    @property
    def work(self) -> int:
        return 100 + 20 * (self._starts.size + self._shape[0] * self._shape[1]) // _CELLS_A_WORK

    def step(self, size: int) -> Matching:
        self.steps += 1
        weights = self._fitting_weights()
        cells, each = self._shape[0] * self._shape[1], weights.repeat(self._starts.shape[1])
        changes = np.bincount(self._starts.ravel(), each, cells) - np.bincount(
            self._ends.ravel(), each, cells
        )
        by_class = changes.cumsum().reshape(self._shape)
        parted = by_class[: self._groups].sum(axis=0)
        without_leaf = _cuts_without_leaf(size)
        prices = (size - without_leaf) * self._soft_maximum(by_class)
        prices[: self._groups] += without_leaf * self._soft_maximum(parted)
        before = prices.cumsum() - prices.ravel()
        slopes = 1 - (before.take(self._ends) - before.take(self._starts)).sum(axis=1)
        self._scores += _FIRST_RATE / np.sqrt(self.steps) * np.maximum(slopes, _LEAST_SLOPE)
        keep = weights >= _NEGLIGIBLE * self._capacities[self._pairs].min(axis=0)
        if self.steps >= _FIRST_DROP and 0 < 2 * keep.sum() < len(keep):
            self._pairs, self._scores = self._pairs[:, keep], self._scores[keep]
            self._starts, self._ends = self._starts[keep], self._ends[keep]
        return Matching(*(int(sum_) * self._unit for sum_ in (weights.sum(), parted.max(), by_class.max())))

    def _fitting_weights(self) -> NDArray[np.float64]:
        """Whole numbers that fit the rows. Sinkhorn's scaling comes near, and any excess is cut off."""
        for _ in range(2):
            weights = np.exp(self._scores - self._penalties[self._pairs].sum(axis=0))
            loads = (
                np.bincount(self._pairs.ravel(), np.tile(weights, 2), len(self._capacities))
                / self._capacities
            )
            self._penalties = np.maximum(0, self._penalties + np.log(loads + 1e-12) / 2)
        return np.floor(weights / np.maximum(1, loads[self._pairs].max(axis=0)))

    def _soft_maximum(self, parted: NDArray[np.float64]) -> NDArray[np.float64]:
        """Shares that add up to 1, and are largest where `parted` is."""
        shares = np.exp((parted / max(1, parted.max()) - 1) * np.sqrt(self.steps) / _FIRST_SOFTNESS)
        return shares / shares.sum()
