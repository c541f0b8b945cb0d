"""Writes a report's files, and removes those of an earlier report that it outdates."""

import json
from contextlib import suppress
from pathlib import Path

from mintree.errors import InputError
from mintree.files import write_bytes

MANIFEST = ".report.json"
_MANIFEST_FORMAT = 1


class ReportFolder:
    """Remembers which files are the report's, so that a later report can remove just those it outdates."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written: list[str] = []

    def write(self, name: str, content: bytes) -> None:
        try:
            (folder := (self._path / name).parent).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
        write_bytes(self._path / name, content)
        self._written.append(name)

    def remove_stale_files(self) -> None:
        for name in self._earlier_files() - set(self._written):
            stale = self._path / name
            if stale.resolve().is_relative_to(self._path.resolve()):
                with suppress(OSError):  # `rmdir` refuses a folder that still holds something
                    stale.unlink()
                    for parent in Path(name).parents[:-1]:
                        (self._path / parent).rmdir()
        manifest = {"format": _MANIFEST_FORMAT, "files": sorted(self._written)}
        self.write(MANIFEST, f"{json.dumps(manifest, indent=0)}\n".encode())

    def _earlier_files(self) -> set[str]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((self._path / MANIFEST).read_bytes())
            if manifest["format"] == _MANIFEST_FORMAT:
                return set(map(str, manifest["files"]))
        return set()
