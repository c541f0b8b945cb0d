"""Draws the size and the accuracy of the trees along a field of the goal, and against each other."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend, hollow_marker_entry
from mintree.analysis.runs.goals import field_of, field_title
from mintree.analysis.runs.measures import MEASURES
from mintree.analysis.runs.outcomes import NothingToShow, per_label
from mintree.analysis.tables.sweep import sweep
from mintree.paper_style import WIDTH, look_of

_PANEL_HEIGHT = 1.45  # inches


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
    table, field = sweep(runs, against), field_of(runs, against)
    figure, bottom = _draw_panels(runs, table, against, ["size", *_accuracies(table)])
    bottom.set_xlabel(field_title(field))
    plotting.numeric_x_axis(bottom, table[against], logarithmic=field != "max_depth")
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
    figure, bottom = _draw_panels(runs, table, "size", measures)
    bottom.set_xlabel("Size (cuts)")
    plotting.numeric_x_axis(bottom, table["size"].dropna(), logarithmic=False)
    return figure


def _accuracies(table: pd.DataFrame) -> list[str]:
    """The accuracies and the skill that were measured, without one that is 100% throughout."""
    return [
        name
        for name in ("training_accuracy", "accuracy", "skill")
        if name in table and (table[name] < 1).any()
    ]


def _draw_panels(runs: pd.DataFrame, table: pd.DataFrame, x: str, measures: list[str]) -> tuple[Figure, Axes]:
    """The figure and its lowest panel. The legend follows the curves of that panel."""
    figure = Figure(figsize=(WIDTH, 0.6 + _PANEL_HEIGHT * len(measures)), layout="constrained")
    panels = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
    looks, legend = per_label(runs, "look").map(look_of), []
    for label, own in table.groupby("solver", sort=False):
        for axes, measure in zip(panels, measures, strict=True):
            plotting.draw_marked_line(
                axes, own[x], own[measure], own["solved"] == own["instances"], looks[label]
            )
        if len(heights := own.sort_values(x)[measures[-1]].dropna().to_numpy()):
            legend.append(LegendEntry(label, looks[label], heights))
        else:
            legend.append(LegendEntry(f"{label}: trees missing", looks[label]))
    for axes, measure in zip(panels, measures, strict=True):
        axes.set_ylabel(MEASURES[measure].title)
        if MEASURES[measure].is_share:
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    if (table["solved"] < table["instances"])[table[measures].notna().any(axis=1)].any():
        legend.append(hollow_marker_entry("not all proven"))
    figure.align_ylabels()
    add_legend(figure, legend)
    return figure, panels[-1]
