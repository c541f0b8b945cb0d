"""Named collections of data sets, with the samples that a study takes of them by default."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from mintree.benchmarks import text_suites, thesis
from mintree.benchmarks.sources import load
from mintree.data.dataset import Dataset
from mintree.data.exact_cover import cover_table
from mintree.data.generators import hidden_tree
from mintree.errors import InputError

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Suite:
    """The names of some data sets, their default sample sizes and seeds, and how to load one."""

    datasets: tuple[str, ...]
    percents: tuple[int, ...]
    seeds: tuple[int, ...]
    load: Callable[..., Dataset]  # takes a set's name, and a seed too if the suite is generated
    is_generated: bool = False
    goals: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # suggested for each data set


def _multiclass(name: str) -> Dataset:
    return thesis.whole_set(name.removesuffix("-multiclass"), multiclass=True)


_DEMO_SETS = ("iris", "wine", "breast_cancer")
_COLLECTIONS = {
    "demo": Suite(_DEMO_SETS, (20, 50), (0, 1), partial(load, notify=lambda remark: None)),
    "thesis": Suite(thesis.DATASETS, thesis.PERCENTS, thesis.SEEDS, thesis.whole_set),
    # The sets have other names, so that nothing compares them with the published results for two classes.
    "thesis-multiclass": Suite(
        tuple(f"{name}-multiclass" for name in thesis.DATASETS), thesis.PERCENTS, thesis.SEEDS, _multiclass
    ),
} | {
    name: Suite(
        tuple(sets), (100,), (0,), partial(text_suites.whole_set, name), goals=text_suites.goals(name)
    )
    for name, sets in text_suites.FILES.items()
}
_GENERATORS: dict[str, tuple[Callable[..., Dataset], Grid]] = {
    "hidden-tree": (
        hidden_tree,
        {"rows": [200], "columns": [5], "cuts": [4, 8, 12, 16], "classes": [2], "noise": [0.0]},
    ),
    "exact-cover": (cover_table, {"size": [4, 6, 8], "triples": [24], "solvable": [True, False]}),
}
_GENERATED_SEEDS = tuple(range(5))


def get_suite(name: str, parameters: Grid) -> Suite:
    """Look up a suite.

    Parameters
    ----------
    name : str
    parameters : mapping
        For a generated suite: lists of values for its generator. Each combination is a data set.

    Returns
    -------
    Suite
    """
    if name in _GENERATORS:
        return _generated(name, parameters)
    if name not in _COLLECTIONS:
        raise InputError(f"unknown suite {name!r}; use {', '.join(_COLLECTIONS | _GENERATORS)}")
    if parameters:
        raise InputError(f"parameters go with the generated suites: {', '.join(_GENERATORS)}")
    return _COLLECTIONS[name]


def _generated(suite: str, parameters: Grid) -> Suite:
    generate, defaults = _GENERATORS[suite]
    for key, values in parameters.items():
        if key not in defaults:
            raise InputError(f"parameters.{key}: unknown key; use {', '.join(defaults)}")
        kind = type(defaults[key][0])
        for value in values:
            if type(value) is not kind and (type(value), kind) != (int, float):
                raise InputError(f"parameters.{key}: should be like {defaults[key][0]!r}, not {value!r}")
    grid = {**defaults, **parameters}
    sets = {}
    for values in itertools.product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        non_default = [f"{key}={value}".lower() for key, value in point.items() if [value] != defaults[key]]
        sets["-".join([suite, *non_default])] = point
    return Suite(
        tuple(sets), (100,), _GENERATED_SEEDS, lambda name, seed: generate(**sets[name], seed=seed), True
    )
