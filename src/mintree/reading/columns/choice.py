"""Picks the columns that are to be read."""

import re
from collections.abc import Iterable
from dataclasses import replace

from mintree.errors import InputError
from mintree.reading.notation.numerals import is_number
from mintree.reading.options import Notify, ReadOptions
from mintree.reading.table import Cells, Column


def chosen_columns(table: Cells, options: ReadOptions, notify: Notify) -> Cells:
    """The table with distinct names, without its index and dropped columns, and with categories marked."""
    table = tidy(table, notify)
    dropped = _named(table, options.drop, "to drop")
    coded = _named(table, options.categorical, "to read as categories")
    kept = [replace(c, categorical=True) if c in coded else c for c in table.columns if c not in dropped]
    if not kept:
        raise InputError("no column is left to read")
    return replace(table, columns=tuple(kept))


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
