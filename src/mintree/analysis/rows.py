"""A record as one flat row of `load_runs`."""

import hashlib
import json
import math
import re
from numbers import Real
from typing import Any

from mintree.records.record import FAILED, PROVEN, Record

SHAPE = ("n", "d", "c", "delta", "D")
COUNTERS = ("nodes", *(f"reduced_{measure}" for measure in SHAPE))
_COPIED = {
    *("instance", "label", "solver", "solver_name", "repetition", "status", "objective", "size", "depth"),
    *("errors", "seconds", "ended", "message", "wall_seconds", "cpu_seconds", "peak_memory_mb"),
}
_VERDICTS = {True: "verified", False: "rejected", None: "unchecked"}


def flatten(run: Record) -> dict[str, Any]:
    limits, host, check = run.limits, run.machine, run.certificate
    machine = host and f"{host.cpu}, {host.cores or '?'} cores, {host.memory_mb / 1024:.0f} GB, {host.system}"
    row = {
        **run.model_dump(include=_COPIED),
        **_sample(run.instance),
        **run.wording.model_dump(),
        **{name: getattr(run.data, name) for name in ("sha256", "classes", *SHAPE)},
        **{name: run.stats[name] if isinstance(run.stats.get(name), Real) else None for name in COUNTERS},
        "goal": run.question,
        "lower_bound": math.inf if run.status == "infeasible" else run.lower_bound or 0.0,
        "solved": run.status in PROVEN and run.ended not in FAILED and run.seconds <= limits.seconds,
        "time_limit": limits.seconds,
        "limits": f"{limits.seconds:g} s, {limits.memory_mb:g} MB"
        + f", {limits.threads} threads" * (limits.threads > 1),
        "machine": machine or "unknown",
        "settings": tuple(sorted(run.settings.items())),
        "versions": ", ".join(f"{name} {version}" for name, version in sorted(run.versions.items())),
        "certify": bool(run.goal.get("certify")),
        "certificate": _VERDICTS[check.verified] if check else "none",
        "certificate_bytes": check and check.bytes,
        "check_seconds": check and check.check_seconds,
    }
    return {name: printable(value) for name, value in ({"run": _fingerprint(row)} | row).items()}


def printable(value: Any) -> Any:
    """Control characters would break an SVG file, a table's row or the terminal."""
    if not isinstance(value, str) or value.isprintable():
        return value
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in value)


def _fingerprint(row: dict[str, Any]) -> str:
    """Equal for the copies of one run, whatever they are called."""
    asked = ("sha256", "solver_name", "settings", "goal", "certify", "limits", "repetition", "machine")
    measured = ("seconds", "wall_seconds", "cpu_seconds", "status", "objective", "lower_bound", "size")
    return hashlib.sha256(json.dumps([row[name] for name in asked + measured]).encode()).hexdigest()[:16]


def _sample(instance: str) -> dict[str, str]:
    """Reads `cleve/20/3` and `cleve/50rows/3`. Any other name is that of a whole data set."""
    if match := re.fullmatch(r"(.+)/([0-9]+)(rows)?/[0-9]+", instance):
        return {"dataset": match[1], "sample": match[2] + (" rows" if match[3] else "%")}
    return {"dataset": instance, "sample": "100%"}
