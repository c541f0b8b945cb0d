"""The goals of a study, as its flags change them and a suite completes them."""

import math
from collections.abc import Mapping
from typing import Any

from mintree.experiments.plan.schema import GoalEntry
from mintree.experiments.plan.study_file import at, combinations, override
from mintree.problem.goal import Goal


class Goals:
    def __init__(self, entries: list[GoalEntry], flags: dict[str, Any], origin: str) -> None:
        if flags.get(
            "objective"
        ):  # a new objective starts afresh: the old one's constraints need not suit it
            entries = [GoalEntry.model_validate({"certify": all(entry.certify for entry in entries)})]
        is_changed = any(value is not None for value in flags.values())
        self._grids: list[tuple[str, dict[str, list[Any]]]] = []
        for place, entry in enumerate(entries, start=1):
            axes = override(entry, flags).model_dump(exclude_none=True)
            key = "" if is_changed else f"{origin}: goal" + f"[{place}]" * (len(entries) > 1)
            self._grids.append((key, axes | {"certify": [axes["certify"]]}))

    def count(self) -> int:
        return sum(math.prod(map(len, axes.values())) for _, axes in self._grids)

    def of(self, suggested: Mapping[str, Any], weighted: bool) -> list[Goal]:
        """A suite's `suggested` values fill what is left open, unless they are for another objective."""
        filling = {"lambda_" if key == "lambda" else key: value for key, value in suggested.items()}
        goals = []
        for key, axes in self._grids:
            with at(key):
                for point in combinations(axes):
                    named = {part["objective"] for part in (filling, point) if "objective" in part}
                    goals.append(Goal(**(filling if len(named) < 2 else {}) | point, weighted=weighted))
        return goals
