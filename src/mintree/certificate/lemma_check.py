"""Checks the lemmas of a certificate.

A lemma lists rows and hints, which are earlier lemmas. It says that no tree of at most `size` cuts and
`depth` levels classifies its own rows and those of its hints correctly. Suppose that one does, and take the
smallest. Its root splits the rows in two, and each side gets a share of the other cuts. A side is refuted if
it has too many classes for its share, or contains the rows of a hint whose budget covers that share. The
lemma holds if one side is refuted for every root and every share.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.certificate.read import Certificate
from mintree.data.dataset import Dataset
from mintree.errors import CheckError, InputError
from mintree.problem.lemmas import Batch

CELLS_AT_ONCE = 2**20
MAX_SLOT_BYTES = 2**34


def tight_form(size: int, depth: int) -> tuple[int, int]:
    """The least size and depth that allow the same trees as these."""
    return min(size, _full_size(depth)), min(size, depth)


def _full_size(depth: int) -> int:
    """The cuts of a complete tree."""
    return 2 ** min(depth, 32) - 1  # more levels have room for any size that a lemma or a table can have


class LemmaCheck:
    """A row set lies on one side of a cut exactly if its box does, so each lemma is reduced to its box.

    Each column appears twice, the second time with its order reversed. A box is then its lowest rank in each.
    """

    def __init__(self, certificate: Certificate, data: Dataset) -> None:
        self.batches, slots = certificate.batches, certificate.header["slots"]
        rows = np.array(certificate.header["rows"], dtype=np.intp)
        self.no_rank = len(rows)  # above every real rank
        self.table_rows, self.labels, self.checked = len(data), data.labels[rows], 0
        rising = np.array([np.searchsorted(np.sort(column), column) for column in data.values[rows].T])
        rising = rising.reshape(len(data.features), len(rows)).T
        # A last row and a last box stand for "none": they change no least rank, and no highest box.
        both_ways = np.hstack([rising, self.no_rank - 1 - rising])
        ranks = np.pad(both_ways, [(0, 1), (0, 0)], constant_values=self.no_rank)
        self.ranks, self.no_slot = ranks.astype(np.min_scalar_type(self.no_rank), order="C"), slots
        if (needed := slots * (8 + self.ranks.shape[1] * self.ranks.itemsize)) > MAX_SLOT_BYTES:
            raise InputError(f"the certificate's slots take {needed} bytes; the limit is {MAX_SLOT_BYTES}")
        self.boxes = np.zeros((slots + 1, self.ranks.shape[1]), self.ranks.dtype)
        self.sizes, self.depths = np.zeros((2, slots), np.uint32)  # 0 in an empty slot

    def budgets(self) -> set[tuple[int, int]]:
        """Check every lemma, and return their budgets."""
        budgets = set()
        for batch in self.batches:
            for piece in self._pieces(batch):
                self.boxes[piece.slots] = self._checked_boxes(piece)
                self.sizes[piece.slots], self.depths[piece.slots] = piece.size, piece.depth
                self.checked += len(piece.slots)
            budgets.add((batch.size, batch.depth))
        return budgets

    def _pieces(self, batch: Batch) -> Iterator[Batch]:
        boxes = len(batch.rows) + len(batch.hints) + batch.size  # in memory at once, for each lemma
        step = max(1, CELLS_AT_ONCE // (1 + boxes * self.ranks.shape[1]))
        return (_part(batch, slice(at, at + step)) for at in range(0, len(batch.slots), step))

    def _checked_boxes(self, batch: Batch) -> NDArray[Any]:
        def require(holds: Any, failure: str) -> None:
            if not np.all(holds):
                at = int(np.argmin(np.reshape(holds, (len(np.atleast_1d(holds)), -1)).all(axis=1)))
                if at:
                    self._checked_boxes(_part(batch, slice(at)))  # an earlier lemma may fail a later test
                raise CheckError(f"lemma {self.checked + at} fails: {failure}")

        size, depth, _, rows, hints = batch
        require(0 < depth <= size <= _full_size(depth), f"{size} cuts in {depth} levels are no budget")
        hint_sizes, hint_depths = self.sizes.take(hints), self.depths.take(hints)
        require(hint_sizes.all(axis=0), "a hint is not an earlier lemma")
        labels = self.labels.take(rows)
        require((labels != labels[:1]).any(axis=0), "its rows are of one class")
        class_starts, hint_boxes = self._class_starts(rows, labels), self.boxes.take(hints, axis=0)
        box: NDArray[Any] = np.minimum(class_starts[0], hint_boxes.min(axis=0, initial=self.no_rank))

        # With both directions of each column, the prefix may be taken to have the smaller share. A share
        # that leaves the suffix more cuts than its depth has room for allows no further tree.
        shares = range(max(0, size - 1 - _full_size(depth - 1)), (size - 1) // 2 + 1)
        require(len(shares) <= self.table_rows, f"{size} cuts are more than the table could need")

        # For each share and direction: the highest rank at which a refuted suffix begins, or else the lowest
        # rank. A side that is refuted for a share is refuted for smaller ones, so each hint is used once.
        refuted_from, start, unused = {}, box, np.ones(hints.shape, bool)
        for cuts in range(size - 1 - shares.start, shares.start - 1, -1):
            least_size, least_depth = tight_form(cuts, depth - 1)
            covers = unused & (hint_sizes >= least_size) & (hint_depths >= least_depth)
            if (some := covers.any(axis=1)).any():
                unused ^= covers
                covering = np.where(covers[some], hints[some], self.no_slot)
                start = np.maximum(start, self.boxes.take(covering, axis=0).max(axis=0))
            if least_size + 1 < len(class_starts):
                too_many_classes = np.minimum(class_starts[least_size + 1], self.no_rank - 1)
                start = np.maximum(start, self._mirror(too_many_classes))
            refuted_from[cuts] = start

        for small in shares:
            is_refuted = self._mirror(refuted_from[small]) <= refuted_from[size - 1 - small]
            require(is_refuted, f"a cut with {small} and {size - 1 - small} cuts below it is not refuted")
        return box

    def _class_starts(self, rows: NDArray[Any], labels: NDArray[Any]) -> Any:
        """Entry n is the rank at which a prefix has met n + 1 classes, or `no_rank` if it never does."""
        starts = [
            self.ranks.take(np.where(labels == label, rows, self.no_rank), axis=0).min(axis=0)
            for label in np.flatnonzero(np.bincount(labels.ravel()))
        ]
        return [np.minimum(*starts), np.maximum(*starts)] if len(starts) == 2 else np.sort(starts, axis=0)

    def _mirror(self, ranks: NDArray[Any]) -> NDArray[Any]:
        """The same places, as ranks in the opposite directions."""
        return self.no_rank - 1 - np.roll(ranks, ranks.shape[1] // 2, axis=1)


def _part(batch: Batch, lemmas: slice) -> Batch:
    return batch._replace(slots=batch.slots[lemmas], rows=batch.rows[:, lemmas], hints=batch.hints[:, lemmas])
