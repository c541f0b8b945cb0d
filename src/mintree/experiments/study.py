"""A study as its TOML file describes it. See docs/experiments.md."""

import difflib
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from mintree.benchmarks.sampling import MAX_SEED
from mintree.errors import InputError
from mintree.problem.limits import Limits
from mintree.wording import FrontEnd

READY_MADE = {path.stem: path for path in sorted(Path(__file__).with_name("studies").glob("*.toml"))}


def _distinct(values: list[Any]) -> list[Any]:
    for place, value in enumerate(values):
        if not isinstance(value, BaseModel) and value in values[:place]:
            raise ValueError(f"{value!r} is listed twice")
    return values


T = TypeVar("T")
Several = Annotated[
    list[T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    AfterValidator(_distinct),
]
Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Samples(Table):
    datasets: Several[Text] | None = None
    percents: Several[Annotated[int, Field(ge=1, le=100)]] | None = None
    seeds: Several[Annotated[int, Field(ge=0, le=MAX_SEED)]] | None = None


class DataEntry(Samples):
    suite: Text | None = None
    file: Text | None = None
    name: Text | None = None
    rows: Several[Annotated[int, Field(ge=1)]] | None = None
    read: dict[str, Any] = {}
    parameters: dict[str, Several[Any]] = {}


class SolverEntry(Table):
    solver: Text
    label: Text | None = None
    options: dict[str, Any] = {}
    grid: dict[str, Several[Any]] = {}
    leave_one_out: bool = False
    optional: bool = False


class GoalEntry(Table):
    objective: Several[str] = ["size"]
    max_size: Several[Count] | None = None
    max_depth: Several[Count] | None = None
    max_errors: Several[Count] | None = None
    lambda_: Several[float] | None = Field(None, alias="lambda")
    certify: bool = False


class LimitsEntry(Table):
    seconds: Positive = Limits().seconds
    memory_mb: Positive = Limits().memory_mb
    check_seconds: Positive = 600.0


class Study(Table):
    format: Literal[1] = 1
    data: Several[DataEntry]
    solvers: Several[SolverEntry]
    goal: Several[GoalEntry] = [GoalEntry.model_validate({})]
    limits: LimitsEntry = LimitsEntry()
    repetitions: Annotated[int, Field(ge=1, le=10_000)] = 1


_KEYS = sorted(
    field.alias or name
    for table in (Study, DataEntry, SolverEntry, GoalEntry, LimitsEntry)
    for name, field in table.model_fields.items()
)


def find_study(name: str) -> Path:
    """A file, or else a ready-made study."""
    if Path(name).is_file():
        return Path(name)
    if name not in READY_MADE:
        raise InputError(f"{name!r} is neither a file nor a ready-made study ({', '.join(READY_MADE)})")
    return READY_MADE[name]


def read_study(path: Path) -> Study:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    try:
        return Study.model_validate(content)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, so it is the better thing to report.
        mistake = min(error.errors(), key=lambda mistake: mistake["type"] != "extra_forbidden")
        raise InputError(f"{path}: {_key(mistake['loc'], content)}: {describe(mistake)}") from error


def describe(mistake: Any) -> str:
    """One of pydantic's errors, in a user's words."""
    if mistake["type"] == "extra_forbidden":
        key = str(mistake["loc"][-1])
        close = difflib.get_close_matches(key, [known for known in _KEYS if known != key], n=1)
        return "unknown key" + (f"; did you mean {close[0]}?" if close and key not in _KEYS else " here")
    if mistake["type"] == "value_error":
        return str(mistake["ctx"]["error"])
    plain = {"missing": "this key is required", "too_short": "the list is empty"}
    if mistake["type"] in ("model_type", "dict_type"):
        return f"should be a table, not {mistake['input']!r}"
    return plain.get(mistake["type"]) or f"{mistake['msg'].removeprefix('Input ')}, not {mistake['input']!r}"


def _key(location: tuple[int | str, ...], content: Any) -> str:
    """Such as solvers[2].label, counted from 1. A lone value that stands for a list has no number."""
    key = ""
    for step in location:
        if isinstance(step, str):
            key += f".{step}"
            content = content.get(step) if isinstance(content, dict) else None
        elif isinstance(content, list):
            key += f"[{step + 1}]"
            content = content[step]
    return key.lstrip(".")


@contextmanager
def at(key: str) -> Iterator[None]:
    """Put the key of the study, if there is one, before any complaint from the block."""
    try:
        yield
    except InputError as error:
        if not key:
            raise
        raise InputError(f"{key}: {error.message.worded(FrontEnd.STUDY)}") from error
