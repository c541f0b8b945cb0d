"""A tree as its root-to-leaf paths from left to right, after Janota and Morgado (SAT 2020).

The idea is theirs; the clauses are a reconstruction. The number of steps in a path is the depth limit.
"""

import numpy as np

from mintree.encodings.base import Question
from mintree.encodings.choice import CutChoice, by_row, follow_order
from mintree.encodings.cuts import MIXED, Cuts
from mintree.encodings.formula import FALSE, TRUE, Literals, Values
from mintree.encodings.sat import BYTES_PER_CLAUSE, BYTES_PER_LITERAL, SatEncoding
from mintree.encodings.topologies import Template, frontier
from mintree.tree.rank_tree import RankTree


class Paths(SatEncoding):
    """Arrays are indexed by path, then step."""

    def __init__(self, cuts: Cuts, question: Question) -> None:
        super().__init__(cuts, question)
        paths, steps = question.size + 1, question.depth
        self.turns_right = self.formula.variables(paths, steps)
        self.ended = self._between(FALSE, paths, TRUE)  # before the step
        self._shared = self._between(TRUE, paths - 1, FALSE)  # the step's vertex is also the next path's
        self._form_a_tree()
        self.choice = CutChoice(self.formula, cuts, -self.ended[:, :-1])
        self.label = self.formula.one_of(paths, len(cuts.classes))
        self._share_cuts()
        tests = self.choice.define_tests()
        self.formula.at_most_one(tests.swapaxes(1, 2))  # a path repeats no cut
        follows = self._route_rows()
        self.formula.add(-follows, self.label[:, cuts.labels])
        self.formula.add(any_of=follows.T)
        if question.minimal:
            self.formula.add(any_of=follows)
            self._end_at_pure_sides(tests)

    @staticmethod
    def bytes_needed(cuts: Cuts, question: Question) -> int:
        paths, covers = question.size + 1, cuts.rows * len(cuts.firsts)
        clauses = paths * (24 * question.depth * len(cuts) + 2 * (covers + cuts.rows) + 4 * len(cuts.classes))
        return clauses * BYTES_PER_CLAUSE + 2 * paths * covers * BYTES_PER_LITERAL

    def assume(self, template: Template) -> list[int]:
        literals, first = [], 0
        for turns, size in frontier(template):
            for path in range(first, first + size + 1):
                literals += [self.turns_right[path, step] * (2 * side - 1) for step, side in enumerate(turns)]
                literals += [*-self.ended[path, 1 : len(turns)]]
                literals.append(self.ended[path, len(turns)] * (-1 if size else 1))
            first += size + 1
        return [int(literal) for literal in literals if literal != TRUE]

    def decode(self, values: Values) -> RankTree:
        cut, label = self.choice.decode(values), values[self.label].argmax(axis=1)
        turns_right, lengths = values[self.turns_right], values[self.ended].argmax(axis=1)
        left_siblings: list[RankTree] = []
        for path, length in enumerate(lengths):
            tree = self.cuts.leaf(label[path])
            for step in reversed(range(length)):
                if not turns_right[path, step]:
                    break
                tree = self.cuts.vertex(cut[path, step], left_siblings.pop(), tree)
            left_siblings.append(tree)
        return left_siblings[0]

    def _between(self, first: int, count: int, last: int) -> Literals:
        """Literals for each step and one more, of which the first and the last are known."""
        inner = self.formula.variables(count, self.question.depth - 1)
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

    def _share_cuts(self) -> None:
        sides = (self.choice.left, self.choice.right) if len(self.cuts.links) else (self.choice.left,)
        for side in sides:
            self.formula.equate_or(side[:-1], side[1:], given=self._shared[:, :-1, None])

    def _route_rows(self) -> Literals:
        """For each path and row: the row follows the path."""
        bars_left = self._at_some_step(self.choice.left, self.turns_right)
        bars_right = self._at_some_step(self.choice.right, -self.turns_right)
        follow_order(self.formula, self.cuts, bars_left, bars_right)
        barred = np.concatenate(by_row(self.cuts, bars_left, bars_right), axis=-1)
        follows = self.formula.variables(len(barred), self.cuts.rows)
        self.formula.add(follows, any_of=barred)
        self.formula.add(-follows[..., None], -barred)
        return follows

    def _at_some_step(self, side: Literals, turns_away: Literals) -> Literals:
        """For each path and cut: some step sends this side of the cut one way, and takes the other."""
        at_step = self.formula.conjunction(side, turns_away[..., None])
        somewhere = self.formula.variables(len(side), len(self.cuts))
        self.formula.equate_or(somewhere, *at_step.swapaxes(0, 1))
        return somewhere

    def _end_at_pure_sides(self, tests: Literals) -> None:
        for sole, goes_there in zip(self.cuts.sole_classes(), (-1, 1), strict=True):
            pure = sole != MIXED
            unless = -tests[..., pure], -goes_there * self.turns_right[..., None]
            self.formula.add(*unless, self.ended[:, 1:, None])
            self.formula.add(*unless, self.label[:, None, sole[pure]])
