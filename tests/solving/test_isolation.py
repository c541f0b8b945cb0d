import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from unruly import Isolated, all_dead, eventually, new_memory, python, started

from mintree.data.dataset import Dataset
from mintree.errors import CheckError, SolverCrash
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.process.child import Child

STRIPES = Problem(Dataset.from_arrays([[0], [1], [2], [3]], [0, 1, 0, 1]))
STATS = {"first": 1, "second": 2, "nodes": 3}


def in_child(work):
    return Child(work, print, seconds=30, memory_bytes=2**30)


def test_the_parent_sees_every_report_and_no_noise(capfd):
    progress = []
    result = Isolated().solve(STRIPES, on_progress=progress.append)
    assert (result.status, result.size, result.stats, result.message) == ("optimal", 3, STATS, "so far")
    assert [(step.objective, step.lower_bound) for step in progress] == [(3, 0), (3, 1), (3, 3)]
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("then", ["hang", "escape"])
def test_the_deadline_kills_the_family_and_loses_nothing(then, tmp_path):
    result = Isolated(then=then, pids=tmp_path / "pids").solve(STRIPES, Limits(seconds=1))
    assert (result.ended, result.size, result.lower_bound, result.stats) == ("timeout", 3, 1, STATS)
    assert all_dead(started(tmp_path / "pids"))


@pytest.mark.parametrize(("then", "megabytes"), [("hoard", 100), ("delegate", 200)])
def test_the_memory_limit_covers_the_sum_over_the_family(then, megabytes):
    result = Isolated(then=then).solve(STRIPES, Limits(seconds=30, memory_mb=megabytes))
    assert (result.ended, result.status, result.stats) == ("memory", "feasible", STATS)


def test_inherited_memory_is_free():
    ballast = b"x" * 100 * 2**20
    assert Isolated(then="nap").solve(STRIPES, Limits(memory_mb=50)).ended == "finished"
    del ballast


@pytest.mark.parametrize(
    ("then", "error", "message"),
    [
        ("die", SolverCrash, "signal 9"),
        ("exit", SolverCrash, "status 3"),
        ("fail", KeyError, "lost"),
        ("lie", CheckError, "claims the bound 1000"),
    ],
)
def test_failures_reach_the_caller(then, error, message):
    with pytest.raises(error, match=message):
        Isolated(then=then).solve(STRIPES)


def test_an_error_that_cannot_be_pickled_keeps_its_text():
    class Local(Exception):
        pass

    def work(send):
        raise Local("strange")

    with pytest.raises(RuntimeError, match="Local: strange"):
        in_child(work).join()


def test_a_failed_fork_is_explained_and_leaves_nothing(monkeypatch):
    def refuse():
        raise BlockingIOError(11, "no more processes")

    before = set(psutil.Process().children())
    monkeypatch.setattr(os, "fork", refuse)
    with pytest.raises(SolverCrash, match="cannot start a process: no more"):
        Isolated().solve(STRIPES)
    assert set(psutil.Process().children()) <= before


def test_children_nest_and_pass_large_values():
    assert in_child(lambda send: in_child(lambda send: bytes(10**6)).join()).join() == bytes(10**6)


def test_a_child_that_freezes_in_the_middle_of_a_message_is_ended():
    child = in_child(lambda send: send(bytes(10**7)))
    with socket.fromfd(child._pipe.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as pipe:
        eventually(lambda: child._pipe.poll() and len(pipe.recv(2000, socket.MSG_PEEK)) == 2000)
    os.kill(child._pid, signal.SIGSTOP)
    with pytest.raises(SolverCrash):
        child.join()


def test_an_ignored_sigchld_loses_only_the_cause_of_death():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert Isolated().solve(STRIPES).status == "optimal"
        with pytest.raises(SolverCrash, match="without an answer"):
            Isolated(then="die").solve(STRIPES)
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_usage_includes_grandchildren():
    child = in_child(lambda send: in_child(lambda send: len(new_memory(80)) + sum(range(10**7))).join())
    child.join()
    assert 70 < child.usage.peak_memory_mb < 160
    assert child.usage.cpu_seconds > 0.03


def test_threads_may_start_children_and_nothing_leaks():
    me = psutil.Process()
    before = me.num_fds(), set(me.children())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: in_child(lambda send: n).join(), range(12))) == list(range(12))
    assert me.num_fds() <= before[0]
    assert set(me.children()) <= before[1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_parent(stop, tmp_path):
    script = f"""
from unruly import Isolated
from mintree.data.dataset import Dataset
from mintree.problem.problem import Problem
problem = Problem(Dataset.from_arrays([[0], [1], [2]], [0, 1, 0]))
try:
    Isolated(then="hang", pids="{tmp_path}/pids").solve(problem)
except KeyboardInterrupt as interrupted:
    print(interrupted.result.size)
"""
    with python("-c", script, stdout=subprocess.PIPE) as parent:
        pids = started(tmp_path / "pids")
        os.kill(parent.pid, stop)
        assert parent.communicate(timeout=20)[0] == ("2\n" if stop == signal.SIGINT else "")
    assert all_dead(pids)
