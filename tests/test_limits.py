"""Every solver against every limit and signal.

Time is judged by the processor's seconds, which a busy machine does not raise. The wall clock ends a hang.
"""

import contextlib
import io
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace
from functools import cache
from itertools import chain, product

import numpy as np
import pandas as pd
import pytest

import mintree
from mintree.cli import main
from mintree.cli import search as command
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.process.child import Child
from mintree.reading.frames import to_dataset
from mintree.solving import catalogue, registry
from mintree.solving.solver import Solver, accepts, install_command
from mintree.tree.rank_tree import LEAF, RankTree

SOON, MOST_CPU_SECONDS, HANG_SECONDS, MEMORY_MB = 0.05, 3, 120, 60
TABLES = {"tall": (100_000, 4), "wide": (400, 1000), "many categories": (7000, 4), "binary": (3000, 150)}
GOALS = {
    "perfect": {},
    "depth limit": {"objective": "errors", "max_depth": 5},
    "sparse": {"objective": "sparse", "lambda_": 0.0001},
    "size limit": {"objective": "errors", "max_size": 20},
    "least depth": {"objective": "depth"},
    "some errors": {"max_errors": 10},
    "regularized": {"objective": "regularized", "lambda_": 0.0001},
    "least leaf": {"objective": "errors", "max_depth": 5, "min_leaf": 3},
    "regression": {"objective": "errors", "max_depth": 5, "loss": "squared"},
    "probabilities": {"objective": "sparse", "lambda_": 0.0001, "loss": "brier"},
    "ensemble": {"trees": 3},
}
STOPS = {
    "time": ({"time_limit": SOON}, None),
    "memory": ({"time_limit": 3 * SOON, "memory_limit": MEMORY_MB, "threads": 256}, None),
    "SIGINT": ({"time_limit": 600}, signal.SIGINT),
    "SIGTERM": ({"time_limit": 600}, signal.SIGTERM),
}


def cases(name):
    """A solver's first goal meets each table and stop. The others meet fewer if it is isolated."""
    solver = registry.get_solver(name)
    first, *others = [kind for kind, goal in GOALS.items() if accepts(solver, Goal(**goal))]
    stops = ["time", "memory", "SIGINT"]  # both signals stop a run in the same way
    yield from product([name], [first], ["tall", "wide", "many categories"], stops)
    yield name, first, "tall", "SIGTERM"
    if solver.isolated:  # the parent kills it, whatever the goal
        yield from product([name], others, ["binary"], ["time"])
    else:
        yield from product([name], others, ["tall", "wide", "binary"], stops)


@cache
def noise(shape):
    random, (rows, columns) = np.random.default_rng(0), TABLES[shape]
    X = pd.DataFrame(random.random((rows, columns)))
    if shape == "binary":
        X = X.round()
    if shape == "many categories":
        X["name"] = pd.Categorical([f"n{row}" for row in range(rows)])
    return to_dataset(X, random.integers(2, size=rows), notify=str)


def solve_in_a_fork(name, data, settings, number, folder):
    """The exit status of `mintree solve`, its JSON object, and what the process spent."""

    def work(send):
        finish_run, tempfile.tempdir = Solver.finish_run, str(folder)

        def finish_soon(*arguments, **keywords):
            if number:
                threading.Timer(SOON, os.kill, (os.getpid(), number)).start()
            return finish_run(*arguments, **keywords)

        Solver.finish_run, command.load = finish_soon, lambda *_: data
        flags = [f"--{key.strip('_').replace('_', '-')}={value}" for key, value in settings.items()]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            return main(["solve", "table", "--json", "--solver", name, *flags]), printed.getvalue()

    child = Child(work, print, seconds=HANG_SECONDS, memory_bytes=2**31)
    status, printed = child.join()
    return status, json.loads(printed), child.usage


@pytest.mark.parametrize(("name", "kind", "shape", "stop"), list(chain(*map(cases, catalogue.BUILT_IN))))
def test_every_solver_keeps_every_limit(name, kind, shape, stop, tmp_path):
    import mintree.cli.app  # noqa: F401 (once, and not in each fork)

    if missing := install_command((solver := registry.get_solver(name)).libraries):
        pytest.skip(missing)
    solver.load()
    goal, (limits, number) = GOALS[kind], STOPS[stop]
    status, result, usage = solve_in_a_fork(name, noise(shape), goal | limits, number, tmp_path)
    if result["ended"] != "finished" or solver.exact:
        assert result["ended"] in (("interrupted", "memory") if number else ("timeout", "memory"))
        assert status == (130 if result["ended"] == "interrupted" else 0)
    assert result["tree"] or goal.get("objective") not in ("errors", "sparse")
    assert usage.cpu_seconds < MOST_CPU_SECONDS
    assert stop != "memory" or usage.peak_memory_mb < 3 * MEMORY_MB
    assert not list(tmp_path.iterdir())


def test_a_limit_during_the_ranking_leaves_a_leaf(monkeypatch):
    monkeypatch.setattr("mintree.problem.limits.GRACE_SECONDS", 0)
    problem = Problem(replace(noise("tall")), Goal(objective="errors", max_depth=3))
    result = registry.get_solver("cores").solve(problem, Limits(seconds=1e-9))
    assert (result.ended, result.status, result.size) == ("timeout", "feasible", 0)
    assert "table" not in vars(problem.data)


def test_a_table_whose_set_up_exceeds_the_memory_is_not_ranked():
    data = mintree.Dataset.from_arrays(np.arange(400_000)[:, None], np.arange(400_000) % 2)
    problem = Problem(data, Goal(objective="errors", max_depth=3))
    result = registry.get_solver("cores").solve(problem, Limits(memory_mb=20))
    assert (result.ended, result.status, result.size) == ("memory", "feasible", 0)
    assert "about 37 MB" in result.message
    assert "table" not in vars(data)


def test_the_check_of_a_huge_tree_ends_with_the_time(monkeypatch):
    monkeypatch.setattr("mintree.problem.limits.GRACE_SECONDS", 0)
    data = mintree.Dataset.from_arrays(np.arange(1000)[:, None], np.arange(1000) % 2)
    nodes = [node for rank in range(999) for node in ((0, rank), (LEAF, rank % 2))]
    with pytest.raises(TimeoutError):
        mintree.Run("any", Problem(data), Limits(seconds=1e-9)).offer(RankTree((*nodes, (LEAF, 1))))


def test_a_full_stack_is_not_called_a_lack_of_memory():
    data = mintree.Dataset.from_arrays([[0], [1]], [0, 1])
    goal = Goal(objective="sparse", lambda_=1e-9)

    class Deep(Solver):
        handles = ("sparse",)

        def search(self, run):
            raise RecursionError(mintree.search.native.TOO_DEEP)

    result = Deep().solve(Problem(data, goal))
    assert (result.ended, result.status) == ("finished", "feasible")
    assert "stack" in result.message


def test_python_exits_quietly_while_other_threads_search(tmp_path):
    script = """if True:
        import threading, numpy as np, mintree
        random = np.random.default_rng(0)
        X, y = random.random((300, 8)), random.integers(2, size=300)
        for settings in ({"threads": 2}, {"objective": "errors", "max_depth": 6}):
            begun = threading.Event()
            settings |= {"time_limit": 600, "on_progress": lambda result, it=begun: result.size and it.set()}
            threading.Thread(target=mintree.solve, args=(X, y), kwargs=settings, daemon=True).start()
            begun.wait()
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_an_interruption_can_cross_to_another_process():
    result = mintree.solve([[0], [1]], [0, 1])
    assert pickle.loads(pickle.dumps(mintree.Interrupted(result))).result == result


def test_true_is_no_price():
    with pytest.raises(mintree.InputError, match="lambda_ must be a finite number"):
        mintree.solve([[0], [1]], [0, 1], objective="sparse", lambda_=True)
