"""Merges folders of records into one DataFrame, in which a name never stands for two things."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pandas as pd
from natsort import natsort_keygen, ns

from mintree.analysis.looks import USUAL_LOOKS, assign_looks
from mintree.analysis.rows import COUNTERS, flatten, printable
from mintree.errors import InputError
from mintree.problem.spec import with_settings
from mintree.records import file as records

Folders = str | Path | Iterable[str | Path]

_MAY_BE_MISSING = ["objective", "size", "depth", "errors", "wall_seconds", "cpu_seconds", "peak_memory_mb"]
_MAY_BE_MISSING += ["delta", "certificate_bytes", "check_seconds", *COUNTERS]


natural = cache(natsort_keygen(alg=ns.FLOAT))  # a key that sorts the numbers in a name by value


def load_runs(folders: Folders) -> pd.DataFrame:
    """One row for each run and label in the folders. docs/reports.md lists the columns."""
    listed = [folders] if isinstance(folders, str | Path) else folders
    if not (rows := [row for folder in listed for row in _rows(Path(folder))]):
        raise InputError("no runs to report: the folders hold no finished record")
    runs = pd.DataFrame(rows).astype(dict.fromkeys(_MAY_BE_MISSING, float))
    runs = runs.drop_duplicates(["run", "label", "instance"], ignore_index=True)
    runs["given_label"], runs["given_instance"] = runs["label"], runs["instance"]
    _tell_data_apart(runs)
    _tell_solvers_apart(runs)
    order = sorted(set(zip(runs["given_label"], runs["label"], strict=True)), key=_legend_order)
    given = {label: name for name, label in order}
    runs["look"] = runs["label"].map(assign_looks(given))
    orders = {"label": list(given), "instance": in_natural_order(runs["instance"])}
    ranked = runs.astype({name: pd.CategoricalDtype(order) for name, order in orders.items()})
    return runs.loc[ranked.sort_values([*orders, "repetition", "run"]).index].reset_index(drop=True)


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The distinct names, with `a/5/0` before `a/20/0`."""
    return sorted(sorted(set(names)), key=natural)


def _rows(folder: Path) -> list[dict]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; name the folder that holds {records.FILE_NAME}")
    if not records.record_files(folder):
        raise InputError(f"{folder} holds no {records.FILE_NAME}; `mintree bench --out DIR` writes one")
    return [flatten(record) for record in records.read_records(folder)]


def _tell_data_apart(runs: pd.DataFrame) -> None:
    clash = runs.groupby("instance")["sha256"].transform("nunique") > 1
    runs.loc[clash, "instance"] += " (data " + runs.loc[clash, "sha256"].str[:8] + ")"


def _tell_solvers_apart(runs: pd.DataFrame) -> None:
    """Split a label whose runs are not repetitions of one experiment, and say in it what differs."""
    for label, group in runs.groupby("given_label"):
        differences, group = [], group.assign(settings=_comparable_settings(group))
        if _varies(group, "solver_name") or _varies(group, "settings"):
            differences.append(_distinct_settings(group))
        if _varies(group, "limits"):
            differences.append(group["limits"])
        if _varies(group, "certify"):
            differences.append(group["certify"].map({True: "certified", False: "uncertified"}))
        for column in ("machine", "versions"):
            # A study may be spread over unequal machines. Only one that was run twice is two studies.
            if _varies(group, column, "instance", "repetition"):
                numbers = pd.factorize(group[column], sort=True)[0] + 1
                differences.append([f"{column} {number}" for number in numbers])
        if differences:
            parts = zip(*differences, strict=True)
            runs.loc[group.index, "label"] = [f"{label} ({', '.join(part)})" for part in parts]


def _comparable_settings(runs: pd.DataFrame) -> list[tuple]:
    """An option that an older record lacks is at its default, unless a run's spec sets it."""
    known = set.intersection(*({key for key, _ in settings} for settings in set(runs["settings"])))
    return [
        tuple((key, value) for key, value in settings if key in known or f"{key}=" in spec)
        for spec, settings in zip(runs["solver"], runs["settings"], strict=True)
    ]


def _varies(runs: pd.DataFrame, column: str, *within: str) -> bool:
    return bool(runs.groupby(["goal", *within])[column].nunique().max() > 1)


def _distinct_settings(runs: pd.DataFrame) -> list[str]:
    shared = set.intersection(*map(set, runs["settings"]))
    own = ({key: value for key, value in pairs if (key, value) not in shared} for pairs in runs["settings"])
    return [printable(spec) for spec in map(with_settings, runs["solver_name"], own)]


def _legend_order(names: tuple[str, str]) -> tuple:
    given, label = names
    family, usual = given.partition(":")[0], list(USUAL_LOOKS)
    return usual.index(family) if family in usual else len(usual), natural(label), label
