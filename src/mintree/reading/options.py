"""How a table is to be read, and where remarks about it go."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from mintree.errors import InputError

Missing = Literal["error", "drop", "value"]
Conflicts = Literal["keep", "majority"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]

Notify = Callable[[str], None]
WARNING = "warning: "  # begins each remark that casts doubt on the data


def warn_only(remark: str) -> None:
    """The Notify of library calls: doubts become Python warnings, and the rest goes unsaid."""
    if remark.startswith(WARNING):
        warnings.warn(remark.removeprefix(WARNING), stacklevel=2)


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

    def __post_init__(self) -> None:
        choices = {"missing": Missing, "conflicts": Conflicts, "decimal": DecimalMark, "dates": DateOrder}
        for name, kind in choices.items():
            value = getattr(self, name)
            if value not in get_args(kind) and value != getattr(ReadOptions, name):
                raise InputError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}")
        if self.header is not None and self.header < 0:
            raise InputError(f"header must be a line number, or 0 for none, not {self.header}")


DEFAULTS = ReadOptions()
