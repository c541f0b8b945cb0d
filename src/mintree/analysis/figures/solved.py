"""Draws the number of instances solved against time, and performance profiles."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend
from mintree.analysis.runs.outcomes import NothingToShow, per_label, solving_times
from mintree.analysis.runs.variants import grouped_variants
from mintree.analysis.runs.witty import WITTY_LABEL, WITTY_TIME_LIMIT, witty_results

_FEW_CURVES = 6  # more get a taller figure
_VARIANT = {"linewidth": 0.5, "alpha": 0.55, "zorder": 1.8}  # a faint curve, in the colour of its default


@plotting.styled_plot
def plot_solved_over_time(runs: pd.DataFrame, *, virtual_best: bool = True, witty: bool = False) -> Figure:
    """Draw how many of the common instances each solver solves within each time.

    A curve ends at its time limit. If no instance is common, each solver is drawn on its own instances.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.
    virtual_best : bool, default True
        Whether to add the fastest solver of each instance as one curve.
    witty : bool, default False
        Whether to add Witty's published times, if all instances are the thesis's.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.plot_solved_over_time(runs).axes[0].get_ylabel()
    'Instances solved (of 23)'
    """
    times = solving_times(runs)
    if has_common := not times.dropna().empty:
        times = times.dropna()
    limits, looks = _curve_ends(runs, times), plotting.looks_of(runs)
    curves = {label: (times[label].dropna(), limits[label], looks[label]) for label in times}
    extras = {}
    if virtual_best and has_common and len(curves) > 1:
        extras["virtual best"] = (times.min(axis=1), limits.max(), plotting.VIRTUAL_BEST)
    if witty and times.index.isin((theirs := witty_results(runs)).index).all():
        limit = min(limits.max(), WITTY_TIME_LIMIT)
        extras[WITTY_LABEL] = (theirs.loc[times.index, "seconds"], limit, plotting.PUBLISHED)

    figure, axes = plotting.new_axes(height=3.0) if len(curves) > _FEW_CURVES else plotting.new_axes()
    start = plotting.decade_below(min(times.min().min(), limits.min() / 10))
    axes.set(xscale="log", xlim=(start, limits.max() * 1.1))
    grouped, legend = grouped_variants(runs), []
    for label, default in grouped.items():
        own, limit, _ = curves.pop(label)
        _draw_counts(axes, own, (start, limit), _VARIANT | {"color": looks[default]["color"]})
    for label, (own, limit, look) in [*extras.items(), *curves.items()]:
        counts = _draw_counts(axes, own, (start, limit), look)
        text = f"{label}: {(own <= limit).sum()}"
        legend.append(LegendEntry(text if has_common else f"{text} of {len(own)}", look, counts))
    for default, count in Counter(grouped.values()).items():
        legend.append(
            LegendEntry(f"{count} variants of {default}", _VARIANT | {"color": looks[default]["color"]})
        )
    scope = f"of {len(times)}" if has_common else "unequal sets"
    top = max(1, axes.dataLim.ymax)
    axes.set(xlabel="Time (s)", ylabel=f"Instances solved ({scope})", ylim=(-0.02 * top, 1.05 * top))
    axes.yaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    plotting.log_ticks(axes.xaxis)
    add_legend(figure, legend)
    return figure


@plotting.styled_plot
def plot_performance_profile(runs: pd.DataFrame) -> Figure:
    """Draw the share of the common instances solved within a factor of the fastest, after Dolan and Moré.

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
    >>> analysis.plot_performance_profile(runs).axes[0].get_xlabel()
    'Time relative to the fastest solver'
    """
    if (times := solving_times(runs).dropna()).empty:
        raise NothingToShow("a performance profile needs instances that every solver ran")
    ratios = times.div(times.min(axis=1), axis=0).fillna(np.inf)
    end = 2 * ratios.to_numpy().max(where=np.isfinite(ratios.to_numpy()), initial=5)
    figure, axes = plotting.new_axes()
    axes.set(xscale="log", xlim=(1, end), ylim=(-0.02 * len(times), 1.02 * len(times)))
    legend = []
    for label, look in plotting.looks_of(runs).items():
        legend.append(LegendEntry(label, look, _draw_counts(axes, ratios[label], (1, end), look)))
    axes.set(xlabel="Time relative to the fastest solver", ylabel=f"Instances solved (of {len(times)})")
    axes.set_yticks(np.linspace(0, len(times), 6))
    axes.yaxis.set_major_formatter(PercentFormatter(len(times), decimals=0))
    plotting.log_ticks(axes.xaxis)
    add_legend(figure, legend)
    return figure


def _curve_ends(runs: pd.DataFrame, times: pd.DataFrame) -> pd.Series:
    """Where each curve ends: at its time limit, or without one a little after the last success."""
    longest = times.to_numpy().max(where=np.isfinite(times.to_numpy()), initial=0.5)
    return per_label(runs, "time_limit").replace(np.inf, 2 * longest)


def _draw_counts(
    axes: Axes, values: pd.Series, span: tuple[float, float], look: dict[str, Any]
) -> np.ndarray:
    """Draw how many of `values` are at most x, and return those counts."""
    grid = np.geomspace(*span, plotting.STEPS)
    counts = np.searchsorted(np.sort(values.to_numpy()), grid, side="right")
    plotting.draw_steps(axes, grid, counts, look)
    return counts
