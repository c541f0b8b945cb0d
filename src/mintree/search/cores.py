"""Wraps the kernel `cores`: the core-guided search for perfect trees, a slice of work at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.problem.lemmas import Batch, Lemmas
from mintree.search.native import kernel
from mintree.search.part import Part, distinct_rows
from mintree.search.working_set import WorkingSet
from mintree.tree.rank_tree import RankTree

if TYPE_CHECKING:
    from mintree.search.native._cores import Proof, Prover, TrimmedProof

MOST_ROWS = 1023  # that the kernel holds in bitsets of fixed width
FIRST_WORKING_ROWS = 32  # few, so that most rows of the working set are counterexamples


class Refutation(NamedTuple):
    lemmas: Callable[[], Lemmas] | None = None  # with the switch log_lemmas


class CoreSearch:
    """Decides budgets; on a tall table, with a working set of rows."""

    def __init__(
        self, table: RankedTable, switches: Mapping[str, bool], threads: int, memory_bytes: int
    ) -> None:
        self._settings = (dict(switches), threads, memory_bytes)
        self._logs_lemmas = switches["log_lemmas"]
        self._past_counters: Counter[str] = Counter(working_set=0)  # of earlier working sets
        self._past_work = 0
        self.whole = Part(table, distinct_rows(table))
        self.last_tree: list[tuple[int, int]] | None = None  # that `decide` found, in the ranks of `whole`
        self._working = None
        if switches["working_set"] and len(self.whole) > MOST_ROWS:
            self._working = WorkingSet(table, FIRST_WORKING_ROWS, growth=lambda rows: max(8, rows // 6))
        self._open(self._working.part if self._working else self.whole)

    @property
    def whole_prover(self) -> "Prover | None":
        """The kernel's search on `whole`, if it is quick enough for local search to ask."""
        return self._prover if len(self.whole) <= MOST_ROWS else None

    @property
    def work(self) -> int:
        return self._past_work + self._prover.work

    @property
    def others_are_idle(self) -> bool:
        """Whether there are further threads, and they have nothing to do until the next `decide`."""
        return self._prover.others_are_idle

    @property
    def counters(self) -> dict[str, int]:
        """Reading them stops all threads, until the next `decide`."""
        total = self._past_counters.copy()
        total.update(self._prover.counters)
        return dict(total)

    def note_best_size(self, size: int) -> None:
        """Guides the switch `groups`. The size of the whole table's tree says little about a working set."""
        if not self._working:
            self._prover.note_best_size(size)

    def decide(
        self, size: int, depth: int, work: int, seconds: float, most_side: int | None = None
    ) -> RankTree | Refutation | None:
        """A perfect tree within the budget, a proof that there is none, or None if it needs more calls.

        `most_side` limits the cuts on either side of the root. No certificate can speak of such a budget.
        """
        prover, part = self._prover, self._part
        nodes, refuted = prover.decide(size, depth, work, seconds, size if most_side is None else most_side)
        if refuted and not (self._logs_lemmas and most_side is None):
            return Refutation()
        if refuted:
            return Refutation(partial(_lemmas, prover.proof(size, depth), part.rows[prover.row_order]))
        if nodes is None:
            return None
        tree = part.restore(nodes)
        if not self._working:
            self.last_tree = nodes
            return tree
        if not (added := self._working.add_counterexamples(tree)):
            return tree
        self._past_counters.update(prover.counters, working_set=added)
        self._past_work += prover.work + len(self.whole) // 8  # checking 8 rows is a unit of work
        self._open(self._working.part)
        return None

    def _open(self, part: Part) -> None:
        self._part = part
        self._prover = kernel("cores").prover(part.ranks, part.labels, *self._settings)


def _lemmas(proof: "Proof", rows: NDArray[np.intp]) -> Lemmas:
    trimmed = proof.trim()
    return Lemmas(rows, trimmed.lemmas, trimmed.slots, _batches(trimmed))


def _batches(proof: "TrimmedProof") -> Iterator[Batch]:
    while True:
        size, depth, *numbers = proof.next_batch()
        slots, rows, hints = (np.frombuffer(each, np.uint32) for each in numbers)
        if not len(slots):
            return
        yield Batch(size, depth, slots, rows.reshape(-1, len(slots)), hints.reshape(-1, len(slots)))
