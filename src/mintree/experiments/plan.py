"""Expands a study, and the flags that override it, into jobs. Every mistake shows here, before any run."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from mintree.errors import InputError
from mintree.experiments.instances import instances
from mintree.experiments.job import Job
from mintree.experiments.lineup import Contender, lineup
from mintree.experiments.study import (
    READY_MADE,
    DataEntry,
    GoalEntry,
    LimitsEntry,
    Samples,
    Study,
    Table,
    at,
    describe,
    find_study,
    read_study,
)
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.solving.solver import Solver
from mintree.wording import Keyword

_MOST_RUNS = 5_000_000
_FLAGS = {"seconds": "time_limit", "memory_mb": "memory_limit", "check_seconds": "check_limit"}
_T = TypeVar("_T", bound=Table)


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """What the command line says. The dictionaries have the study's keys, and None for "not given"."""

    suite: str | None = None
    files: Sequence[str] = ()
    read: dict[str, Any] = field(default_factory=dict)
    samples: dict[str, Any] = field(default_factory=dict)
    solvers: Sequence[str] = ()
    goal: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    repetitions: int | None = None


def plan(experiment: str | None, flags: Overrides, notify: Callable[[str], None]) -> list[Job]:
    """Without an experiment, the demo is the study that the flags change."""
    origin = experiment or "demo"
    path = find_study(experiment) if experiment else READY_MADE["demo"]
    study = read_study(path)
    own_data = [DataEntry(suite=flags.suite)] if flags.suite else []
    own_data += [DataEntry(file=file, read=flags.read) for file in flags.files]
    if own_data and not experiment and (flags.files or flags.suite != "demo"):
        study.limits = LimitsEntry()  # the demo's single second suits only its own sets
    limits = _override(study.limits, flags.limits)
    goals = _goals(study, flags, origin)
    entries = [] if flags.solvers and not experiment else study.solvers
    contenders = lineup(entries, flags.solvers, origin, notify)
    pairs = _pair(contenders, goals, notify)
    keyed = [(f"{origin}: data[{place}]", entry) for place, entry in enumerate(study.data, start=1)]
    data, folder = ([("", entry) for entry in own_data], Path()) if own_data else (keyed, path.parent)
    chosen = instances(data, folder, _override(Samples(), flags.samples), notify)
    repetitions = _override(study, {"repetitions": flags.repetitions}).repetitions
    if (runs := len(chosen) * len(pairs) * repetitions) > _MOST_RUNS:
        raise InputError(f"the study has {runs:,} runs; split it into parts of at most {_MOST_RUNS:,}")
    per_run = Limits(seconds=float(limits.seconds), memory_mb=float(limits.memory_mb))
    return [
        Job(
            instance, label, solver, goal, per_run, limits.check_seconds if goal.certify else None, repetition
        )
        for instance, (label, solver, goal) in itertools.product(chosen, pairs)
        for repetition in range(repetitions)
    ]


def _override(table: _T, flags: dict[str, Any]) -> _T:
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        return table.model_validate(table.model_dump(by_alias=True) | given)
    except ValidationError as error:
        mistake = error.errors()[0]
        key = str(mistake["loc"][0])
        raise InputError(Keyword(_FLAGS.get(key, key)), f": {describe(mistake)}") from error


def _goals(study: Study, flags: Overrides, origin: str) -> list[Goal]:
    """A new objective starts afresh, as the old one's constraints need not suit it."""
    is_changed = any(value is not None for value in flags.goal.values())
    entries = study.goal
    if flags.goal.get("objective"):
        entries = [GoalEntry.model_validate({"certify": all(entry.certify for entry in entries)})]
    goals = []
    for place, entry in enumerate(entries, start=1):
        axes = _override(entry, flags.goal).model_dump(exclude_none=True)
        certify = axes.pop("certify")
        key = "" if is_changed else f"{origin}: goal" + f"[{place}]" * (len(entries) > 1)
        with at(key):
            for values in itertools.product(*axes.values()):
                goals.append(Goal(**dict(zip(axes, values, strict=True)), certify=certify))
    return goals


def _pair(
    contenders: list[Contender], goals: list[Goal], notify: Callable[[str], None]
) -> list[tuple[str, Solver, Goal]]:
    """A solver that cannot certify runs without. A switch is not left out where it has no effect."""
    pairs = {}
    for goal in goals:
        plain = replace(goal, certify=False)
        solvers = {one.label: one.solver for one in contenders if one.for_perfect in (None, goal.is_perfect)}
        if not solvers:
            raise InputError(f"the study has no solver left for {plain}")
        unable = [label for label, solver in solvers.items() if not solver.accepts(plain)]
        if len(unable) == len(solvers):
            solvers[unable[0]].prepare(plain)  # raises, and names the solvers that can
        if unable:
            notify(f"recorded as unsupported ({plain}): {', '.join(unable)}")
        if goal.certify and not any(solver.accepts(goal) for solver in solvers.values()):
            notify(f"no solver of this study can certify its answer ({plain})")
        for label, solver in solvers.items():
            pairs[label, goal if solver.accepts(goal) else plain] = solver
    return [(label, solver, goal) for (label, goal), solver in pairs.items()]
