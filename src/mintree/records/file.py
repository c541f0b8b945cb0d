"""The records of a study: one JSON object a line, described in docs/records.md."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mintree.errors import InputError

FORMAT = 1
FILE_NAME = "runs.jsonl"

Record = dict[str, Any]


def record_files(folder: str | Path) -> list[Path]:
    """Whichever of runs.jsonl.gz and runs.jsonl `folder` holds, the archive first."""
    candidates = (Path(folder, f"{FILE_NAME}.gz"), Path(folder, FILE_NAME))
    return [path for path in candidates if path.is_file()]


def read_records(folder: str | Path) -> list[Record]:
    """The records in `folder`; none if it has no file of them."""
    return [record for path in record_files(folder) for _, record in numbered_records(path)]


def numbered_records(path: Path) -> Iterator[tuple[int, Record]]:
    """The records of one file, each with its line number.

    A last line that lacks its newline and does not parse is a write that was cut off, and is skipped.
    """
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if not line.endswith(b"\n"):
                return
            raise InputError(f"{path}, line {number}: damaged record (not valid JSON)") from None
        _check_format(record, f"{path}, line {number}")
        yield number, record


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _check_format(record: object, place: str) -> None:
    version = record.get("format") if isinstance(record, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{place}: not a record of a run (it has no format number)")
    if version > FORMAT:
        raise InputError(
            f"{place}: the record has format {version}, and this mintree reads up to {FORMAT}; upgrade it"
        )
