"""Picks the columns that are to be read, and the part that each one plays."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.notation.numerals import is_number
from mintree.reading.options import TARGET, Notice, Notify, ReadOptions
from mintree.reading.table import Cells, listing
from mintree.wording import Keyword, Message

_LONG = 20  # rows, among which a real feature hardly ever holds only different whole numbers


class Roles(NamedTuple):
    features: Cells
    target: Column | None
    weights: Column | None
    is_guess: bool = False  # the target is only the last column


def assign_roles(table: Cells, options: ReadOptions, notify: Notify, has_classes: bool = True) -> Roles:
    last_has_name = bool(next((c.name for c in reversed(table.columns) if not c.is_empty), True))
    if has_classes:
        table.find(options.target or "target")  # two columns of that name are refused before one is renamed
    entries = (
        *options.keep,
        *options.drop,
        *options.categorical,
        options.target or "",
        options.weights or "",
    )
    whole = tidy(table, {name for entry in entries for name in entry.split(",")}, notify, options.old_kinds)
    dropped = set(_named(whole, options.drop, "to drop"))
    weights = whole.require(name, "for the weights") if (name := options.weights or whole.weights) else None
    if weights in dropped and not options.weights:
        weights = None
    if weights and options.target and whole.find(options.target) is weights:
        raise InputError(f"column {weights.name!r} cannot hold both the classes and the weights")
    coded = set(_named(whole, options.categorical, "to read as categories"))
    kept = {column.name for column in _named(whole, options.keep, "to keep")}
    left = [c for c in whole.columns if c not in dropped and c is not weights and c.name != whole.weights]
    table = whole.holding(replace(c, categorical=True) if c in coded else c for c in left)
    target, is_guess = _target(table, options, last_has_name) if has_classes else (None, False)
    if target and len(whole.columns) == 1:
        raise InputError(
            f"{target.name[:80]!r} is the only column, and a tree needs something to cut on; ",
            Message("if there are more, give ", Keyword("delimiter")),
        )
    others = [column for column in table.columns if column is not target]
    if not kept and (aside := [repr(column.name) for column in others if column.declared == "aside"]):
        notify(Notice(f"Left out {listing(aside)}, which the header does not declare as plain features."))
    features = table.holding(c for c in others if (c.name in kept if kept else c.declared != "aside"))
    return Roles(features, target, weights, is_guess)


def _target(table: Cells, options: ReadOptions, last_has_name: bool) -> tuple[Column, bool]:
    if options.target:
        return table.require(options.target, "for the classes"), False
    if target := (table.target and table.find(table.target)) or table.find("target"):
        return target, False
    if not last_has_name:
        raise InputError("the last column has no name; say which column holds the classes with ", TARGET)
    return next((c for c in reversed(table.columns) if c.declared != "aside"), table.columns[-1]), True


def tidy(table: Cells, needed: Collection[str], notify: Notify, old_kinds: bool = False) -> Cells:
    """With distinct names, and without an index unless it is `needed`."""
    columns = [column for column in table.columns if column.name or not column.is_empty]
    while len(columns) > 1 and _is_index(columns[0], old_kinds):
        name = table.holding(columns).with_distinct_names(lambda remark: None).columns[0].name
        if name in needed and not old_kinds and (columns[0].name or columns[1].name):
            break
        called = repr(name) if columns[0].name else "without a name"
        notify(Notice(f"Dropped the index column {called}; if it is a feature, give it a name of its own."))
        del columns[0]
    return table.holding(columns).with_distinct_names(notify)


def _is_index(column: Column, old_kinds: bool) -> bool:
    """An unnamed column that names or counts the rows. A long sample of a table keeps their old numbers."""
    if column.declared == "index" or not re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", column.name):
        return column.declared == "index"
    if (numbers := column.numbers) is None:
        if not all(cell.isascii() and cell.isdigit() for cell in column.spellings):
            return len(column.spellings) == len(column.factors[1]) and not any(
                map(is_number, column.spellings)
            )
        numbers = column.looked_up({cell: float(cell) for cell in column.spellings})
    elif not (all(map(str.isdigit, column.start)) and (numbers == np.floor(np.abs(numbers))).all()):
        return False
    if old_kinds:
        return True
    if (distinct := len(np.unique(numbers))) == len(numbers):
        return distinct >= _LONG or np.ptp(numbers) == distinct - 1
    return distinct > 2 and np.mean(np.diff(numbers) == 1) > 0.7  # tables that were joined


def _named(table: Cells, entries: Iterable[str], purpose: str) -> list[Column]:
    names = [name for entry in entries for name in ([entry] if table.find(entry) else entry.split(","))]
    return [table.require(name, purpose) for name in names]
