"""Reads the records of a study: one JSON object a line, as docs/formats.md describes."""

import gzip
import itertools
import json
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mintree.errors import InputError
from mintree.files import write_bytes
from mintree.records.migration import from_format_1, with_wording
from mintree.records.record import FORMAT, Record

FILE_NAME = "runs.jsonl"
REPLACED_NAME = "replaced.jsonl"


def record_files(folder: str | Path) -> list[Path]:
    """Whichever of runs.jsonl.gz and runs.jsonl `folder` holds, the archive first."""
    candidates = (Path(folder, f"{FILE_NAME}.gz"), Path(folder, FILE_NAME))
    return [path for path in candidates if path.is_file()]


def read_records(folder: str | Path) -> list[Record]:
    """The records in `folder`; none if it has no file of them."""
    return [record for path in record_files(folder) for _, record in _entries(path)]


def set_aside(folder: Path, places: Collection[int]) -> None:
    """Move the records at these places of `read_records` to replaced.jsonl."""
    place = itertools.count()
    for path in record_files(folder):
        lines = [(line.rstrip() + b"\n", next(place) in places) for line, _ in _entries(path)]
        if moved := b"".join(line for line, goes in lines if goes):
            with (folder / REPLACED_NAME).open("ab") as file:
                file.write(moved)
            kept = b"".join(line for line, goes in lines if not goes)
            write_bytes(path, gzip.compress(kept) if path.suffix == ".gz" else kept)


def _entries(path: Path) -> Iterator[tuple[bytes, Record]]:
    """Yield each line with its record. A last line that was cut off in mid-write is skipped."""
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        try:
            yield line, _parse(json.loads(line))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = (
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ').lower()}"
            )
            raise InputError(f"{path}, line {number}: {cause}") from None
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except (ValueError, RecursionError):
            if line.endswith(b"\n"):
                raise InputError(f"{path}, line {number}: damaged record (not valid JSON)") from None


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def _parse(fields: Any) -> Record:
    version = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError("not a record of a run (it has no format number)")
    if version > FORMAT:
        raise InputError(f"the record has format {version}; this mintree reads up to {FORMAT}, so upgrade")
    record = Record.model_validate(with_wording(fields))
    return from_format_1(record) if version == 1 else record
