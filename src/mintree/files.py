"""Writes files so that a failure never leaves half of one, nor harms the one it replaces."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mintree.errors import InputError


def check_writable(path: str | Path) -> None:
    """Fail now, and not after the search whose answer was to go to `path`."""
    with _as_input_error(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            Path(path).stat()  # from Python 3.14 on, the tests below hide a fault such as too long a name
        if Path(path).is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        place = Path(path) if _is_stream(Path(path)) else Path(path).resolve().parent
        if not (place.is_dir() or _is_stream(Path(path))):
            raise InputError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
        if not os.access(place, os.W_OK):
            raise InputError(f"cannot write {path}: no permission for {place}")
        # Replacing a file asks only its folder. The mode is read too, as os.access lets root write anything.
        if Path(path).is_file() and not (os.access(path, os.W_OK) and Path(path).stat().st_mode & 0o222):
            raise InputError(f"cannot write {path}: the file is read-only")


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    check_writable(path)
    with _as_input_error(path):
        if _is_stream(Path(path)):
            yield Path(path)
            return
        target = Path(path).resolve()
        scratch = target.with_name(f".{secrets.token_hex(6)}{Path(path).suffix}")
        try:
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            with suppress(OSError):
                scratch.unlink()


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_bytes(path: str | Path, content: bytes) -> None:
    write_pieces(path, [content])


def write_pieces(path: str | Path, pieces: Iterable[bytes]) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.writelines(pieces)


def _is_stream(path: Path) -> bool:
    """A device or a pipe must be written to, not replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _as_input_error(path: str | Path) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise  # an OSError too, but about a search's clock
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
