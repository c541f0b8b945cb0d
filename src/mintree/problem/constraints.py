"""The constraints that a goal can put on a tree."""

from dataclasses import dataclass
from numbers import Integral, Real

from mintree.errors import InputError
from mintree.wording import Keyword


@dataclass(frozen=True)
class Constraint:
    keyword: str  # its field in a Goal, and its name among a solver's claims
    least: int = 0
    harmless: int | None = None  # a value that asks nothing more of a solver than no value does
    is_share: bool = False  # a number from 0 to 1, rather than a whole number

    def checked(self, value: object) -> float | None:
        if value is None:
            return None
        if not self.is_share:
            return whole_number(self.keyword, value, self.least)
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise InputError(Keyword(self.keyword), f" must be a number from 0 to 1, not {value!r}")
        return float(value)

    def worded(self, value: float) -> str:
        return f"{self.keyword.replace('_', '-')} {value}"


CONSTRAINTS = (
    Constraint("max_size"),
    Constraint("max_depth"),
    Constraint("max_errors", harmless=0),
    Constraint("max_columns"),
    Constraint("min_leaf", least=1, harmless=1),
    Constraint("min_leaf_share", harmless=0, is_share=True),
)


def whole_number(keyword: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(Keyword(keyword), f" must be a whole number of {least} or more, not {value!r}")
    return int(value)
