"""Reads a study, lets flags override it, and words each mistake with its key."""

import difflib
import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import (
    ValidationError,
)

from mintree.errors import InputError
from mintree.experiments.plan.schema import DataEntry, GoalEntry, LimitsEntry, SolverEntry, Study, TableT
from mintree.wording import FrontEnd, Keyword

READY_MADE = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("studies/*.toml"))}


MOST_COMBINATIONS = 100_000  # in one grid
_FLAGS = {"seconds": "time_limit", "memory_mb": "memory_limit", "check_seconds": "check_limit"}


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


def override(table: TableT, flags: dict[str, Any]) -> TableT:
    """`flags` has the table's keys, and None for those that are not given."""
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        return table.model_validate(table.model_dump(by_alias=True) | given)
    except ValidationError as error:
        mistake = error.errors()[0]
        key = str(mistake["loc"][0])
        raise InputError(Keyword(_FLAGS.get(key, key)), f": {describe(mistake)}") from error


def combinations(grid: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    if (count := math.prod(map(len, grid.values()))) > MOST_COMBINATIONS:
        raise InputError(f"the lists make {count:,} combinations, and the limit is {MOST_COMBINATIONS:,}")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def describe(mistake: Any) -> str:
    """One of pydantic's errors, in a user's words."""
    if mistake["type"] == "extra_forbidden":
        key = str(mistake["loc"][-1])
        close = difflib.get_close_matches(key, [known for known in _KEYS if known != key], n=1)
        return "unknown key" + (f"; did you mean {close[0]}?" if close and key not in _KEYS else " here")
    if mistake["type"] == "value_error":
        return str(mistake["ctx"]["error"])
    plain = {"missing": "this key is required", "too_short": "the list is empty"}
    if mistake["type"] == "list_type":  # every other list takes a lone value too
        return 'should be a list of words, such as ["./mine", "{data}"]; no shell splits it'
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
