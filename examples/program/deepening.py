#!/usr/bin/env python3
"""A solver that knows nothing of mintree: the shallowest perfect tree, by iterative deepening.

Usage: deepening.py DATA.csv
"""

import csv
import json
import sys
from functools import cache
from itertools import count
from pathlib import Path

header, *cells = csv.reader(Path(sys.argv[1]).read_text().splitlines())
table = frozenset(tuple(map(float, row)) for row in cells)


@cache
def smallest(rows: frozenset[tuple[float, ...]], depth: int) -> tuple[int, dict] | None:
    """The perfect tree with the fewest cuts within `depth`, after that number."""
    classes = {row[-1] for row in rows}
    if len(classes) == 1:
        return 0, {"class": int(min(classes))}
    if len(classes) > 2**depth:
        return None
    trees = []
    for column, name in enumerate(header[:-1]):
        for threshold in sorted({row[column] for row in rows})[:-1]:
            low = frozenset(row for row in rows if row[column] <= threshold)
            if (left := smallest(low, depth - 1)) and (right := smallest(rows - low, depth - 1)):
                cut = {"feature": name, "threshold": threshold, "left": left[1], "right": right[1]}
                trees.append((left[0] + right[0] + 1, cut))
    return min(trees, key=lambda tree: tree[0], default=None)


def say(**answer: object) -> None:
    print(json.dumps(answer), flush=True)  # unflushed lines would be lost at the time limit


for depth in count():
    print(f"trying depth {depth}", flush=True)  # no answer, so it goes to the log
    if found := smallest(table, depth):
        say(tree=found[1], lower_bound=depth, tie_bound=found[0])
        break
    say(lower_bound=depth + 1, stats={"subproblems": smallest.cache_info().currsize})
