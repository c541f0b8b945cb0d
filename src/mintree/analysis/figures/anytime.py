"""Draws the gap of each solver's tree against time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend
from mintree.analysis.runs.outcomes import MIN_SECONDS
from mintree.analysis.tables.anytime import with_histories

_POINT: dict[str, Any] = {"linestyle": "none", "markersize": 6, "zorder": 3}


@plotting.styled_plot
def plot_anytime(runs: pd.DataFrame, *, proven: bool = False) -> Figure:
    """Draw the mean gap from each solver's tree to the best known tree, against time.

    A solver that cannot report its trees as it finds them is one point: its final gap at its mean time.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.
    proven : bool, default False
        Whether to measure the gap to the solver's own lower bound instead.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.plot_anytime(runs, proven=True).axes[0].get_ylabel()
    'Gap to own bound (mean of 23)'
    """
    runs, horizon = with_histories(runs)
    first = min(history.seconds[1] for history in runs["history"])
    start = plotting.decade_below(min(max(first / 2, MIN_SECONDS), horizon / 10))
    grid, end = np.geomspace(start, horizon, plotting.STEPS), horizon
    figure, axes = plotting.new_axes()
    looks, legend = plotting.looks_of(runs), []
    for label, own in runs.groupby("label", sort=False):
        look, instances = looks[label], own["instance"].to_numpy()
        steps = [(one.seconds, one.to_own_bound if proven else one.to_best_tree) for one in own["history"]]
        if own["anytime"].all():
            on_grid = [gaps[np.searchsorted(seconds, grid, side="right") - 1] for seconds, gaps in steps]
            means = pd.DataFrame(np.array(on_grid)).groupby(instances).mean().mean().to_numpy()
            plotting.draw_steps(axes, grid, means, look)
        else:
            ends = pd.DataFrame([(seconds[-1], gaps[-1]) for seconds, gaps in steps])
            time, gap = ends.groupby(instances).mean().mean()
            look, means, end = look | _POINT, np.array([gap]), max(end, time)
            axes.plot([max(time, start)], means, **look, clip_on=False)
        legend.append(LegendEntry(f"{label}: {means[-1]:.1%}", look, means))
    axes.set(xscale="log", xlim=(start, end * 1.1), ylim=(-0.03, 1.03), xlabel="Time (s)")
    axes.set_ylabel(f"Gap to {'own bound' if proven else 'best tree'} (mean of {runs['instance'].nunique()})")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    plotting.log_ticks(axes.xaxis)
    add_legend(figure, legend)
    return figure
