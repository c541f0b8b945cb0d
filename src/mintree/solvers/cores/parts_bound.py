"""A lower bound on the cost of the best tree, long before the exact search ends.

The best tree for a table is a tree for each part of its rows, so it costs at least the sum of their optima.
The parts begin small and quick, and are joined in pairs. Each is a like sample of the table: parts that
differ would each get a tree of their own that suits them better.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from mintree.problem.budget import Budget
from mintree.search.costs import CostTable
from mintree.search.fewest_errors import ErrorSearch, Means
from mintree.tree.rank_tree import LEAF, RankTree

_FEWEST_ROWS = 32


def rising_bounds(table: CostTable, budget: Budget, guide: RankTree, means: Means) -> Iterator[int]:
    """The bound after each search of a part. One that runs out of its time is tried again.

    `guide` is a good tree, whose leaves are dealt out evenly.
    """
    leaf_of = np.empty(len(table), dtype=np.intp)
    for subtree in table.subtrees(guide):
        if guide.nodes[subtree.nodes.start][0] == LEAF:
            leaf_of[subtree.rows] = subtree.nodes.start
    order = np.lexsort((np.random.default_rng(0).random(len(table)), table.labels, leaf_of))
    bounds = [0] * 2 ** (len(table) // _FEWEST_ROWS).bit_length()
    while (parts := len(bounds) // 2) > 1:
        bounds = [low + high for low, high in zip(bounds[:parts], bounds[parts:], strict=True)]
        for part in range(parts):
            share, best = table.share(order[part::parts]), None
            while not best:
                proven = [bounds[part]]
                with suppress(TimeoutError):
                    best = ErrorSearch(share, means).minimise(
                        budget, enough=bounds[part], on_bound=proven.append
                    )
                bounds[part] = list(share.subtrees(best))[-1].cost if best else max(proven)
                yield sum(bounds)
