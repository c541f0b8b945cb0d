"""Draws scatter plots with one point for each instance."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend
from mintree.analysis.runs.names import shown_labels, with_shown_labels
from mintree.analysis.runs.outcomes import solving_times, with_labels
from mintree.analysis.tables.bounds import bounds
from mintree.paper_style import paper_style


@paper_style()
def plot_scatter(runs: pd.DataFrame, x: str, y: str) -> Figure:
    """Draw the times of two solvers on each instance that both ran. Unsolved ones lie on the edges.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.
    x, y : str
        The labels for the two axes.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.plot_scatter(runs, "cores", "streed").axes[0].get_xlabel()
    'cores (s); 0 of 23 unsolved (∞)'
    """
    shown = shown_labels(with_labels(runs, x, y))
    runs, x, y = with_shown_labels(with_labels(runs, x, y)), shown[x], shown[y]
    times = solving_times(runs).dropna()
    start, limit = _time_span(runs, times)
    # The edge for unsolved instances lies 7% of the axis beyond the limit, and the frame 4% beyond that.
    edge = limit * (limit / start) ** 0.07
    end = edge * (limit / start) ** 0.04
    figure, axes = plotting.new_axes(height=3.2)
    axes.set(xscale="log", yscale="log", xlim=(start, end), ylim=(start, end), box_aspect=1)
    axes.plot([start, edge], [start, edge], **plotting.GUIDE)
    axes.plot([start, edge, edge], [edge, edge, start], linestyle=":", **plotting.GUIDE)
    points = times.clip(upper=edge).drop_duplicates()
    _draw_points(axes, points[x], points[y], plotting.looks_of(runs)[y])
    for axis, label in ((axes.xaxis, x), (axes.yaxis, y)):
        plotting.log_ticks(axis)
        ticks = [tick for tick in axis.get_majorticklocs() if start <= tick <= limit]
        names = [f"{tick:g}" for tick in ticks]
        axis.set_ticks([*ticks, edge], [*names, "∞"])
        unsolved = np.isinf(times[label]).sum()
        axis.set_label_text(plotting.wrap(f"{label} (s); {unsolved} of {len(times)} unsolved (∞)", 46))
    return figure


@plotting.styled_plot
def plot_time_against_optimum(runs: pd.DataFrame) -> Figure:
    """Draw each solved instance's time against the optimal value of its objective.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.plot_time_against_optimum(runs).axes[0].get_xlabel()
    'Fewest errors'
    """
    best = bounds(runs).set_index("instance")
    optima = best.loc[best["proven"], "upper"].dropna()
    times = solving_times(runs)
    times = times if times.dropna().empty else times.dropna()
    title, is_whole = runs[["title", "is_whole"]].iloc[0]
    figure, axes = plotting.new_axes()
    legend = []
    for place, (label, look) in enumerate(plotting.looks_of(runs).items()):
        solved = times[label][np.isfinite(times[label]) & times.index.isin(optima.index)]
        # Whole optima would overlap, so the solvers are spread over 0.7 of a unit.
        shift = 0.7 * ((place + 0.5) / times.shape[1] - 0.5) if is_whole else 0
        _draw_points(axes, optima[solved.index] + shift, solved, look)
        legend.append(LegendEntry(label, look | plotting.HOLLOW))
    start, limit = _time_span(runs, times)
    axes.set(yscale="log", ylim=(start / 1.3, limit * 1.3), xlabel=title, ylabel="Time (s)")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=is_whole, steps=[1, 2, 5, 10], min_n_ticks=1))
    plotting.log_ticks(axes.yaxis)
    add_legend(figure, legend)
    return figure


def _time_span(runs: pd.DataFrame, times: pd.DataFrame) -> tuple[float, float]:
    """The ends of a time axis that holds every solved instance and every finite limit."""
    values = np.append(times.to_numpy(), runs["time_limit"].unique())
    finite = values[np.isfinite(values)]
    limit = finite.max() if finite.size else 1.0
    return plotting.decade_below(finite.min(initial=limit / 10)), limit


def _draw_points(axes: Axes, x: pd.Series, y: pd.Series, look: dict[str, Any]) -> None:
    axes.plot(x, y, **look | plotting.HOLLOW, alpha=0.75, clip_on=False, in_layout=False)
