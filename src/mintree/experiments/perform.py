"""Performs one job in child processes, and makes its record."""

import os
import tempfile
import time
from collections.abc import Generator
from dataclasses import asdict, replace
from importlib import import_module
from typing import Any

from mintree.errors import CheckError, InputError, SolverCrash
from mintree.experiments.environment import commit, machine, versions
from mintree.experiments.job import Job
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.records.record import PROVEN, Check, Record, Wording
from mintree.solving.events import Counted, Timing
from mintree.solving.process.child import Child, Usage
from mintree.solving.process.inside import Send

Steps = Generator[Child, None, Record]  # yields each child that must end before it can go on

_GRACE_SECONDS = 0.5  # for a solver that keeps its own deadline to hand over its counters
_SHORT_GRACE_SECONDS = 0.2  # for one that is not expected to
_DEEPEST_TREE = 200  # most JSON readers recurse, and one record must not make a whole file unreadable
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def load_libraries(job: Job) -> None:
    """Import, once and before any fork, what the job's children need."""
    job.solver.load()
    if job.goal.certify:
        import_module("mintree.certificate.write")  # and with it the checker


def perform(job: Job) -> Steps:
    if not job.solver.accepts(job.goal):
        return blank_record(job, "unsupported", f"{job.solver.name} does not support {job.goal}")
    progress = _Progress(job)
    with (
        tempfile.TemporaryDirectory(prefix="mintree-", ignore_cleanup_errors=True) as scratch,
        Child(
            lambda send: _solve(job, scratch, send),
            progress.note,
            seconds=job.solver_seconds + (_SHORT_GRACE_SECONDS if _must_be_killed(job) else _GRACE_SECONDS),
            memory_bytes=job.limits.memory_bytes,
        ) as child,
    ):
        yield child
    try:
        result = progress.accept(child.join())
    except Exception as error:
        ended, message = _explain(error)
        stats = progress.timing.added_to(progress.in_time.stats)
        result = replace(progress.in_time, seconds=child.usage.wall_seconds, stats=stats)
        return _record(job, result, child.usage, ended=ended, message=message)
    record = _record(job, result, child.usage)
    if result.certificate is not None:
        record.certificate = yield from _check(job, result, result.certificate)
    return record


def blank_record(job: Job, ended: str, message: str, **changes: Any) -> Record:
    """The record of a job that gave no sign of life."""
    return _record(job, _nothing(job), Usage(0.0, 0.0, 0.0), ended=ended, message=message, **changes)


class _Progress:
    """What a solver had reached by its deadline."""

    def __init__(self, job: Job) -> None:
        self._limit = job.limits.seconds
        self.in_time = _nothing(job)
        self.timing = Timing("", None)

    def note(self, report: Result | Counted | Timing) -> None:
        if isinstance(report, Counted):
            self.in_time.stats[report.counter] = report.value
        elif isinstance(report, Timing):
            self.timing = report
        elif report.seconds <= self._limit or report.status not in PROVEN:
            self.in_time = report

    def accept(self, final: Result) -> Result:
        """The grace is not for searching: a proof completed in it does not count."""
        if final.seconds > self._limit and final.status in PROVEN and self.in_time.status not in PROVEN:
            return replace(self.in_time, ended="timeout", seconds=final.seconds, stats=final.stats)
        return final


def _solve(job: Job, scratch: str, send: Send) -> Result:
    """Temporary files go to `scratch`, as a killed solver cannot remove its own."""
    tempfile.tempdir = os.environ["TMPDIR"] = os.environ["TMP"] = scratch
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    run = job.solver.start_run(Problem(job.instance.load(), job.goal), job.limits, send)
    if _must_be_killed(job):  # this process can be, and a second fork would count as the solver's time
        run.listeners.append(lambda event: send(event) if isinstance(event, Counted | Timing) else None)
    return job.solver.finish_run(run, isolate=not _must_be_killed(job))


def _must_be_killed(job: Job) -> bool:
    """Whether only a kill ends the search, and nothing is left to do after it."""
    return job.solver.isolated and not job.goal.certify


def _check(job: Job, result: Result, certificate: bytes) -> Generator[Child, None, Check]:
    with Child(
        lambda send: _verify(job, result, certificate),
        lambda message: None,
        seconds=job.check_limit or 0,
        memory_bytes=job.limits.memory_bytes,
    ) as child:
        yield child
    try:
        seconds, outcome, message = child.join(), "verified", ""
    except Exception as error:
        seconds, (outcome, message) = child.usage.wall_seconds, _explain(error)
        if isinstance(error, CheckError | InputError):
            outcome, message = "rejected", str(error)
    verified = {"verified": True, "rejected": False}.get(outcome)
    return Check(
        verified=verified, outcome=outcome, message=message, bytes=len(certificate), check_seconds=seconds
    )


def _verify(job: Job, result: Result, certificate: bytes) -> float:
    """The seconds of the check. A sound certificate of some other claim does not pass."""
    from mintree.certificate import verify

    start = time.perf_counter()
    claim = verify(certificate, job.instance.load())
    recorded = asdict(job.goal) | {"lower_bound": result.lower_bound, "size": result.size}
    for name in ("objective", "max_size", "max_depth", "lower_bound", "size"):
        if getattr(claim, name) != recorded[name]:
            raise CheckError(f"it proves {name} {getattr(claim, name)}, but the run has {recorded[name]}")
    if claim.status != result.status:
        raise CheckError(f"it proves the status {claim.status}, but the run has {result.status}")
    return time.perf_counter() - start


def _explain(error: Exception) -> tuple[str, str]:
    for kind, ended in ((TimeoutError, "timeout"), (MemoryError, "memory"), (SolverCrash, "crash")):
        if isinstance(error, kind):
            return ended, str(error) or "killed at the limit"
    return "error", f"{type(error).__name__}: {error}"


def _nothing(job: Job) -> Result:
    return Result(
        solver=job.solver.spec,
        status="unknown",
        objective=None,
        lower_bound=0,
        tree=None,
        errors=None,
        seconds=0.0,
        stats={},
        ended="running",
    )


def _record(job: Job, result: Result, usage: Usage, **changes: Any) -> Record:
    answer = result.to_dict() | ({"tree": None} if (result.depth or 0) > _DEEPEST_TREE else {})
    origin = {"versions": versions(type(job.solver)), "commit": commit(), "machine": machine()}
    asked = job.setup() | {"data": job.instance.facts, "wording": Wording.of(type(job.goal.aim))}
    return Record.model_validate(answer | job.naming() | asked | usage._asdict() | origin | changes)
