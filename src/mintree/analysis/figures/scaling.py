"""Draws time, size and accuracy against the rows, the columns, the threads or a field of the goal."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend
from mintree.analysis.runs.measures import MEASURES
from mintree.analysis.runs.outcomes import NothingToShow
from mintree.analysis.tables.scaling import axis_of, runs_along_axis, scaling, sweep
from mintree.paper_style import WIDTH

_PANEL_HEIGHT = 1.45  # inches
_MARKERS: dict[str, Any] = {"markersize": 4.5, "markeredgewidth": 0.7}
_LOG_SPAN = 8  # values that differ by a larger factor would crowd one end of a linear axis


@plotting.styled_plot
def plot_scaling(runs: pd.DataFrame, against: str) -> Figure:
    """Draw the table of `scaling`. A marker is hollow if an unsolved instance makes its time too low.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, whose goals differ at most in `against`.
    against : str
        ``rows``, ``columns``, ``threads``, ``depth``, or a numeric field of the goal, such as ``lambda``.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.plot_scaling(runs, "depth").axes[0].get_xlabel()
    'Depth limit'
    """
    table, axis = scaling(runs, against), axis_of(runs, against)
    looks = plotting.looks_of(runs_along_axis(runs, against))
    if "dataset" in table:  # unrelated data sets, which no line should join
        looks = {label: look | {"linestyle": "none", "markersize": 3.5} for label, look in looks.items()}
    figure, axes = plotting.new_axes()
    add_legend(figure, _draw_curves(table, against, {"seconds": axes}, looks, hollow="not all solved"))
    axes.set(ylabel="Time (s), geometric mean", yscale="log")
    axes.set_ylim(table["seconds"].min() / 2, table["seconds"].max() * 2)
    plotting.log_ticks(axes.yaxis)
    _set_x_axis(axes, axis.title, table[against], logarithmic=axis.level != "max_depth")
    if against == "threads":
        axes.set_xticks(table[against].unique())
    return figure


@plotting.styled_plot
def plot_sweep(runs: pd.DataFrame, against: str) -> Figure:
    """Draw the table of `sweep`, with one panel for each measure.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, whose goals differ at most in `against`.
    against : str
        ``depth``, or a numeric field of the goal, such as ``lambda`` or ``max_size``.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> [panel.get_ylabel() for panel in analysis.plot_sweep(runs, "depth").axes]
    ['Size', 'Training accuracy']
    """
    table, axis = sweep(runs, against), axis_of(runs, against)
    figure = _draw_panels(runs, table, against, ["size", *_accuracies(table)])
    _set_x_axis(figure.axes[-1], axis.title, table[against], logarithmic=axis.level != "max_depth")
    return figure


@plotting.styled_plot
def plot_accuracy_against_size(runs: pd.DataFrame, against: str) -> Figure:
    """Draw each solver's mean accuracy against its mean size, with one point for each value of `against`.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, whose goals differ at most in `against`.
    against : str
        ``depth``, or a numeric field of the goal, such as ``lambda`` or ``max_size``.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.plot_accuracy_against_size(runs, "depth").axes[0].get_ylabel()
    'Training accuracy'
    """
    table = sweep(runs, against)
    if not (measures := _accuracies(table)):
        raise NothingToShow("no tree has a wrong row, and no run has a held-out score")
    figure = _draw_panels(runs, table, "size", measures)
    _set_x_axis(figure.axes[-1], "Size (cuts)", table["size"].dropna(), logarithmic=False)
    return figure


def _accuracies(table: pd.DataFrame) -> list[str]:
    """The accuracies and the skill that were measured, without one that is 100% throughout."""
    measured = table.filter(["training_accuracy", "accuracy", "skill"])
    return [name for name in measured if (measured[name] < 1).any()]


def _draw_panels(runs: pd.DataFrame, table: pd.DataFrame, x: str, measures: list[str]) -> Figure:
    figure = Figure(figsize=(WIDTH, 0.6 + _PANEL_HEIGHT * len(measures)), layout="constrained")
    panels = dict(zip(measures, figure.subplots(len(measures), sharex=True, squeeze=False).flat, strict=True))
    add_legend(figure, _draw_curves(table, x, panels, plotting.looks_of(runs), hollow="not all proven"))
    for measure, axes in panels.items():
        axes.set_ylabel(MEASURES[measure].title)
        if MEASURES[measure].is_share:
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    figure.align_ylabels()
    return figure


def _draw_curves(
    table: pd.DataFrame, x: str, panels: dict[str, Axes], looks: dict[str, dict], hollow: str
) -> list[LegendEntry]:
    """Draw each column in its panel, with a curve for each solver. The legend follows the lowest panel.

    A marker is hollow if some of its instances are unsolved, and `hollow` says so in the legend.
    """
    is_solved, columns, legend = table["solved"] == table["instances"], list(panels), []
    for label, own in table.groupby("solver", sort=False):
        look, filled = _MARKERS | looks[label], list(is_solved[own.index])
        for column, axes in panels.items():
            axes.plot(own[x], own[column], **look, markerfacecolor="white")
            axes.plot(own[x], own[column], **look, markevery=filled)[0].set_linestyle("none")
        heights = own.sort_values(x, kind="stable")[columns[-1]].dropna().to_numpy()
        text = label if len(heights) else f"{label}: trees missing"
        legend.append(LegendEntry(text, looks[label], heights))
    if table.loc[~is_solved, columns].notna().any(axis=None):
        legend.append(LegendEntry(f"hollow: {hollow}", plotting.HOLLOW | {"marker": "o", "color": "black"}))
    return legend


def _set_x_axis(axes: Axes, title: str, values: pd.Series, *, logarithmic: bool) -> None:
    """Tick the x axis for `values`. If allowed, it is logarithmic where they span a wide range."""
    axes.set_xlabel(title)
    if logarithmic and 0 < _LOG_SPAN * values.min() < values.max():
        axes.set_xscale("log")
        plotting.log_ticks(axes.xaxis, most=7)
    else:
        is_whole = bool((values % 1 == 0).all())
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=is_whole, steps=[1, 2, 5, 10], min_n_ticks=1))
