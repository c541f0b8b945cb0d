"""Loads DATA: a file, standard input, a bundled set, pmlb:NAME, openml:ID or a benchmark instance."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from mintree.benchmarks import text_suites
from mintree.benchmarks.openml_sets import openml_cells
from mintree.benchmarks.pmlb_sets import pmlb_frame
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.dataset.assemble import from_cells
from mintree.reading.files import read_file
from mintree.reading.options import DEFAULTS, Notify, ReadOptions, warn_only
from mintree.reading.table import Cells, count_of, listing
from mintree.reading.typed.tables import BUNDLED, cells_of, read_bundled

__all__ = ["ReadOptions", "load", "naming", "read_cells"]
_HEADINGS = {"number": "numbers", "date": "dates", "time": "times"}
_HEADINGS |= {"category": "categories", "ordered": "ordered categories"}

_SUITES = tuple(f"{suite}:" for suite in ("thesis", *text_suites.FILES))


def load(source: str, options: ReadOptions = DEFAULTS, notify: Notify = warn_only) -> Dataset:
    """Read DATA as a Dataset.

    Parameters
    ----------
    source : str
        DATA, as on the command line.
    options : ReadOptions, optional
    notify : callable, optional
        Is told what was read.

    Returns
    -------
    Dataset
    """
    if _names_an_instance(source) and not _picks_columns(options):
        data, target = _instance(source), "target"  # as published: complete, and without conflicts
    else:
        table = read_cells(source, options, [options.target or "target"], notify)
        with naming(source):
            data, target = from_cells(table, options, notify)
    notify(_summary(source, data, target))
    return data


def read_cells(source: str, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    """Read the cells of DATA, without interpreting them. The `expected` names help to find a header."""
    if _names_an_instance(source):
        return _instance_cells(_instance(source))
    if source.startswith("pmlb:"):
        return cells_of(pmlb_frame(source.removeprefix("pmlb:")))
    with naming(source):
        if source.startswith("openml:"):
            return openml_cells(source.removeprefix("openml:"), notify)
        if source in BUNDLED and not os.path.isfile(source):  # noqa: PTH113 (Path raises on long names)
            return read_bundled(source)
        if source != "-" and not os.path.exists(source):  # noqa: PTH110
            raise InputError(
                f"there is no such file. DATA is a file, - for standard input, {', '.join(BUNDLED)}, "
                "pmlb:NAME, openml:ID, SUITE:NAME or thesis:SET/PERCENT/SEED"
            )
        return read_file(source, options, expected, notify)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Begin the message of any InputError with the name of the source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{_title(source)}: ", error.message) from error


def _picks_columns(options: ReadOptions) -> bool:
    return any((options.target, options.drop, options.keep, options.categorical, options.weights))


def _title(source: str) -> str:
    return "standard input" if source == "-" else source


def _names_an_instance(source: str) -> bool:
    if source.startswith("openml:"):  # anything but a name of the suite is an id on OpenML itself
        return source.removeprefix("openml:") in text_suites.FILES["openml"]
    return source.startswith(_SUITES) and not os.path.isfile(source)  # noqa: PTH113


def _instance(source: str) -> Dataset:
    from mintree.benchmarks import thesis

    suite, _, name = source.partition(":")
    return thesis.instance(name) if suite == "thesis" else text_suites.whole_set(suite, name)


def _instance_cells(data: Dataset) -> Cells:
    """Turn each group of one-hot features back into one column of codes."""
    columns: dict[str, NDArray[np.float64]] = {}
    for feature, values in zip(data.features, data.values.T, strict=True):
        columns[feature.column] = columns.get(feature.column, 0) + values * float(feature.category or 1)
    coded = {feature.column for feature in data.features if feature.category is not None}
    target = Column.from_values("target", [data.classes[label] for label in data.labels])
    return Cells((*(Column(name, x, name in coded) for name, x in columns.items()), target), len(data))


def _summary(source: str, data: Dataset, target: str) -> str:
    kinds = {feature.column: feature.kind for feature in data.features}
    sizes = Counter(feature.column for feature in data.features)
    lines = [f"Read {count_of(len(data), 'row')} and {len(kinds) + 1:,} columns from {_title(source)}."]
    for kind, heading in _HEADINGS.items():
        names = [name for name in kinds if kinds[name] == kind]
        if names:
            shown = (f"{name!r} ({sizes[name]:,})" if kind == "category" else repr(name) for name in names)
            lines.append(f"  {heading}: {listing(shown)}")
    counts = np.bincount(data.labels, minlength=len(data.classes))
    classes = (f"{label!r} ({count:,})" for label, count in zip(data.classes, counts, strict=True))
    if data.weights is not None:
        lines.append(f"  weights: from {data.weights.min():g} to {data.weights.max():g}")
    return "\n".join([*lines, f"  classes in {target!r}: {listing(classes, most=12)}"])
