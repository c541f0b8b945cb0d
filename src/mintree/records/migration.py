"""Brings a record of format 1 up to date as it is read. The stored file stays as it is."""

from collections.abc import Mapping
from typing import Any

from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.objectives import BUILT_IN
from mintree.records.record import FORMAT, Point, Record, Wording, improves_over_time

_OUR_SWITCHES = {
    "narodytska": ("reduce", "order", "lazy"),
    "janota": ("reduce", "order", "lazy", "forks"),
    "streed": ("reduce", "lazy"),
}
_ANYTIME_SOLVERS = ("cores", "witness", "narodytska", "janota", "cpsat", "ilp")
_COUNTS_ERRORS = ("errors", "sparse")  # the built-in objectives under which a single leaf is always allowed


def with_wording(fields: dict[str, Any]) -> dict[str, Any]:
    """The earliest records lack their objective's wording. Their objective was always a built-in one."""
    if "wording" in fields or not isinstance(goal := fields.get("goal"), dict):
        return fields
    if (name := str(goal.get("objective", "size"))) not in BUILT_IN:
        raise InputError(f"goal: unknown objective {name!r}")
    return fields | {"wording": Wording.of(Goal(objective=name, **BUILT_IN[name].example))}


def from_format_1(record: Record) -> Record:
    """The record as today's format would have it, as far as its fields show."""
    record = record.model_copy(update={"format": FORMAT})
    if record.measured_elsewhere:
        return record
    if "our_variant" not in record.model_fields_set:
        record.our_variant = released_variant(record.solver_name, record.settings)
    _remove_fallback_leaf(record)
    record.anytime = _is_anytime(record)
    return record


def released_variant(solver_name: str, settings: Mapping[str, object]) -> str | None:
    """What was ours in a rival, for the earliest records, which do not say so themselves."""
    if solver_name in ("cpsat", "ilp"):
        return "a model of our own"
    ours = [name for name in _OUR_SWITCHES.get(solver_name, ()) if settings.get(name)]
    return f"with our {', '.join(ours)}" if ours else None


def _remove_fallback_leaf(record: Record) -> None:
    """In format 1, every run began with a single leaf of mintree's own, which a better tree replaced.

    A run that was stopped or failed and still holds a single leaf shows no tree of the solver's. One that
    finished keeps its leaf, since the solver proved it optimal or may have given it.
    """
    is_only_tree = record.size == 0 and record.status == "feasible" and record.ended != "finished"
    if is_only_tree:
        record.status = "unknown"
        record.objective = record.size = record.depth = record.errors = record.tree = record.trees = None
        if record.held_out:
            record.held_out.accuracy = None
    if record.trace and (is_only_tree or record.goal.get("objective") in _COUNTS_ERRORS):
        record.trace = _trace_without_leaf(record)


def _trace_without_leaf(record: Record) -> list[Point]:
    """The first point is the leaf's. Later points with the leaf's value only raised the bound."""
    leaf, trace = record.trace[0].objective, []
    for point in record.trace:
        if point.objective != leaf:
            trace.append(point)
        elif point.lower_bound != 0:
            trace.append(point.model_copy(update={"objective": None}))
    if record.objective is not None and record.objective == leaf:  # the answer, known by the run's end
        trace.append(Point(seconds=record.seconds, objective=leaf, lower_bound=record.lower_bound))
    return trace


def _is_anytime(record: Record) -> bool:
    if record.solver_name in _ANYTIME_SOLVERS:
        return True
    if record.solver_name == "streed":  # for these objectives it is called once; for others, once a size
        return record.goal.get("objective") not in _COUNTS_ERRORS
    if record.solver_name == "aghaei":  # its two trees are our greedy one, and the back end's at the end
        return False
    return improves_over_time(record.trace)
