"""Reads a study file, applies flags to its tables, and reports each mistake with its key."""

import difflib
import glob
import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mintree.errors import InputError
from mintree.experiments.plan.schema import DataEntry, GoalEntry, LimitsEntry, SolverEntry, Study, TableT
from mintree.wording import FrontEnd, Keyword

READY_MADE = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("studies/*.toml"))}
SAVED_PREFIX, VERSIONS_NAME = "study-", "versions.txt"  # a saved study's folder, and a file in it
MOST_COMBINATIONS = 100_000  # in one grid
_FLAGS = {"seconds": "time_limit", "memory_mb": "memory_limit", "check_seconds": "check_limit"}


_KEYS = sorted(
    field.alias or name
    for table in (Study, DataEntry, SolverEntry, GoalEntry, LimitsEntry)
    for name, field in table.model_fields.items()
)


def find_study(name: str) -> Path:
    """Return the file `name`, or else the ready-made study of that name."""
    if Path(name).is_file():
        return Path(name)
    if name not in READY_MADE:
        raise InputError(f"{name!r} is neither a file nor a ready-made study ({', '.join(READY_MADE)})")
    return READY_MADE[name]


def read_study(path: Path) -> Study:
    """Read and validate a study file."""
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
    """Return the table with `flags` applied. They have its keys, and None where a flag is not given."""
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        return table.model_validate(table.model_dump(by_alias=True) | given)
    except ValidationError as error:
        mistake = error.errors()[0]
        key = str(mistake["loc"][0])
        raise InputError(Keyword(_FLAGS.get(key, key)), f": {describe(mistake)}") from error


def matching_files(pattern: str, folder: Path) -> list[Path]:
    """Return the files that a glob matches in `folder`. A wildcard does not enter a saved study."""

    def is_saved_study(path: Path) -> bool:
        is_wild = path.name.startswith(SAVED_PREFIX) and path.name not in Path(pattern).parts
        return is_wild and (folder / path / VERSIONS_NAME).exists()

    matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it may be absolute)
    paths = (folder / match for match in matches if not any(map(is_saved_study, Path(match).parents)))
    return sorted(filter(Path.is_file, paths))


def combinations(grid: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Return every way to pick one value for each key."""
    if (count := math.prod(map(len, grid.values()))) > MOST_COMBINATIONS:
        raise InputError(f"the lists make {count:,} combinations, and the limit is {MOST_COMBINATIONS:,}")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def describe(mistake: Any) -> str:
    """Put one of pydantic's errors into a user's words."""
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
    """Write a key such as solvers[2].label, counted from 1. A lone value in place of a list has no number."""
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
def errors_at(key: str) -> Iterator[None]:
    """Begin the message of any InputError from the block with `key`, unless that is empty."""
    try:
        yield
    except InputError as error:
        if not key:
            raise
        raise type(error)(f"{key}: {error.message.worded(FrontEnd.STUDY)}") from error
