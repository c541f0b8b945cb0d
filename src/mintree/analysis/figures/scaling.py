"""How time grows with rows, columns, depth and threads."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mintree.analysis.figures import axes as drawing
from mintree.analysis.runs.names import for_readers
from mintree.analysis.runs.outcomes import NothingToShow, finite_limits, goal_of, run_times, supported
from mintree.errors import InputError
from mintree.paper_style import look_of


class _Axis(NamedTuple):
    title: str
    level: str  # the column that a study varies
    position: str  # the column that says where a run lies


AXES = {
    "rows": _Axis("Rows", "sample_rows", "n"),
    "columns": _Axis("Columns", "sample_columns", "d"),
    "depth": _Axis("Depth limit", "max_depth", "max_depth"),
    "threads": _Axis("Threads", "threads", "threads"),
}
_FEWEST_TABLES = 3  # of different sizes, to stand in for samples


def scaling(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """For each solver and number of `rows`, `columns`, `depth` or `threads`, the geometric mean time.

    An unsolved instance counts at its limit. If the study did not sample rows or columns, each data set is
    one point, and is named.
    """
    if against not in AXES:
        raise InputError(f"time scales against one of {', '.join(AXES)}, not {against!r}")
    runs, axis = _prepared(supported(runs), against), AXES[against]
    # A case is what stays the same along the axis.
    case = ["dataset", "goal", *(name for name in ("sample_rows", "sample_columns") if name != axis.level)]
    runs = runs.assign(case=runs.groupby(case, dropna=False).ngroup(), level=runs[axis.level].fillna(-1))
    if (runs.groupby("case")["level"].nunique() > 1).any():
        runs, point = _balanced(runs), ["label", "level"]
    elif against in ("rows", "columns"):
        runs, point = _balanced(runs.assign(level=0)), ["label", "dataset"]
        if runs.groupby("dataset")[axis.position].max().nunique() < _FEWEST_TABLES:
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
    table = table.sort_values(["place", against], ignore_index=True).rename(columns={"label": "solver"})
    return table.drop(columns=["place", "level"], errors="ignore")


@drawing.figure_of_runs
def plot_scaling(runs: pd.DataFrame, against: str) -> Figure:
    """The table of `scaling`. A marker is hollow if an unsolved instance makes its time too low."""
    table = scaling(runs, against)
    looks = _prepared(runs, against).groupby("label")["look"].first()
    figure, axes = drawing.new_axes()
    legend = []
    size: dict[str, Any] = {"markersize": 3.5 if "dataset" in table else 5, "markeredgewidth": 0.7}
    for label, own in table.groupby("solver", sort=False):
        look, is_exact = look_of(looks[label]), (own["solved"] == own["instances"]).tolist()
        if "dataset" in table:
            look["linestyle"] = "none"
        axes.plot(own[against], own["seconds"], **look, markerfacecolor="white", **size)
        axes.plot(own[against], own["seconds"], look["marker"], c=look["color"], markevery=is_exact, **size)
        legend.append((label, look))
    if (table["solved"] < table["instances"]).any():
        legend.append(("hollow: not all solved", drawing.HOLLOW | {"marker": "o", "color": "black"}))
    axes.set(xlabel=AXES[against].title, ylabel="Time (s), geometric mean", yscale="log")
    axes.set_ylim(table["seconds"].min() / 2, table["seconds"].max() * 2)
    drawing.log_ticks(axes.yaxis)
    if against != "depth" and 0 < 4 * table[against].min() < table[against].max():
        axes.set_xscale("log")
        drawing.log_ticks(axes.xaxis, most=7)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if against == "threads":
        axes.set_xticks(table[against].unique())
    drawing.add_legend(figure, legend)
    return figure


def _prepared(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """The runs, with a label and a goal that do not change along the axis."""
    if runs.empty:
        raise NothingToShow("there are no runs of a solver that supports the goal")
    if against == "depth":
        runs = without_depth(runs)
    goal_of(runs)
    return for_readers(runs.assign(label=runs["series"])) if against == "threads" else runs


def without_depth(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that have a depth limit, with it struck from their goal."""
    runs = runs[runs["max_depth"].notna()]
    return runs.assign(goal=runs["goal"].str.replace(r", max-depth \d+", "", regex=True))


def _balanced(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the cases that every point of the plot has, lest a curve bend because its data change."""
    solvers = runs.groupby("level")["label"].transform("nunique")
    runs = runs[runs.groupby(["level", "instance"])["label"].transform("nunique") == solvers]
    runs = runs[runs.groupby("case")["level"].transform("nunique") == runs["level"].nunique()]
    if runs.empty:
        raise NothingToShow("no data set was run at every point")
    return runs
