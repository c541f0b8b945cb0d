"""The core-guided search for perfect trees, a slice of work at a time. See docs/cores.md."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.search.native import kernel
from mintree.search.part import Part, distinct_rows
from mintree.tree.rank_tree import LEAF, RankTree

MOST_ROWS = 1023  # that the kernel holds in bitsets of fixed width
FIRST_WORKING_ROWS = 32


class Lemmas(NamedTuple):
    """Cores with their budgets and hints, the last of which refutes a budget for the whole table."""

    rows: NDArray[np.intp]  # the table's row behind each bit of `members`
    members: NDArray[np.uint8]  # a bitset for each lemma
    sizes: NDArray[np.int32]
    depths: NDArray[np.int32]
    hint_counts: NDArray[np.int32]
    hints: NDArray[np.int32]


class Refutation(NamedTuple):
    lemmas: Callable[[], Lemmas]  # needs the switch log_lemmas


class CoreSearch:
    """Decides budgets. On a tall table it works on some rows, and adds those that their tree gets wrong.

    That is sound because a core among some rows is a core of the table, and a tree counts only once it is
    right on every row.
    """

    def __init__(
        self, table: RankedTable, switches: Mapping[str, bool], threads: int, memory_bytes: int
    ) -> None:
        self._table = table
        self._settings = (dict(switches), threads, memory_bytes)
        self._retired: Counter[str] = Counter(working_set=0)
        self._retired_work = 0
        self._random = default_rng(0)
        self.whole = Part(table, distinct_rows(table))
        self._is_tall = switches["working_set"] and len(self.whole) > MOST_ROWS
        self._open(Part(table, self._first_rows()) if self._is_tall else self.whole)

    @property
    def whole_prover(self) -> Any:
        """The kernel's search on `whole`, if it is quick enough for local search to ask."""
        return self._prover if len(self.whole) <= MOST_ROWS else None

    @property
    def work(self) -> int:
        return self._retired_work + self._prover.work

    @property
    def others_are_idle(self) -> bool:
        """Whether there are further threads, and they have nothing to do until the next `decide`."""
        return self._prover.others_are_idle

    @property
    def counters(self) -> dict[str, int]:
        """Reading them stops all threads, until the next `decide`."""
        total = self._retired.copy()
        total.update(self._prover.counters)
        return dict(total)

    def decide(self, size: int, depth: int, work: int, seconds: float) -> RankTree | Refutation | None:
        """A perfect tree within the budget, a proof that there is none, or None if it needs more calls."""
        prover, part = self._prover, self._part
        nodes, refuted = prover.decide(size, depth, work, seconds)
        if refuted:
            return Refutation(lambda: _lemmas(prover, part, size, depth))
        if nodes is None:
            return None
        tree = part.restore(nodes)
        if not self._is_tall or not len(wrong := _wrong_rows(tree, self._table, self.whole.rows)):
            return tree
        # Growing by a share keeps the number of restarts logarithmic.
        more = self._random.permutation(wrong)[: max(8, len(part) // 6)]
        self._retired.update(prover.counters, working_set=len(more))
        self._retired_work += prover.work + len(self.whole) // 8
        self._open(Part(self._table, np.concatenate([part.rows, more])))
        return None

    def _open(self, part: Part) -> None:
        self._part = part
        self._prover = kernel("cores").prover(part.ranks, part.labels, *self._settings)

    def _first_rows(self) -> NDArray[np.intp]:
        one_of_each_class = np.unique(self.whole.labels, return_index=True)[1]
        sample = self._random.choice(len(self.whole), min(len(self.whole), FIRST_WORKING_ROWS), replace=False)
        return self.whole.rows[np.union1d(one_of_each_class, sample)]


def _wrong_rows(tree: RankTree, table: RankedTable, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    wrong, waiting = [], [rows]
    for column, value in tree.nodes:
        here = waiting.pop()
        if column == LEAF:
            wrong.append(here[table.labels[here] != value])
        else:
            goes_left = table.ranks[here, column] <= value
            waiting += [here[~goes_left], here[goes_left]]
    return np.concatenate(wrong)


def _lemmas(prover: Any, part: Part, size: int, depth: int) -> Lemmas:
    *numbers, words = prover.proof(size, depth)
    members = np.frombuffer(words, np.uint8).reshape(-1, -(-len(part) // 64) * 8)[:, : -(-len(part) // 8)]
    return Lemmas(part.rows[prover.row_order], members, *(np.frombuffer(each, np.int32) for each in numbers))
