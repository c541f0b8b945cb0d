"""Keeps Dask workers running as Slurm jobs, and replaces each job that expires or is killed.

dask-jobqueue provides the scheduler and the job script, and reads the site's settings. Its own scaling
does not notice a job that ends before its worker has connected, so the jobs are counted with squeue.
"""

import math
import os
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mintree.errors import InputError
from mintree.experiments.plan.job import Job
from mintree.experiments.run.cluster import NEEDS_DASK
from mintree.process.signals import signals_held
from mintree.wording import Notify

_WORKER_MB = 1024  # for the worker and its libraries, on top of a run's memory limit
_STARTUP_SECONDS = 30  # for a worker to start and connect
_DEFAULT_MINUTES = 60
_DEFAULT_RUNS_A_JOB = 10  # of the longest run. An expiring job then wastes at most a tenth of its time
_ALLOWED_DEATHS = 10  # of the workers of one run, before it counts as a crash. Most are mere expiries
_FAILED_ROUNDS = 3  # of jobs that all end without a worker, before the study stops


@dataclass(frozen=True)
class SlurmOptions:
    """How many Slurm jobs to keep, their time limit, and further options for sbatch."""

    jobs: int
    minutes: int | None = None
    sbatch: Sequence[str] = ()


class SlurmJobs:
    """The Slurm jobs of one study. They share a job name that no other study has."""

    def __init__(self, cluster: Any, options: SlurmOptions, folder: Path, notify: Notify) -> None:
        self.cluster, self._options, self._folder = cluster, options, folder
        self._name = f"mintree-{secrets.token_hex(4)}"
        self._has_submitted = False
        self._submitted_in_vain = 0  # since a worker was last seen
        self._notify_once = cache(notify)

    def renew(self, workers: int, runs_left: int) -> None:
        """Submit the jobs that are missing, given the connected workers and the unfinished runs."""
        try:
            states = _call("squeue", "--all", "--noheader", "--format=%T (%r)", f"--name={self._name}")
        except InputError as error:  # a busy controller must not end a long study
            if not self._has_submitted:
                raise
            self._notify_once(str(error))
            return
        if workers:
            self._submitted_in_vain = 0
        elif states:
            self._notify_once(f"The Slurm jobs are {', '.join(sorted(set(states)))}".replace(" (None)", ""))
        for queued in range(max(len(states), workers), min(self._options.jobs, runs_left)):
            if self._submitted_in_vain >= _FAILED_ROUNDS * self._options.jobs:
                if queued:
                    return
                raise InputError(f"the Slurm jobs end before their workers connect; see {self._folder}")
            try:
                self._submit()
            except InputError as error:  # such as a limit on a user's jobs
                if not queued:
                    raise
                self._notify_once(str(error))
                return

    def cancel(self) -> None:
        """Cancel all jobs. Should that fail, their workers still exit once the scheduler is gone."""
        with suppress(InputError):
            _call("scancel", f"--name={self._name}")

    def _submit(self) -> None:
        key = self.cluster.security.tls_ca_file  # dask-jobqueue does not quote its path
        script = self.cluster.job_script().replace(key, shlex.quote(key))
        log = f"--output={str(self._folder).replace('%', '%%')}/%j.log"
        _call("sbatch", log, *self._options.sbatch, f"--job-name={self._name}", script=script)
        self._has_submitted = True
        self._submitted_in_vain += 1
        self._notify_once(f"The Slurm jobs are called {self._name}, and log to {self._folder}")


@contextmanager
def slurm_jobs(jobs: Sequence[Job], options: SlurmOptions, out: Path, notify: Notify) -> Iterator[SlurmJobs]:
    """Start a Dask scheduler for workers that each make one run at a time.

    Parameters
    ----------
    jobs : sequence of Job
        The runs to make. Each Slurm job gets the cores, memory and time that the largest needs.
    options : SlurmOptions
    out : Path
        The study's folder, which the nodes must see.
    notify : callable

    Yields
    ------
    SlurmJobs
        No job is submitted until `renew` is called. All are cancelled on exit.
    """
    minutes = _job_minutes(max(job.worst_seconds for job in jobs), options.minutes)
    if not shutil.which("sbatch"):
        raise InputError("--slurm needs Slurm's command sbatch, which is not on the PATH")
    try:
        import cryptography  # noqa: F401
        import dask

        with signals_held():  # which puts back our handler, as this import makes Ctrl-C a silent exit
            from dask_jobqueue import SLURMCluster
    except ImportError as error:
        raise InputError(NEEDS_DASK) from error
    (folder := out.resolve() / "slurm").mkdir(exist_ok=True)
    site = dask.config.get("jobqueue.slurm")
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    worker_flags = "--name $SLURM_JOB_ID --memory-limit 0 --no-dashboard --dashboard-address 127.0.0.1:0"
    # A worker finds the user's classes where the runner did.
    path = f"export PYTHONPATH={shlex.quote(os.pathsep.join(map(os.path.abspath, sys.path)))}"
    settings = {"allowed-failures": _ALLOWED_DEATHS, "worker-saturation": 1.0}  # no run waits on a worker
    with (
        _temporary_tls(folder) as security,
        dask.config.set({f"distributed.scheduler.{key}": value for key, value in settings.items()}),
        SLURMCluster(
            cores=1,
            processes=1,
            nanny=False,
            job_cpu=max(job.limits.threads for job in jobs),
            memory=f"{math.ceil(max(job.limits.memory_mb for job in jobs)) + _WORKER_MB}MiB",
            walltime=str(minutes),
            python=site["python"] or shlex.quote(sys.executable),
            job_script_prologue=[path, *site["job-script-prologue"]],
            worker_extra_args=[worker_flags, *site["worker-extra-args"]],
            scheduler_options=no_dashboard | site["scheduler-options"],
            security=security,
            silence_logs="critical",
        ) as cluster,
    ):
        submitted = SlurmJobs(cluster, options, folder, notify)
        try:
            yield submitted
        finally:
            submitted.cancel()


@contextmanager
def _temporary_tls(folder: Path) -> Iterator[Any]:
    """Dask runs any code that it is sent, and a cluster has other users, so every connection needs a key.

    The key's file is readable by its owner alone. Those that dask-jobqueue writes can outlast the command.
    """
    from distributed import Security

    made = Security.temporary()
    with tempfile.NamedTemporaryFile("w", prefix=".", suffix=".pem", dir=folder) as file:
        print(made.tls_worker_key, made.tls_worker_cert, file=file, sep="", flush=True)
        uses = [
            f"tls_{role}_{part}" for role in ("client", "scheduler", "worker") for part in ("key", "cert")
        ]
        yield Security(require_encryption=True, tls_ca_file=file.name, **dict.fromkeys(uses, file.name))


def _job_minutes(longest_run: float, given: int | None) -> int:
    if given is None:
        return max(_DEFAULT_MINUTES, math.ceil(_DEFAULT_RUNS_A_JOB * longest_run / 60))
    if given < (least := math.ceil((longest_run + _STARTUP_SECONDS) / 60)):
        raise InputError(
            f"a run may take {longest_run:g} seconds, so --slurm-minutes must be {least} or more"
        )
    return given


def _call(*command: str, script: str = "") -> list[str]:
    """Run a command of Slurm, and return the lines that it prints."""
    done = subprocess.run(command, input=script, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"{command[0]} failed: {' '.join(done.stderr.split())}")
    return done.stdout.splitlines()
