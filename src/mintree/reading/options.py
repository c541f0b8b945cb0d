"""How a table is to be read, and where remarks about it go."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from mintree.data.dataset import Case, DateOrder, DecimalMark, ShortTimes
from mintree.errors import Doubt, InputError
from mintree.wording import Keyword, Message, Part

Missing = Literal["error", "drop", "value"]
Conflicts = Literal["keep", "majority"]
Totals = Literal["drop", "keep"]

RULES = 3  # the version of the reading rules; stored trees and certificates may rest on versions 1 and 2
TARGET, CATEGORICAL, HEADER, DECIMAL = map(Keyword, ("target", "categorical", "header", "decimal"))
HEADER_ROWS = Keyword("header_rows")
LEAVE_OUT = Message("leave it out with ", Keyword("drop"), in_python="leave the column out of X")
DROP_ROWS = Message(Keyword("missing", "drop"), " leaves out such rows", in_python="leave out such rows")
AS_CATEGORIES = Message("read the column as categories with ", CATEGORICAL, Message(in_python="=[...]"))
AS_NUMBERS = Message("predict the numbers with ", Keyword("loss", "squared"))
_CHOICES = {"missing": Missing, "conflicts": Conflicts, "decimal": DecimalMark, "dates": DateOrder}
_CHOICES |= {"case": Case, "times": ShortTimes, "totals": Totals}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field but the last two is the flag of the same name. None leaves the choice to the reader."""

    target: str | None = None
    categorical: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    missing: Missing = "error"
    na_values: tuple[str, ...] = ()
    case: Case | None = None
    conflicts: Conflicts = "keep"
    header: int | None = None  # the line with the column names; 0 if there is none
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    years_from: int | None = None
    times: ShortTimes | None = None
    totals: Totals | None = None
    encoding: str | None = None
    sheet: str | None = None
    weights: str | None = None
    keep: tuple[str, ...] = ()
    header_rows: int | None = None  # the lines of the header, of which the first holds the names
    quote: str | None = None
    comment: str | None = None
    numeric_target: bool = False  # the goal's loss needs numbers, which may all differ
    rules: int = RULES

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            value = getattr(self, name)
            if value not in get_args(kind) and value != getattr(ReadOptions, name):
                raise InputError(Keyword(name), f" must be one of {', '.join(get_args(kind))}, not {value!r}")
        if self.numeric_target and self.conflicts == "majority":
            raise InputError(Keyword("conflicts", "majority"), " needs classes, and the target is a number")
        if self.header is not None and self.header < 0:
            raise InputError(HEADER, f" must be a line number, or 0 for none, not {self.header}")
        if self.header_rows is not None and (self.header_rows < 0 or (self.header_rows and self.header == 0)):
            raise InputError(HEADER_ROWS, " must be 0 or more, and needs a header to count")
        if self.years_from is not None and not 100 <= self.years_from <= 9900:
            raise InputError(Keyword("years_from"), f" must be a year such as 1930, not {self.years_from}")

    @property
    def is_current(self) -> bool:
        return self.rules == RULES

    def doubt(self, *parts: Part, **settings: object) -> None:
        """Refuse the table. Older rules guessed here instead: for them, the caller goes on to its guess."""
        if self.is_current:
            raise Doubt(*parts, **settings)

    def for_tree(self, kept: Mapping[str, Any]) -> "TreeOptions":
        """What is left open is as the tree `kept` it. A tree that names no rules is older than version 3."""
        usable = [name for name in KEPT if getattr(self, name) is None and name in kept]
        if self.header == 0 and "header_rows" in usable:
            usable.remove("header_rows")
        settled = {name: kept[name] for name in usable} | {"rules": kept.get("rules", 2)}
        return TreeOptions(**asdict(self) | settled)


class TreeOptions(ReadOptions):
    """For a table that a tree is applied to: the kind of each column is settled."""


class EstimatorOptions(ReadOptions):
    """As scikit-learn expects, no label of y is folded into another, or taken for a missing value."""


DEFAULTS = ReadOptions()
KEPT = ("dates", "decimal", "header_rows", "quote", "comment")  # no file shows these, so a tree keeps them
