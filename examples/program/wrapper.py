#!/usr/bin/env python3
"""Translates between mintree and deepening.py: the table on the way in, bounds and trees on the way out.

Usage: wrapper.py DATA.csv
"""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path


def nested(node: list) -> dict:
    """The program writes a leaf as [class], and a cut as [column, threshold, left, right]."""
    if len(node) == 1:
        return {"class": node[0]}
    return {"feature": node[0], "threshold": node[1], "left": nested(node[2]), "right": nested(node[3])}


def answer(**fields: object) -> None:
    print(json.dumps(fields), flush=True)  # unflushed lines would be lost at the time limit


data = Path(sys.argv[1])
_, *rows = csv.reader(data.read_text().splitlines())
converted = data.with_suffix(".txt")  # mintree removes this folder after the run
converted.write_text("".join(" ".join([row[-1], *row[:-1]]) + "\n" for row in rows))

with subprocess.Popen(["./deepening.py", converted], stdout=subprocess.PIPE, text=True) as program:
    for line in program.stdout or ():
        print(line, end="", flush=True)  # for the run's log
        if refuted := re.match(r"no tree of depth (\d+)", line):
            answer(lower_bound=int(refuted[1]) + 1)
        elif found := re.match(r"optimal: depth (\d+) with (\d+) cuts: (.+)", line):
            answer(tree=nested(json.loads(found[3])), lower_bound=int(found[1]), tie_bound=int(found[2]))
sys.exit(program.returncode)
