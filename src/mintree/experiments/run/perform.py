"""Makes one run: solves in a child process, then verifies any certificate in another."""

import os
import tempfile
from collections.abc import Generator
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from mintree.experiments.environment import LoadMeter
from mintree.experiments.plan.job import Job
from mintree.experiments.plan.published import Published
from mintree.experiments.run.certificate_check import check_certificate
from mintree.experiments.run.event_stream import Progress, throttle_counters
from mintree.experiments.run.outcome import Outcome, explain, log_of, record_of, unstarted
from mintree.files import write_pieces
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.process.child import Child
from mintree.process.child_side import Send, use_scratch_folder
from mintree.process.output import Output
from mintree.solving.events import Counted, Event, Started
from mintree.solving.solver import accepts, certificate_pieces

Steps = Generator[Child, None, Outcome]  # yields each child that must end before it can go on

_CERTIFICATE = "run.proof"  # in the scratch folder
_GRACE_SECONDS = 0.5  # for a solver that keeps its own deadline to hand over its counters
_SHORT_GRACE_SECONDS = 0.2  # for one that is not expected to
_COUNTER_SECONDS = 0.05  # between two reports of a counter
_SETUP_SECONDS = 60  # allowed before the solver's clock starts, as for writing a program's files
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def load_libraries(job: Job) -> None:
    """Import, once and before any fork, what the job's children need."""
    job.solver.load()
    if job.goal.certify:
        import_module("mintree.certificate.write")  # and with it the checker


def perform(job: Job) -> Steps:
    """Yield each child process of the job in turn, and return its outcome. The caller waits for them."""
    if isinstance(job.solver, Published):
        return unstarted(job, **job.solver.fields(job))
    if not accepts(job.solver, job.goal):
        return unstarted(job, ended="unsupported", message=f"{job.solver.name} does not support {job.goal}")
    if not job.goal.takes_classes(classes := len(job.instance.load().classes)):
        model = "a monotone tree" if job.goal.monotone else "an ensemble"
        return unstarted(job, ended="unsupported", message=f"{model} needs two classes, not {classes}")
    with tempfile.TemporaryDirectory(prefix="mintree-", ignore_cleanup_errors=True) as scratch:
        return (yield from _solve_and_check(job, Path(scratch)))


def _solve_and_check(job: Job, scratch: Path) -> Steps:
    progress, meter = Progress(job), LoadMeter()
    seconds = job.solver_seconds + (_SHORT_GRACE_SECONDS if _must_be_killed(job) else _GRACE_SECONDS)

    def on_event(event: Event) -> None:
        if isinstance(event, Started):
            child.set_deadline(seconds)
        progress.note(event)

    with Output() as output:
        child: Child = Child(
            lambda send: _solve(job, scratch, send),
            on_event,
            seconds=seconds + _SETUP_SECONDS,
            memory_bytes=job.limits.memory_bytes,
            output=output,
        )
        with child:
            yield child
    changes: dict[str, Any] = {"load": meter.load(child.usage.cpu_seconds)}
    failure = final = None
    try:
        result = progress.accept(final := child.join())
    except Exception as error:
        failure, (ended, message) = error, explain(error)
        if ended == "crash" and output.last_line:
            message += f"; its last output: {output.last_line}"
        result = progress.recover(child.usage.wall_seconds)
        changes |= {"ended": ended, "message": message}
    record = record_of(job, result, child.usage, trace=progress.trace(result), **changes)
    if result is final and (scratch / _CERTIFICATE).exists():
        record.certificate = yield from check_certificate(job, result, scratch / _CERTIFICATE)
    return Outcome(record, log_of(record, output.text, failure))


def _solve(job: Job, scratch: Path, send: Send) -> Result:
    """Run in the child."""
    use_scratch_folder(str(scratch))
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(job.limits.threads)))
    if job.limits.threads > 1:
        threadpool_limits(job.limits.threads)
    run = job.solver.start_run(Problem(job.instance.load(), job.goal), job.limits)
    run.shows_fallback = False  # a record holds only what its solver gave
    send(Started())
    run.listeners.append(throttle_counters(send, _counter_pause(job)))
    try:  # this process can be killed, and a second fork would count as the solver's time
        result = job.solver.finish_run(run, isolate=not _must_be_killed(job), pack=False)
        if job.goal.certify:
            write_pieces(scratch / _CERTIFICATE, certificate_pieces(run, result))
        return result
    except Exception:
        for counter in run.stats.items():
            send(Counted(*counter))
        raise


def _counter_pause(job: Job) -> float | None:
    """Return the seconds between two reports of a counter, or None if the solver's return will do.

    A solver that must be killed never returns, and a user's own may crash.
    """
    if _must_be_killed(job):
        return 0
    return _COUNTER_SECONDS if job.source_sha256 else None


def _must_be_killed(job: Job) -> bool:
    """Whether only a kill ends the search, and nothing is left to do after it."""
    return job.solver.isolated and not job.goal.certify
