"""Computes how time grows with the rows, the columns, the threads or a field of the goal."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import field_of, field_title, goal_of, merge_goals
from mintree.analysis.runs.names import with_shown_labels
from mintree.analysis.runs.outcomes import NothingToShow, finite_limits, run_times, supported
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
    runs = runs_along_axis(supported(runs), against)
    axis = axis_of(runs, against)
    # A case is what stays the same along the axis.
    case = ["dataset", "goal", *(name for name in ("sample_rows", "sample_columns") if name != axis.level)]
    runs = runs.assign(case=runs.groupby(case, dropna=False).ngroup(), level=runs[axis.level].fillna(-1))
    if (runs.groupby("case")["level"].nunique() > 1).any():
        runs, point = on_every_point(runs), ["label", "level"]
    elif against in ("rows", "columns"):
        runs, point = on_every_point(runs.assign(level=0)), ["label", "dataset"]
        if runs.groupby("dataset")[axis.position].max().nunique() < _MIN_DATASETS:
            raise NothingToShow(f"too few data sets differ in their {against}")
    else:
        raise NothingToShow(f"the runs do not vary the {against}")
    instances = runs.assign(seconds=run_times(runs), limit=finite_limits(runs), x=runs[axis.position])
    instances = instances.groupby([*point, "goal", "instance"], sort=False)[
        ["x", "seconds", "limit"]
    ].median()
    solved, logs = np.isfinite(instances["seconds"]), np.log(instances[["seconds", "limit"]].min(axis=1))
    table = (
        instances.assign(solved=solved, seconds=logs)
        .groupby(point, sort=False)
        .agg(
            **{against: ("x", "mean")},
            instances=("x", "size"),
            solved=("solved", "sum"),
            seconds=("seconds", "mean"),
        )
        .reset_index()
    )
    table = table.assign(seconds=np.exp(table["seconds"]), place=pd.factorize(table["label"])[0])
    table["seconds_is"] = np.where(table["solved"] < table["instances"], AT_LEAST, EXACT)
    table = table.sort_values(["place", against], ignore_index=True).rename(columns={"label": "solver"})
    return table.drop(columns=["place", "level"], errors="ignore")


def axis_of(runs: pd.DataFrame, against: str) -> Axis:
    if against in RUN_AXES:
        return RUN_AXES[against]
    field = field_of(runs, against)
    return Axis(field_title(field), field, field)


def runs_along_axis(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """The runs, with a label and a goal that do not change along the axis."""
    if runs.empty:
        raise NothingToShow("there are no runs of a solver that supports the goal")
    if against not in RUN_AXES:
        runs = merge_goals(runs, field_of(runs, against))
    goal_of(runs)
    return with_shown_labels(runs.assign(label=runs["series"])) if against == "threads" else runs


def on_every_point(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the cases that every point has, so that no curve bends because its data change."""
    solvers = runs.groupby("level")["label"].transform("nunique")
    runs = runs[runs.groupby(["level", "instance"])["label"].transform("nunique") == solvers]
    runs = runs[runs.groupby("case")["level"].transform("nunique") == runs["level"].nunique()]
    if runs.empty:
        raise NothingToShow("no data set was run at every point")
    return runs
