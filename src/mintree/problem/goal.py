"""What a solver is asked, and what it may spend."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import Literal, get_args

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.tree.check import Measures

Objective = Literal["size", "depth", "errors", "regularized"]
MOST_THREADS = 1024


@dataclass(frozen=True, kw_only=True)
class Goal:
    """An objective and its constraints. See docs/objectives.md."""

    objective: Objective = "size"
    max_size: int | None = None
    max_depth: int | None = None
    max_errors: int | None = None  # None means 0 for size and depth, and no limit otherwise
    lambda_: float | None = None
    certify: bool = False  # the result must come with a certificate

    def __post_init__(self) -> None:
        if self.objective not in get_args(Objective):
            raise InputError(f"unknown objective {self.objective!r}; use {', '.join(get_args(Objective))}")
        for name in ("max_size", "max_depth", "max_errors"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, _whole(name, value, least=0))
        if self.counts_errors and self.max_errors is not None:
            raise InputError(f"max_errors goes with the objectives size and depth, not {self.objective}")
        if self.objective == "errors" and self.max_size is None and self.max_depth is None:
            raise InputError("the objective errors needs max_size, max_depth or both")
        if self.objective == "regularized" and self.lambda_ is None:
            raise InputError("the objective regularized needs lambda_, the price of one level of depth")
        if self.objective != "regularized" and self.lambda_ is not None:
            raise InputError(f"lambda_ goes with the objective regularized, not {self.objective}")
        if self.lambda_ is not None and not (isinstance(self.lambda_, Real) and 0 <= self.lambda_ < math.inf):
            raise InputError(f"lambda_ must be a finite number of 0 or more, not {self.lambda_!r}")
        if self.certify and not self.is_perfect:
            raise InputError(
                "a certificate covers perfect trees only: no error budget, nor an error objective"
            )

    @property
    def counts_errors(self) -> bool:
        """Whether errors are part of the objective, rather than limited."""
        return self.objective in ("errors", "regularized")

    @property
    def is_perfect(self) -> bool:
        """Whether the tree must get every row right."""
        return not self.counts_errors and not self.max_errors

    @property
    def involves_depth(self) -> bool:
        return self.max_depth is not None or self.objective in ("depth", "regularized")

    @property
    def price_of_depth(self) -> Fraction:
        """Lambda as the decimal that the user wrote, so that ties are exact."""
        return Fraction(str(self.lambda_ or 0))

    def allows(self, tree: Measures) -> bool:
        max_errors = None if self.counts_errors else self.max_errors or 0
        limits = (self.max_size, self.max_depth, max_errors)
        return all(limit is None or value <= limit for value, limit in zip(tree, limits, strict=True))

    def value(self, tree: Measures, rows: int) -> int | Fraction:
        if self.objective == "regularized":
            return self.price_of_depth * tree.depth + Fraction(tree.errors, rows)
        return getattr(tree, self.objective)

    def __str__(self) -> str:
        settings = {
            "max-size": self.max_size,
            "max-depth": self.max_depth,
            "max-errors": self.max_errors,
            "lambda": self.lambda_,
        }
        parts = [f"{name} {value}" for name, value in settings.items() if value is not None]
        return ", ".join([f"objective {self.objective}", *parts, *["a certificate"] * self.certify])


@contextmanager
def goal_wording(*, flags: bool) -> Iterator[None]:
    """A Goal's errors name its keywords. In this block they name the flags, or else a study's keys."""

    def reword(keyword: re.Match[str]) -> str:
        key = keyword[0].removesuffix("_")
        return f"--{key.replace('_', '-')}" if flags else key

    try:
        yield
    except InputError as error:
        raise InputError(re.sub(r"\b(?:max_(?:size|depth|errors)|lambda_)\b", reword, str(error))) from None


@dataclass(frozen=True)
class Problem:
    data: Dataset
    goal: Goal = Goal()


@dataclass(frozen=True)
class Limits:
    _: KW_ONLY
    seconds: float = 60.0
    memory_mb: float = 4096.0
    threads: int = 1

    def __post_init__(self) -> None:
        for name, value in (("time limit", self.seconds), ("memory limit", self.memory_mb)):
            if not (isinstance(value, Real) and value > 0):
                raise InputError(f"the {name} must be a number above 0, not {value!r}")
        object.__setattr__(self, "threads", _whole("threads", self.threads, least=1))
        if self.threads > MOST_THREADS:
            raise InputError(f"threads must be at most {MOST_THREADS}, not {self.threads}")

    @property
    def memory_bytes(self) -> int:
        return int(min(self.memory_mb * 2**20, 2**60))


def _whole(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")
    return int(value)
