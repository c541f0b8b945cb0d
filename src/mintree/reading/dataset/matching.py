"""Turns new cells into values for the features that a tree was made with."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Feature
from mintree.reading.columns.kinds import ColumnReader, Typed, code
from mintree.reading.dataset.assemble import feature_values
from mintree.reading.options import DROP_ROWS, Doubt, Notify, ReadOptions
from mintree.reading.table import Cells, Column, count_of, listing
from mintree.wording import Message


def match(
    table: Cells, features: Sequence[Feature], needed: Collection[int], options: ReadOptions, notify: Notify
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Values for the `needed` features, the others being 0, and which rows have all of them."""
    reader = ColumnReader(table, options, notify, for_tree=True)
    values, complete = np.zeros((table.row_count, len(features)), order="F"), np.ones(table.row_count, bool)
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
            values[:, place] = feature_values(reader, typed, features[place])
    return values, complete


def _accepts_missing(typed: Typed, known: list[Feature], options: ReadOptions) -> bool:
    has_seen_missing = any(feature.missing or feature.category == "" for feature in known)
    return has_seen_missing or (typed.kind == "category" and options.missing == "value")


def _read(reader: ColumnReader, column: Column, known: list[Feature]) -> Typed:
    if known[0].kind != "category":
        return reader.numbers(column) if known[0].kind == "number" else reader.dates(column)
    seen = [feature.category for feature in known if feature.category]
    typed = reader.categories(replace(column, categorical=False), literal=seen)
    # Programs spell one code as 1 or 1.0, and one truth as True, TRUE or 1.
    spellings = {_spelling(name): name for name in seen} | {name: name for name in seen}
    names = [spellings.get(name) or spellings.get(_spelling(name)) for name in typed.categories]
    positions = {category: position for position, category in enumerate(seen)}
    moved = np.array([*(positions[name] if name else len(seen) for name in names), np.nan])
    values = moved[np.nan_to_num(typed.values, nan=-1).astype(int)]
    if unseen := [cell for cell, name in zip(typed.categories, names, strict=True) if not name]:
        rows = count_of(int(np.sum(values == len(seen))), "row")
        fault = f"{column.name!r} holds {listing(map(repr, unseen), 5)}, which the tree has not seen ({rows})"
        reader.notify(Doubt(f"column {fault}; an unseen category answers no to each '{column.name} is ...'"))
    return Typed(column, "category", values, tuple(seen))


def _spelling(category: str) -> str:
    return {"true": "1", "false": "0"}.get(category.lower(), code(category))
