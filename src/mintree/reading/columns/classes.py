"""The class column: each row's label."""

import re
from dataclasses import replace

import numpy as np

from mintree.data.dataset import Label
from mintree.errors import Doubt
from mintree.reading.column import SEPARATOR, Column
from mintree.reading.columns.categories import read_categories
from mintree.reading.columns.kinds import prepared, read_as, read_column
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.options import AS_NUMBERS, CATEGORICAL, TARGET
from mintree.wording import Message, Part

_MANY_CLASSES, _MANY_FRACTIONS = 20, 10
# 01 and 1 are different codes, and so are 17-digit ones that a float would round.
_CODE = re.compile("0[0-9]+|-?[0-9]{16,}")


def read_classes(reader: ColumnReader, column: Column) -> tuple[Typed, tuple[Label, ...]]:
    """Each row's position among the labels, and the labels: numbers if all of them are."""
    column = prepared(reader, column)
    if reader.options.numeric_target:
        reader.numeric_target = column.name
        return _ranked(read_as(reader, column, "number"))
    is_code = column.is_spelled and any(map(_CODE.fullmatch, column.spellings))
    typed = read_categories(reader, column) if is_code else read_column(reader, column)
    if typed.kind not in ("number", "category"):
        typed = read_categories(reader, replace(column, categorical=bool(column.levels)))
    if typed.kind == "category":
        if not all(re.fullmatch("0|-?[1-9][0-9]{0,30}", name) for name in typed.categories):
            return typed, typed.categories
        integers = [int(name) for name in typed.categories]
        ranks = np.append(np.argsort(np.argsort(integers)), np.nan)
        positions = ranks[np.nan_to_num(typed.values, nan=-1).astype(int)]
        return Typed(column, "category", positions), tuple(sorted(integers))
    distinct = np.unique(typed.values[~typed.missing])
    flags = Message("pick another column with ", TARGET, ", or make each number a class with ", CATEGORICAL)
    check_discrete(column.name, distinct.tolist(), len(typed.values), flags)
    if not reader.options.is_current and (codes := _split_by_decimals(reader, typed)):
        return codes, codes.categories
    return _ranked(typed)


def _ranked(typed: Typed) -> tuple[Typed, tuple[Label, ...]]:
    distinct = np.unique(typed.values[~typed.missing])
    positions = np.where(typed.missing, np.nan, np.searchsorted(distinct, typed.values))
    labels = (int(x) if x.is_integer() and abs(x) < 2**64 else x for x in distinct.tolist())
    return Typed(typed.column, "category", positions), tuple(labels)


def _split_by_decimals(reader: ColumnReader, numbers: Typed) -> Typed | None:
    """The older rules made the classes text, if equal fractions differed in their decimals."""
    first: dict[tuple[float, str], str] = {}
    names = []
    for cell, x in zip(numbers.column.cells(), numbers.values.tolist(), strict=True):
        decimals = "" if x.is_integer() else re.split("[.,]", cell)[-1]
        names.append(first.setdefault((x, decimals), cell) if np.isfinite(x) else "")
    if len({x for x, _ in first}) == len(first):
        return None
    return read_categories(reader, Column(numbers.column.name, SEPARATOR.join(names)))


def check_discrete(name: str, distinct: list[float], rows: int, advice: Part = "") -> None:
    count = len(distinct)
    if all(value.is_integer() for value in distinct):
        is_continuous = count > max(_MANY_CLASSES, rows / 3)
    else:
        is_continuous = count > min(_MANY_FRACTIONS, max(2, rows / 2))
    if is_continuous:
        fault = f"the class column {name!r} looks continuous, with {count:,} numbers in {rows:,} rows. "
        settings = {"numeric_target": True} if advice else {}
        raise Doubt(fault, "Either ", AS_NUMBERS, ", or ", advice or "group them into classes", **settings)
