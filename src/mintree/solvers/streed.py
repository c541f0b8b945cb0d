"""The solver on STreeD (van der Linden, de Weerdt and Demirović, NeurIPS 2023), through pystreed."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from mintree.encodings.base import Encoding
from mintree.encodings.cuts import Cuts
from mintree.errors import SolverCrash
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.model import LAZY, REDUCE, ModelSolver, build
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankTree

DEPTH_CAP = 20  # pystreed's
_NEVER = 10**8  # seconds


class _BeyondDepthCap(Exception):
    """No tree within the cap fits the budget, but a deeper one might."""


class _CutMatrix(Encoding):
    """Every cut as a binary column. Left to itself, pystreed would keep five for each feature."""

    def __init__(self, cuts: Cuts, question: Budget) -> None:
        super().__init__(cuts, question)
        self.matrix = cuts.goes_right().astype(np.intc)

    @staticmethod
    def bytes_needed(cuts: Cuts, question: Budget) -> int:
        """Mostly the pairs of columns: STreeD lists them for each row, and counts them for each class."""
        return len(cuts) ** 2 * (cuts.rows // 2 + 24 * len(cuts.classes)) + 32 * cuts.rows * len(cuts)

    def dimensions(self) -> tuple[int, int]:
        return len(self.cuts), self.cuts.rows

    def decode(self, node: Any) -> RankTree:
        if node.is_leaf_node():
            return self.cuts.leaf(node.label)
        return self.cuts.vertex(node.feature, self.decode(node.left_child), self.decode(node.right_child))


class StreedSolver(ModelSolver):
    """STreeD's dynamic programme, given every cut; exact up to depth 20."""

    libraries = (SCIKIT_LEARN, Library("pystreed", "pystreed"))
    options = (
        STRATEGY,
        REDUCE,
        LAZY,
        Option("deepen", True, "look for a shallow tree of each size first"),
    )

    def search(self, run: Run) -> None:
        with suppress(_BeyondDepthCap):
            super().search(run)

    def answer(self, cuts: Cuts, question: Budget, run: Run) -> RankTree | None:
        encoded, deepest = build(_CutMatrix, cuts, question, run), min(question.levels, DEPTH_CAP)
        # A level more costs many times as much, and most trees that fit are far shallower than their size.
        shallowest = min(question.size.bit_length(), deepest) if self.settings["deepen"] else deepest
        for depth in range(shallowest, deepest + 1):
            run.count("shallow_searches", depth < deepest)
            if tree := _search_within(encoded, depth, run):
                return tree
        if question.levels > DEPTH_CAP:
            run.message = f"a better tree would be deeper than {DEPTH_CAP}, where STreeD cannot search"
            raise _BeyondDepthCap
        return None


def _search_within(encoded: _CutMatrix, depth: int, run: Run) -> RankTree | None:
    from pystreed import STreeDClassifier

    labels, size = encoded.cuts.labels, encoded.question.size
    node_cost = 1 / (size + 1)  # in errors: all the cuts together cost less than one
    backend = STreeDClassifier(
        "cost-complex-accuracy",
        max_depth=depth,
        cost_complexity=node_cost / len(labels),
        upper_bound=(size + 0.5) * node_cost,  # it takes no limit on nodes beside a cost
        time_limit=_NEVER,
    )
    with run.timing("solve_seconds"), warnings.catch_warnings(action="ignore", category=UserWarning):
        backend.fit(encoded.matrix, labels)
    if not backend.is_fitted():
        return None
    tree = encoded.decode(backend.get_tree())
    if tree.size <= size and np.array_equal(backend.predict(encoded.matrix), labels):
        return tree
    if not backend.fit_result.is_optimal():
        raise SolverCrash("STreeD stopped without an answer")
    return None
