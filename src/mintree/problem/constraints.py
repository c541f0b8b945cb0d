"""The constraints that a goal can put on a tree."""

from dataclasses import dataclass
from numbers import Integral

from mintree.errors import InputError
from mintree.wording import Keyword


@dataclass(frozen=True)
class Constraint:
    keyword: str  # its field in a Goal, and its name among a solver's claims
    least: int = 0
    harmless: int | None = None  # a value that asks nothing more of a solver than no value does

    def checked(self, value: object) -> int | None:
        return None if value is None else whole_number(self.keyword, value, self.least)

    def worded(self, value: int) -> str:
        return f"{self.keyword.replace('_', '-')} {value}"


CONSTRAINTS = (
    Constraint("max_size"),
    Constraint("max_depth"),
    Constraint("max_errors", harmless=0),
    Constraint("min_leaf", least=1, harmless=1),
)


def whole_number(keyword: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(Keyword(keyword), f" must be a whole number of {least} or more, not {value!r}")
    return int(value)
