"""Checks a certificate against the data. It searches for nothing, and shares no code with any solver.

A lemma says: no tree of at most `size` cuts and `depth` levels gets all of these rows right. Take such a
tree with the fewest cuts. Its root parts the rows, and shares the other cuts between the two sides. The lemma
holds if, for every cut and every share, one side has too many classes for its share, or holds an earlier
lemma for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.certificate.read import Certificate, read
from mintree.data.dataset import Dataset
from mintree.errors import CheckError

CELLS_AT_ONCE = 2**22  # bounds the memory of one batch of lemmas


@dataclass(frozen=True)
class Claim:
    """What a certificate proves about the perfect trees within `max_size` and `max_depth`."""

    objective: str
    max_size: int | None
    max_depth: int | None
    lower_bound: int | None  # None: there is no such tree
    tie_bound: int  # for the objective depth: at depth `lower_bound`, no tree has fewer cuts
    size: int | None  # of the certificate's tree
    depth: int | None
    lemmas: int

    @property
    def status(self) -> str:
        if self.size is None:
            return "infeasible" if self.lower_bound is None else "unknown"
        if self.objective == "size":
            return "optimal" if self.lower_bound == self.size else "feasible"
        return "optimal" if (self.lower_bound, self.tie_bound) == (self.depth, self.size) else "feasible"


def verify(content: bytes, data: Dataset) -> Claim:
    """Raises CheckError at the first step that fails, and InputError if `content` is no certificate."""
    certificate = read(content)
    header = certificate.header
    if header["features"] != [feature.column for feature in data.features]:
        raise CheckError("the certificate is about other columns than the data has")
    if max(header["rows"], default=0) >= len(data):
        raise CheckError(
            f"the certificate names row {max(header['rows'])}, but the data has {len(data)} rows"
        )
    if len(header["rows"]) > len(data):
        raise CheckError("the certificate lists more rows than the data has")
    size, depth = (None, None) if header["tree"] is None else _check_tree(header["tree"], data)
    for name, value in (("max_size", size), ("max_depth", depth)):
        if value is not None and header[name] is not None and value > header[name]:
            raise CheckError(f"the tree exceeds {name} {header[name]}")
    budgets = _Lemmas(certificate, data).check()
    stated = ("objective", "max_size", "max_depth", "lower_bound", "tie_bound", "lemmas")
    header["tie_bound"] *= header["objective"] == "depth"  # for the size, it is no claim
    claim = Claim(size=size, depth=depth, **{name: header[name] for name in stated})
    _check_bounds(claim, budgets, data)
    return claim


def _check_tree(nodes: list[list[Any]], data: Dataset) -> tuple[int, int]:
    """The size and depth of a tree that gets every row right."""
    waiting, deepest = [(np.arange(len(data)), 0)], 0
    for node in nodes:
        if not waiting or (len(node) == 2 and node[0] >= len(data.features)):
            raise CheckError("the tree is malformed")
        rows, depth = waiting.pop()
        deepest = max(deepest, depth)
        if len(node) == 2:
            goes_left = data.values[rows, node[0]] <= node[1]
            waiting += [(rows[~goes_left], depth + 1), (rows[goes_left], depth + 1)]
        else:
            label = data.classes.index(node[0]) if node[0] in data.classes else -1
            if len(wrong := rows[data.labels[rows] != label]):
                raise CheckError(f"the tree misclassifies {data.name_rows(wrong)}")
    if waiting:
        raise CheckError("the tree is malformed")
    return len(nodes) // 2, deepest


def _check_bounds(claim: Claim, budgets: set[tuple[int, int]], data: Dataset) -> None:
    """Each budget that the claim rules out must lie within a lemma's, or fail by counting alone."""
    distinct = len(np.unique(data.values + 0.0, axis=0))  # adding 0 turns -0 into 0
    if len(np.unique(np.column_stack([data.values + 0.0, data.labels]), axis=0)) > distinct:
        return  # equal rows differ in class, so there is no perfect tree at all
    useful = distinct - 1  # more cuts than this would leave a leaf empty
    size = useful if claim.max_size is None else min(useful, claim.max_size)
    depth = useful if claim.max_depth is None else min(useful, claim.max_depth)
    if claim.lower_bound is None:
        ruled_out = [(size, depth)]
    elif claim.objective == "size":
        ruled_out = [(min(size, claim.lower_bound - 1), depth)]
    else:
        ruled_out = [(size, min(depth, claim.lower_bound - 1))]
        ruled_out += [(min(size, claim.tie_bound - 1), min(depth, claim.lower_bound))]
    for size, depth in (_tightest(*budget) for budget in ruled_out if min(budget) >= 0):
        if size + 1 >= len(np.unique(data.labels)) and not any(s >= size and d >= depth for s, d in budgets):
            raise CheckError(f"no lemma rules out the trees of size {size} and depth {depth}")


def _full_size(depth: int) -> int:
    return 2 ** min(depth, 32) - 1  # more levels have room for any size that a lemma or a table can have


def _tightest(size: int, depth: int) -> tuple[int, int]:
    """The least numbers that allow the same trees."""
    return min(size, _full_size(depth)), min(size, depth)


class _Lemmas:
    """A row set lies on one side of a cut exactly if its box does, so each lemma is reduced to its box.

    Each column appears twice, the second time with its order reversed. A box is then its lowest rank in each.
    """

    def __init__(self, certificate: Certificate, data: Dataset) -> None:
        _, self.sizes, self.depths, self.counts, self.hints, self.members = certificate
        rows = np.array(certificate.header["rows"], dtype=np.intp)
        self.top, self.table_rows = len(rows), len(data)
        up = np.array([np.searchsorted(np.sort(column), column) for column in data.values[rows].T])
        up = up.reshape(len(data.features), len(rows)).T
        self.ranks = np.hstack([up, self.top - 1 - up]).astype(np.min_scalar_type(self.top))
        self.classes = [np.flatnonzero(data.labels[rows] == label) for label in np.unique(data.labels[rows])]
        self.boxes = np.zeros((len(self.sizes), self.ranks.shape[1]), dtype=self.ranks.dtype)
        self.starts = np.concatenate([[0], np.cumsum(self.counts, dtype=np.int64)])

    def check(self) -> set[tuple[int, int]]:
        """The budgets of the lemmas, all of which hold."""
        if len(self.sizes) and (len(self.classes) < 2 or not self.ranks.size):
            raise CheckError("lemma 0 fails: its rows are of one class, or have no columns")
        return {self._check_batch(first, last) for first, last in self._batches()}

    def _batches(self) -> Iterator[tuple[int, int]]:
        """Runs of lemmas with one budget, which can be checked together."""
        changes = np.flatnonzero((np.diff(self.sizes) != 0) | (np.diff(self.depths) != 0)) + 1
        step = max(1, CELLS_AT_ONCE // (1 + self.top * self.ranks.shape[1] // 4))
        for first, end in zip([0, *changes], [*changes, len(self.sizes)], strict=True):
            yield from ((start, min(start + step, end)) for start in range(first, end, step))

    def _check_batch(self, first: int, last: int) -> tuple[int, int]:
        def require(holds: Any, failure: str, lemmas: NDArray[np.intp] | None = None) -> None:
            if not np.all(holds):
                at = int(np.argmin(holds))
                failed = first + (at if lemmas is None else int(lemmas[at]))
                if failed > first:
                    self._check_batch(first, failed)  # an earlier lemma may fail a later test
                raise CheckError(f"lemma {failed} fails: {failure}")

        size, depth = int(self.sizes[first]), int(self.depths[first])
        require(0 < depth <= size <= _full_size(depth), f"{size} cuts in {depth} levels are no budget")
        hints = self.hints[self.starts[first] : self.starts[last]]
        owners = np.repeat(np.arange(last - first), self.counts[first:last])
        require((hints >= 0) & (hints < first + owners), "a hint is not an earlier lemma", owners)
        outside = self.members[hints] & ~self.members[first + owners]
        require(~outside.any(axis=1), "it lacks a row of one of its hints", owners)

        # class_starts[n] is the rank at which a prefix has met n + 1 classes, or `top` if it never does.
        held = np.unpackbits(self.members[first:last], axis=1, count=self.top, bitorder="little")
        class_starts = np.sort([self._class_box(held, rows) for rows in self.classes], axis=0)
        require(class_starts[1, :, 0] < self.top, "its rows are of one class")
        box = self.boxes[first:last] = class_starts[0]

        def sides(cuts: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
            """Per direction, the last rest and the first prefix that need more than `cuts`."""
            least_size, least_depth = _tightest(cuts, depth - 1)
            serves = (self.sizes[hints] >= least_size) & (self.depths[hints] >= least_depth)
            reach = _fold(np.maximum, self.boxes[hints[serves]], owners[serves], box).astype(np.int64)
            prefix_end = self._mirror(reach)
            if least_size + 1 < len(class_starts):
                prefix_end = np.minimum(prefix_end, class_starts[least_size + 1])
            return self._mirror(prefix_end), prefix_end

        # With both directions of each column, the prefix may be taken to have the smaller share. A share
        # that leaves the rest more cuts than its depth has room for allows no further tree.
        shares = range(max(0, size - 1 - _full_size(depth - 1)), (size - 1) // 2 + 1)
        require(len(shares) <= self.table_rows, f"{size} cuts are more than the table could need")
        for small in shares:
            closed = sides(small)[1] <= sides(size - 1 - small)[0]
            require(
                closed.all(axis=1), f"a cut with {small} and {size - 1 - small} cuts below it is not refuted"
            )
        return size, depth

    def _mirror(self, ranks: NDArray[np.int64]) -> NDArray[np.int64]:
        """The same places, as ranks in the opposite directions."""
        return self.top - 1 - np.roll(ranks, ranks.shape[1] // 2, axis=1)

    def _class_box(self, held: NDArray[np.uint8], rows: NDArray[np.intp]) -> NDArray[Any]:
        lemmas, places = np.nonzero(held[:, rows])
        empty = np.full((len(held), self.ranks.shape[1]), self.top, dtype=self.ranks.dtype)
        return _fold(np.minimum, self.ranks[rows[places]], lemmas, empty)


def _fold(
    operation: np.ufunc, values: NDArray[Any], owners: NDArray[np.intp], initial: NDArray[Any]
) -> NDArray[Any]:
    """For each row of `initial`, `operation` over it and the values that it owns. `owners` is sorted."""
    folded = initial.copy()
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    if len(starts):
        folded[owners[starts]] = operation(initial[owners[starts]], operation.reduceat(values, starts))
    return folded
