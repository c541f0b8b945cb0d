"""The bytes of a file or of standard input, unpacked."""

import gzip
import io
import sys
import zlib
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from mintree.data import limits
from mintree.errors import InputError


def read_content(source: str) -> bytes:
    try:
        if source != "-" and Path(source).is_file():
            limits.check_bytes(Path(source).stat().st_size)
            content = Path(source).read_bytes()
        else:
            with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as stream:
                content = _within_limit(stream)
        if not content.startswith(b"\x1f\x8b"):
            return content
        with gzip.open(io.BytesIO(content)) as unpacked:
            limits.check_bytes(unpacked.seek(limits.MAX_BYTES + 1))  # without keeping any of it
        return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged or cut off ({error})") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error


def _within_limit(stream: IO[bytes]) -> bytes:
    kept = io.BytesIO()
    while piece := stream.read(2**20):
        kept.write(piece)
        limits.check_bytes(kept.tell())
    return kept.getvalue()
