"""Solvers whose endings do not depend on the machine's speed, for tests of the commands and the estimator."""

import ctypes
import os
import sys
import time

from mintree import Option, RankTree, Solver
from mintree.solving.greedy import greedy_tree


class Stopping(Solver):
    """Reports the greedy tree and the bound 1, then ends as told."""

    options = (
        Option("by", "timeout", "how the search ends", ("timeout", "memory", "waiting", "bug", "lie")),
    )

    def search(self, run):
        run.offer(greedy_tree(run.table, run.goal))
        run.prove(1)
        if self.settings["by"] == "lie":
            run.refute()
        if self.settings["by"] == "waiting":
            print("waiting", file=sys.stderr, flush=True)
            while run.seconds_left:
                time.sleep(0.02)
        raise {"memory": MemoryError, "bug": ZeroDivisionError}.get(self.settings["by"], TimeoutError)


class Noisy(Solver):
    """Prints in every way that a library can."""

    def search(self, run):
        print("from Python")
        os.write(1, b"from the descriptor\n")
        ctypes.CDLL(None).puts(b"from C")
        run.offer(RankTree.cut(0, 0, RankTree.leaf(0), RankTree.leaf(1)))
