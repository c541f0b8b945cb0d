"""Defines a job, which is one run still to be made, and decides when a stored record stands for it."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from mintree.experiments.plan.instance import Instance
from mintree.migrations import REMOVED_SWITCHES
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.spec import spell
from mintree.records.record import without_defaults
from mintree.solving.solver import Solver, accepts

SETUP_FIELDS = {"solver_name", "settings", "goal", "limits", "check_limit", "repetition"}


@dataclass(frozen=True, slots=True)
class Job:
    """One solver on one instance, with a goal and limits."""

    instance: Instance
    label: str
    solver: Solver
    goal: Goal
    limits: Limits
    check_limit: float | None  # seconds for verifying the certificate, if the goal asks for one
    repetition: int
    seed: int | None = None  # if the study repeats the solver with several
    source_sha256: str | None = None  # of the user's own code behind the solver and the objective

    def in_memory(self) -> "Job":
        return replace(self, instance=self.instance.in_memory())

    def naming(self) -> dict[str, Any]:
        """The fields that a study is free to choose for a run."""
        instance = {"instance": self.instance.name, "sample": self.instance.sample}
        return instance | {"label": self.label, "solver": self.solver.spec, "seed": self.seed}

    def setup(self) -> dict[str, Any]:
        """The fields that decide, with the data and the source, what a run does."""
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
        """Writing a certificate may take as long again as each thread's search."""
        return self.limits.seconds * (1 + self.limits.threads if self.goal.certify else 1)

    @property
    def worst_seconds(self) -> float:
        return self.solver_seconds + (self.check_limit or 0) if accepts(self.solver, self.goal) else 0


def identity(solver: Solver, sha256: str, setup: dict[str, Any]) -> str:
    """Equal for two runs of this solver if one may stand in for the other.

    What is at its default is left out, so that a record from before an option existed still counts. So is a
    switch that exists no more, if it was at its default.
    Settings are compared as text, which is how release 0.1.0 kept a float.
    """
    defaults = REMOVED_SWITCHES | {option.name: option.default for option in solver.options}
    settings = {
        name: spell(value) for name, value in setup["settings"].items() if value != defaults.get(name)
    }
    essentials = setup | {"settings": settings, "goal": without_defaults(setup["goal"])}
    return json.dumps([sha256, essentials], sort_keys=True)
