"""The class column: its labels, and the signs that it is not what the user meant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from mintree.data.dataset import Label
from mintree.errors import InputError
from mintree.reading.column import SEPARATOR, Column
from mintree.reading.columns.categories import read_categories
from mintree.reading.columns.kinds import read_column
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.notation.words import code, fold
from mintree.reading.options import CATEGORICAL, TARGET, Doubt, Notify
from mintree.reading.table import listing
from mintree.wording import Message, Part

_MANY_CLASSES, _MANY_FRACTIONS = 20, 10
# 01 and 1 are different codes, and so are 17-digit ones that a float would round.
_CODE = re.compile("0[0-9]+|-?[0-9]{16,}")


def read_classes(reader: ColumnReader, column: Column) -> tuple[Typed, tuple[Label, ...]]:
    """Each row's position among the labels, and the labels: numbers if all of them are."""
    reader.check(column)
    is_code = column.is_spelled and any(map(_CODE.fullmatch, column.spellings))
    typed = read_categories(reader, column) if is_code else read_column(reader, column)
    if typed.kind not in ("number", "category"):
        typed = read_categories(reader, replace(column, categorical=bool(column.levels)))
    if typed.kind == "category":
        are_integers = all(re.fullmatch("0|-?[1-9][0-9]{0,30}", name) for name in typed.categories)
        if not are_integers:
            return typed, typed.categories
        integers = [int(name) for name in typed.categories]
        ranks = np.append(np.argsort(np.argsort(integers)), np.nan)
        positions = ranks[np.nan_to_num(typed.values, nan=-1).astype(int)]
        return Typed(column, "category", positions), tuple(sorted(integers))
    distinct = np.unique(typed.values[~typed.missing])
    flags = Message(", pick another column with ", TARGET, ", or make each number a class with ", CATEGORICAL)
    check_discrete(column.name, distinct.tolist(), len(typed.values), flags)
    if codes := _as_codes(reader, typed):
        return codes, codes.categories
    positions = np.where(typed.missing, np.nan, np.searchsorted(distinct, typed.values))
    labels = (int(x) if x.is_integer() and abs(x) < 2**64 else x for x in distinct.tolist())
    return Typed(column, "category", positions), tuple(labels)


def _as_codes(reader: ColumnReader, numbers: Typed) -> Typed | None:
    """The column as text, if equal fractions differ in their decimals, as sections 1.1 and 1.10 do."""
    column = numbers.column
    if not column.is_spelled:
        return None
    values = {cell: x for cell, x in numbers.by_spelling().items() if np.isfinite(x)}
    first_spellings: dict[tuple[float, str], str] = {}
    names = {cell: first_spellings.setdefault((x, _decimals(cell, x)), cell) for cell, x in values.items()}

    def warn_of_equal(spellings: Iterable[str], keys: Mapping[str, object], *how: Part) -> bool:
        groups: dict[object, dict[str, str]] = defaultdict(dict)
        for cell in spellings:
            groups[keys[cell]].setdefault(code(cell), repr(cell))
        if twins := [" and ".join(group.values()) for group in groups.values() if len(group) > 1]:
            reader.notify(Doubt(f"column {column.name!r}: {listing(twins, 3)} are equal as numbers, ", *how))
        return bool(twins)

    warn_of_equal(values, names, "and are one class; to keep them apart, name the column in ", CATEGORICAL)
    apart = "but are kept apart; if they are one class, spell them alike"
    if not warn_of_equal(first_spellings.values(), values, apart):
        return None
    content = SEPARATOR.join(names.get(cell, "") for cell in column.cells())
    return replace(read_categories(reader, Column(column.name, content)), column=column)


def _decimals(cell: str, value: float) -> str:
    """The digits after the decimal mark, which tell 1.1 from 1.10, but neither 2 from 2.0 nor .5 from 0.5."""
    return "" if value.is_integer() else re.split("[.,]", cell)[-1]


def check_discrete(name: str, distinct: list[float], rows: int, advice: Part = "") -> None:
    count = len(distinct)
    if all(value.is_integer() for value in distinct):
        is_continuous = count > max(_MANY_CLASSES, rows / 3)
    else:
        is_continuous = count > min(_MANY_FRACTIONS, max(2, rows / 2))
    if is_continuous:
        raise InputError(
            f"the class column {name!r} looks continuous, with {count:,} distinct numbers in {rows:,} rows. ",
            Message("A tree predicts classes: group the numbers", advice),
        )


def warn_of_twins(name: str, labels: Iterable[Label], notify: Notify) -> None:
    spellings = defaultdict(list)
    for label in labels:
        spellings[code(fold(str(label)).rstrip("."))].append(repr(label))
    if twins := [" and ".join(group) for group in spellings.values() if len(group) > 1]:
        fault = "differ only in case, spaces, a final point or its zeros, and are kept apart"
        notify(Doubt(f"column {name!r}: {listing(twins, 3)} {fault}"))
