"""Picks the columns that are to be read, and the part that each one plays."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mintree.errors import Doubt, InputError
from mintree.reading.column import Column
from mintree.reading.columns.identifiers import is_identifier, without_index
from mintree.reading.columns.target import guess_target
from mintree.reading.options import LEAVE_OUT, TARGET, ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Caution, Keyword, Message, Notice, Notify, listing


class Roles(NamedTuple):
    features: Cells
    target: Column | None
    weights: Column | None


def assign_roles(table: Cells, options: ReadOptions, notify: Notify, has_classes: bool = True) -> Roles:
    last_has_name = bool(next((c.name for c in reversed(table.columns) if not c.is_empty), True))
    if has_classes:
        table.find(options.target or "target")  # two columns of that name are refused before one is renamed
    entries = (*options.keep, *options.drop, *options.categorical, options.target, options.weights)
    whole = without_index(table, {x for entry in entries if entry for x in entry.split(",")}, options, notify)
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
    if has_classes and len(whole.columns) == 1:
        fault = f"{whole.columns[0].name[:80]!r} is the only column, and a tree needs something to cut on; "
        raise InputError(fault, "if there are more, give ", Keyword("delimiter"))
    given = {column.name for column in coded}
    ids = [c for c in table.columns if options.is_current and c.name not in given and is_identifier(c)]
    target = _target(table, ids, options, last_has_name) if has_classes else None
    others = [column for column in table.columns if column is not target]
    if kept:
        return Roles(table.holding(column for column in others if column.name in kept), target, weights)
    if aside := [repr(column.name) for column in others if column.declared == "aside"]:
        notify(Notice(f"Left out {listing(aside)}, which the header does not declare as plain features."))
    others = [column for column in others if column.declared != "aside"]
    for column in (column for column in ids if column in others):
        fault = f"{column.name!r} looks like an identifier, which says nothing about new rows"
        if table.is_chosen:
            notify(Caution(f"column {fault}; ", LEAVE_OUT))
        elif len(others) == 1:
            use = Message("; it is the only feature, and ", Keyword("keep", column.name), " uses it")
            raise Doubt(f"column {fault}", use, keep=(column.name,))
        else:
            notify(Notice(f"Left out a column: {fault}. To use it, list it in ", Keyword("keep"), "."))
            others.remove(column)
    return Roles(table.holding(others), target, weights)


def _target(table: Cells, identifiers: list[Column], options: ReadOptions, last_has_name: bool) -> Column:
    if options.target:
        return table.require(options.target, "for the classes")
    if target := (table.target and table.find(table.target)) or table.find("target"):
        return target
    usable = [c for c in table.columns if c.declared != "aside" and c not in identifiers] or table.columns
    if options.numeric_target:  # any column of numbers could be it
        raise Doubt("say which column holds the numbers to predict with ", TARGET, target=usable[-1].name)
    if not last_has_name:
        fault = "the last column has no name; say which column holds the classes with "
        raise Doubt(fault, TARGET, target=usable[-2:][0].name)
    return guess_target(table.holding(usable)) if options.is_current else usable[-1]


def _named(table: Cells, entries: Iterable[str], purpose: str) -> list[Column]:
    names = [name for entry in entries for name in ([entry] if table.find(entry) else entry.split(","))]
    return [table.require(name, purpose) for name in names]
