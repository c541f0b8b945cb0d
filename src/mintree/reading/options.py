"""How a table is to be read, and where remarks about it go."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from mintree.errors import InputError
from mintree.wording import FrontEnd, Keyword, Message, Part

Missing = Literal["error", "drop", "value"]
Conflicts = Literal["keep", "majority"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]

Notify = Callable[[Part], None]
TARGET, CATEGORICAL, HEADER, DECIMAL = map(Keyword, ("target", "categorical", "header", "decimal"))
HEADER_ROWS = Keyword("header_rows")
LEAVE_OUT = Message("leave it out with ", Keyword("drop"), in_python="leave the column out of X")
DROP_ROWS = Message(Keyword("missing", "drop"), " leaves out such rows", in_python="leave out such rows")
AS_CATEGORIES = Message("read the column as categories with ", CATEGORICAL, Message(in_python="=[...]"))


class Notice(Message):
    """A remark that something was left out or converted, which a caller in Python must hear too."""


class Doubt(Notice):
    """A remark that casts doubt on the data."""

    def worded(self, front_end: FrontEnd) -> str:
        return "warning: " * (front_end is not FrontEnd.PYTHON) + super().worded(front_end)


def warn_only(remark: Part) -> None:
    """The Notify of library calls: notices and doubts become Python warnings, and the rest goes unsaid."""
    if isinstance(remark, Notice):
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
    header_rows: int | None = None  # the lines of the header, of which the first holds the names
    quote: str | None = None
    comment: str | None = None
    old_kinds: bool = False  # for what release 0.1.0 stored, and which rests on its reading of a table

    def __post_init__(self) -> None:
        choices = {"missing": Missing, "conflicts": Conflicts, "decimal": DecimalMark, "dates": DateOrder}
        for name, kind in choices.items():
            value = getattr(self, name)
            if value not in get_args(kind) and value != getattr(ReadOptions, name):
                raise InputError(Keyword(name), f" must be one of {', '.join(get_args(kind))}, not {value!r}")
        if self.header is not None and self.header < 0:
            raise InputError(HEADER, f" must be a line number, or 0 for none, not {self.header}")
        if self.header_rows is not None and (self.header_rows < 0 or (self.header_rows and self.header == 0)):
            raise InputError(HEADER_ROWS, " must be 0 or more, and needs a header to count")

    def for_tree(self, kept: Mapping[str, Any]) -> "TreeOptions":
        """What is left open is as the tree `kept` it."""
        usable = [name for name in KEPT if getattr(self, name) is None and name in kept]
        if self.header == 0 and "header_rows" in usable:
            usable.remove("header_rows")
        return TreeOptions(**asdict(self) | {name: kept[name] for name in usable})


class TreeOptions(ReadOptions):
    """For a table that a tree is applied to: the kind of each column is settled."""


DEFAULTS = ReadOptions()
KEPT = ("dates", "decimal", "header_rows", "quote", "comment")  # no file shows these, so a tree keeps them
