"""Turns new cells into values for the features that a tree was made with."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from mintree.data.coded import columns_to_code
from mintree.data.dataset import Feature
from mintree.reading.column import Column
from mintree.reading.columns.categories import read_known
from mintree.reading.columns.kinds import read_as
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.dataset.assemble import matrix
from mintree.reading.options import DROP_ROWS, Notify, TreeOptions
from mintree.reading.table import Cells
from mintree.wording import Message


def match(
    table: Cells, features: Sequence[Feature], needed: Collection[int], options: TreeOptions, notify: Notify
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Values for the `needed` features, the others being 0, and which rows have all of them."""
    reader = ColumnReader(table, options, notify)
    complete = np.ones(table.row_count, bool)
    plan: list[tuple[Typed | None, Feature]] = [(None, feature) for feature in features]
    by_column = defaultdict(list)
    for place, feature in enumerate(features):
        by_column[feature.column].append(place)
    for name, places in by_column.items():
        if not (wanted := [place for place in places if place in needed]):
            continue
        known = [features[place] for place in places]
        typed = _read(reader, table.require(name, "for the tree to read"), known)
        if typed.missing.any() and not _accepts_missing(typed, known, options):
            if options.missing != "drop":
                advice = Message("the tree was made without missing values there; ", DROP_ROWS)
                reader.refuse_missing(typed, advice)
            complete &= ~typed.missing
        for place in wanted:
            plan[place] = typed, features[place]
    counts = Counter(feature.column for feature in features if feature.kind == "category")
    return matrix(
        reader, plan, columns_to_code(table.row_count, counts), np.arange(table.row_count)
    ), complete


def _accepts_missing(typed: Typed, known: list[Feature], options: TreeOptions) -> bool:
    has_seen_missing = any(feature.missing or feature.category == "" for feature in known)
    return has_seen_missing or (typed.kind == "category" and options.missing == "value")


def _read(reader: ColumnReader, column: Column, known: list[Feature]) -> Typed:
    reader.check(column)
    if known[0].kind == "ordered":
        return read_known(reader, column, known[0].levels, is_ordered=True)
    if known[0].kind != "category":
        return read_as(reader, column, known[0].kind, known[0])
    seen = tuple(feature.category for feature in known if feature.category)
    return read_known(reader, column, seen, is_ordered=False)
