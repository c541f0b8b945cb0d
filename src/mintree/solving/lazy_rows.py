"""Puts a model's questions to a working set of rows."""

from collections.abc import Callable
from dataclasses import replace

from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.search.working_set import WorkingSet
from mintree.solving.run import Run
from mintree.solving.strategies import Decide
from mintree.tree.rank_tree import RankTree

_GROWTH = 0.15  # of the set, per round: each round costs a search from scratch


def lazily(table: RankedTable, answer: Callable[[RankedTable, Budget], RankTree | None], run: Run) -> Decide:
    """For perfect trees only."""
    working = WorkingSet(table, random_rows=0, growth=lambda rows: 1 + int(_GROWTH * rows))
    refuted: list[Budget] = []

    def decide(budget: Budget) -> RankTree | None:
        # A bound that holds for the table need not hold for the set, so trust only the set's own.
        sizes = [known.size + 1 for known in refuted if known.depth is None or known.depth >= budget.levels]
        budget = replace(budget, least_size=max([table.class_count - 1, *sizes]))
        while True:
            run.count("samples")
            run.stats["sampled_rows"] = len(part := working.part)
            if (found := answer(RankedTable(part.ranks, part.labels), budget)) is None:
                refuted.append(budget)
                return None
            if not working.add_counterexamples(tree := part.restore(found.nodes)):
                return tree

    return decide
