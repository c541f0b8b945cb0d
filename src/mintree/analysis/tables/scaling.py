"""Computes how time, size and accuracy change with the rows, columns, threads or a field of the goal."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import field_of, field_title, goal_of, merge_goals
from mintree.analysis.runs.measures import run_values
from mintree.analysis.runs.names import with_shown_labels
from mintree.analysis.runs.outcomes import NothingToShow, finite_limits, labels_of, run_times, supported
from mintree.analysis.tables.estimates import AT_LEAST, EXACT


class Axis(NamedTuple):
    title: str
    level: str  # the column that a study varies
    position: str  # the column that says where a run lies


RUN_AXES = {
    "rows": Axis("Rows", "sample_rows", "n"),
    "columns": Axis("Columns", "sample_columns", "d"),
    "threads": Axis("Threads", "threads", "threads"),
}
_MIN_DATASETS = 3  # of different sizes, to stand in for samples
_TREE_MEASURES = ("size", "training_accuracy", "accuracy", "skill")


def scaling(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """Compute each solver's geometric mean time at each value of `against`.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, whose goals differ at most in `against`.
    against : str
        ``rows``, ``columns``, ``threads``, ``depth``, or a numeric field of the goal, such as ``lambda``.

    Returns
    -------
    DataFrame
        One row for each solver and value. An unsolved instance counts at its limit. If the study did not
        sample rows or columns, each data set is one point, and is named.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.scaling(runs, "depth")[["solver", "depth", "instances", "seconds_is"]].head(1)
      solver  depth  instances seconds_is
    0  cores    4.0         23      exact
    """
    runs, axis = runs_along_axis(runs, against), axis_of(runs, against)
    # A case is what stays the same along the axis.
    case = ["dataset", "goal", *(name for name in ("sample_rows", "sample_columns") if name != axis.level)]
    runs = runs.assign(case=runs.groupby(case, dropna=False).ngroup(), level=runs[axis.level].fillna(-1))
    if (runs.groupby("case")["level"].nunique() > 1).any():
        runs, point = _on_every_point(runs), ["solver", "level"]
    elif against in ("rows", "columns"):
        runs, point = _on_every_point(runs.assign(level=0)), ["solver", "dataset"]
        if runs.groupby("dataset")[axis.position].max().nunique() < _MIN_DATASETS:
            raise NothingToShow(f"too few data sets differ in their {against}")
    else:
        raise NothingToShow(f"the runs do not vary the {against}")
    values = runs.assign(seconds=run_times(runs), limit=finite_limits(runs), x=runs[axis.position])
    repetitions = values.groupby([*point, "goal", "instance"], sort=False, observed=True)
    instances = repetitions[["x", "seconds", "limit"]].median()
    solved, logs = np.isfinite(instances["seconds"]), np.log(instances[["seconds", "limit"]].min(axis=1))
    points = instances.assign(solved=solved, logs=logs).groupby(point, sort=False, observed=True)
    table = points["solved"].agg(instances="size", solved="sum").assign(seconds=np.exp(points["logs"].mean()))
    table.insert(0, against, points["x"].mean())
    table["seconds_is"] = np.where(table["solved"] < table["instances"], AT_LEAST, EXACT)
    table = table.reset_index().sort_values(["solver", against], ignore_index=True)
    return table.astype({"solver": str}).drop(columns="level", errors="ignore")


def sweep(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """Compute the mean size and accuracy of each solver's trees at each value of `against`.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, whose goals differ at most in `against`.
    against : str
        ``depth``, or a numeric field of the goal, such as ``lambda`` or ``max_size``.

    Returns
    -------
    DataFrame
        One row for each solver and value, over the instances that were run at every value. `solved` counts
        those with a proof. The means are `size`, `training_accuracy` and the held-out `accuracy`, as far as
        they were measured. They are NaN if a run returned no tree.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.sweep(runs, "depth")[["solver", "depth", "training_accuracy"]].head(2).round(2)
      solver  depth  training_accuracy
    0  cores    4.0               0.94
    1  cores    5.0               0.96
    """
    field = field_of(runs, against)
    runs = runs_along_axis(runs, field)
    runs = _on_every_point(runs.assign(case=runs["instance"], level=runs[field]))
    measures = {name: values for name in _TREE_MEASURES if not (values := run_values(runs, name)).empty}
    if "size" not in measures:
        raise NothingToShow("no run returned a tree")
    values = runs[["solver", "instance", "solved"]].assign(**{against: runs[field]}, **measures)
    instances = values.groupby(["solver", against, "instance"], observed=True).mean()
    instances["solved"] = instances["solved"] == 1
    points = instances.groupby(["solver", against], observed=True)
    table = points["solved"].agg(instances="size", solved="sum").join(points[list(measures)].mean())
    return table.replace([np.inf, -np.inf], np.nan).reset_index().astype({"solver": str})


def axis_of(runs: pd.DataFrame, against: str) -> Axis:
    if against in RUN_AXES:
        return RUN_AXES[against]
    field = field_of(runs, against)
    return Axis(field_title(field), field, field)


def runs_along_axis(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """The supported runs, with a label and a goal that do not change along the axis."""
    if (runs := supported(runs)).empty:
        raise NothingToShow("there are no runs of a solver that supports the goal")
    if against not in RUN_AXES:
        runs = merge_goals(runs, field_of(runs, against))
    goal_of(runs)
    return with_shown_labels(runs.assign(label=runs["series"])) if against == "threads" else runs


def _on_every_point(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the cases that every point has, so that no curve bends because its data change.

    The new column `solver` is the label, which sorts in the order of tables.
    """
    solvers = runs.groupby("level")["label"].transform("nunique")
    runs = runs[runs.groupby(["level", "instance"])["label"].transform("nunique") == solvers]
    runs = runs[runs.groupby("case")["level"].transform("nunique") == runs["level"].nunique()]
    if runs.empty:
        raise NothingToShow("no data set was run at every point")
    return runs.assign(solver=pd.Categorical(runs["label"], labels_of(runs)))
