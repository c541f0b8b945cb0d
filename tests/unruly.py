"""Solvers that misbehave, each in one way, and helpers to watch their processes."""

import ctypes
import mmap
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

from mintree.problem.options import Option
from mintree.solving.solver import Solver
from mintree.tree.rank_tree import RankTree

HOG = "import time; hoard = b'x' * 150 * 2**20; time.sleep(60)"


def new_memory(megabytes):
    """Maps new pages. An ordinary object may reuse the free heap of earlier tests, which adds no memory."""
    pages = mmap.mmap(-1, megabytes * 2**20, mmap.MAP_PRIVATE)
    for _ in range(megabytes):
        pages.write(b"x" * 2**20)
    return pages


def chain(table):
    """A perfect tree for a table whose first column numbers its rows."""
    tree = RankTree.leaf(table.labels[-1])
    for row in reversed(range(len(table) - 1)):
        tree = RankTree.cut(0, row, RankTree.leaf(table.labels[row]), tree)
    return tree


class Unruly(Solver):
    """Reports a tree, a bound, counters and a message, and then does as told."""

    options = (
        Option("then", "finish", "what to do after reporting"),
        Option("pids", "none", "a file for the ids of its processes"),
    )

    def search(self, run):
        print("noise")
        os.write(1, b"native noise")
        run.offer(chain(run.table))
        run.prove(1)
        run.message = "so far"
        run.stats.update(first=1)
        run.stats |= {"second": 2}
        run.count("nodes", 3)
        getattr(self, self.settings["then"])(run)

    def finish(self, run):
        run.prove(len(run.table) - 1)

    def dawdle(self, run):
        time.sleep(run.seconds_left + 0.3)
        self.finish(run)

    def nap(self, run):
        time.sleep(0.25)
        self.finish(run)

    def hang(self, run, **how):
        helper = subprocess.Popen(["sleep", "60"], **how)
        if self.settings["pids"] != "none":
            with Path(self.settings["pids"]).open("a") as file:
                file.write(f"{os.getpid()} {helper.pid}\n")
        ctypes.PyDLL(None).sleep(60)  # holds the GIL

    def escape(self, run):
        self.hang(run, start_new_session=True)

    def hoard(self, run):
        with new_memory(150):
            time.sleep(60)

    def delegate(self, run):
        for helper in [subprocess.Popen([sys.executable, "-c", HOG]) for _ in range(2)]:
            helper.wait()

    def die(self, run):
        os.kill(os.getpid(), signal.SIGKILL)

    def segfault(self, run):
        ctypes.string_at(0)

    def exit(self, run):
        sys.exit(3)

    def fail(self, run):
        raise KeyError("lost")

    def lie(self, run):
        run.prove(1000)


class Isolated(Unruly):
    isolated = True


class Versatile(Unruly):
    handles = ("size", "sparse", "weights", "min_leaf")
    options = (*Unruly.options, Option("seed", 0, "unused"), Option("rate", 0.5, "unused"))


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def started(pids, runs=1):
    """The processes of hanging runs, once there are that many."""
    eventually(lambda: pids.exists() and pids.read_text().count("\n") >= runs)
    return [int(pid) for pid in pids.read_text().split()]


def all_dead(pids):
    def is_dead(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(is_dead, pids)), seconds=10)


def python(*arguments, **how):
    """Start Python such that it can import this module."""
    path = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path},
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
        **how,
    )
