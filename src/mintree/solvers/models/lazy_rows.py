"""Implements the option `lazy`: a model starts with a few rows, and gains those that its tree gets wrong."""

from collections.abc import Callable
from dataclasses import replace

from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.search.part import Part
from mintree.search.working_set import WorkingSet
from mintree.solving.run import Run
from mintree.solving.strategies import DecideModel
from mintree.tree.rank_tree import RankModel, each_tree

_GROWTH = 0.15  # the share by which the working set grows; each round costs a search from scratch


def lazily(
    table: RankedTable, answer: Callable[[RankedTable, Budget], RankModel | None], run: Run
) -> DecideModel:
    """Decide budgets for the whole table by asking `answer` about a working set. For perfect trees only."""
    working = WorkingSet(table, random_rows=0, growth=lambda rows: 1 + int(_GROWTH * rows))
    refuted: list[Budget] = []

    def decide(budget: Budget) -> RankModel | None:
        # A lower bound for the table need not hold for the working set, so use only the set's own.
        sizes = [
            known.size + 1 for known in refuted if known.depth is None or known.depth >= budget.depth_limit
        ]
        budget = replace(budget, least_size=max([table.class_count - 1, *sizes]))
        while True:
            run.count("samples")  # the models that were solved
            run.stats["sampled_rows"] = len(part := working.part)
            if (found := answer(RankedTable(part.ranks, part.labels), budget)) is None:
                refuted.append(budget)
                return None
            if not working.add_counterexamples(model := _restored(found, part)):
                return model

    return decide


def _restored(model: RankModel, part: Part) -> RankModel:
    return each_tree(model, lambda tree: part.restore(tree.nodes))
