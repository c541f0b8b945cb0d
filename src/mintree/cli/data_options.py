"""The flags that say how DATA is read, shared by every command that takes it."""

import inspect
from typing import Annotated, Any

import typer

from mintree.data.dataset import Case, DateOrder, DecimalMark, ShortTimes
from mintree.reading.options import Conflicts, Missing, ReadOptions, Totals
from mintree.wording import FrontEnd, Keyword, Message, Part

DataArgument = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A file (CSV, TSV, xlsx, Parquet, ARFF, LIBSVM; - for standard input), a bundled set (iris, "
        "wine, breast_cancer, digits), pmlb:NAME, openml:ID, SUITE:NAME, or thesis:SET/PERCENT/SEED.",
        show_default=False,
    ),
]

_FLAGS: dict[str, tuple[Any, str | None, str]] = {
    "target": (
        str | None,
        "COLUMN",
        "The column to predict. Default: one named like target, class or outcome, else the last.",
    ),
    "categorical": (list[str] | None, "COLUMNS", "Read these columns (A,B) as categories."),
    "drop": (list[str] | None, "COLUMNS", "Leave out these columns (A,B)."),
    "keep": (list[str] | None, "COLUMNS", "Cut on these columns (A,B) alone."),
    "weights": (str | None, "COLUMN", "The column with each row's weight, which is 0 or more."),
    "missing": (Missing, None, "On a missing value: stop, drop its row, or make it a value of its own."),
    "na_values": (list[str] | None, "CELLS", "Further cells (A,B) that mean missing, such as -9."),
    "case": (Case | None, None, "Whether spellings that differ in letter case are one value."),
    "totals": (Totals | None, None, "What to do with rows that look like totals."),
    "conflicts": (Conflicts, None, "Equal rows of different classes: keep them, or let the majority win."),
    "header": (int | None, "LINE", "The line with the column names; 0 if there is none."),
    "header_rows": (
        int | None,
        "N",
        "The lines of the header. The fullest has the names; the rest are skipped.",
    ),
    "delimiter": (str | None, "CHARACTER", "What parts the cells: a character, tab or space."),
    "quote": (str | None, "CHARACTER", "What encloses a cell: a character, single, double or none."),
    "comment": (str | None, "SIGN", "Skip the lines that begin with this."),
    "decimal": (DecimalMark | None, None, "The decimal mark."),
    "dates": (DateOrder | None, None, "The order of day, month and year in dates like 01/02/24."),
    "years_from": (int | None, "YEAR", "Two-digit years lie in the hundred years from this one."),
    "times": (ShortTimes | None, None, "Whether 3:45 is hours and minutes, or minutes and seconds."),
    "encoding": (str | None, "NAME", "The text encoding, if not UTF-8, UTF-16 or Windows-1252."),
    "sheet": (str | None, "NAME", "The sheet of an xlsx workbook."),
}


def notify(remark: Part) -> None:
    typer.echo(Message(remark).worded(FrontEnd.SHELL), err=True)


def read_options(**given: Any) -> ReadOptions:
    """The group of flags for reading. typer gives a repeatable flag as a list, or as None."""
    given |= {name: tuple(given[name] or ()) for name in given if getattr(ReadOptions, name) == ()}
    return ReadOptions(**given)


def _flag(name: str) -> inspect.Parameter:
    kind, metavar, text = _FLAGS[name]
    flag = Keyword(name).worded(FrontEnd.SHELL)
    option = typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Reading DATA")
    default = getattr(ReadOptions, name) or None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


read_options.__signature__ = inspect.Signature(list(map(_flag, _FLAGS)))  # type: ignore[attr-defined]
