"""A real Dask scheduler and two workers, on loopback."""

import json
import socket
import subprocess
from contextlib import ExitStack

import psutil
import pytest
from benching import unruly
from unruly import all_dead, eventually, python, started

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, its process, and the workers' processes."""
    with ExitStack() as stack:

        def start(module, *flags):
            process = stack.enter_context(
                python("-m", f"distributed.cli.{module}", *LOOPBACK, *flags, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("dask_scheduler", "--port", 0, "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"), seconds=90)
        address = json.loads(file.read_text())["address"]
        flags = address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
        yield address, scheduler, [start("dask_worker", *flags) for _ in range(2)]


LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def test_a_study_survives_a_killed_worker_and_leaves_nothing_running(bench, cluster):
    address, scheduler, workers = cluster
    hang = *unruly("hang", "Isolated", bench.pids), "--scheduler", address

    # Killing the runner ends its runs on the workers. This also waits for both workers to join.
    with bench.start(*hang, "--repetitions", 2, "--time-limit", 100) as runner:
        try:
            pids = started(bench.pids, runs=2)
        finally:
            runner.kill()
    assert all_dead(pids)

    bench.pids.unlink()
    with bench.start(*hang, *unruly(), "--repetitions", 3, "--time-limit", 1) as runner:
        try:
            solver = psutil.Process(started(bench.pids)[0])
            ancestors = {process.pid for process in solver.parents()}
            next(worker for worker in workers if worker.pid in ancestors).kill()
            bench.data.unlink()  # the rows travel with the jobs
            assert runner.wait(timeout=90) == 0
        finally:
            runner.kill()
    outcomes = sorted((record["ended"], record["repetition"]) for record in bench.records())
    assert outcomes == [(ended, repetition) for ended in ("finished", "timeout") for repetition in range(3)]
    assert all_dead(started(bench.pids, runs=4))

    bench.pids.unlink()
    bench.data.write_text("x,target\n0,a\n1,b\n2,a\n")
    with bench.start(*hang, "--time-limit", 100, stderr=subprocess.PIPE) as runner:
        try:
            started(bench.pids)
            scheduler.kill()
            assert "lost the scheduler" in runner.communicate(timeout=90)[1]
        finally:
            runner.kill()
    assert (runner.returncode, bench.lines()) == (2, 6)


def test_a_scheduler_that_is_not_there(bench, monkeypatch, capsys):
    monkeypatch.setattr("mintree.experiments.run.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert bench.run(*unruly(), "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}") == 2
    assert "cannot reach a Dask scheduler" in capsys.readouterr().err
