"""Expands a study's goal entries into goals, with the flags applied and a suite's values filled in."""

import math
from collections.abc import Mapping
from typing import Any

from mintree.experiments.plan.schema import GoalEntry
from mintree.experiments.plan.study_file import combinations, errors_at, override
from mintree.problem.goal import Goal, default_objective
from mintree.problem.loss import loss_named


class Goals:
    """The goals of a study, which can be counted before any is made.

    Parameters
    ----------
    entries : list of GoalEntry
        The study's.
    flags : dict
        The keys that the command line overrides.
    origin : str
        The study's name, for messages.
    """

    def __init__(self, entries: list[GoalEntry], flags: dict[str, Any], origin: str) -> None:
        if flags.get("objective"):  # the old objective's constraints need not suit the new one
            losses = list(dict.fromkeys(name for entry in entries for name in entry.loss or ()))
            kept = {"certify": all(entry.certify for entry in entries), "loss": losses or None}
            entries = [GoalEntry.model_validate(kept)]
        self.entries = [override(entry, flags) for entry in entries]
        self._grids: list[tuple[str, dict[str, list[Any]]]] = []
        for place, entry in enumerate(self.entries, start=1):
            key = f"{origin}: goal[{place}]" if len(entries) > 1 else f"{origin}: goal"
            if any(value is not None for value in flags.values()):
                key = ""  # a mistake may be the flag's
            self._grids.append((key, entry.model_dump(exclude_none=True) | {"certify": [entry.certify]}))

    def count(self) -> int:
        """Return the number of goals."""
        return sum(math.prod(map(len, grid.values())) for _, grid in self._grids)

    def have_numeric_targets(self) -> bool:
        """Whether no goal needs classes, so that a table's target may hold any numbers."""
        for key, grid in self._grids:
            with errors_at(key):
                if not all(loss_named(name).has_numeric_target for name in grid.get("loss", [Goal.loss])):
                    return False
        return True

    def expand(self, suggested: Mapping[str, Any], weighted: bool) -> list[Goal]:
        """Make the goals. A suite's `suggested` values fill the open keys, unless its objective differs."""
        defaults = {"lambda_" if key == "lambda" else key: value for key, value in suggested.items()}
        goals = []
        for key, grid in self._grids:
            with errors_at(key):
                for point in combinations(grid):
                    if (loss := point.get("loss", Goal.loss)) != Goal.loss:
                        point.setdefault("objective", default_objective(loss))
                    objectives = {part["objective"] for part in (defaults, point) if "objective" in part}
                    goals.append(
                        Goal(**(point if len(objectives) > 1 else defaults | point), weighted=weighted)
                    )
        return goals
