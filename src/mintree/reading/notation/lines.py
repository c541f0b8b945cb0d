"""The lines of a text, whichever way they end."""

import re
from collections.abc import Iterator

_LINE = re.compile(r"(?!\Z)\ufeff*([^\r\n]*)\r?\n?")


def lines_of(text: str) -> Iterator[str]:
    """Each ends in a line feed. Files that were joined may have a byte order mark on any line."""
    return (line[1] + "\n" for line in _LINE.finditer(text))
