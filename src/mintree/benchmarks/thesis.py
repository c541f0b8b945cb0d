"""Builds the 700 instances of Staus's thesis and of Witty from PMLB's files. See facts/README.md."""

import gzip
import re
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.benchmarks.download import pmlb_file
from mintree.benchmarks.facts import read_facts
from mintree.benchmarks.sampling import sample
from mintree.data.dataset import Dataset, Feature
from mintree.errors import InputError

PERCENTS = (20, 50)
SEEDS = tuple(range(10))
RECIPES = {row["dataset"]: row for row in read_facts("datasets.csv")}
DATASETS = tuple(RECIPES)


def instance(name: str, multiclass: bool = False) -> Dataset:
    """Load the instance SET/PERCENT/SEED, such as `cleve/20/3`. Percent 100 is the whole data set."""
    if not (match := re.fullmatch(r"([^/]+)/([0-9]{1,12})/([0-9]{1,12})", name)):
        raise InputError(f"write a benchmark instance as SET/PERCENT/SEED, such as cleve/20/3, not {name!r}")
    return sample(whole_set(match[1], multiclass), int(match[2]), int(match[3]))


def whole_set(name: str, multiclass: bool = False) -> Dataset:
    """Load one of the 35 data sets, with the classes 1 (positive) and 0, or with `multiclass` its own."""
    if name not in RECIPES:
        raise InputError(f"the suite thesis has no set {name!r}; it has {', '.join(DATASETS)}")
    recipe = RECIPES[name]
    with gzip.open(pmlb_file(recipe["file"], recipe["sha256"]), "rt", encoding="utf-8") as file:
        header = file.readline().rstrip("\r\n").split("\t")
        cells = np.loadtxt(file, delimiter="\t")
    if recipe["row_order"]:
        cells = cells[[int(row) for row in recipe["row_order"].split("|")]]
    target = header.index("target")
    classes = cells[:, header.index("Drinks")] >= 3 if name == "bupa" else cells[:, target]
    if not multiclass:
        classes = classes == int(recipe["positive"])
    columns = _features(recipe, header, cells, target)
    values = np.column_stack(list(columns.values()))
    last_of_equal_rows = sorted({tuple(row): place for place, row in enumerate(values.tolist())}.values())
    distinct, labels = np.unique(classes.astype(int), return_inverse=True)
    data = Dataset(values, labels.astype(np.int32), tuple(columns), tuple(distinct.tolist()))
    return data.take(last_of_equal_rows)


def _features(
    recipe: dict[str, str], header: list[str], cells: NDArray, target: int
) -> dict[Feature, NDArray]:
    dropped, one_hot = recipe["drop"].split("|"), recipe["one_hot"].split("|")
    columns = {}
    for place, (name, column) in enumerate(zip(header, cells.T, strict=True)):
        if place == target or name in dropped:
            continue
        if name in one_hot:
            for value in np.unique(column):
                columns[Feature(name, "category", f"{value:g}")] = (column == value).astype(np.float64)
        else:
            columns[Feature("target.1" if name == "target" else name)] = column  # schizo has two
    return columns


@cache
def published() -> list[dict[str, Any]]:
    """Read Witty's published results.

    Returns
    -------
    list of dict
        For each instance: its `instance` name, `dataset`, `percent`, `seed`, `rows`, `positives` and `cuts`,
        and Witty's `size`, `seconds` and `nodes`, which are None if it did not finish within an hour.
    """
    kinds = {"dataset": str, "seconds": float}
    return [
        {"instance": f"{row['dataset']}/{row['percent']}/{row['seed']}"}
        | {key: kinds.get(key, int)(text) if text else None for key, text in row.items()}
        for row in read_facts("witty_results.csv")
    ]
