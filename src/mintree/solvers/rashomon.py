"""Two solvers that also count the near-optimal trees, so that a study can compare their times.

Each proves its optimum only after its count, which it reports as the counter `trees`. As in PRAXIS, a tree
costs its errors plus a whole price for each leaf, and counts if that is within a share of the least cost.
Both times include the search for the optimum. On numeric columns ArborEnum counts more trees, as it counts
each threshold of a whole column, even where several part a node's rows alike.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.search.native import kernel
from mintree.search.near_optimal import NearOptimalTrees
from mintree.solvers.cores import CoresSolver
from mintree.solving.run import Run
from mintree.solving.solver import Library, Solver
from mintree.tree.rank_tree import RankTree


class _CountingSolver(Solver):
    handles = ("sparse", "max_depth")
    options = (Option("share", 0.05, "the margin, as a share of the least cost"),)

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return super().supports(goal) and bool(goal.max_depth)

    def is_anytime(self, goal: Goal) -> bool:
        return False


class Alternatives(_CountingSolver):
    """`cores` for the optimum, and then the count of `mintree alternatives`."""

    def load(self) -> None:
        CoresSolver().load()
        kernel("alternatives")

    def search(self, run: Run) -> None:
        rows, price, cores = len(run.table), _whole_price(run), CoresSolver()
        inner = cores.start_run(run.problem, replace(run.limits, seconds=run.seconds_left or 1e-9))
        if cores.finish_run(inner).status != "optimal" or inner.best_tree is None:
            raise TimeoutError
        best = run.offer(inner.best_tree)
        bound = math.floor(  # to the nearest whole cost
            (best.errors + price * (best.size + 1)) * (1 + float(self.settings["share"])) + 0.5
        )
        trees = NearOptimalTrees(
            run.problem.searched, run.goal, run.limits.memory_bytes, lambda: run.seconds_left
        )
        run.stats["trees"] = float(trees.count(Fraction(bound - price, rows)))
        run.prove(run.upper_bound)


class Praxis(_CountingSolver):
    """PRAXIS in its exact mode, for columns of two values."""

    isolated = True
    libraries = (Library("praxis", "tree-praxis"),)

    def search(self, run: Run) -> None:
        from praxis import PRAXIS

        table, depth, model = run.table, run.goal.max_depth or 0, PRAXIS()
        if table.ranks.max() > 1:
            raise InputError("PRAXIS needs columns of two values")
        fit = partial(model.fit, lookahead_k=depth - 1, majority_leaf_only=True)  # its exact mode
        lambda_ = _whole_price(run) / len(table)
        fit(table.ranks.astype(np.uint8), table.labels, lambda_, depth, self.settings["share"])
        run.stats["trees"] = float(model.count_trees())
        run.offer(_to_rank_tree(list(zip(*model.get_tree_paths(0), strict=True))))
        run.prove(run.upper_bound)


def _whole_price(run: Run) -> int:
    price = run.goal.objective_function.price_per_cut(len(run.table)) or 0
    if not math.isclose(price, round(price)):
        raise InputError(f"lambda times the rows must be a whole number, not {float(price):g}")
    return round(price)


def _to_rank_tree(leaves: list[tuple[list[int], int]]) -> RankTree:
    """A path numbers its columns from 1, with a minus sign where the column is 0."""
    path, label = leaves[0]
    if not path:
        return RankTree.leaf(label)
    sides = ([(steps[1:], x) for steps, x in leaves if (steps[0] > 0) == is_set] for is_set in (False, True))
    return RankTree.cut(abs(path[0]) - 1, 0, *map(_to_rank_tree, sides))
