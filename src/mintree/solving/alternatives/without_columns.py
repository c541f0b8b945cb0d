"""Finds trees that differ on a large table, by solving it again without a column of the best tree.

The next set of columns may lie billions of trees down the order, as they differ only in their thresholds.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from mintree.problem.problem import Problem
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.tree.rank_tree import LEAF, RankTree, widened


def trees_without_columns(
    solver: Solver, run: Run, used: frozenset[str], wanted: int, seconds_left: Callable[[], float]
) -> Iterator[RankTree]:
    """Yield the best tree over `run.table` without each of the columns `used`, if its set of columns is new.

    While those are fewer than `wanted`, a further round also leaves out a column of each of those trees.
    """
    columns = [feature.column for feature in run.problem.data.features]
    seen, left_out = {used}, [frozenset([column]) for column in sorted(used)]
    while left_out and len(seen) <= wanted:
        further: list[frozenset[str]] = []
        for names in dict.fromkeys(left_out):
            kept = [at for at, column in enumerate(columns) if column not in names]
            if (tree := _best_tree(solver, run, kept, seconds_left())) is None:
                continue
            own = frozenset(columns[at] for at, _ in tree.nodes if at != LEAF)
            further += [names | {column} for column in sorted(own)]
            if own not in seen:
                seen.add(own)
                yield tree
            if len(names) > 1 and len(seen) > wanted:
                return
        left_out = further


def _best_tree(solver: Solver, run: Run, kept: list[int], seconds: float) -> RankTree | None:
    if not seconds:
        raise TimeoutError
    if not kept:
        return None
    inner = solver.start_run(
        Problem(run.problem.data.with_features(kept), run.goal), replace(run.limits, seconds=seconds)
    )
    result = solver.finish_run(inner)
    if result.status not in ("optimal", "infeasible"):
        raise MemoryError if result.ended == "memory" else TimeoutError
    return None if inner.best_tree is None else widened(inner.best_tree, kept)
