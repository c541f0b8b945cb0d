"""The measures of a table that the thesis's running time bound speaks of (its Table 1)."""

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable

_CELLS_PER_BLOCK = 2**20
_MOST_COMPARISONS = 2**30  # a second or so


def shape(table: RankedTable) -> dict[str, int]:
    """Rows n, columns d, cuts c, the most columns in which two rows differ, and the most values in a column.

    `delta` takes quadratic time, so it is left out for a table on which it would take more than a moment.
    """
    cuts = table.ranks.max(axis=0, initial=0)
    delta = _most_differences(table.ranks[:, cuts > 0])
    return {
        "n": len(table),
        "d": len(cuts),
        "c": int(cuts.sum()),
        **({} if delta is None else {"delta": delta}),
        "D": int(cuts.max(initial=-1)) + 1,
    }


def _most_differences(ranks: NDArray[np.int32]) -> int | None:
    rows, columns = ranks.shape
    step = max(1, _CELLS_PER_BLOCK // max(1, ranks.size))
    most = comparisons = 0
    for start in range(0, rows, step):
        if most == columns:
            break
        if comparisons > _MOST_COMPARISONS:
            return None
        differences = ranks[start : start + step, None] != ranks[None, start:]
        most = max(most, int(differences.sum(axis=2).max()))
        comparisons += differences.size
    return most
