"""Merges folders of records into one DataFrame, and splits any name that stands for two things."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mintree.analysis.runs.flatten import SHAPE, flatten, printable
from mintree.analysis.runs.line_styles import BUILT_IN_LOOKS, assign_looks
from mintree.analysis.runs.names import ELSEWHERE, in_natural_order, natural_key
from mintree.errors import InputError
from mintree.problem.spec import with_settings
from mintree.records import file as records

Folders = str | Path | Iterable[str | Path]

_OPTIONAL_NUMBERS = ["objective", "size", "depth", "errors", "wall_seconds", "cpu_seconds", "peak_memory_mb"]
_OPTIONAL_NUMBERS += ["delta", "certificate_bytes", "check_seconds", "seed", "load", "waited_seconds"]
_OPTIONAL_NUMBERS += ["sample_columns", "fold", "accuracy", "training_accuracy", "held_out_loss", "skill"]
_OPTIONAL_NUMBERS += ["max_size", "max_depth", "max_errors", "min_leaf", "lambda"]
_NEEDED_COUNTERS = dict.fromkeys(["nodes", *(f"reduced_{measure}" for measure in SHAPE)])  # by every report


def load_runs(folders: Folders) -> pd.DataFrame:
    """Read the records of one or more studies.

    Parameters
    ----------
    folders : path, or list of paths
        Folders that `mintree bench` wrote.

    Returns
    -------
    DataFrame
        One row for each run and label. It has the record's scalar fields, those of its `data`, `wording` and
        `goal`, and each counter in its `stats`. A name that is taken gets the prefix ``goal_`` or ``stats_``.
        These columns are added or changed:

        - `label` and `instance` are the names to select by, and `given_label` and `given_instance` are the
          record's. `series` is the label without its threads.
        - `dataset` and `sample` are ``cleve`` and ``20%`` for ``cleve/20/3``. `sample_rows` and
          `sample_columns` are the sample's parts.
        - `solved` means a proof within `time_limit`, and `starved` that the run waited for a core.
        - `fold`, `accuracy`, `held_out_loss` and `skill` describe the held-out rows. `accuracy` and
          `training_accuracy` run from 0 to 1.
        - `trace` has triples of seconds, objective and lower bound, and `counters` has pairs.
        - `goal`, `limits`, `machine` and `versions` are text. `threads` is a number.
        - `certify` says whether a certificate was asked for. `certificate` is "none", "verified", "rejected"
          or "unchecked".
        - `run` is an id that the copies of a run share. `look` is the number of the solver's line style.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> list(runs["label"].unique())
    ['cores', 'streed', 'dl85']
    """
    listed = [folders] if isinstance(folders, str | Path) else folders
    if not (rows := [row for folder in listed for row in _rows(Path(folder))]):
        raise InputError("no runs to report: the folders hold no finished record")
    runs = pd.DataFrame(rows).astype(dict.fromkeys(_OPTIONAL_NUMBERS, float))
    runs = runs.drop_duplicates(["run", "label", "instance"], ignore_index=True)
    runs = runs.assign(given_label=runs["label"], series=runs["label"], given_instance=runs["instance"])
    _split_instances(runs)
    _split_labels(runs)
    order = sorted(set(zip(runs["given_label"], runs["label"], strict=True)), key=_label_order)
    given = {label: name for name, label in order}
    runs["look"] = runs["label"].map(assign_looks(given))
    orders = {"label": list(given), "instance": in_natural_order(runs["instance"])}
    ranked = runs.astype({name: pd.CategoricalDtype(order) for name, order in orders.items()})
    runs = runs.loc[ranked.sort_values([*orders, "repetition", "seed", "run"]).index]
    return _with_counters(runs.reset_index(drop=True))


def _with_counters(runs: pd.DataFrame) -> pd.DataFrame:
    """A column for each of the solvers' counters, with a prefix if its name is taken."""
    counters = pd.DataFrame([_NEEDED_COUNTERS | dict(pairs) for pairs in runs["counters"]], dtype=float)
    prefixed = {name: f"stats_{name}" for name in counters if name in runs}
    # A copy joins the columns' storage. Without it, pandas warns of a fragmented frame at each `assign`.
    return pd.concat([runs, counters.rename(columns=prefixed)], axis=1).copy()


def _rows(folder: Path) -> list[dict]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; name the folder that holds {records.FILE_NAME}")
    if not records.record_files(folder):
        raise InputError(f"{folder} holds no {records.FILE_NAME}; `mintree bench --out DIR` writes one")
    return [flatten(record) for record in records.read_records(folder)]


def _split_instances(runs: pd.DataFrame) -> None:
    """Add a hash to an instance's name if it stands for different data."""
    clash = runs.groupby("instance")["sha256"].transform("nunique") > 1
    runs.loc[clash, "instance"] += " (data " + runs.loc[clash, "sha256"].str[:8] + ")"


def _split_labels(runs: pd.DataFrame) -> None:
    """Split a label whose runs are not repetitions of one experiment, and say in it what differs.

    The `series` is the label as it would be if threads made no difference.
    """
    for (label, is_imported), group in runs.groupby(["given_label", runs["measured_elsewhere"] != ""]):
        threadless = group["limits"].str.replace(r", \d+ threads$", "", regex=True)
        for column, limits in (("label", group["limits"]), ("series", threadless)):
            words = differences(group.assign(limits=limits))
            if is_imported:
                words.append([ELSEWHERE] * len(group))
            if words:
                parts = zip(*words, strict=True)
                runs.loc[group.index, column] = [f"{label} ({', '.join(part)})" for part in parts]


def differences(runs: pd.DataFrame) -> list[Iterable[str]]:
    """For each way in which the runs of one label differ, such as their limits, each run's value as text."""
    runs = runs.assign(settings=_comparable_settings(runs))
    words: list[Iterable[str]] = []
    if _varies(runs, "solver_name") or _varies(runs, "settings"):
        words.append(_distinct_settings(runs))
    if _varies(runs, "limits"):
        words.append(runs["limits"])
    if _varies(runs, "certify"):
        words.append(runs["certify"].map({True: "certified", False: "uncertified"}))
    # A study may be spread over unequal machines. They split a label only if it repeats a run on them.
    for column in ("machine", "versions"):
        if _varies(runs, column, "instance", "repetition", "seed", "threads"):
            words.append(_numbered(column, runs[column]))
    if _varies(runs[runs["source_sha256"] != ""], "source_sha256"):
        words.append(_numbered("source", runs["source_sha256"]))
    return words


def _numbered(word: str, values: pd.Series) -> list[str]:
    return [f"{word} {number + 1}" for number in pd.factorize(values, sort=True)[0]]


def _comparable_settings(runs: pd.DataFrame) -> list[tuple]:
    """An option that an older record lacks is at its default, unless a run's spec sets it."""
    known = set.intersection(*({key for key, _ in settings} for settings in set(runs["settings"])))
    return [
        tuple((key, value) for key, value in settings if key in known or f"{key}=" in spec)
        for spec, settings in zip(runs["solver"], runs["settings"], strict=True)
    ]


def _varies(runs: pd.DataFrame, column: str, *within: str) -> bool:
    if len(set(runs[column].tolist())) < 2:  # as is usual, and grouping is slow
        return False
    return bool(runs.groupby(["goal", *within], dropna=False)[column].nunique().max() > 1)


def _distinct_settings(runs: pd.DataFrame) -> list[str]:
    shared = set.intersection(*map(set, runs["settings"]))
    own = ({key: value for key, value in pairs if (key, value) not in shared} for pairs in runs["settings"])
    return [printable(spec) for spec in map(with_settings, runs["solver_name"], own)]


def _label_order(names: tuple[str, str]) -> tuple:
    given, label = names
    family, built_in = given.partition(":")[0], list(BUILT_IN_LOOKS)
    return built_in.index(family) if family in built_in else len(built_in), natural_key(label)
