"""Runs the work inside a child process, and sends its messages and its result to the parent."""

import os
import pickle
import resource
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

Send = Callable[[Any], None]
Work = Callable[[Send], Any]

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024

_inherited_streams: list[object] = []


def redirect_streams() -> None:
    """Discard what libraries print to standard output, where the parent may be printing JSON."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    # The inherited streams may hold unwritten text, which freeing them would write a second time.
    _inherited_streams.extend((sys.stdout, sys.stderr))
    sys.stdout = os.fdopen(nowhere, "w")
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)


def use_scratch_folder(folder: str) -> None:
    """Put all temporary files there, for the parent to remove: a killed child cannot remove its own."""
    tempfile.tempdir = os.environ["TMPDIR"] = os.environ["TMP"] = folder


def serve(work: Work, pipe: Connection) -> None:
    """Send pairs of kind and value: the inherited memory, the work's messages, then its value or error."""
    sending = threading.Lock()

    def write(kind: str, value: object) -> None:
        with sending:
            pipe.send((kind, value))

    write("start", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_UNIT)
    try:
        write("return", work(lambda message: write("message", message)))
    except (Exception, KeyboardInterrupt) as error:
        write("raise", _portable(error))


def _portable(error: BaseException) -> BaseException:
    """The error in a form that survives pickling, which drops its traceback."""
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note("In the child process:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return copy
