"""Appends records to a folder's runs.jsonl, such that a crash neither loses nor repeats one."""

import fcntl
import json
import os
import re
import secrets
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from mintree.errors import InputError
from mintree.records.file import FILE_NAME, set_aside
from mintree.records.record import Record

_SYNC_SECONDS = 1.0  # a sync can take longer than a run; only a power cut needs it
_LOCK_SECONDS = 1.0  # the children of a killed runner hold its lock for a moment


class Journal:
    """Holds the folder's lock while it is open. The system releases that however the process ends."""

    def __init__(self, folder: Path, lock_seconds: float = _LOCK_SECONDS) -> None:
        self._lock_seconds = lock_seconds
        self.folder, self._path = folder, folder / FILE_NAME
        self._synced = time.monotonic()
        with self._explained():
            if folder.is_file():
                raise InputError(f"cannot write into {folder}: it is not a folder")
            folder.mkdir(parents=True, exist_ok=True)
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError, ValueError), self._file:  # it is closed already if its lock was lost
            self.sync()

    def append(self, record: Record, log: str | None = None) -> None:
        with self._explained("; the runs so far are kept, and the same command resumes"):
            if log is not None:
                record.log = self._write_log(record, log)
            line = json.dumps(record.model_dump(), separators=(",", ":"), default=str).encode() + b"\n"
            while line:  # a write that is cut short leaves a torn line, which the next start drops
                line = line[self._file.write(line) :]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                self.sync()

    def sync(self) -> None:
        os.fsync(self._file.fileno())
        self._synced = time.monotonic()

    def set_aside(self, places: Collection[int]) -> None:
        if places:
            with self._explained(), self._file:
                set_aside(self.folder, places)
            self._open()  # the file is a new one

    def _open(self) -> None:
        deadline = time.monotonic() + self._lock_seconds
        while time.monotonic() < deadline:
            with suppress(BlockingIOError), ExitStack() as undo:
                self._file = undo.enter_context(self._path.open("a+b", buffering=0))
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()):  # not just replaced
                    self._drop_torn_line()
                    undo.pop_all()
                    return
            time.sleep(0.05)
        raise InputError(f"another mintree bench is writing to {self.folder}")

    def _write_log(self, record: Record, log: str) -> str:
        """No record names the file until it is whole."""
        title = "-".join(
            re.sub(r"[^\w.=]+", "_", name, flags=re.ASCII)[:80] for name in (record.label, record.instance)
        )
        path = self.folder / "logs" / f"{title.lstrip('.')}-{secrets.token_hex(4)}.log"
        path.parent.mkdir(exist_ok=True)
        path.write_text(log, encoding="utf-8", errors="backslashreplace")
        return f"logs/{path.name}"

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
