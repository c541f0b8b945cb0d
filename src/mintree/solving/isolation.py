"""Runs a search in a child process, so that limits and Ctrl-C hold for code that cannot be interrupted."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack

from mintree.process.child import Child
from mintree.process.child_side import use_scratch_folder
from mintree.process.signals import signals_held
from mintree.solving.events import Listener
from mintree.solving.run import Run

_GRACE_SECONDS = 0.1  # for a library that stops at its own time limit to hand over what it has


def search_in_child(search: Callable[[Run], None], run: Run) -> None:
    """Like `search(run)`. Each event reaches `run` as it happens, so killing the child loses none."""

    def work(send: Listener) -> None:
        use_scratch_folder(scratch)
        run.listeners[:], run.on_progress = [send], None
        search(run)

    with ExitStack() as stack:
        with signals_held():  # or Ctrl-C could come between making the folder and noting it
            folder = tempfile.TemporaryDirectory(prefix="mintree-", ignore_cleanup_errors=True)
            scratch = stack.enter_context(folder)
        seconds = run.seconds_left + _GRACE_SECONDS
        Child(work, run.apply, seconds=seconds, memory_bytes=run.limits.memory_bytes).join()
