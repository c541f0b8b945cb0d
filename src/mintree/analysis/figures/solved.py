"""Figures with one cumulative curve a solver: solved over time, and performance profiles."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mintree.analysis.figures import axes as drawing
from mintree.analysis.runs import witty as published
from mintree.analysis.runs.outcomes import (
    NothingToShow,
    folded_variants,
    on_common_instances,
    per_label,
    solving_times,
)
from mintree.paper_style import look_of


@drawing.figure_of_runs
def plot_solved_over_time(runs: pd.DataFrame, *, virtual_best: bool = True, witty: bool = False) -> Figure:
    """How many of the common instances each label solves within each time. A curve ends at its limit.

    If no instance is common, each label is drawn on its own. `witty` adds Witty's published times.
    """
    times = solving_times(runs)
    is_even = not (common := times.dropna()).empty
    times = common if is_even else times
    limits, looks = _limits(runs, times), per_label(runs, "look")
    curves = {label: (times[label].dropna(), limits[label], look_of(looks[label])) for label in times}
    extras = {}
    if virtual_best and is_even and len(curves) > 1:
        extras["virtual best"] = (times.min(axis=1), limits.max(), drawing.VIRTUAL_BEST)
    if witty and times.index.isin((theirs := published.witty_results(runs)).index).all():
        limit = min(limits.max(), published.TIME_LIMIT)
        extras[published.NAME] = (theirs.loc[times.index, "seconds"], limit, drawing.PUBLISHED)

    figure, axes = drawing.new_axes()
    start = drawing.decade_below(min(times.min().min(), limits.min() / 10))
    axes.set(xscale="log", xlim=(start, limits.max() * 1.1))
    folded, legend = folded_variants(runs), []
    for label, default in folded.items():
        own, limit, _ = curves.pop(label)
        _draw_counts(axes, own, (start, limit), _family_look(looks[default]))
    for label, (own, limit, look) in [*curves.items(), *extras.items()]:
        _draw_counts(axes, own, (start, limit), look)
        legend.append((f"{label}: {(own <= limit).sum()}" + f" of {len(own)}" * (not is_even), look))
    for default, count in Counter(folded.values()).items():
        legend.append((f"{count} variants of {default}", _family_look(looks[default])))
    scope = f"of {len(times)}" if is_even else "unequal sets"
    top = max(1, axes.dataLim.ymax)
    axes.set(xlabel="Time (s)", ylabel=f"Instances solved ({scope})", ylim=(-0.02 * top, 1.05 * top))
    axes.yaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    drawing.log_ticks(axes.xaxis)
    drawing.add_legend(figure, legend)
    return figure


@drawing.figure_of_runs
def plot_performance_profile(runs: pd.DataFrame) -> Figure:
    """Dolan and Moré's profile: the share of the common instances solved within a factor of the fastest."""
    if (common := on_common_instances(runs)).empty:
        raise NothingToShow("a performance profile needs instances that every solver ran")
    times = solving_times(common)
    ratios = times.div(times.min(axis=1), axis=0).fillna(np.inf)
    end = 2 * ratios.to_numpy().max(where=np.isfinite(ratios.to_numpy()), initial=5)
    figure, axes = drawing.new_axes()
    axes.set(xscale="log", xlim=(1, end), ylim=(-0.02 * len(times), 1.02 * len(times)))
    legend = [(label, look_of(number)) for label, number in per_label(runs, "look").items()]
    for label, look in legend:
        _draw_counts(axes, ratios[label], (1, end), look)
    axes.set(xlabel="Time relative to the fastest solver", ylabel=f"Instances solved (of {len(times)})")
    axes.set_yticks(np.linspace(0, len(times), 6))
    axes.yaxis.set_major_formatter(PercentFormatter(len(times), decimals=0))
    drawing.log_ticks(axes.xaxis)
    drawing.add_legend(figure, legend)
    return figure


def _limits(runs: pd.DataFrame, times: pd.DataFrame) -> pd.Series:
    """Where each curve ends: at its time limit, or without one a little after the last success."""
    longest = times.to_numpy().max(where=np.isfinite(times.to_numpy()), initial=0.5)
    return per_label(runs, "time_limit").replace(np.inf, 2 * longest)


def _family_look(number: int) -> dict[str, Any]:
    return {"color": look_of(number)["color"], "linewidth": 0.5, "alpha": 0.55, "zorder": 1.8}


def _draw_counts(axes: Axes, values: pd.Series, span: tuple[float, float], look: dict[str, Any]) -> None:
    """Draw how many of `values` are at most x."""
    grid = np.geomspace(*span, drawing.STEPS)
    drawing.draw_steps(axes, grid, np.searchsorted(np.sort(values.to_numpy()), grid, side="right"), look)
