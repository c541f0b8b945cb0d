"""A lower bound on the cost of the best tree, long before the exact search ends.

The best tree for a table is a tree for each part of its rows, so it costs at least the sum of their optima.
The parts begin small and quick, and are joined in pairs. Each is a stratified sample of the table: parts
that differ would each get a tree that suits them alone, which weakens the bound.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from mintree.problem.budget import Budget
from mintree.search.costs import CostTable
from mintree.search.fewest_errors import ErrorSearch, Means
from mintree.tree.rank_tree import LEAF, RankTree

_FEWEST_ROWS = 32  # in a part; smaller ones seldom force an error
_SETUP_WORK = 500  # of a part's search, beside one unit for each of its rows


def rising_bounds(
    table: CostTable, budget: Budget, guide: RankTree, means: Means, most_work: Callable[[], float]
) -> Iterator[tuple[int, int]]:
    """The bound after each search of a part, and the work that the search took.

    `guide` is a good tree, whose leaves are dealt out evenly. A search that exceeds `most_work` starts again.
    """

    def check_work(work: int) -> None:
        if work > most_work():
            raise TimeoutError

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
                proven, search = [bounds[part]], ErrorSearch(share, means, check_work)
                with suppress(TimeoutError):
                    best = search.minimise(budget, enough=bounds[part], on_bound=proven.append)
                bounds[part] = list(share.subtrees(best))[-1].cost if best else max(proven)
                work = _SETUP_WORK + len(share) + search.work
                del search  # frees its memory while the job waits for its next turn
                yield sum(bounds), work
