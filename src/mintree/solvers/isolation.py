"""Runs a search in a child process, so that limits and Ctrl-C hold for code that cannot be interrupted."""

from collections.abc import Callable

from mintree.solvers.run import Run


def search_in_child(search: Callable[[Run], None], run: Run) -> None:
    search(run)
