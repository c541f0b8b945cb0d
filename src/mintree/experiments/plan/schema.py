"""The schema of a study file: its tables, keys and allowed values. See docs/experiments.md."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mintree.benchmarks.sampling import MAX_SEED
from mintree.problem.limits import MOST_THREADS, Limits


def _distinct(values: list[Any]) -> list[Any]:
    seen = set()
    for value in (value for value in values if isinstance(value, str | int | float)):
        if value in seen:
            raise ValueError(f"{value!r} is listed twice")
        seen.add(value)
    return values


T = TypeVar("T")
OneOrMore = Annotated[
    list[T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    AfterValidator(_distinct),
]
Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
PositiveInt = Annotated[int, Field(ge=1)]
PositiveFloat = Annotated[float, Field(gt=0)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


TableT = TypeVar("TableT", bound=Table)


class Samples(Table):
    """The keys of a data entry that flags can override."""

    datasets: OneOrMore[Text] | None = None
    percents: OneOrMore[Annotated[int, Field(ge=1, le=100)]] | None = None
    rows: OneOrMore[PositiveInt] | None = None
    columns: OneOrMore[PositiveInt] | None = None
    folds: Annotated[int, Field(ge=2)] | None = None
    seeds: OneOrMore[Seed] | None = None


class DataEntry(Samples):
    suite: Text | None = None
    file: Text | None = None
    name: Text | None = None
    read: dict[str, Any] = {}
    parameters: dict[str, OneOrMore[Any]] = {}
    score_rest: bool = False


class SolverEntry(Table):
    solver: Text | None = None
    command: Annotated[list[str], Field(min_length=1)] | None = None
    results: Text | None = None
    label: Text | None = None
    options: dict[str, Any] = {}
    grid: dict[str, OneOrMore[Any]] = {}
    seeds: OneOrMore[Seed] | None = None
    sources: OneOrMore[Text] | None = None
    handles: OneOrMore[Text] | None = None
    version: Text | Annotated[list[str], Field(min_length=1)] | None = None
    source: Text | None = None
    leave_one_out: bool = False
    optional: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if len(kinds := [kind for kind in _SOLVER_KEYS if getattr(self, kind)]) != 1:
            raise ValueError("give one of solver, command and results")
        for key, value in self:
            if value and key not in (kinds[0], "label", *_SOLVER_KEYS[kinds[0]]):
                raise ValueError(f"{key} does not go with {kinds[0]}")
        return self

    def count(self) -> int:
        """Return the number of solvers, not counting those that `leave_one_out` adds."""
        return math.prod(map(len, self.grid.values())) * len(self.seeds or [0])


_SOLVER_KEYS = {
    "solver": ("options", "grid", "seeds", "sources", "optional", "leave_one_out"),
    "command": ("options", "grid", "seeds", "sources", "optional", "handles", "version"),
    "results": ("source",),
}


class GoalEntry(Table):
    objective: OneOrMore[str] | None = None
    loss: OneOrMore[str] | None = None
    max_size: OneOrMore[Count] | None = None
    max_depth: OneOrMore[Count] | None = None
    max_errors: OneOrMore[Count] | None = None
    lambda_: OneOrMore[float] | None = Field(None, alias="lambda")
    min_leaf: OneOrMore[PositiveInt] | None = None
    min_leaf_share: OneOrMore[float] | None = None
    class_weight: OneOrMore[str] | None = None
    trees: OneOrMore[PositiveInt] | None = None
    thresholds: OneOrMore[str] | None = None
    max_columns: OneOrMore[Count] | None = None
    monotone: OneOrMore[str] | None = None
    group_categories: OneOrMore[bool] | None = None
    certify: bool = False


class LimitsEntry(Table):
    seconds: PositiveFloat = Limits().seconds
    memory_mb: PositiveFloat = Limits().memory_mb
    threads: OneOrMore[Annotated[int, Field(ge=1, le=MOST_THREADS)]] = [1]
    check_seconds: PositiveFloat = 600.0


class Study(Table):
    format: Literal[1] = 1
    data: OneOrMore[DataEntry]
    solvers: OneOrMore[SolverEntry]
    select: OneOrMore[Text] | None = None
    goal: OneOrMore[GoalEntry] = [GoalEntry.model_validate({})]
    limits: LimitsEntry = LimitsEntry()
    repetitions: Annotated[int, Field(ge=1, le=10_000)] = 1
