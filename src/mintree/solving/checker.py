"""Checks a solver's tree on the original rows, and restates it in the columns that the user gave."""

from collections.abc import Callable
from typing import NamedTuple

from mintree.errors import CheckError
from mintree.problem.class_weight import row_weights
from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.problem.recoding import recoded
from mintree.problem.rules import allowed_thresholds, directions
from mintree.tree.check import Measures, recounted, rows_by_leaf, smallest_leaf
from mintree.tree.ensemble import Model, model_of, trees_of
from mintree.tree.rank_tree import RankEnsemble, RankModel, RankTree
from mintree.tree.rules_check import is_monotone, keeps_thresholds, used_columns
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Tree


class Measured(NamedTuple):
    """A tree or an ensemble with real thresholds, and how it does on the rows."""

    measures: Measures  # its errors are in the table's units
    model: Model
    wrong_rows: int | None


class Checker:
    """Derives the `problem` that a solver searches from the one that was asked, and checks its answers.

    That problem has the columns of the `recoding`, and of their categories those of the `narrowing`.
    """

    def __init__(self, asked: Problem, memory_bytes: int, check_time: Callable[[], object]) -> None:
        self.recoding = recoded(asked)
        self.narrowing = narrowed(self.recoding.problem, memory_bytes)
        self.problem, self._check_time = self.narrowing.problem, check_time

    def measure(self, candidate: RankModel) -> Measured:
        """Place the thresholds, and apply the model to the searched rows."""
        goal, searched = self.problem.goal, self.problem.searched
        if isinstance(candidate, RankTree):
            candidate = RankEnsemble.around(candidate, goal.trees, len(searched.classes))
        if len(candidate.trees) != goal.trees:
            raise CheckError(f"the solver's ensemble has {len(candidate.trees)} trees, not {goal.trees}")
        make_leaf = goal.loss_function.leaves(searched, searched.weights)
        trees = [
            place_thresholds(tree, searched, self._check_time, make_leaf, aligned=bool(goal.monotone))
            for tree in candidate.trees
        ]
        model = model_of(trees)
        cost, wrong_rows = goal.loss_function.assess(model, searched, searched.unranked.units)
        return Measured(Measures(model.size, model.depth, cost), model, wrong_rows)

    def accept(self, measured: Measured) -> Measured | None:
        """The model over all the user's rows and columns; None if it breaks a constraint."""
        measures, model, wrong_rows = measured
        data, goal, trees = self.problem.data, self.problem.goal, list(trees_of(model))
        if not all(self.allows(tree, measures) for tree in trees):
            return None
        if len(self.problem.searched) < len(data):
            make_leaf = goal.loss_function.leaves(data, row_weights(data, goal.class_weight))
            trees = [recounted(tree, data, make_leaf) for tree in trees]
            if wrong_rows is not None:
                wrong_rows = goal.loss_function.assess(model, data, None).wrong_rows
        return Measured(measures, model_of(list(map(self._restored, trees))), wrong_rows)

    def allows(self, tree: Tree, measures: Measures) -> bool:
        goal, rows = self.problem.goal, self.problem.searched.unranked
        if goal.least_leaf > 1 and smallest_leaf(tree, self.problem.data) < goal.least_leaf:
            return False
        least_weight = goal.min_leaf_weight(rows.total_weight)
        if least_weight and smallest_leaf(tree, self.problem.searched, rows.weights) < least_weight:
            return False
        if goal.max_columns is not None and len(used_columns(tree)) > goal.max_columns:
            return False
        if goal.monotone and not is_monotone(tree, directions(goal.monotone)):
            return False
        return goal.allows(measures._replace(errors=measures.errors * rows.unit))

    def _restored(self, tree: Tree) -> Tree:
        """Over the columns as they were given, where it must keep the rules and part the rows alike."""
        tree, whole = self.narrowing.widened(tree), self.recoding.whole
        if not self.recoding.sources:
            return tree
        restored = self.recoding.restored(tree)
        allowed = allowed_thresholds(whole.goal.thresholds, whole.data.features)
        is_alike = all(sum(leaf.counts) == len(rows) for _, leaf, rows in rows_by_leaf(restored, whole.data))
        if not (is_alike and keeps_thresholds(restored, allowed)):
            raise CheckError(f"the tree changed when its columns were restored ({whole.goal})")
        return restored
