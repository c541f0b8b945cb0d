"""Stops other threads' searches before Python exits. A thread that is ended within C++ aborts the process."""

import atexit
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_PATIENCE_SECONDS = 5

_searching: list[threading.Thread] = []
_exiting: threading.Thread | None = None


def check_exit() -> None:
    """The kernels call this at each poll. SystemExit ends a thread silently."""
    if _exiting not in (None, threading.current_thread()):
        raise SystemExit


@contextmanager
def searching() -> Iterator[None]:
    """The exit waits for this block."""
    _searching.append(thread := threading.current_thread())
    try:
        check_exit()
        yield
    finally:
        _searching.remove(thread)


@atexit.register
def _stop_searches() -> None:
    global _exiting
    _exiting, deadline = threading.current_thread(), time.monotonic() + _PATIENCE_SECONDS
    while any(thread.is_alive() for thread in _searching.copy()) and time.monotonic() < deadline:
        time.sleep(0.01)
