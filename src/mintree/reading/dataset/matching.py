"""Turns new cells into values for the features that a tree was made with."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from mintree.data.coded import columns_to_code
from mintree.data.dataset import Feature
from mintree.reading.columns.categories import read_known
from mintree.reading.columns.kinds import prepared, read_as
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.dataset.assemble import matrix
from mintree.reading.doubts import each
from mintree.reading.options import DROP_ROWS, ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Message, Notify


def match(
    table: Cells, features: Sequence[Feature], needed: Collection[int], options: ReadOptions, notify: Notify
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Values for the `needed` features, the others being 0, and which rows have all of them."""
    reader = ColumnReader(table, options, notify)
    by_column = defaultdict(list)
    for feature in features:
        by_column[feature.column].append(feature)
    names = dict.fromkeys(features[place].column for place in sorted(needed))
    columns = dict(zip(names, each(lambda name: _read(reader, by_column[name]), names), strict=True))
    complete = np.ones(table.row_count, bool)
    for name, typed in columns.items():
        if not _accepts_missing(by_column[name], options):
            complete &= ~typed.missing
    plan = [(columns[one.column] if place in needed else None, one) for place, one in enumerate(features)]
    counts = Counter(feature.column for feature in features if feature.kind == "category")
    to_code = columns_to_code(table.row_count, counts)
    return matrix(reader, plan, to_code, np.arange(table.row_count)), complete


def _accepts_missing(known: list[Feature], options: ReadOptions) -> bool:
    has_seen_missing = any(feature.missing or feature.category == "" for feature in known)
    return has_seen_missing or (known[0].kind == "category" and options.missing == "value")


def _read(reader: ColumnReader, known: list[Feature]) -> Typed:
    """The column that these features come from, read as it was in training."""
    first = known[0]
    reader.notation = first.notation
    column = prepared(reader, reader.table.require(first.column, "for the tree to read"))
    if first.kind in ("ordered", "category"):
        seen = first.levels or tuple(feature.category for feature in known if feature.category)
        typed = read_known(reader, column, seen, is_ordered=first.kind == "ordered")
    else:
        typed = read_as(reader, column, first.kind, first)
    is_allowed = _accepts_missing(known, reader.options) or reader.options.missing == "drop"
    if not is_allowed and typed.missing.any():
        advice = Message("the tree was made without missing values there; ", DROP_ROWS)
        raise reader.missing_doubt(typed, advice, missing="drop")
    return typed
