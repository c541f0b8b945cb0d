"""Makes the record and the log of a run."""

import socket
from typing import Any, NamedTuple

from mintree.errors import SolverCrash
from mintree.experiments.environment import commit, machine, versions
from mintree.experiments.plan.job import Job
from mintree.problem.result import Result
from mintree.process.child import Usage
from mintree.records.record import FORMAT, Record, Wording, improves_over_time
from mintree.solvers.program import Program

_DEEPEST_TREE = 200  # most JSON readers recurse, and one record must not make a whole file unreadable


class Outcome(NamedTuple):
    """What a job leaves behind."""

    record: Record
    log: str | None = None  # None if no solver was started


def record_of(job: Job, result: Result, usage: Usage, **changes: Any) -> Record:
    """Make the job's record. `changes` override its fields."""
    anytime = job.solver.is_anytime(job.goal)
    return Record.model_validate(
        {
            **result.to_dict(),
            "format": FORMAT,  # the result has a format of its own
            **({"tree": None, "trees": None} if (result.depth or 0) > _DEEPEST_TREE else {}),
            **job.naming(),
            **job.setup(),
            **usage._asdict(),
            "wording": Wording.of(job.goal),
            "anytime": improves_over_time(changes.get("trace", ())) if anytime is None else anytime,
            "message": str(result.message),
            "data": job.instance.rows.facts,
            "held_out": job.instance.score(result.model, job.goal),
            "versions": versions(type(job.solver)),
            "program_version": job.solver.version if isinstance(job.solver, Program) else None,
            "commit": commit(),
            "source_sha256": job.source_sha256,
            "our_variant": job.solver.our_variant(job.goal),
            "machine": machine(),
            "node": socket.gethostname(),
            **changes,
        }
    )


def unstarted(job: Job, **changes: Any) -> Outcome:
    """The outcome of a job whose solver was not started, or whose worker died."""
    return Outcome(record_of(job, empty_result(job), Usage(0.0, 0.0, 0.0), **changes))


def log_of(record: Record, printed: str, error: Exception | None) -> str:
    parts = [f"# {record.label} on {record.instance} ({record.question})", printed.rstrip()]
    if error is not None:
        parts += getattr(error, "__notes__", ())  # where the child's traceback is
    ending = f"# {record.ended} after {record.seconds:.3f} s: {record.status}"
    return "".join(f"{part}\n" for part in (*parts, f"{ending}. {record.message}".rstrip()) if part)


def explain(error: Exception) -> tuple[str, str]:
    """The ending that a child's error stands for, and a message."""
    for kind, ended in ((TimeoutError, "timeout"), (MemoryError, "memory"), (SolverCrash, "crash")):
        if isinstance(error, kind):
            return ended, str(error) or "killed at the limit"
    return "error", f"{type(error).__name__}: {error}"


def empty_result(job: Job) -> Result:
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
