"""Encodes a tree as its root-to-leaf paths from left to right, after Janota and Morgado (SAT 2020).

The idea is theirs; the clauses are a reconstruction. The number of steps in a path is the depth limit.
"""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from mintree.encodings.cut_choice import CutChoice, by_row, follow_order
from mintree.encodings.cuts import MIXED, Cuts
from mintree.encodings.formula import FALSE, TRUE, Literals, Values
from mintree.encodings.sat import BYTES_PER_CLAUSE, BYTES_PER_LITERAL, SatEncoding
from mintree.encodings.templates import Template, open_subtrees
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree


class Paths(SatEncoding):
    """Encodes the shape and the classes; subclasses add the cuts. Arrays are indexed by path, then step."""

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        paths, steps = budget.size + 1, budget.depth_limit
        self.turns_right = self.formula.variables(paths, steps)
        self.ended = self._step_literals(FALSE, paths, TRUE)  # the path has ended before the step
        # The step's vertex is also on the next path.
        self._shared = self._step_literals(TRUE, paths - 1, FALSE)
        self._form_a_tree()
        self.label = self.formula.one_of(paths, len(cuts.classes))
        excluded = self._choose_cuts()
        follows = self.formula.variables(paths, cuts.rows)
        self.formula.add(follows, any_of=excluded)
        self.formula.add(-follows[..., None], -excluded)
        self.formula.add(-follows, self.label[:, cuts.labels])
        self.formula.add(any_of=follows.T)
        if budget.is_minimal:
            self.formula.add(any_of=follows)
            self._end_at_pure_sides()

    @abstractmethod
    def _choose_cuts(self) -> Literals:
        """Give the vertices cuts. For each path and row, return the reasons not to follow the path."""

    @abstractmethod
    def _pure_side(self, side: int, pure: NDArray[np.bool_]) -> tuple[slice, list[Literals]]:
        """Return a slice of the paths, and literals by path, step and cut.

        Together the literals say that the step enters this side of a cut for which `pure` is true.
        """

    @abstractmethod
    def _cuts_by_step(self, values: Values) -> NDArray[np.intp]:
        """The cut at each step; needed only where the path forks from the one before."""

    def assume(self, template: Template) -> list[int]:
        literals, first = [], 0
        for turns, size in open_subtrees(template):
            for path in range(first, first + size + 1):
                for step, side in enumerate(turns):
                    literals.append(self.turns_right[path, step] if side else -self.turns_right[path, step])
                literals += [*-self.ended[path, 1 : len(turns)]]
                is_leaf = self.ended[path, len(turns)]
                literals.append(-is_leaf if size else is_leaf)
            first += size + 1
        return [int(literal) for literal in literals if literal != TRUE]

    def decode(self, values: Values) -> RankTree:
        cut, label = self._cuts_by_step(values), values[self.label].argmax(axis=1)
        turns_right, lengths = values[self.turns_right], values[self.ended].argmax(axis=1)
        left_siblings: list[RankTree] = []
        for path, length in enumerate(lengths):
            tree, first = self.cuts.leaf(label[path]), path
            for step in reversed(range(length)):
                if not turns_right[path, step]:
                    break
                left = left_siblings.pop()
                tree, first = self.cuts.vertex(cut[first, step], left, tree), first - left.size - 1
            left_siblings.append(tree)
        return left_siblings[0]

    def _step_literals(self, first: int, count: int, last: int) -> Literals:
        """Return `count` rows with a literal for each step and one more; `first` and `last` are fixed."""
        inner = self.formula.variables(count, self.budget.depth_limit - 1)
        return np.pad(inner, ((0, 0), (1, 1)), constant_values=((0, 0), (first, last)))

    def _form_a_tree(self) -> None:
        add, right, ended = self.formula.add, self.turns_right, self.ended[:, :-1]
        add(-ended, self.ended[:, 1:])
        add(-ended, -right)
        add(-right[0])
        add(ended[-1], right[-1])
        # Neighbours go the same way down to a fork, which is an inner vertex.
        here, below, former, latter = self._shared[:, :-1], self._shared[:, 1:], right[:-1], right[1:]
        add(-below, here)
        add(-below, -former, latter)
        add(-below, former, -latter)
        add(-here, -ended[:-1])
        add(-here, -ended[1:])
        # There the former turns left and then only right, and the latter right and then only left.
        add(-here, below, -former)
        add(-here, below, latter)
        add(here, ended[:-1], former)
        add(here, -latter)

    def _end_at_pure_sides(self) -> None:
        """In a smallest tree, the side of a cut that holds a single class is a leaf."""
        for side, sole in enumerate(self.cuts.sole_classes()):
            paths, conditions = self._pure_side(side, sole != MIXED)
            unless = [-condition for condition in conditions]
            self.formula.add(*unless, self.ended[paths, 1:, None])
            self.formula.add(*unless, self.label[paths, None, sole[sole != MIXED]])


class StepPaths(Paths):
    """Each step of each path has a cut, and a path excludes the rows on the other side of each."""

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        paths, covers = budget.size + 1, cuts.rows * len(cuts.firsts)
        clauses = paths * (
            24 * budget.depth_limit * len(cuts) + 2 * (covers + cuts.rows) + 4 * len(cuts.classes)
        )
        return clauses * BYTES_PER_CLAUSE + 2 * paths * covers * BYTES_PER_LITERAL

    def _choose_cuts(self) -> Literals:
        self._choice = choice = CutChoice(self.formula, self.cuts, -self.ended[:, :-1])
        for side in (choice.left, choice.right) if len(self.cuts.links) else (choice.left,):
            self.formula.equate_or(side[:-1], side[1:], given=self._shared[:, :-1, None])
        self.formula.at_most_one(choice.define_tests().swapaxes(1, 2))  # a path repeats no cut
        excludes_left = self._at_some_step(choice.left, self.turns_right)
        excludes_right = self._at_some_step(choice.right, -self.turns_right)
        follow_order(self.formula, self.cuts, excludes_left, excludes_right)
        return np.concatenate(by_row(self.cuts, excludes_left, excludes_right), axis=-1)

    def _at_some_step(self, side: Literals, turns_away: Literals) -> Literals:
        """For each path and cut: some step sends this side of the cut one way, and takes the other."""
        at_step = self.formula.conjunction(side, turns_away[..., None])
        somewhere = self.formula.variables(len(side), len(self.cuts))
        self.formula.equate_or(somewhere, *at_step.swapaxes(0, 1))
        return somewhere

    def _pure_side(self, side: int, pure: NDArray[np.bool_]) -> tuple[slice, list[Literals]]:
        turns = self.turns_right if side else -self.turns_right
        return slice(None), [self._choice.within(side)[..., pure], turns[..., None]]

    def _cuts_by_step(self, values: Values) -> NDArray[np.intp]:
        return self._choice.decode(values)


class ForkPaths(Paths):
    """Each vertex is the fork of exactly one pair of neighbouring paths, and only that pair holds its cut.

    The paths above it share where the cut sends each row, which is far less than sharing the cut.
    """

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        paths, covers = budget.size + 1, cuts.rows * len(cuts.firsts)
        clauses = paths * (
            8 * budget.depth_limit * cuts.rows + 2 * covers + (6 + budget.depth_limit) * len(cuts)
        )
        return clauses * BYTES_PER_CLAUSE + 2 * paths * covers * BYTES_PER_LITERAL

    def _choose_cuts(self) -> Literals:
        formula, (paths, steps) = self.formula, self.turns_right.shape
        self._choice = CutChoice(formula, self.cuts, np.full(paths - 1, TRUE, dtype=np.int32))
        self._forks = formula.conjunction(self._shared[:, :-1], -self._shared[:, 1:])
        goes_right = self._choice.route_rows()[:, None]
        turns_away = formula.variables(paths, steps, self.cuts.rows)  # the step sends the row the other way
        formula.add(-self.ended[:, :-1, None], -turns_away)
        formula.equate_or(turns_away[:-1], turns_away[1:], given=self._shared[:, 1:, None])
        formula.equate_or(turns_away[:-1], goes_right, given=self._forks[..., None])
        formula.equate_or(turns_away[1:], -goes_right, given=self._forks[..., None])
        return turns_away.swapaxes(1, 2)

    def _pure_side(self, side: int, pure: NDArray[np.bool_]) -> tuple[slice, list[Literals]]:
        paths = slice(side, self.budget.size + side)
        return paths, [self._choice.within(side)[:, None, pure], self._forks[..., None]]

    def _cuts_by_step(self, values: Values) -> NDArray[np.intp]:
        return np.broadcast_to(np.append(0, self._choice.decode(values))[:, None], self.turns_right.shape)
