"""Reads results that were measured elsewhere from a CSV file, and enters them into a study as a solver."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from mintree.errors import InputError
from mintree.experiments.plan.job import Job
from mintree.experiments.plan.study_file import describe
from mintree.problem.constraints import CONSTRAINTS
from mintree.problem.goal import ANY_OBJECTIVE, Goal
from mintree.records.record import PROVEN
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.wording import Notify

_Amount = Annotated[float, Field(ge=0)]
_GOAL_COLUMNS = {"goal": "objective", "lambda": "lambda_"} | {
    name: name for name in ("max_size", "max_depth", "max_errors", "min_leaf", "min_leaf_share", "trees")
}


class _Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    line: int
    instance: str
    status: Literal["optimal", "feasible", "infeasible", "unknown", "timeout", "memory"]
    seconds: _Amount | None = None
    objective: _Amount | None = None
    lower_bound: _Amount | None = None
    time_limit: Annotated[float, Field(gt=0)] | None = None
    size: int | None = None
    depth: int | None = None
    errors: int | None = None
    goal: str | None = None
    max_size: int | None = None
    max_depth: int | None = None
    max_errors: int | None = None
    min_leaf: int | None = None
    min_leaf_share: float | None = None
    trees: int = 1
    lambda_: float | None = Field(None, alias="lambda")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.status in PROVEN and self.seconds is None:
            raise ValueError(f"the status {self.status} needs seconds")
        if self.status in ("optimal", "feasible") and self.objective is None:
            raise ValueError(f"the status {self.status} needs an objective")
        if self.objective is not None and (
            self.status == "infeasible" or (self.lower_bound or 0) > self.objective
        ):
            raise ValueError("the objective contradicts the lower bound or the status")
        return self


class Published(Solver):
    """A solver that is never run: each of its records comes from a row of the file at `path`."""

    handles = (ANY_OBJECTIVE, "weights", "trees", *(constraint.keyword for constraint in CONSTRAINTS))

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return not goal.rules  # a file has no column that tells them

    def __init__(self, path: Path, source: str) -> None:
        self.path, self.source = path, source
        self.name, self.spec = "published", f"published:{path.name}"
        self.settings = {"results": path.name, "source": source}
        self._rows: dict[str, list[_Row]] = defaultdict(list)
        self._goal_columns: list[str] = []
        for row in self._read():
            self._rows[row.instance].append(row)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def search(self, run: Run) -> None:
        raise InputError(f"the results in {self.path} were measured elsewhere, and cannot be run")

    def matching(self, jobs: Sequence[Job], notify: Notify) -> list[Job]:
        """Return one of the `jobs` for each row that fits any, with the row's own time limit."""
        found: dict[int, Job] = {}
        for job in jobs:
            if (row := self._row(job)) is None:
                continue
            limits = replace(job.limits, seconds=row.time_limit or job.limits.seconds, threads=1)
            if (other := found.setdefault(row.line, replace(job, limits=limits))).goal != job.goal:
                goals = f"two goals ({other.goal}; {job.goal})"
                raise InputError(
                    f"{self.path}, line {row.line}: it fits {goals}; add a column that tells which"
                )
        if not found:
            example = f"; its instances have names like {jobs[0].instance.name!r}" if jobs else ""
            raise InputError(f"no row of {self.path} fits an instance and a goal of this study{example}")
        if unused := sum(map(len, self._rows.values())) - len(found):
            notify(f"{self.path}: {unused} rows fit no instance and goal of this study, and are left out")
        return list(found.values())

    def fields(self, job: Job) -> dict[str, Any]:
        """Return the fields of the job's record that its row determines."""
        row = self._row(job)
        assert row is not None
        is_proven = row.status in PROVEN
        bound = {"optimal": row.objective, "infeasible": None}.get(row.status, row.lower_bound or 0)
        return {
            **row.model_dump(include={"objective", "size", "depth", "errors"}),
            **dict.fromkeys(("wall_seconds", "cpu_seconds", "peak_memory_mb", "machine", "node", "commit")),
            "status": row.status if is_proven else "unknown" if row.objective is None else "feasible",
            "lower_bound": bound,
            "seconds": job.limits.seconds if row.seconds is None else row.seconds,
            "ended": "finished" if is_proven else "memory" if row.status == "memory" else "timeout",
            "versions": {},
            "measured_elsewhere": self.source,
        }

    def _row(self, job: Job) -> _Row | None:
        asked = {column: getattr(job.goal, _GOAL_COLUMNS[column]) for column in self._goal_columns}
        rows = self._rows.get(job.instance.name, [])
        rows = [row for row in rows if row.model_dump(by_alias=True).items() >= asked.items()]
        if len(rows) > 1:
            raise InputError(f"{self.path}: lines {rows[0].line} and {rows[1].line} are for the same run")
        return rows[0] if rows else None

    def _read(self) -> Iterator[_Row]:
        try:
            lines = csv.DictReader(self.path.read_text("utf-8-sig").splitlines(keepends=True), restval="")
            lines.fieldnames = [name.strip().lower() for name in lines.fieldnames or ()]
            if not {"instance", "status"}.issubset(lines.fieldnames):
                raise InputError(f"{self.path} needs the columns instance and status, with commas between")
            self._goal_columns = [name for name in _GOAL_COLUMNS if name in lines.fieldnames]
            for cells in lines:
                if None in cells:
                    raise InputError(f"{self.path}, line {lines.line_num}: more cells than the header has")
                if filled := {name: cell.strip() for name, cell in cells.items() if cell.strip()}:
                    status = filled.get("status", "").lower()
                    yield _Row.model_validate(filled | {"line": lines.line_num, "status": status})
        except ValidationError as error:
            mistake = error.errors()[0]
            place = [f"{self.path}, line {lines.line_num}", *map(str, mistake["loc"])]
            raise InputError(f"{': '.join(place)}: {describe(mistake)}") from None
        except (OSError, UnicodeError, csv.Error) as error:
            raise InputError(f"cannot read {self.path}: {getattr(error, 'strerror', error)}") from error
