"""Completes an estimator's goal: the objective that its limits imply, and a limit where it needs one."""

import math
from typing import Any

from mintree.problem.goal import Goal
from mintree.problem.loss import Errors
from mintree.solving.solver import Solver, accepts

_DEFAULT_DEPTH = 3  # where a perfect tree is unlikely, under another loss or a rule


def goal_for(objective: str | None, settings: dict[str, Any], rows: int, solver: Solver) -> Goal:
    """`settings` are the other keywords of the Goal."""
    for_errors: dict[str, Any] = settings | {"objective": "errors"} | _implied_limit(settings, rows)
    if objective is not None:
        return Goal(**for_errors) if objective == "errors" else Goal(objective=objective, **settings)

    is_limited = for_errors["max_size"] is not None or for_errors["max_depth"] is not None
    needs_size = settings["max_errors"] is not None or settings["trees"] != 1
    has_rule = settings["monotone"] or settings["max_columns"] is not None
    if settings["loss"] != Errors.name or (has_rule and not needs_size):
        if not is_limited:
            for_errors["max_depth"] = _DEFAULT_DEPTH
        return Goal(**for_errors)
    smallest = Goal(objective="size", **settings)
    if needs_size or not is_limited:
        return smallest
    most_accurate = Goal(**for_errors)
    return smallest if accepts(solver, smallest) and not accepts(solver, most_accurate) else most_accurate


def _implied_limit(settings: dict[str, Any], rows: int) -> dict[str, int]:
    """A least leaf limits the number of leaves too, which serves where neither size nor depth is limited."""
    least, share = settings["min_leaf"], settings["min_leaf_share"]
    if settings["max_size"] is not None or settings["max_depth"] is not None or not (least or share):
        return {}
    return {"max_size": math.ceil(rows / max(least or 1, float(share or 0) * rows)) - 1}
