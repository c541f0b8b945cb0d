"""The flags that say how DATA is read, shared by every command that takes it."""

from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from mintree.cli.flag_groups import flag
from mintree.reading.options import ReadOptions
from mintree.wording import FrontEnd, Message, Part

DataArgument = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A file (CSV, TSV, xlsx, Parquet, ARFF, LIBSVM; - for standard input), a bundled set (iris, "
        "wine, breast_cancer, digits), pmlb:NAME, openml:ID, SUITE:NAME, or thesis:SET/PERCENT/SEED.",
        show_default=False,
    ),
]

# Each has the type and the default of its field in ReadOptions.
_FLAGS = {
    "--target COLUMN": (
        "The column to predict. Default: one named like target, class or outcome, else the last."
    ),
    "--categorical COLUMNS": "Read these columns (A,B) as categories.",
    "--drop COLUMNS": "Leave out these columns (A,B).",
    "--keep COLUMNS": "Cut on these columns (A,B) alone.",
    "--weights COLUMN": "The column with each row's weight, which is 0 or more.",
    "--missing": "On a missing value: stop, drop its row, or make it a value of its own.",
    "--na-values CELLS": "Further cells (A,B) that mean missing, such as -9.",
    "--case": "Whether spellings that differ in letter case are one value.",
    "--totals": "What to do with rows that look like totals.",
    "--conflicts": "Equal rows of different classes: keep them, or let the majority win.",
    "--header LINE": "The line with the column names; 0 if there is none.",
    "--header-rows N": "The lines of the header. The fullest has the names; the rest are skipped.",
    "--delimiter CHARACTER": "What parts the cells: a character, tab or space.",
    "--quote CHARACTER": "What encloses a cell: a character, single, double or none.",
    "--comment SIGN": "Skip the lines that begin with this.",
    "--decimal": "The decimal mark.",
    "--dates": "The order of day, month and year in dates like 01/02/24.",
    "--years-from YEAR": "Two-digit years lie in the hundred years from this one.",
    "--times": "Whether 3:45 is hours and minutes, or minutes and seconds.",
    "--encoding NAME": "The text encoding, if not UTF-8, UTF-16 or Windows-1252.",
    "--sheet NAME": "The sheet of an xlsx workbook.",
}


def notify(remark: Part) -> None:
    typer.echo(Message(remark).worded(FrontEnd.SHELL), err=True)


def read_options(**given: Any) -> ReadOptions:
    """The group of flags for reading. typer gives a repeatable flag as a list, or as None."""
    given |= {name: tuple(given[name] or ()) for name in given if getattr(ReadOptions, name) == ()}
    return ReadOptions(**given)


def _parameter(usage: str) -> Parameter:
    name = usage.split()[0].removeprefix("--").replace("-", "_")
    default = getattr(ReadOptions, name)
    kind: Any = list[str] | None if default == () else ReadOptions.__annotations__[name]
    annotation = Annotated[kind, flag(usage, _FLAGS[usage], rich_help_panel="Reading DATA")]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default or None, annotation=annotation)


read_options.__signature__ = Signature(list(map(_parameter, _FLAGS)))  # type: ignore[attr-defined]
