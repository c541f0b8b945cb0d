"""Loads DATA: a file, standard input, a bundled set, pmlb:NAME, openml:ID or a benchmark instance."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mintree.benchmarks import text_suites, thesis
from mintree.benchmarks.openml_sets import openml_cells
from mintree.benchmarks.pmlb_sets import pmlb_frame
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.content import read_content
from mintree.reading.dataset.assemble import from_cells
from mintree.reading.doubts import without_doubts
from mintree.reading.files import read_file
from mintree.reading.options import DEFAULTS, ReadOptions
from mintree.reading.table import Cells
from mintree.reading.typed.tables import cells_of
from mintree.wording import Notify, count_of, listing, warn_only

__all__ = ["ReadOptions", "Source", "load", "naming"]
Read = TypeVar("Read")
BUNDLED = ("iris", "wine", "breast_cancer", "digits")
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
        The flags for reading a table.
    notify : callable, optional
        Is told what was read.

    Returns
    -------
    Dataset
    """
    return Source(source).load(options, notify)


class Source:
    """DATA, which may be read several times with different options, even from a pipe."""

    def __init__(self, name: str) -> None:
        self.name = name

    def load(self, options: ReadOptions, notify: Notify) -> Dataset:
        if _names_an_instance(self.name) and not _picks_columns(options):
            data, target = _instance(self.name), "target"  # as published: complete, and without conflicts
        else:
            data, target = self.read(from_cells, [options.target or "target"], options, notify)
        notify(_summary(self.name, data, target, options.numeric_target))
        return data

    def read(
        self,
        interpret: Callable[[Cells, ReadOptions, Notify], Read],
        expected: Collection[str],
        options: ReadOptions,
        notify: Notify,
    ) -> Read:
        """What `interpret` makes of the cells. The `expected` names help to find a file's header."""

        def attempt(options: ReadOptions, notify: Notify) -> Read:
            return interpret(self._cells(options, expected, notify), options, notify)

        with naming(self.name):
            return without_doubts(attempt, options, notify)

    def _cells(self, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
        name = self.name
        if _names_an_instance(name):
            return _instance_cells(_instance(name))
        if name.startswith("pmlb:"):
            return cells_of(pmlb_frame(name.removeprefix("pmlb:")))
        if name.startswith("openml:"):
            return openml_cells(name.removeprefix("openml:"), notify)
        if name in BUNDLED and not os.path.isfile(name):  # noqa: PTH113 (Path raises on long names)
            return _bundled_cells(name)
        if name != "-" and not os.path.exists(name):  # noqa: PTH110
            raise InputError(
                f"there is no such file. DATA is a file, - for standard input, {', '.join(BUNDLED)}, "
                "pmlb:NAME, openml:ID, SUITE:NAME or thesis:SET/PERCENT/SEED"
            )
        content = read_content(name) if os.path.isfile(name) else self._piped  # noqa: PTH113
        return read_file(content, options, expected, notify)

    @cached_property
    def _piped(self) -> bytes:
        return read_content(self.name)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Begin the message of any InputError with the name of the source. A Doubt stays one."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{_title(source)}: ", error.message) from error


def _picks_columns(options: ReadOptions) -> bool:
    return any(
        (options.target, options.drop, options.keep, options.categorical, options.weights, options.na_values)
    )


def _title(source: str) -> str:
    return "standard input" if source == "-" else source


def _names_an_instance(source: str) -> bool:
    if source.startswith("openml:"):  # anything but a name of the suite is an id on OpenML itself
        return source.removeprefix("openml:") in text_suites.FILES["openml"]
    return source.startswith(_SUITES) and not os.path.isfile(source)  # noqa: PTH113


def _instance(source: str) -> Dataset:
    suite, _, name = source.partition(":")
    return thesis.instance(name) if suite == "thesis" else text_suites.whole_set(suite, name)


def _bundled_cells(name: str) -> Cells:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    target = Column.from_values("target", bunch.target_names[bunch.target].tolist())
    features = map(Column, map(str, bunch.feature_names), bunch.data.T)
    return Cells((*features, target), len(bunch.data), is_chosen=True)


def _instance_cells(data: Dataset) -> Cells:
    """Turn each group of one-hot features back into one column of codes."""
    columns: dict[str, NDArray[np.float64]] = {}
    for feature, values in zip(data.features, data.values.T, strict=True):
        columns[feature.column] = columns.get(feature.column, 0) + values * float(feature.category or 1)
    coded = {feature.column for feature in data.features if feature.category is not None}
    target = Column.from_values("target", [data.classes[label] for label in data.labels])
    features = (Column(name, values, name in coded) for name, values in columns.items())
    return Cells((*features, target), len(data), is_chosen=True)


def _summary(source: str, data: Dataset, target: str, is_numeric: bool) -> str:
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
    if is_numeric:
        return "\n".join([*lines, f"  target {target!r}: from {data.classes[0]} to {data.classes[-1]}"])
    return "\n".join([*lines, f"  classes in {target!r}: {listing(classes, most=12)}"])
