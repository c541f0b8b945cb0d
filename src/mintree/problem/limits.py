"""Defines the Limits on the time, memory and threads of a search."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from mintree.errors import InputError
from mintree.problem.constraints import whole_number

MOST_THREADS = 1024
_MB_A_THREAD = 16  # of the limit: a thread takes 2 MB before it has stored anything
_BYTES_A_CELL, _BYTES_A_ROW = 16, 80  # what the ranks and any solver's copies of them take, as measured
_ALWAYS_ALLOWED_MB = 32
GRACE_SECONDS = 0.4  # beyond the time limit, for ranking a table and for checking a tree


def watch(deadline: float) -> Callable[[], None]:
    """A function that raises TimeoutError once this time of `time.monotonic` and the grace are over."""

    def check_time() -> None:
        if time.monotonic() > deadline + GRACE_SECONDS:
            raise TimeoutError

    return check_time


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a search may use. At a limit it stops, with its best tree and its proven bound.

    Parameters
    ----------
    seconds : float, default=60
        Wall time; it may be infinite.
    memory_mb : float, default=4096
        The megabytes that the search may add to the table as it was read. If setting up alone needs more,
        and over 32 MB, the search ends at once, with a single leaf if the goal allows one.
    threads : int, default=1
        The most threads, up to 1,024.

    Examples
    --------
    >>> Limits(seconds=10)
    Limits(seconds=10, memory_mb=4096.0, threads=1)
    """

    seconds: float = 60.0
    memory_mb: float = 4096.0
    threads: int = 1

    def __post_init__(self) -> None:
        for name, value in (("time limit", self.seconds), ("memory limit", self.memory_mb)):
            if not (isinstance(value, Real) and value > 0):
                raise InputError(f"the {name} must be a number above 0, not {value!r}")
        object.__setattr__(self, "threads", whole_number("threads", self.threads, least=1))
        if self.threads > MOST_THREADS:
            raise InputError(f"threads must be at most {MOST_THREADS}, not {self.threads}")

    @property
    def usable_threads(self) -> int:
        """As many as the memory has room for."""
        return int(max(1, min(self.threads, self.memory_mb / _MB_A_THREAD)))

    def check_room_for(self, rows: int, columns: int) -> None:
        """Setting a search up watches no memory, so a table that is too large for that is not begun."""
        needed = rows * (_BYTES_A_ROW + _BYTES_A_CELL * columns) / 2**20
        if needed > max(self.memory_mb, _ALWAYS_ALLOWED_MB):
            raise MemoryError(f"setting up a search of this table takes about {needed:,.0f} MB")

    @property
    def memory_bytes(self) -> int:
        return int(min(self.memory_mb * 2**20, 2**60))
