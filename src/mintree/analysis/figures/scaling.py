"""Draws time against the rows, the columns, the threads or a field of the goal."""

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend, hollow_marker_entry
from mintree.analysis.runs.outcomes import per_label
from mintree.analysis.tables.scaling import axis_of, runs_along_axis, scaling
from mintree.paper_style import look_of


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
    looks = per_label(runs_along_axis(runs, against), "look")
    figure, axes = plotting.new_axes()
    legend = []
    for label, own in table.groupby("solver", sort=False):
        look = look_of(looks[label])
        if "dataset" in table:  # unrelated data sets, which no line should join
            look |= {"linestyle": "none", "markersize": 3.5}
        plotting.draw_marked_line(axes, own[against], own["seconds"], own["solved"] == own["instances"], look)
        legend.append(LegendEntry(label, look, own["seconds"].to_numpy()))
    if (table["solved"] < table["instances"]).any():
        legend.append(hollow_marker_entry("not all solved"))
    axes.set(xlabel=axis.title, ylabel="Time (s), geometric mean", yscale="log")
    axes.set_ylim(table["seconds"].min() / 2, table["seconds"].max() * 2)
    plotting.log_ticks(axes.yaxis)
    plotting.numeric_x_axis(axes, table[against], logarithmic=axis.level != "max_depth")
    if against == "threads":
        axes.set_xticks(table[against].unique())
    add_legend(figure, legend)
    return figure
