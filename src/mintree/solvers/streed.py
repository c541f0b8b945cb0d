"""The solver `streed`: STreeD (van der Linden, de Weerdt and Demirović, NeurIPS 2023), through pystreed."""

import warnings
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.encodings.cut_matrix import CutMatrix, NodeParts
from mintree.encodings.cuts import Cuts
from mintree.errors import SolverCrash
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.solvers.models.base import LAZY, PRESET, REDUCE, ModelSolver, build, presets_without
from mintree.solvers.one_call import cut_matrix, fit_once, has_no_size_limit, settle_single_leaf
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankTree

DEPTH_CAP = 20  # pystreed refuses more
_LEAF_COST = 1e8  # of a numeric target as STreeD gets it; its default upper bound is 2^31
_NO_TIME_LIMIT = 10**8  # seconds; the process is killed at the real limit


class _BeyondDepthCap(Exception):
    """No tree within the cap fits the budget, but a deeper one might."""


class _CutMatrix(CutMatrix):
    """pystreed needs every cut as a column, since its own binarisation keeps only five for each feature."""

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        """Mostly the pairs of columns: STreeD lists them for each row, and counts them for each class."""
        return len(cuts) ** 2 * (cuts.rows // 2 + 24 * len(cuts.classes)) + 32 * cuts.rows * len(cuts)


class _RegressionMatrix(_CutMatrix):
    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        """A pair of columns has three sums, however many values the target has."""
        return _CutMatrix.bytes_needed(replace(cuts, classes=np.arange(3, dtype=np.int32)), budget)


class StreedSolver(ModelSolver):
    """STreeD's dynamic programme, given every cut; exact up to depth 20."""

    handles = (*ModelSolver.handles, "errors", "sparse", "squared")
    libraries = (SCIKIT_LEARN, Library("pystreed", "pystreed"))
    options = (
        STRATEGY,
        REDUCE,
        LAZY,
        Option("deepen", True, "look for a shallow tree of each size first"),
        Option(
            "sparse_bounds",
            False,
            "its lower bounds under sparse: faster, but they can miss the optimum",
            is_risky=True,
        ),
        PRESET,
    )
    our_switches = ("reduce", "lazy")
    presets = presets_without(our_switches)

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        """pystreed cannot combine a limit on the size with a price per cut."""
        return super().supports(goal) and (
            goal.objective_function.price_per_cut(1) is None or has_no_size_limit(goal)
        )

    def our_variant(self, goal: Goal) -> str | None:
        if not goal.counts_errors:
            return super().our_variant(goal)
        is_bounded = self.settings["sparse_bounds"] or goal.objective_function.price_per_cut(1) is None
        return None if is_bounded else "without its lower bounds"

    def is_anytime(self, goal: Goal) -> bool:
        return not goal.counts_errors  # for those it is called once

    def search(self, run: Run) -> None:
        if not run.goal.counts_errors:
            with suppress(_BeyondDepthCap):
                super().search(run)
        elif not settle_single_leaf(run):
            encoded = cut_matrix(_CutMatrix if run.goal.has_default_loss else _RegressionMatrix, run)
            cap = DEPTH_CAP if encoded.budget.depth_limit > DEPTH_CAP else None
            targets = None if run.goal.has_default_loss else _scaled(run.problem.searched.numeric_targets)
            price = run.goal.objective_function.price_per_cut(1)
            fit_once(run, partial(self._minimise, encoded, targets, price), cap)

    def answer(self, cuts: Cuts, budget: Budget, run: Run) -> RankTree | None:
        encoded, deepest = build(_CutMatrix, cuts, budget, run), min(budget.depth_limit, DEPTH_CAP)
        # A level more costs many times as much, and most trees that fit are far shallower than their size.
        shallowest = min(budget.size.bit_length(), deepest) if self.settings["deepen"] else deepest
        for depth in range(shallowest, deepest + 1):
            run.count("shallow_searches", depth < deepest)
            if tree := _search_within(encoded, depth, run):
                return tree
        if budget.depth_limit > DEPTH_CAP:
            run.message = f"a better tree would be deeper than {DEPTH_CAP}, where STreeD cannot search"
            raise _BeyondDepthCap
        return None

    def _minimise(
        self, encoded: _CutMatrix, targets: NDArray | None, price: Fraction | None, seconds: float
    ) -> tuple[RankTree | None, bool]:
        from pystreed import STreeDClassifier, STreeDRegressor

        widest = Budget.tight(encoded.budget.size, min(encoded.budget.depth_limit, DEPTH_CAP))
        if targets is None:
            backend, priced_task = STreeDClassifier(), "cost-complex-accuracy"
        else:
            backend, priced_task = STreeDRegressor(cost_complexity=0), "cost-complex-regression"
        backend.set_params(max_depth=widest.depth_limit, time_limit=seconds)
        if price is None:
            backend.set_params(max_num_nodes=widest.size)
        else:
            backend.set_params(
                optimization_task=priced_task,
                cost_complexity=float(price),
                use_lower_bound=self.settings["sparse_bounds"],
            )
        tree = _fitted(backend, encoded, targets)
        return tree, bool(tree and backend.fit_result.is_optimal())


def _search_within(encoded: _CutMatrix, depth: int, run: Run) -> RankTree | None:
    """Find a perfect tree of at most the budget's size within `depth`, or prove that there is none."""
    from pystreed import STreeDClassifier

    labels, size = encoded.cuts.labels, encoded.budget.size
    node_cost = 1 / (size + 1)  # in errors: all the cuts together cost less than one
    backend = STreeDClassifier(
        "cost-complex-accuracy",
        max_depth=depth,
        cost_complexity=node_cost / len(labels),
        upper_bound=(size + 0.5) * node_cost,  # it takes no limit on nodes beside a cost
        time_limit=_NO_TIME_LIMIT,
    )
    with run.timing("solve_seconds"):
        if not (tree := _fitted(backend, encoded)):
            return None
    if tree.size <= size and np.array_equal(backend.predict(encoded.matrix), labels):
        return tree
    if not backend.fit_result.is_optimal():
        raise SolverCrash("STreeD stopped without an answer")
    return None


def _fitted(backend: Any, encoded: _CutMatrix, targets: NDArray | None = None) -> RankTree | None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        backend.fit(encoded.matrix, encoded.cuts.labels if targets is None else targets)
    parts_of = partial(_node_parts, has_classes=targets is None)
    return encoded.decode(backend.get_tree(), parts_of) if backend.is_fitted() else None


def _node_parts(node: Any, has_classes: bool) -> NodeParts:
    if node.is_leaf_node():
        return int(node.label) if has_classes else 0
    return node.feature, node.left_child, node.right_child


def _scaled(targets: NDArray) -> NDArray:
    """STreeD takes costs within a fixed small distance for equal, so the target is given a large spread."""
    centred = targets - np.median(targets)
    centred = (centred - centred.mean()) / np.abs(centred).max()
    return centred * np.sqrt(_LEAF_COST / (centred @ centred))
