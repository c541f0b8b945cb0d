"""Improves a tree by solving its subtrees exactly, while the whole budget is too large to solve."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import merge
from itertools import count, takewhile
from math import inf

from mintree.problem.budget import Budget
from mintree.search.costs import Subtree
from mintree.search.fewest_errors import ErrorSearch
from mintree.tree.rank_tree import RankTree


def smaller_budgets(budget: Budget) -> Iterator[Budget]:
    """Budgets within this one that are much quicker to solve, roughly the quickest first.

    A budget of n cuts takes about as long as one of 1.5 + n / 2 levels.
    """
    depths = takewhile(
        lambda depth: depth < budget.depth_limit and (depth <= 3 or 2 * depth <= budget.size + 1), count(2)
    )
    by_depth = ((depth, Budget.tight(budget.size, depth)) for depth in depths)
    sizes = range(3, budget.size if budget.limits_size else 0)
    by_size = ((1.5 + size / 2, Budget.tight(size, budget.depth)) for size in sizes)
    return (smaller for _, smaller in merge(by_depth, by_size, key=lambda ranked: ranked[0]))


def with_best_subtrees(
    search: ErrorSearch,
    tree: RankTree,
    allowed: Budget,
    smaller: Budget,
    most_seconds: float = inf,
    solved: set[int] | None = None,
) -> RankTree:
    """Solves each largest subtree that fits `smaller`. When time is up, it keeps what it has by then.

    `solved` remembers, by a hash, the subtrees that are known to be the best for their rows.
    """
    solved = set() if solved is None else solved
    parts: list[Subtree] = []
    for part in search.table.subtrees(tree):
        if part.level and part.size <= smaller.size and part.depth <= smaller.depth_limit:
            while parts and parts[-1].nodes.start > part.nodes.start:
                parts.pop()
            parts.append(part)
    nodes: list[tuple[int, int]] = []
    copied, spare_cuts = 0, allowed.size - tree.size
    with suppress(TimeoutError):
        for part in parts:
            size, depth = (
                min(smaller.size, part.size + spare_cuts),
                min(smaller.depth_limit, allowed.depth_limit - part.level),
            )
            budget = Budget.tight(size, depth)
            question, old = (budget, part.rows.tobytes()), tree.nodes[part.nodes]
            if not part.cost or hash((question, old)) in solved:
                continue
            better = search.minimise(
                budget, part.cost, rows=part.rows, most_seconds=most_seconds / len(parts)
            )
            solved.add(hash((question, better.nodes if better else old)))
            if better:
                nodes += tree.nodes[copied : part.nodes.start] + better.nodes
                copied, spare_cuts = part.nodes.stop, spare_cuts + part.size - better.size
    return RankTree((*nodes, *tree.nodes[copied:]))
