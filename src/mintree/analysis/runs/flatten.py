"""Turns a record into one flat row of `load_runs`."""

import hashlib
import json
import math
import re
from typing import Any

from mintree.records.record import FAILED, GOAL_DEFAULTS, PROVEN, Record

SHAPE = ("n", "d", "c", "delta", "D")
_COPIED = {
    *("instance", "label", "solver", "solver_name", "repetition", "seed", "status", "objective", "size"),
    *("depth", "errors", "seconds", "ended", "message", "wall_seconds", "cpu_seconds", "peak_memory_mb"),
    *("load", "waited_seconds", "anytime"),
}
_OPTIONAL_TEXTS = ("measured_elsewhere", "our_variant", "source_sha256", "node")
# A run's id comes from what was asked and what was measured, so its copies share it, whatever their labels.
_ASKED = ("sha256", "solver_name", "settings", "goal", "certify", "limits", "repetition", "seed", "machine")
_MEASURED = ("seconds", "wall_seconds", "cpu_seconds", "status", "objective", "lower_bound", "size")
_VERDICTS = {True: "verified", False: "rejected", None: "unchecked"}
_SAMPLE_NAME = re.compile(r"(.+)/([0-9]+)(rows)?/[0-9]+")


def flatten(run: Record) -> dict[str, Any]:
    counters = {printable(name): value for name, value in run.stats.items() if isinstance(value, int | float)}
    check = run.certificate
    row = {
        **run.model_dump(include=_COPIED),
        **_sample(run),
        **_conditions(run),
        **run.wording.model_dump(),
        **{name: getattr(run, name) or "" for name in _OPTIONAL_TEXTS},
        **{name: getattr(run.data, name) for name in ("sha256", "classes", *SHAPE)},
        "counters": tuple(sorted(counters.items())),
        "goal": run.question,
        "lower_bound": math.inf if run.status == "infeasible" else run.lower_bound or 0.0,
        "solved": run.status in PROVEN and run.ended not in FAILED and run.seconds <= run.limits.seconds,
        "trace": tuple((point.seconds, point.objective, point.lower_bound) for point in run.trace),
        "fold": run.held_out and run.held_out.fold,
        "accuracy": run.held_out and run.held_out.accuracy,
        "held_out_loss": run.held_out and run.held_out.loss,
        "skill": run.held_out and run.held_out.skill,
        "training_accuracy": None if run.errors is None else 1 - run.errors / run.data.n,
        "starved": run.is_starved,
        "certificate": _VERDICTS[check.verified] if check else "none",
        "certificate_bytes": check and check.bytes,
        "check_seconds": check and check.check_seconds,
    }
    goal = {
        f"goal_{name}" if name in row else name: value for name, value in (GOAL_DEFAULTS | run.goal).items()
    }
    numeric = tuple(name for name, value in goal.items() if type(value) in (int, float))
    row |= goal | {"numeric_goal_fields": numeric}
    run_id = hashlib.sha256(json.dumps([row[name] for name in _ASKED + _MEASURED]).encode()).hexdigest()[:16]
    return {"run": run_id} | {name: printable(value) for name, value in row.items()}


def printable(value: Any) -> Any:
    """Escapes control characters, which would break an SVG file, a table's row or the terminal."""
    if not isinstance(value, str) or value.isprintable():
        return value
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in value)


def _conditions(run: Record) -> dict[str, Any]:
    limits, host = run.limits, run.machine
    machine = host and f"{host.cpu}, {host.cores or '?'} cores, {host.memory_mb / 1024:.0f} GB, {host.system}"
    threads = f", {limits.threads} threads" if limits.threads > 1 else ""
    # A study's seeds repeat one solver, and do not make several.
    settings = {key: value for key, value in run.settings.items() if key != "seed" or run.seed is None}
    versions = run.versions | ({"program": run.program_version} if run.program_version else {})
    return {
        "time_limit": limits.seconds,
        "threads": limits.threads,
        "limits": f"{limits.seconds:g} s, {limits.memory_mb:g} MB{threads}",
        "machine": f"elsewhere: {run.measured_elsewhere}" if run.measured_elsewhere else machine or "unknown",
        "settings": tuple(sorted(settings.items())),
        "versions": ", ".join(f"{name} {version}" for name, version in sorted(versions.items())),
    }


def _sample(run: Record) -> dict[str, Any]:
    dataset, rows, columns = run.instance, "100%", None
    if sample := run.sample:
        dataset, columns = sample.dataset, sample.columns
        rows = f"{sample.rows} rows" if sample.rows else f"{sample.percent or 100}%"
    elif match := _SAMPLE_NAME.fullmatch(run.instance):  # older records have only the name
        dataset, rows = match[1], match[2] + (" rows" if match[3] else "%")
    folds = run.held_out.folds if run.held_out else 0
    parts = [rows, columns and f"{columns} columns", f"{folds} folds" if folds > 1 else None]
    words = ", ".join(part for part in parts if part)
    return {"dataset": dataset, "sample": words, "sample_rows": rows, "sample_columns": columns}
