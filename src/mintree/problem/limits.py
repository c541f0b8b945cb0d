"""What a solver may spend."""

from dataclasses import dataclass
from numbers import Real

from mintree.errors import InputError
from mintree.problem.constraints import whole_number

MOST_THREADS = 1024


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
    def memory_bytes(self) -> int:
        return int(min(self.memory_mb * 2**20, 2**60))
