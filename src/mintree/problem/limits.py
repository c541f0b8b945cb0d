"""What a solver may spend."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from mintree.errors import InputError
from mintree.problem.constraints import whole_number

MOST_THREADS = 1024
_MB_A_THREAD = 16  # of the limit: a thread takes 2 MB before it has stored anything
GRACE_SECONDS = 0.4  # beyond the time limit, for ranking a table and for checking a tree


def watch(deadline: float) -> Callable[[], None]:
    """A function that raises TimeoutError once this time of `time.monotonic` and the grace are over."""

    def check_time() -> None:
        if time.monotonic() > deadline + GRACE_SECONDS:
            raise TimeoutError

    return check_time


@dataclass(frozen=True, kw_only=True)
class Limits:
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

    @property
    def memory_bytes(self) -> int:
        return int(min(self.memory_mb * 2**20, 2**60))
