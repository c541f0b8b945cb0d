"""The flat row that a record becomes."""

import hashlib
import json
import math
import re
from typing import Any

from mintree.records.record import FAILED, PROVEN, Check, Limits, Machine, Record

SHAPE = ("n", "d", "c", "delta", "D")
COUNTERS = ("nodes", *(f"reduced_{measure}" for measure in SHAPE))


def _printable(text: str) -> str:
    """Control characters would break an SVG file, a table's row or the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _limits(limits: Limits) -> str:
    threads = f", {limits.threads} threads" * (limits.threads > 1)
    return f"{limits.seconds:g} s, {limits.memory_mb:g} MB{threads}"


def _machine(it: Machine | None) -> str:
    return (
        f"{it.cpu}, {it.cores or '?'} cores, {it.memory_mb / 1024:.0f} GB, {it.system}" if it else "unknown"
    )


_COPIED = {
    *("instance", "label", "solver", "solver_name", "repetition", "status", "objective", "size", "depth"),
    *("errors", "seconds", "ended", "message", "wall_seconds", "cpu_seconds", "peak_memory_mb"),
}


def flatten(run: Record) -> dict[str, Any]:
    """One row of `load_runs`."""
    row = {
        "run": _fingerprint(run),
        **run.model_dump(include=_COPIED),
        **_sample(run.instance),
        "goal": run.question,
        "lower_bound": math.inf if run.status == "infeasible" else run.lower_bound or 0.0,
        "solved": run.status in PROVEN and run.ended not in FAILED and run.seconds <= run.limits.seconds,
        "time_limit": run.limits.seconds,
        "limits": _limits(run.limits),
        "machine": _machine(run.machine),
        "settings": tuple(sorted(run.settings.items())),
        "versions": ", ".join(f"{name} {version}" for name, version in sorted(run.versions.items())),
        **run.data.model_dump(),
        "delta": run.data.delta,
        **{counter: _number(run.stats.get(counter)) for counter in COUNTERS},
        "certify": bool(run.goal.get("certify")),
        **_certificate(run.certificate),
    }
    return {name: _printable(value) if isinstance(value, str) else value for name, value in row.items()}


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) else None


def _fingerprint(run: Record) -> str:
    """Equal for the copies of one run, whatever they are called."""
    measured = (run.seconds, run.wall_seconds, run.cpu_seconds, run.status, run.objective, run.lower_bound)
    asked = (run.data.sha256, run.solver_name, run.settings, run.goal, _limits(run.limits), run.repetition)
    facts = json.dumps([*asked, *measured, run.size, _machine(run.machine)], sort_keys=True)
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def _sample(instance: str) -> dict[str, str]:
    """Reads `cleve/20/3` and `cleve/50rows/3`. Any other name is that of a whole data set."""
    if match := re.fullmatch(r"(.+)/([0-9]+)(rows)?/[0-9]+", instance):
        return {"dataset": match[1], "sample": match[2] + (" rows" if match[3] else "%")}
    return {"dataset": instance, "sample": "100%"}


def _certificate(certificate: Check | None) -> dict[str, Any]:
    if certificate is None:
        return {"certificate": "none", "certificate_bytes": None, "check_seconds": None}
    return {
        "certificate": {True: "verified", False: "rejected", None: "unchecked"}[certificate.verified],
        "certificate_bytes": certificate.bytes,
        "check_seconds": certificate.check_seconds,
    }
