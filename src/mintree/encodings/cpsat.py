"""The slot model for CP-SAT: each row is routed from the root to a slot, whose class must be its own."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model

from mintree.encodings.base import WritableEncoding
from mintree.encodings.cut_choice import CutChoice
from mintree.encodings.cuts import Cuts
from mintree.encodings.formula import FALSE, TRUE, Formula, Literals
from mintree.encodings.slots import assemble, slots_for, vertices_for
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankModel

_BYTES_PER_CLAUSE = 400  # in the model and CP-SAT's copy together


class _CpFormula(Formula):
    """Keeps at-most-one constraints as groups of literals, since CP-SAT takes them natively."""

    def __init__(self) -> None:
        super().__init__()
        self.groups: list[list[int]] = []

    def at_most_one(self, literals: Literals) -> None:
        self.groups += literals.reshape(-1, literals.shape[-1]).tolist()


class CpEncoding(WritableEncoding):
    """The base of the CP-SAT models: vertices with cuts, in slots. See slots.py for those, and for `roots`.

    A subclass completes the formula, and then translates it into `model`.
    """

    model: cp_model.CpModel

    def __init__(self, cuts: Cuts, budget: Budget, roots: int = 0) -> None:
        super().__init__(cuts, budget)
        self._formula = formula = _CpFormula()
        self._roots, size = roots, budget.size
        self._first = 0 if roots else 1  # the first vertex that sits in a slot
        self._choice = CutChoice(formula, cuts, np.full(size, TRUE, dtype=np.int32))
        slots = roots + 2 * size
        self._label = formula.variables(slots, len(cuts.classes))  # the slot is a leaf of this class
        self._in_slot = np.full((size, slots), FALSE, dtype=np.int32)  # the vertex is in the slot
        self._place_vertices()
        self._vertices, self._slots = np.nonzero(self._in_slot != FALSE)
        self._placements = self._in_slot[self._vertices, self._slots, None]

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        size = budget.size
        per_row = 2 * len(cuts.firsts) + size + 2 * len(cuts.classes) + 10
        return size * (cuts.rows * per_row + 6 * len(cuts) + size * budget.depth_limit) * _BYTES_PER_CLAUSE

    def decode(self, solution: list[int]) -> RankModel:
        values = self._formula.values(np.flatnonzero(solution) + 1)
        placements = {slot: vertex for vertex, slot in np.argwhere(values[self._in_slot]).tolist()}
        labels = dict(enumerate(values[self._label].argmax(axis=1).tolist()))
        return assemble(self.cuts, self._choice.decode(values).tolist(), placements, labels, self._roots)

    def dimensions(self) -> tuple[int, int]:
        return len(self.model.proto.variables), len(self.model.proto.constraints)

    def write(self, path: Path) -> None:
        path.write_text(str(self.model.proto), encoding="ascii")

    def _place_vertices(self) -> None:
        formula, in_slot = self._formula, self._in_slot
        for vertex in range(self._first, self.budget.size):
            slots = slots_for(vertex, self._roots)
            in_slot[vertex, slots] = formula.variables(len(slots))
            formula.exactly_one(in_slot[vertex, slots])
            if vertex > self._first:  # breadth-first order: the previous vertex has an earlier slot
                for slot in slots:
                    formula.add(-in_slot[vertex, slot], any_of=in_slot[vertex - 1, :slot])

    def _route_rows(self) -> Literals:
        """Return a literal for each slot and row, which says that the row reaches the slot."""
        formula, rows = self._formula, self.cuts.rows
        goes_right, at_root = self._choice.route_rows(), np.full(rows, TRUE, dtype=np.int32)
        in_slots = formula.variables(self.budget.size - self._first, rows)
        at_vertex = np.vstack([np.tile(at_root, (self._first, 1)), in_slots])
        below = formula.conjunction(at_vertex[:, None], np.stack([-goes_right, goes_right], axis=1))
        at_slot = np.vstack([np.tile(at_root, (self._roots, 1)), below.reshape(-1, rows)])
        formula.equate_or(at_vertex[self._vertices], at_slot[self._slots], given=self._placements)
        return at_slot

    def _forbid_useless_leaves(self, at_slot: Literals, label: int) -> None:
        """A leaf that is right on no row, or has its sibling's class, could be replaced by that sibling."""
        is_leaf = self._label[self._roots :, label]
        self._formula.add(-is_leaf, any_of=at_slot[self._roots :, self.cuts.labels == label])
        self._formula.add(-is_leaf[::2], -is_leaf[1::2])

    def _translate(self) -> cp_model.CpModel:
        model = cp_model.CpModel()
        variables, constraints = model.proto.variables, model.proto.constraints
        for _ in range(self._formula.variable_count):
            variables.add().domain.extend((0, 1))
        for clause in self._formula:
            constraints.add().bool_or.literals.extend(_from_zero(clause))
        for group in self._formula.groups:
            constraints.add().at_most_one.literals.extend(_from_zero(group))
        return model

    def _require_sum(
        self, literals: Literals, weights: NDArray, low: int, high: int, given: Sequence[int] = ()
    ) -> None:
        """If all of `given` hold, the total weight of the true `literals` lies from `low` to `high`."""
        constraint = self.model.proto.constraints.add()
        constraint.enforcement_literal.extend(_from_zero(given))
        constraint.linear.vars.extend(_from_zero(literals.tolist()))
        constraint.linear.coeffs.extend(weights.tolist())
        constraint.linear.domain.extend((low, high))


class SlotModel(CpEncoding):
    """A single tree with exactly the budget's size."""

    def __init__(self, cuts: Cuts, budget: Budget, min_leaf: int = 1) -> None:
        super().__init__(cuts, budget)
        formula, size = self._formula, budget.size
        for slot in range(2 * size):
            formula.exactly_one(np.append(self._in_slot[vertices_for(slot, size), slot], self._label[slot]))
        if budget.depth_limit < size:
            self._limit_depth()
        self._wrong = np.full(cuts.rows, FALSE, dtype=np.int32)
        may_be_wrong = cuts.weights <= budget.errors
        self._wrong[may_be_wrong] = formula.variables(int(may_be_wrong.sum()))
        self._classify(at_slot := self._route_rows())
        filled = self._mark_filled_slots(at_slot).tolist() if min_leaf > 1 else []
        self.model = self._translate()
        for literal, rows in zip(filled, at_slot, strict=False):
            self._require_sum(rows, cuts.counts, min_leaf, int(cuts.counts.sum()), given=[literal])
        if may_be_wrong.any():
            most = min(budget.errors, int(cuts.weights.sum()))
            self._require_sum(self._wrong[may_be_wrong], cuts.weights[may_be_wrong], 0, most)

    def minimise_errors(self) -> None:
        counted, objective = self._wrong != FALSE, self.model.proto.objective
        objective.vars.extend(_from_zero(self._wrong[counted].tolist()))
        objective.coeffs.extend(self.cuts.weights[counted].tolist())

    def _limit_depth(self) -> None:
        level = self._formula.variables(self.budget.size, self.budget.depth_limit + 1)
        self._formula.add(level[0, 0])
        self._formula.add(-self._placements, -level[self._slots // 2, :-1], level[self._vertices, 1:])
        self._formula.add(-level[:, -1])

    def _classify(self, at_slot: Literals) -> None:
        for label, is_leaf in enumerate(self._label.T):
            own = self.cuts.labels == label
            self._formula.add(-at_slot[:, ~own], -is_leaf[:, None], self._wrong[~own])
            if self.budget.is_minimal:
                self._forbid_useless_leaves(at_slot, label)

    def _mark_filled_slots(self, at_slot: Literals) -> Literals:
        """Return a literal for each slot that is true if a row reaches it. It then needs `min_leaf` rows.

        An empty slot is allowed, since its parent is dropped from the tree. So a smaller tree can still be
        padded to this size, by repeating the cut above a leaf.
        """
        filled = self._formula.variables(len(at_slot))
        self._formula.add(-at_slot, filled[:, None])
        return filled


def _from_zero(literals: Sequence[int]) -> list[int]:
    """CP-SAT counts variables from 0, and negates i as -i - 1."""
    return [literal - 1 if literal > 0 else literal for literal in literals]
