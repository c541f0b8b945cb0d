"""Says which of the near-optimal trees are wanted, and refuses the goals that have no such list."""

from dataclasses import dataclass
from numbers import Real

from mintree.errors import InputError
from mintree.problem.constraints import whole_number
from mintree.problem.goal import Goal
from mintree.wording import Keyword

DEFAULT_TOP = 5


@dataclass(frozen=True)
class Request:
    """Which trees are wanted. The fields are the keywords of `mintree.alternatives`."""

    within: float | None = None
    top: int | None = None
    all: bool = False

    @property
    def most_listed(self) -> int | None:
        return DEFAULT_TOP if self.top is None and self.within is None else self.top

    def check(self, goal: Goal) -> None:
        if self.within is not None and not (isinstance(self.within, Real) and self.within >= 0):
            raise InputError(Keyword("within"), f" must be a number of 0 or more, not {self.within!r}")
        if self.top is not None:
            whole_number("top", self.top, least=1)
        if goal.monotone:
            fault = " depends on where a threshold lies between a node's rows, which the count ignores"
            raise InputError(Keyword("monotone"), f"{fault}; use solve for the best monotone tree")
        if goal.trees > 1 or goal.certify:
            keyword = Keyword("certify" if goal.certify else "trees")
            raise InputError("alternatives are single trees without certificates, so leave out ", keyword)
