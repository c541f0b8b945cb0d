#!/usr/bin/env python3
"""Stands for a solver that knows nothing of mintree: the shallowest perfect tree, by iterative deepening.

Usage: deepening.py DATA, or deepening.py --version. Each line of DATA is a class and then the row's values.
"""

import sys
from functools import cache
from itertools import count
from pathlib import Path


@cache
def smallest(rows: frozenset[tuple[float, ...]], depth: int) -> tuple[int, list] | None:
    """The cuts of the smallest perfect tree within `depth`, and that tree."""
    classes = {row[0] for row in rows}
    if len(classes) == 1:
        return 0, [int(min(classes))]
    if len(classes) > 2**depth:
        return None
    trees = []
    for column in range(1, len(min(rows))):
        for threshold in sorted({row[column] for row in rows})[:-1]:
            low = frozenset(row for row in rows if row[column] <= threshold)
            if (left := smallest(low, depth - 1)) and (right := smallest(rows - low, depth - 1)):
                trees.append((left[0] + right[0] + 1, [column - 1, threshold, left[1], right[1]]))
    return min(trees, key=lambda tree: tree[0], default=None)


if sys.argv[1] == "--version":
    print("deepening 1.0")
    sys.exit()
table = frozenset(tuple(map(float, line.split())) for line in Path(sys.argv[1]).read_text().splitlines())
for depth in count():
    if found := smallest(table, depth):
        print(f"optimal: depth {depth} with {found[0]} cuts: {found[1]}")
        break
    print(f"no tree of depth {depth}", flush=True)
