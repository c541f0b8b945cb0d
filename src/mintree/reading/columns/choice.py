"""Picks the columns that are to be read, and the part that each one plays."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mintree.errors import InputError
from mintree.reading.notation.numerals import is_number
from mintree.reading.options import TARGET, Notify, ReadOptions
from mintree.reading.table import Cells, Column
from mintree.wording import Keyword, Message


class Roles(NamedTuple):
    features: Cells
    target: Column | None
    weights: Column | None
    is_guess: bool = False  # the target is only the last column


def assign_roles(table: Cells, options: ReadOptions, notify: Notify, has_classes: bool = True) -> Roles:
    last_has_name = bool(next((c.name for c in reversed(table.columns) if not c.is_empty), True))
    if has_classes:
        table.find(options.target or "target")  # two columns of that name are refused before one is renamed
    whole = tidy(table, notify)
    weights = whole.require(options.weights, "for the weights") if options.weights else None
    dropped = {weights, *_named(whole, options.drop, "to drop")}
    coded = set(_named(whole, options.categorical, "to read as categories"))
    kept = {column.name for column in _named(whole, options.keep, "to keep") or whole.columns}
    marked = (replace(c, categorical=True) if c in coded else c for c in whole.columns if c not in dropped)
    table = whole.holding(marked)
    target, is_guess = None, False
    if has_classes:
        if weights and options.target and whole.find(options.target) is weights:
            raise InputError(f"column {weights.name!r} cannot hold both the classes and the weights")
        target = table.require(options.target, "for the classes") if options.target else table.find("target")
        if target is None and not last_has_name:
            raise InputError("the last column has no name; say which column holds the classes with ", TARGET)
        is_guess, target = target is None, target or table.columns[-1]
        if len(whole.columns) == 1:
            raise InputError(
                f"{target.name[:80]!r} is the only column, and a tree needs something to cut on; ",
                Message("if there are more, give ", Keyword("delimiter")),
            )
    features = table.holding(c for c in table.columns if c is not target and c.name in kept)
    return Roles(features, target, weights, is_guess)


def tidy(table: Cells, notify: Notify) -> Cells:
    columns = [column for column in table.columns if column.name or not column.is_empty]
    while len(columns) > 1 and _is_index(columns[0]):
        notify("Dropped the unnamed index column.")
        del columns[0]
    return replace(table, columns=tuple(columns)).with_distinct_names(notify)


def _is_index(column: Column) -> bool:
    if not re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", column.name):
        return False
    cells = column.cells()
    return all(map(str.isdigit, cells)) or (len(set(cells)) == len(cells) and not any(map(is_number, cells)))


def _named(table: Cells, entries: Iterable[str], purpose: str) -> list[Column]:
    names = [name for entry in entries for name in ([entry] if table.find(entry) else entry.split(","))]
    return [table.require(name, purpose) for name in names]
