"""Appends records to a folder's runs.jsonl such that no crash loses or doubles one."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from mintree.errors import InputError
from mintree.records.file import FILE_NAME
from mintree.records.record import Record

_SYNC_SECONDS = 1.0  # a sync can take longer than a run; only a power cut needs it
_LOCK_SECONDS = 1.0  # the children of a killed runner hold its lock for a moment


class Journal:
    """Holds the folder's lock while it is open. The system releases that however the process ends."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._synced = time.monotonic()
        with self._explained():
            if folder.is_file():
                raise InputError(f"cannot write into {folder}: it is not a folder")
            folder.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a+b", buffering=0)
            try:
                self._lock()
                self._drop_torn_line()
            except BaseException:
                self._file.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._file, suppress(OSError):
            os.fsync(self._file.fileno())

    def append(self, record: Record) -> None:
        line = json.dumps(record.model_dump(), separators=(",", ":"), default=_plain).encode() + b"\n"
        with self._explained("; the runs so far are kept, and the same command resumes"):
            while line:  # a write that is cut short leaves a torn line, which the next start drops
                line = line[self._file.write(line) :]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def _lock(self) -> None:
        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                return fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.05)
        raise InputError(f"another mintree bench is writing to {self._path.parent}")

    def _drop_torn_line(self) -> None:
        size = self._file.seek(0, os.SEEK_END)
        self._file.seek(0)
        last_line = self._file.readall().rpartition(b"\n")[2] if size else b""
        if not last_line:
            return
        try:
            json.loads(last_line)
        except ValueError:
            self._file.truncate(size - len(last_line))
        else:
            self._file.write(b"\n")

    @contextmanager
    def _explained(self, advice: str = "") -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror or error}{advice}") from error


def _plain(value: object) -> object:
    """A solver's counters may be numpy's numbers, or anything else."""
    return value.item() if hasattr(value, "item") and not getattr(value, "ndim", 0) else str(value)
