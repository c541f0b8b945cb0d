"""How a table is to be read, and where remarks about it go."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from mintree.errors import InputError
from mintree.wording import FrontEnd, Keyword, Message, Part

Missing = Literal["error", "drop", "value"]
Conflicts = Literal["keep", "majority"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]

Notify = Callable[[Part], None]
TARGET, CATEGORICAL, HEADER, DECIMAL = map(Keyword, ("target", "categorical", "header", "decimal"))
LEAVE_OUT = Message("leave it out with ", Keyword("drop"), in_python="leave the column out of X")
DROP_ROWS = Message(Keyword("missing", "drop"), " leaves out such rows", in_python="leave out such rows")
AS_CATEGORIES = Message("read the column as categories with ", CATEGORICAL, Message(in_python="=[...]"))


class Doubt(Message):
    """A remark that casts doubt on the data."""

    def worded(self, front_end: FrontEnd) -> str:
        return "warning: " * (front_end is not FrontEnd.PYTHON) + super().worded(front_end)


def warn_only(remark: Part) -> None:
    """The Notify of library calls: doubts become Python warnings, and the rest goes unsaid."""
    if isinstance(remark, Doubt):
        warnings.warn(str(remark), stacklevel=2)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is the command-line flag of the same name. None leaves the choice to the reader."""

    target: str | None = None
    categorical: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    missing: Missing = "error"
    conflicts: Conflicts = "keep"
    header: int | None = None  # the line with the column names; 0 if there is none
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
    weights: str | None = None
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        choices = {"missing": Missing, "conflicts": Conflicts, "decimal": DecimalMark, "dates": DateOrder}
        for name, kind in choices.items():
            value = getattr(self, name)
            if value not in get_args(kind) and value != getattr(ReadOptions, name):
                raise InputError(Keyword(name), f" must be one of {', '.join(get_args(kind))}, not {value!r}")
        if self.header is not None and self.header < 0:
            raise InputError(HEADER, f" must be a line number, or 0 for none, not {self.header}")


DEFAULTS = ReadOptions()
