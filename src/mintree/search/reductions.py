"""The five reduction rules of Staus (2024, section 4).

They keep the sizes and depths that perfect trees can have. They do not keep error counts.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.tree.rank_tree import LEAF, RankTree

# In the order in which they are applied, each with the counter of what it removed.
_COUNTERS = {
    "dimension_reduction": "removed_extreme_cuts",
    "equivalent_cuts": "removed_equivalent_cuts",
    "dimension_merge": "merged_dimensions",
    "remove_duplicates": "removed_duplicates",
    "remove_dimensions": "removed_dimensions",
}
REDUCTION_RULES = tuple(_COUNTERS)


class _Column(NamedTuple):
    ranks: NDArray[np.int32]
    origins: NDArray[np.intp]  # for each cut, the original (column, rank) that parts the rows alike

    def keeping(self, cuts: NDArray[np.bool_]) -> "_Column":
        new_ranks = np.concatenate(([0], np.cumsum(cuts))).astype(np.int32)
        return _Column(new_ranks[self.ranks], self.origins[cuts])

    def highest_left_of_each_cut(self, values: NDArray[np.int32]) -> NDArray[np.int32]:
        highest = np.full(len(self.origins) + 1, np.iinfo(np.int32).min, dtype=np.int32)
        np.maximum.at(highest, self.ranks, values)
        return np.maximum.accumulate(highest)[:-1]


@dataclass(frozen=True)
class Reduced:
    table: RankedTable
    counters: dict[str, int]
    _origins: list[NDArray[np.intp]]

    def restore(self, tree: RankTree) -> RankTree:
        """The tree over the original columns that sends every row the same way."""
        return RankTree.from_preorder(
            (column, value) if column == LEAF else self._origins[column][value]
            for column, value in tree.nodes
        )


def reduce(
    table: RankedTable, rules: Collection[str], check_time: Callable[[], None] = lambda: None
) -> Reduced:
    """Apply those of REDUCTION_RULES that are in `rules`. `check_time` may raise to stop the work."""
    if unknown := set(rules) - set(REDUCTION_RULES):
        raise ValueError(f"unknown reduction rule {min(unknown)!r}")
    work = _Reducer(table, check_time)
    counters = {counter: getattr(work, rule)() for rule, counter in _COUNTERS.items() if rule in rules}
    return Reduced(work.table(), counters, [column.origins for column in work.columns])


class _Reducer:
    """Each rule is the method of its name, and returns how much it removed."""

    def __init__(self, table: RankedTable, check_time: Callable[[], None]) -> None:
        self.labels, self.check_time = table.labels, check_time
        self.random = np.random.default_rng(0)  # only for filters: no result depends on it
        self.columns: list[_Column] = []
        for index, ranks in enumerate(table.ranks.T):
            check_time()
            origins = np.full((ranks.max(), 2), index, dtype=np.intp)
            origins[:, 1] = np.arange(len(origins))
            self.columns.append(_Column(np.ascontiguousarray(ranks), origins))

    def table(self) -> RankedTable:
        ranks = np.empty((len(self.labels), len(self.columns)), dtype=np.int32)
        for index, column in enumerate(self.columns):
            self.check_time()
            ranks[:, index] = column.ranks
        return RankedTable(ranks, self.labels)

    def dimension_reduction(self) -> int:
        """Of the cuts whose left (or right) side holds one class, only the widest is needed."""
        removed = 0
        for index, (ranks, origins) in enumerate(self.columns):
            self.check_time()
            if (count := len(origins)) > 1:
                first = ranks[self.labels != self.labels[ranks.argmin()]].min(initial=count) - 1
                last = ranks[self.labels != self.labels[ranks.argmax()]].max(initial=0)
                cuts = np.arange(count)
                removed += self._keep(index, (first <= cuts) & (cuts <= max(first, last)))
        return removed

    def equivalent_cuts(self) -> int:
        """Of the cuts with one left side, keep the first. Hashes suggest them, and ranks confirm them."""
        if not self.columns:
            return 0
        weights = self.random.integers(2**64, size=len(self.labels), dtype=np.uint64)
        hashes = []
        for column in self.columns:
            self.check_time()
            sums = np.zeros(len(column.origins) + 1, dtype=np.uint64)
            np.add.at(sums, column.ranks, weights)
            hashes.append(sums.cumsum()[:-1])
        owners = np.repeat(np.arange(len(hashes)), [len(part) for part in hashes])
        starts = np.searchsorted(owners, np.arange(len(hashes) + 1))
        firsts = self._first_equal(np.concatenate(hashes))
        before, removed = list(self.columns), 0
        for index, column in enumerate(before):
            twins = firsts[starts[index] : starts[index + 1]]
            keep = np.ones(len(twins), dtype=bool)
            for other in set(owners[twins[twins < starts[index]]].tolist()):
                self.check_time()
                cuts = np.flatnonzero(owners[twins] == other)
                keep[cuts] = ~_are_equivalent(column, cuts, before[other], twins[cuts] - starts[other])
            removed += self._keep(index, keep)
        return removed

    def dimension_merge(self) -> int:
        """Join columns that no pair of rows orders in opposite ways."""
        # A sample of row pairs, as bits, rules out most pairs of columns at once.
        a, b = self.random.integers(len(self.labels), size=(2, 256))
        steps = np.array([column.ranks[a] - column.ranks[b] for column in self.columns]).reshape(-1, len(a))
        rises, falls = (np.packbits(bits, axis=1).view(np.uint64).T.copy() for bits in (steps > 0, steps < 0))
        waiting = np.array([len(column.origins) > 0 for column in self.columns], dtype=bool)
        absorbed = set()
        for index in range(len(self.columns)):
            self.check_time()
            if not waiting[index]:
                continue
            waiting[index] = False
            opposed = (rises & falls[:, [index]] | falls & rises[:, [index]]).any(axis=0)
            for other in np.flatnonzero(waiting & ~opposed).tolist():
                self.check_time()
                if merged := _merge(self.columns[index], self.columns[other]):
                    self.columns[index], waiting[other] = merged, False
                    absorbed.add(other)
        self.columns = [column for index, column in enumerate(self.columns) if index not in absorbed]
        return len(absorbed)

    def remove_duplicates(self) -> int:
        """Keep the first of the rows that are equal in features and class."""
        keys = self.table().groups * (int(self.labels.max()) + 1) + self.labels
        self.check_time()
        kept = np.sort(np.unique(keys, return_index=True)[1])
        self.labels = self.labels[kept]
        self.columns = [_Column(ranks[kept], origins) for ranks, origins in self.columns]
        return len(keys) - len(kept)

    def remove_dimensions(self) -> int:
        """Drop the columns that have no cut."""
        count = len(self.columns)
        self.columns = [column for column in self.columns if len(column.origins)]
        return count - len(self.columns)

    def _keep(self, index: int, cuts: NDArray[np.bool_]) -> int:
        if removed := len(cuts) - int(np.count_nonzero(cuts)):
            self.columns[index] = self.columns[index].keeping(cuts)
        return removed

    def _first_equal(self, hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
        """For each hash, where it first occurs. Sorts in parts, to look at the clock between them."""
        firsts = np.empty(len(hashes), dtype=np.intp)
        parts = len(hashes) // 2**20 + 1
        part_of = (hashes % parts).astype(np.uint16)
        for part in range(parts):
            self.check_time()
            places = np.flatnonzero(part_of == part)
            _, first, inverse = np.unique(hashes[places], return_index=True, return_inverse=True)
            firsts[places] = places[first[inverse]]
        return firsts


def _are_equivalent(a: _Column, cuts_a: NDArray, b: _Column, cuts_b: NDArray) -> NDArray[np.bool_]:
    a_within_b = a.highest_left_of_each_cut(b.ranks)[cuts_a] <= cuts_b
    return a_within_b & (b.highest_left_of_each_cut(a.ranks)[cuts_b] <= cuts_a)


def _merge(a: _Column, b: _Column) -> _Column | None:
    """One column with the cuts of both, if some order of the rows lets neither decrease."""
    order = np.argsort(a.ranks + b.ranks)
    sorted_a, sorted_b = a.ranks[order], b.ranks[order]
    steps_a, steps_b = sorted_a[1:] - sorted_a[:-1], sorted_b[1:] - sorted_b[:-1]
    if min(steps_a.min(), steps_b.min()) < 0:
        return None
    is_cut = steps_a + steps_b > 0
    ranks = np.zeros_like(a.ranks)
    ranks[order[1:]] = np.cumsum(is_cut)
    origins = np.empty((len(is_cut), 2), dtype=np.intp)
    origins[steps_b > 0] = b.origins
    origins[steps_a > 0] = a.origins
    return _Column(ranks, origins[is_cut])
