"""The record of one run, as its writer, a resumed study and a report all see it. See docs/records.md."""

from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, WrapSerializer

from mintree.problem.constraints import CONSTRAINTS
from mintree.problem.goal import Goal
from mintree.problem.objective import Objective
from mintree.problem.result import Status

FORMAT = 1
Ended = Literal["finished", "timeout", "memory", "crash", "error", "unsupported"]
PROVEN = ("optimal", "infeasible")
FAILED = ("crash", "error", "unsupported")
LONG_WAIT = 0.1  # of a run's wall time
_NOTICEABLE_WAIT = 0.01  # seconds; even an idle machine makes a new process wait for less
_GOAL_DEFAULTS = {field.name.rstrip("_"): field.default for field in fields(Goal) if field.init}


class Part(BaseModel):
    model_config = ConfigDict(extra="allow")  # the fields of a later release survive a copy


class Limits(Part):
    seconds: PositiveFloat
    memory_mb: PositiveFloat
    threads: int


class Machine(Part):
    cpu: str
    cores: int | None
    memory_mb: int | float
    system: str


class Data(Part):
    sha256: str
    n: int
    d: int
    c: int
    delta: int | None = Field(None, exclude_if=lambda delta: delta is None)
    D: int
    classes: int


class Check(Part):
    """What became of a certificate."""

    verified: bool | None  # None if the check did not finish
    outcome: str = ""
    message: str = ""
    bytes: int | None = None
    check_seconds: float | None = None


class Sample(Part):
    """The part of a data set that an instance is. It has either `percent` or `rows`."""

    dataset: str
    percent: int | None = None
    rows: int | None = None
    columns: int | None = None
    seed: int = 0


class HeldOut(Part):
    fold: int  # from 1
    folds: int  # 1 stands for the rows that a sample leaves out
    rows: int
    accuracy: float | None  # None without a tree


class Point(Part):
    """An improvement of the tree or of the bound."""

    seconds: float
    objective: int | float | None
    lower_bound: int | float | None


class Wording(Part):
    """What a report needs of an objective, so that it never imports one that a record names."""

    title: str
    quantity: str
    is_whole: bool
    breaks_ties_by_size: bool

    @classmethod
    def of(cls, aim: type[Objective]) -> Self:
        return cls(
            title=aim.title, quantity=aim.quantity, is_whole=aim.is_whole, breaks_ties_by_size=aim.breaks_ties
        )


class Record(Part):
    format: int = FORMAT
    instance: str
    sample: Sample | None = None
    label: str
    solver: str
    solver_name: str
    our_variant: str | None = None
    settings: dict[str, bool | int | float | str | None]
    goal: dict[str, bool | int | float | str | None]
    wording: Wording
    limits: Limits
    check_limit: float | None = None
    repetition: int
    seed: int | None = None
    data: Data
    status: Status
    objective: int | float | None
    lower_bound: int | float | None
    size: int | None
    depth: int | None
    errors: int | None
    stats: dict[str, Any]  # a solver may note anything
    ended: Ended
    message: str
    tree: Any = None
    trees: list[Any] | None = Field(None, exclude_if=lambda trees: trees is None)
    trace: list[Point] = []
    held_out: HeldOut | None = None
    certificate: Check | None = None
    log: str | None = None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    wall_seconds: float | None
    cpu_seconds: float | None
    peak_memory_mb: float | None
    waited_seconds: float | None = None
    load: float | None = None
    measured_elsewhere: str | None = None
    source_sha256: str | None = None
    versions: dict[str, str | None]
    commit: str | None = None
    machine: Annotated[  # in a file, an unknown machine is {}
        Machine | None,
        BeforeValidator(lambda machine: machine or None),
        WrapSerializer(lambda machine, dump: dump(machine) or {}),
    ]

    @property
    def is_starved(self) -> bool:
        """Whether it waited for a core so long that its time says little."""
        if self.waited_seconds is None or self.wall_seconds is None:
            return False
        return self.waited_seconds > max(LONG_WAIT * self.wall_seconds, _NOTICEABLE_WAIT)

    @property
    def question(self) -> str:
        """The goal in words, the same however it was written. A certificate does not change the question."""
        parts = {"objective": self.goal.get("objective", "size")} | without_defaults(self.goal)
        words = {name.replace("_", "-"): value for name, value in parts.items() if name != "certify"}
        return ", ".join(name if value is True else f"{name} {value}" for name, value in words.items())


def without_defaults(goal: dict[str, Any]) -> dict[str, Any]:
    """A goal's fields in one order and spelling, whichever release wrote them."""
    harmless = {one.keyword: None for one in CONSTRAINTS if goal.get(one.keyword) == one.harmless}
    filled = _GOAL_DEFAULTS | goal | harmless
    return {
        name: float(value) if name == "lambda" and isinstance(value, int) else value
        for name, value in filled.items()
        if value != _GOAL_DEFAULTS.get(name)
    }
