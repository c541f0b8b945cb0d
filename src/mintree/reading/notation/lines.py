"""The lines of a text, whichever way they end."""

import io
from collections.abc import Iterator


def lines_of(utf8: bytes) -> Iterator[str]:
    """Each ends in a line feed. Files that were joined may have a byte order mark on any line."""
    for line in io.TextIOWrapper(io.BytesIO(utf8), "utf-8"):
        yield line.lstrip("\N{BYTE ORDER MARK}").removesuffix("\n") + "\n"
