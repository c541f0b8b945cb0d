"""Studies on a real Slurm, which tools/with-slurm starts. No other Slurm is ever used."""

import os
import socket
import subprocess

import psutil
import pytest
from benching import unruly
from unruly import all_dead, eventually, started

from mintree.process.signals import signals_held

needs_slurm = pytest.mark.skipif("MINTREE_TEST_SLURM" not in os.environ, reason="needs tools/with-slurm")


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setenv("DASK_JOBQUEUE__SLURM__INTERFACE", "lo")


def queued(comment):
    lines = subprocess.check_output(["squeue", "--noheader", "--format=%i %k"], text=True).splitlines()
    return [line.split()[0] for line in lines if line.endswith(comment)]


@needs_slurm
def test_a_killed_job_is_renewed_and_no_run_is_lost_or_doubled(bench):
    bench.out = bench.out.with_name("my 100% study")
    bench.file = bench.out / "runs.jsonl"
    study = [*unruly("hang", "Isolated", bench.pids), "--solver", "cores"]
    study += ["--repetitions", 2, "--time-limit", 4]
    with bench.start(*study, "--slurm", 1, "--sbatch", "--comment killed", stderr=subprocess.PIPE) as runner:
        try:
            eventually(bench.pids.exists, seconds=120)
            solver = psutil.Process(started(bench.pids)[0])
            subprocess.run(["scancel", solver.environ()["SLURM_JOB_ID"]], check=True)
            printed = runner.communicate(timeout=180)[1]
        finally:
            runner.terminate()
    assert runner.returncode == 0 and "has no workers" in printed, printed
    outcomes = sorted((record["ended"], record["repetition"]) for record in bench.records())
    assert outcomes == [("finished", 0), ("finished", 1), ("timeout", 0), ("timeout", 1)]
    assert {record["node"] for record in bench.records()} == {socket.gethostname()}
    assert all_dead(started(bench.pids, runs=3))
    assert [path.suffix for path in (bench.out / "slurm").iterdir()] == [".log", ".log"]  # and no key
    eventually(lambda: not queued("killed"))


@needs_slurm
@pytest.mark.parametrize(
    ("python", "sbatch", "message"),
    [("python", "-p nonesuch", "invalid partition"), ("false", "", "end before their workers connect")],
)
def test_jobs_that_cannot_run_stop_the_study(bench, monkeypatch, capsys, python, sbatch, message):
    import dask

    with signals_held():  # the import replaces the handler of Ctrl-C
        import dask_jobqueue  # noqa: F401 (its defaults must not end with the block below)

    monkeypatch.setattr("mintree.experiments.run.cluster._COUNT_SECONDS", 0.2)
    with dask.config.set({"jobqueue.slurm.python": python, "jobqueue.slurm.interface": "lo"}):
        assert bench.run("--solver", "cores", "--slurm", 1, "--sbatch", sbatch) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--slurm 0", "1 or more"),
        ("--slurm 2 --jobs 2", "neither --jobs"),
        ("--sbatch=-pa", "go with --slurm"),
        ("--slurm 1 --sbatch '", "no closing quotation"),
        ("--slurm 1 --slurm-minutes 10 --time-limit 600", "must be 11 or more"),
        ("--slurm 1", "needs Slurm's command sbatch"),
    ],
)
def test_mistakes(bench, monkeypatch, capsys, flags, message):
    monkeypatch.setenv("PATH", "")
    assert bench.run("--solver", "cores", *flags.split()) == 2
    assert message in capsys.readouterr().err
