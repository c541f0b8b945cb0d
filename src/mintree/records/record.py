"""Defines the record of one run, and the range of each of its fields. See docs/formats.md."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WrapSerializer

from mintree.problem.constraints import CONSTRAINTS
from mintree.problem.goal import Goal
from mintree.problem.result import Status

FORMAT = 2
Ended = Literal["finished", "timeout", "memory", "crash", "error", "unsupported"]
PROVEN = ("optimal", "infeasible")
FAILED = ("crash", "error", "unsupported")
LONG_WAIT = 0.1  # of a run's wall time
_NOTICEABLE_WAIT = 0.01  # seconds; even an idle machine makes a new process wait for less
GOAL_DEFAULTS = {field.name.rstrip("_"): field.default for field in fields(Goal) if field.init}
_LARGEST = 1e300  # a float has room for a report's sums of such numbers
_LARGEST_COUNT = 2**63 - 1  # what a column of whole numbers holds


def _is_out_of_range(value: object) -> bool:
    return isinstance(value, int | float) and not abs(value) <= _LARGEST  # NaN fails every comparison


def _in_range(value: object) -> object:
    if _is_out_of_range(value):
        raise ValueError(f"input should be a finite number, no larger than {_LARGEST:g}")
    return value


def _plain_counter(value: Any) -> Any:
    """Make a solver's counter fit for JSON. A number that no report can use becomes null."""
    if getattr(value, "ndim", None) == 0:  # one of numpy's numbers
        value = value.item()
    if isinstance(value, dict):
        return {str(name): _plain_counter(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain_counter(part) for part in value]
    return None if _is_out_of_range(value) else value


_IN_RANGE = BeforeValidator(_in_range)
Number = Annotated[int | float, _IN_RANGE]
Amount = Annotated[float, Field(ge=0), _IN_RANGE]
Limit = Annotated[float, Field(gt=0), _IN_RANGE]
Count = Annotated[int, Field(ge=0, le=_LARGEST_COUNT)]
Seed = Annotated[int, _IN_RANGE]
Scalar = Annotated[bool | int | float | str | None, _IN_RANGE]


class _Fields(BaseModel):
    """The base of a record and its parts."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)  # a later release's fields survive a copy


class Limits(_Fields):
    seconds: Limit
    memory_mb: Limit
    threads: Count


class Machine(_Fields):
    cpu: str
    cores: Count | None
    memory_mb: Number
    system: str


class Data(_Fields):
    """The table's hash, and its shape in the thesis's notation."""

    sha256: str
    n: Count
    d: Count
    c: Count
    delta: Count | None = Field(None, exclude_if=lambda delta: delta is None)
    D: Count
    classes: Count


class Check(_Fields):
    """What became of a certificate."""

    verified: bool | None  # None if the check did not finish
    outcome: str = ""
    message: str = ""
    bytes: Count | None = None
    check_seconds: Amount | None = None


class Sample(_Fields):
    """The part of a data set that an instance is. It has either `percent` or `rows`."""

    dataset: str
    percent: Count | None = None
    rows: Count | None = None
    columns: Count | None = None
    seed: Seed = 0


class HeldOut(_Fields):
    """The tree's score on the rows that the solver did not see."""

    fold: Count  # from 1
    folds: Count  # 1 stands for the rows that a sample leaves out
    rows: Count
    accuracy: Annotated[float, Field(ge=0, le=1)] | None  # None without a tree that has classes
    loss: Amount | None = Field(default=None, exclude_if=lambda loss: loss is None)  # a row's mean cost
    skill: Number | None = Field(default=None, exclude_if=lambda skill: skill is None)  # see docs/reports.md


class Point(_Fields):
    """An improvement of the tree or of the bound."""

    seconds: Amount
    objective: Number | None
    lower_bound: Number | None


class Wording(_Fields):
    """What a report needs of an objective, so that it never imports one that a record names."""

    title: str
    quantity: str
    is_whole: bool
    breaks_ties_by_size: bool

    @classmethod
    def of(cls, goal: Goal) -> Self:
        breaks_ties = goal.objective_function.breaks_ties
        return cls(
            title=goal.title, quantity=goal.quantity, is_whole=goal.is_whole, breaks_ties_by_size=breaks_ties
        )


class Record(_Fields):
    """One line of runs.jsonl: what was run, what it found, and what it cost."""

    format: int = FORMAT
    instance: str
    sample: Sample | None = None
    label: str
    solver: str
    solver_name: str
    our_variant: str | None = None
    settings: dict[str, Scalar]
    goal: dict[str, Scalar]
    wording: Wording
    limits: Limits
    check_limit: Amount | None = None
    repetition: Count
    seed: Seed | None = None
    data: Data
    anytime: bool = False  # the solver reports trees as it finds them, so the trace is its own progress
    status: Status
    objective: Number | None
    lower_bound: Number | None
    size: Count | None
    depth: Count | None
    errors: Count | None
    stats: Annotated[dict[Any, Any], AfterValidator(_plain_counter)]
    ended: Ended
    message: str
    tree: Any = None
    trees: list[Any] | None = Field(None, exclude_if=lambda trees: trees is None)
    trace: list[Point] = []
    held_out: HeldOut | None = None
    certificate: Check | None = None
    log: str | None = None
    seconds: Amount
    wall_seconds: Amount | None
    cpu_seconds: Amount | None
    peak_memory_mb: Amount | None
    waited_seconds: Amount | None = None
    load: Amount | None = None
    measured_elsewhere: str | None = None
    source_sha256: str | None = None
    versions: dict[str, str | None]
    program_version: str | None = None  # of an outside program
    commit: str | None = None
    node: str | None = None  # the host name of the machine that ran it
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


def improves_over_time(trace: Sequence[Point]) -> bool:
    """Whether a trace has a tree and later a better one, which shows that its solver reports as it goes."""
    return len({point.objective for point in trace} - {None}) > 1


def without_defaults(goal: dict[str, Any]) -> dict[str, Any]:
    """A goal's fields in one order and spelling, whichever release wrote them."""
    harmless = {one.keyword: None for one in CONSTRAINTS if goal.get(one.keyword) == one.harmless}
    filled = GOAL_DEFAULTS | goal | harmless
    return {
        name: float(value) if name == "lambda" and isinstance(value, int) else value
        for name, value in filled.items()
        if value != GOAL_DEFAULTS.get(name)
    }
