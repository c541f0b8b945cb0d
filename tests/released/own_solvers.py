"""Solvers as users wrote them for release 0.1.0; the first is its manual's. Never adapt them."""

import numpy as np

from mintree import DecisionSolver, Library, Option, RankTree, Solver


class Halving(DecisionSolver):
    """Tries every cut, and gives the left side as few cuts as it needs."""

    @classmethod
    def supports(cls, goal):
        return goal.is_perfect and not goal.certify

    def decider(self, run):
        ranks, labels = run.table.ranks, run.table.labels

        def smallest(rows, size, depth):
            run.check_time()
            run.count("nodes")
            if len(set(labels[rows])) == 1:
                return RankTree.leaf(labels[rows[0]])
            best = None
            for column, values in enumerate(ranks[rows].T):
                for rank in np.unique(values)[:-1]:
                    left = size and depth and smallest(rows[values <= rank], size - 1, depth - 1)
                    if right := left and smallest(rows[values > rank], size - 1 - left.size, depth - 1):
                        best = RankTree.cut(column, rank, left, right)
                        size = best.size - 1
            return best

        return lambda budget: smallest(np.arange(len(labels)), budget.size, budget.depth or budget.size)


class Stump(Solver):
    """Reports in every way that a run allows, from a child process."""

    options = (Option("column", 0, "the column to cut"),)
    libraries = (Library("numpy", "numpy"),)
    isolated = True

    @classmethod
    def supports(cls, goal):
        return goal.objective == "size" and goal.is_perfect and goal.max_size == 1 and not goal.certify

    def search(self, run):
        run.prove(1)
        run.stats["rows"] = len(run.table.labels)
        run.stats.update(seconds_given=run.limits.seconds)
        for left, right in ((0, 1), (1, 0)):
            run.count("stumps")
            stump = RankTree.cut(self.settings["column"], 0, RankTree.leaf(left), RankTree.leaf(right))
            if run.offer(stump).errors == 0:
                run.message = f"class {left} goes left"
                return
        run.refute("no stump fits")


class ClaimingHalving(Halving):
    """The manual's solver of release 0.2.0, which is also the first one after its upgrade step."""

    handles = ("any_objective", "max_size", "max_depth")
