"""Collects what a child and its descendants print, in bounded memory."""

import faulthandler
import os
import sys
from contextlib import suppress
from typing import Self

KEPT_BYTES = 2**19  # of the start, and as many of the end
_FATAL = "Fatal Python error"  # begins what faulthandler prints


class Output:
    """A pipe for a child's standard output and error. Of a long text, it keeps the start and the end."""

    def __init__(self) -> None:
        self._reading_end, self._writing_end = os.pipe()
        os.set_blocking(self._reading_end, False)
        self._kept, self._skipped = bytearray(), 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.read()
        os.close(self._reading_end)
        os.close(self._writing_end)

    def fileno(self) -> int:
        return self._reading_end

    def capture(self) -> None:
        """In the child: send both streams here, and Python's stack too if native code crashes."""
        os.dup2(self._writing_end, 1)
        os.dup2(self._writing_end, 2)
        sys.stdout = sys.stderr  # which is flushed line by line, so that a kill loses little
        faulthandler.enable()

    def read(self) -> None:
        with suppress(BlockingIOError):
            self._kept += os.read(self._reading_end, 2 * KEPT_BYTES)  # as much as a pipe can hold
        if (excess := len(self._kept) - 2 * KEPT_BYTES) > 0:
            del self._kept[KEPT_BYTES : KEPT_BYTES + excess]
            self._skipped += excess

    @property
    def text(self) -> str:
        gap = f"\n[{self._skipped:,} bytes left out]\n".encode() if self._skipped else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="backslashreplace")

    @property
    def last_line(self) -> str:
        return self.text.rsplit(_FATAL, 1)[0].rstrip().rpartition("\n")[2][-300:]
