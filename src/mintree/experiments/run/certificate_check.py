"""Verifies a run's certificate in a process of its own."""

import time
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path

from mintree.errors import CheckError, InputError
from mintree.experiments.plan.job import Job
from mintree.experiments.run.outcome import explain
from mintree.problem.result import Result
from mintree.process.child import Child
from mintree.records.record import Check


def check_certificate(job: Job, result: Result, certificate: Path) -> Generator[Child, None, Check]:
    """Yield the checker's process, and return its verdict once that has ended."""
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
        seconds, (outcome, message) = child.usage.wall_seconds, explain(error)
        if isinstance(error, CheckError | InputError):
            outcome, message = "rejected", str(error)
    verified = {"verified": True, "rejected": False}.get(outcome)
    size = certificate.stat().st_size
    return Check(verified=verified, outcome=outcome, message=message, bytes=size, check_seconds=seconds)


def _verify(job: Job, result: Result, certificate: Path) -> float:
    """Check that the certificate proves this very result, and return the seconds that the check took."""
    from mintree.certificate import verify

    start = time.perf_counter()
    with certificate.open("rb") as content:
        claim = verify(content, job.instance.load())
    recorded = asdict(job.goal) | {"lower_bound": result.lower_bound, "size": result.size}
    for name in ("objective", "max_size", "max_depth", "lower_bound", "size"):
        if getattr(claim, name) != recorded[name]:
            raise CheckError(f"it proves {name} {getattr(claim, name)}, but the run has {recorded[name]}")
    if claim.status != result.status:
        raise CheckError(f"it proves the status {claim.status}, but the run has {result.status}")
    return time.perf_counter() - start
