"""The fields of a record that a report reads, and the flat row that they become."""

import hashlib
import json
import math
import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationError,
)

from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.result import Status
from mintree.records.file import Record

SHAPE = ("n", "d", "c", "delta", "D")
COUNTERS = ("nodes", *(f"reduced_{measure}" for measure in SHAPE))
PROVEN = ("optimal", "infeasible")
FAILED = ("crash", "error", "unsupported")


def _printable(text: str) -> str:
    """Control characters would break an SVG file, a table's row or the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


Text = Annotated[str, AfterValidator(_printable)]


class _Limits(BaseModel):
    seconds: PositiveFloat
    memory_mb: PositiveFloat
    threads: int

    def __str__(self) -> str:
        return f"{self.seconds:g} s, {self.memory_mb:g} MB" + f", {self.threads} threads" * (self.threads > 1)


class _Machine(BaseModel):
    cpu: Text
    cores: int | None
    memory_mb: NonNegativeFloat
    system: Text

    def __str__(self) -> str:
        return f"{self.cpu}, {self.cores or '?'} cores, {self.memory_mb / 1024:.0f} GB, {self.system}"


class _Data(BaseModel):
    sha256: str
    classes: int
    n: int
    d: int
    c: int
    delta: int | None = None
    D: int


class _Certificate(BaseModel):
    verified: bool | None  # None if the check did not finish
    bytes: int | None = None
    check_seconds: float | None = None


class _Run(BaseModel):
    instance: Text
    label: Text
    solver: Text
    solver_name: Text
    settings: dict[Text, bool | int | Text]
    goal: dict[str, Any]
    limits: _Limits
    repetition: int
    status: Status
    objective: float | None
    lower_bound: float | None
    size: int | None
    depth: int | None
    errors: int | None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    stats: dict[str, Any]  # a solver may note anything
    ended: Literal["finished", "timeout", "memory", "crash", "error", "unsupported"]
    message: Text
    wall_seconds: float | None
    cpu_seconds: float | None
    peak_memory_mb: float | None
    versions: dict[Text, Text | None]
    machine: Annotated[_Machine | None, BeforeValidator(lambda facts: facts or None)]  # {} if no worker lived
    data: _Data
    certificate: _Certificate | None = None


_COPIED = {
    *("instance", "label", "solver", "solver_name", "repetition", "status", "objective", "size", "depth"),
    *("errors", "seconds", "ended", "message", "wall_seconds", "cpu_seconds", "peak_memory_mb"),
}


def flatten(record: Record, place: str) -> dict[str, Any]:
    """One row of `load_runs`. `place` names the record in errors."""
    try:
        run = _Run.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{place}: {'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}") from None
    return {
        "run": _fingerprint(run),
        **run.model_dump(include=_COPIED),
        **_sample(run.instance),
        "goal": _question(run.goal, place),
        "lower_bound": math.inf if run.status == "infeasible" else run.lower_bound or 0.0,
        "solved": run.status in PROVEN and run.ended not in FAILED and run.seconds <= run.limits.seconds,
        "time_limit": run.limits.seconds,
        "limits": str(run.limits),
        "machine": str(run.machine or "unknown"),
        "settings": tuple(sorted(run.settings.items())),
        "versions": ", ".join(f"{name} {version}" for name, version in sorted(run.versions.items())),
        **run.data.model_dump(),
        **{counter: _number(run.stats.get(counter)) for counter in COUNTERS},
        "certify": bool(run.goal.get("certify")),
        **_certificate(run.certificate),
    }


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) else None


def _fingerprint(run: _Run) -> str:
    """Equal for the copies of one run, whatever they are called."""
    measured = (run.seconds, run.wall_seconds, run.cpu_seconds, run.status, run.objective, run.lower_bound)
    asked = (run.data.sha256, run.solver_name, run.settings, run.goal, str(run.limits), run.repetition)
    facts = json.dumps([*asked, *measured, run.size, str(run.machine)], sort_keys=True)
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def _sample(instance: str) -> dict[str, str]:
    """Reads `cleve/20/3` and `cleve/50rows/3`. Any other name is that of a whole data set."""
    if match := re.fullmatch(r"(.+)/([0-9]+)(rows)?/[0-9]+", instance):
        return {"dataset": match[1], "sample": match[2] + (" rows" if match[3] else "%")}
    return {"dataset": instance, "sample": "100%"}


def _question(goal: dict[str, Any], place: str) -> str:
    """The goal in words, the same however it was written. A certificate does not change the question."""
    fields = {name.replace("lambda", "lambda_"): value for name, value in goal.items() if name != "certify"}
    fields["max_errors"] = fields.get("max_errors") or None
    try:
        if fields.get("lambda_") is not None:
            fields["lambda_"] = float(fields["lambda_"])
        return str(Goal(**fields))
    except (TypeError, ValueError) as error:
        raise InputError(f"{place}: goal: {error}") from None


def _certificate(certificate: _Certificate | None) -> dict[str, Any]:
    if certificate is None:
        return {"certificate": "none", "certificate_bytes": None, "check_seconds": None}
    return {
        "certificate": {True: "verified", False: "rejected", None: "unchecked"}[certificate.verified],
        "certificate_bytes": certificate.bytes,
        "check_seconds": certificate.check_seconds,
    }
