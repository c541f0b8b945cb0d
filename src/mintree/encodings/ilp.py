"""Two integer programs of our own: a small one for a given shape, and one for all shapes of a size."""

from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pulp

from mintree.encodings.base import WritableEncoding
from mintree.encodings.cuts import Cuts
from mintree.encodings.slots import assemble, slots_for, vertices_for
from mintree.encodings.templates import Template
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankModel

BYTES_PER_TERM = 250  # of a constraint, in PuLP and the back end together

Variables = list[pulp.LpVariable]


class TreeIlp(WritableEncoding):
    """What both programs share: the cuts of the vertices, the classes of the slots, and the errors.

    `_left[i][f]` says that vertex i tests f or a later cut of its chain. These are running sums of the
    usual indicators, so the relaxation is the same, but a row needs only one term per chain.
    """

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        self.problem = pulp.LpProblem("tree")
        self._left = [self._choose_cut(vertex) for vertex in range(budget.size)]
        self._label: dict[int, Variables] = {}
        self._wrong = self._allow_errors()
        self._nearest = [[cut for cut in row if cut < len(cuts)] for row in cuts.nearest[0].tolist()]

    def dimensions(self) -> tuple[int, int]:
        return len(self.problem.variables()), self.problem.numConstraints()

    def write(self, path: Path) -> None:
        self.problem.writeLP(str(path))

    def decode(self) -> RankModel:
        """Read the tree from the values that a back end has left in the variables."""
        tested = [np.flatnonzero(chosen(left))[-1] for left in self._left]
        labels = {slot: int(np.argmax(chosen(classes))) for slot, classes in self._label.items()}
        return assemble(self.cuts, tested, self._placements(), labels, roots=0)

    @abstractmethod
    def _placements(self) -> dict[int, int]:
        """The vertex in each slot that has one."""

    def _choose_cut(self, vertex: int) -> Variables:
        left = binaries(self.problem, f"cut_{vertex}", range(len(self.cuts)))
        self.problem += pulp.lpSum(left[cut] for cut in self.cuts.firsts) == 1
        for cut in self.cuts.links:
            self.problem += left[cut] >= left[cut + 1]
        return left

    def _allow_errors(self) -> Variables | list[int]:
        if not self.budget.errors:
            return [0] * self.cuts.rows
        wrong = binaries(self.problem, "wrong", range(self.cuts.rows))
        self.problem += pulp.lpDot(self.cuts.weights.tolist(), wrong) <= self.budget.errors
        return wrong

    def _choose_label(self, slot: int, taken: Iterable[pulp.LpVariable] = ()) -> None:
        """The slot is a leaf of one class, unless a vertex has taken it."""
        self._label[slot] = binaries(self.problem, f"class_{slot}", range(len(self.cuts.classes)))
        self.problem += pulp.lpSum([*self._label[slot], *taken]) == 1
        if self.budget.is_minimal and slot ^ 1 in self._label:  # sibling leaves differ
            for own, siblings in zip(self._label[slot], self._label[slot ^ 1], strict=True):
                self.problem += own + siblings <= 1

    def _turns(self, row: int) -> list[pulp.LpAffineExpression]:
        """Return an expression for each slot, which is 1 if the cut above it sends the row towards it."""
        return [
            pulp.LpAffineExpression([(left[cut], sign) for cut in self._nearest[row]], constant=constant)
            for left in self._left
            for sign, constant in ((1, 0), (-1, 1))
        ]


class ShapeIlp(TreeIlp):
    """For a given shape: each leaf has a row's class, or one of its ancestors sends the row elsewhere."""

    def __init__(self, cuts: Cuts, budget: Budget, shape: Template) -> None:
        super().__init__(cuts, budget)
        self._vertex_in: dict[int, int] = {}
        paths = self._lay_out(shape)
        for path in paths:
            self._choose_label(path[-1])
        for row, label in enumerate(cuts.labels.tolist()):
            turns = self._turns(row)
            for path in paths:
                away = pulp.lpSum(turns[slot ^ 1] for slot in path)
                self.problem += away + self._label[path[-1]][label] + self._wrong[row] >= 1

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        per_row = (budget.depth_limit // 2 + 1) * len(cuts.firsts) + 8
        return (budget.size + 1) * (cuts.rows * per_row + 10 * len(cuts)) * BYTES_PER_TERM

    def _placements(self) -> dict[int, int]:
        return self._vertex_in

    def _lay_out(self, shape: Template) -> list[list[int]]:
        """Place the vertices, and return the slots on the path to each leaf."""
        paths, queue = [], [(shape, list[int]())]
        for subtree, path in queue:
            if isinstance(subtree, int):
                paths.append(path)
                continue
            vertex = self._vertex_in.setdefault(path[-1], len(self._vertex_in) + 1) if path else 0
            queue += [(child, [*path, 2 * vertex + side]) for side, child in enumerate(subtree)]
        return paths


class SlotIlp(TreeIlp):
    """For all shapes at once: each row flows from the root to a slot, whose class must be its own."""

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        self._in_slot: dict[tuple[int, int], pulp.LpVariable] = {}
        for vertex in range(1, budget.size):
            self._place(vertex)
        for slot in range(2 * budget.size):
            self._choose_label(
                slot, (self._in_slot[vertex, slot] for vertex in vertices_for(slot, budget.size))
            )
        if budget.depth_limit < budget.size:
            self._limit_depth()
        for row, label in enumerate(cuts.labels.tolist()):
            self._route(row, label)

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        per_row = len(cuts.firsts) + 4 * budget.size + 2 * len(cuts.classes) + 20
        return budget.size * (cuts.rows * per_row + 10 * len(cuts) + budget.size**2) * BYTES_PER_TERM

    def _placements(self) -> dict[int, int]:
        return {slot: vertex for (vertex, slot), in_slot in self._in_slot.items() if chosen([in_slot])[0]}

    def _place(self, vertex: int) -> None:
        slots = slots_for(vertex)
        choices = binaries(self.problem, f"sits_{vertex}", slots)
        self.problem += pulp.lpSum(choices) == 1
        for slot, in_slot in zip(slots, choices, strict=True):
            self._in_slot[vertex, slot] = in_slot
            if vertex > 1:  # breadth-first order: the previous vertex has an earlier slot
                earlier = (
                    self._in_slot[vertex - 1, other] for other in slots_for(vertex - 1) if other < slot
                )
                self.problem += in_slot <= pulp.lpSum(earlier)

    def _limit_depth(self) -> None:
        depth = self.budget.depth_limit
        level = [self.problem.add_variable(f"level_{vertex}", 1, depth) for vertex in range(len(self._left))]
        for (vertex, slot), in_slot in self._in_slot.items():
            self.problem += level[vertex] >= level[slot // 2] + 1 - depth * (1 - in_slot)

    def _route(self, row: int, label: int) -> None:
        flow = [self.problem.add_variable(f"flow_{row}_{slot}", 0, 1) for slot in self._label]
        self.problem += flow[0] + flow[1] == 1
        for (vertex, slot), in_slot in self._in_slot.items():
            self.problem += flow[2 * vertex] + flow[2 * vertex + 1] >= flow[slot] + in_slot - 1
        for slot, turn in enumerate(self._turns(row)):
            self.problem += flow[slot] <= turn
            others = self._label[slot][:label] + self._label[slot][label + 1 :]
            self.problem += flow[slot] + pulp.lpSum(others) <= 1 + self._wrong[row]


def binaries(problem: pulp.LpProblem, name: str, indices: Iterable[int]) -> Variables:
    """Add a binary variable for each index."""
    return [problem.add_variable(f"{name}_{index}", cat=pulp.LpBinary) for index in indices]


def chosen(variables: Variables) -> list[bool]:
    """Which of these binary variables the solution sets to 1."""
    return [(variable.value() or 0) > 0.5 for variable in variables]
