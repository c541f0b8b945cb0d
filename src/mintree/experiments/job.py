"""One run of a study, and what makes two runs the same."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from mintree.data.dataset import Dataset
from mintree.data.shape import shape
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.records.record import without_defaults
from mintree.solving.solver import Solver


class Instance:
    """A named table, loaded on first use."""

    def __init__(self, name: str, load: Callable[[], Dataset]) -> None:
        self.name = name
        self._source: Dataset | Callable[[], Dataset] = load

    def load(self) -> Dataset:
        if not isinstance(self._source, Dataset):
            self._source = self._source()
        return self._source

    @cached_property
    def sha256(self) -> str:
        """Names count too, since a record's tree speaks of them."""
        data = self.load()
        features = [(feature.column, feature.kind, feature.category) for feature in data.features]
        names = json.dumps([features, data.classes]).encode()
        cells = data.values.astype("<f8").tobytes() + data.labels.astype("<i4").tobytes()
        return hashlib.sha256(names + cells).hexdigest()

    @cached_property
    def facts(self) -> dict[str, Any]:
        table = replace(self.load()).table  # of a copy: ranking is part of each solver's time
        return {"sha256": self.sha256, **shape(table), "classes": table.class_count}

    def __getstate__(self) -> dict[str, Any]:
        """A remote worker gets the rows, not the way to load them."""
        return {"name": self.name, "_source": self.load(), "facts": self.facts}


@dataclass(frozen=True)
class Job:
    instance: Instance
    label: str
    solver: Solver
    goal: Goal
    limits: Limits
    check_limit: float | None  # seconds for verifying the certificate, if the goal asks for one
    repetition: int

    def naming(self) -> dict[str, Any]:
        """The fields that a study is free to choose for a run."""
        return {"instance": self.instance.name, "label": self.label, "solver": self.solver.spec}

    def setup(self) -> dict[str, Any]:
        """The fields that decide, with the data, what a run does."""
        return {
            "solver_name": self.solver.name,
            "settings": self.solver.settings,
            "goal": {name.rstrip("_"): value for name, value in asdict(self.goal).items()},
            "limits": asdict(self.limits),
            "check_limit": self.check_limit,
            "repetition": self.repetition,
        }

    @property
    def solver_seconds(self) -> float:
        """Writing a certificate may take as long again as the search."""
        return self.limits.seconds * (2 if self.goal.certify else 1)

    @property
    def worst_seconds(self) -> float:
        return self.solver_seconds + (self.check_limit or 0) if self.solver.accepts(self.goal) else 0

    def identity(self, sha256: str, setup: dict[str, Any]) -> str:
        """Equal for two runs of this job's solver if one may stand in for the other.

        What is at its default is left out, so that a record from before an option existed still counts.
        """
        defaults = {option.name: option.default for option in self.solver.options}
        settings = {name: value for name, value in setup["settings"].items() if value != defaults.get(name)}
        essentials = setup | {"settings": settings, "goal": without_defaults(setup["goal"])}
        return json.dumps([sha256, essentials], sort_keys=True)
