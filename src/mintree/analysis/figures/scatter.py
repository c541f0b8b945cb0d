"""Figures of single instances and of options."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mintree.analysis.figures import axes as drawing
from mintree.analysis.runs.names import for_readers, shown_labels
from mintree.analysis.runs.outcomes import NothingToShow, only, per_label, solving_times
from mintree.analysis.tables.diagnostics import bounds
from mintree.analysis.tables.speed import option_effects
from mintree.paper_style import look_of, paper_style

_OTHER_COSTS = (("CPU_ratio", "CPU time", "|"), ("nodes_ratio", "search nodes", "x"))


@paper_style()
def plot_scatter(runs: pd.DataFrame, x: str, y: str) -> Figure:
    """The times of two labels on each instance that both ran. Unsolved ones lie on the edges."""
    shown = shown_labels(only(runs, x, y))
    runs, x, y = for_readers(only(runs, x, y)), shown[x], shown[y]
    times = solving_times(runs).dropna()
    start, limit = _time_span(runs, times)
    edge = limit * (limit / start) ** 0.07
    end = edge * (limit / start) ** 0.04
    figure, axes = drawing.new_axes(height=3.2)
    axes.set(xscale="log", yscale="log", xlim=(start, end), ylim=(start, end), box_aspect=1)
    axes.plot([start, edge], [start, edge], **drawing.GUIDE)
    axes.plot([start, edge, edge], [edge, edge, start], linestyle=":", **drawing.GUIDE)
    look = look_of(per_label(runs, "look")[y])
    points = times.clip(upper=edge).drop_duplicates()
    _draw_points(axes, points[x], points[y], look)
    for axis, label in ((axes.xaxis, x), (axes.yaxis, y)):
        drawing.log_ticks(axis)
        ticks = [tick for tick in axis.get_majorticklocs() if start <= tick <= limit]
        names = [f"{tick:g}" for tick in ticks]
        axis.set_ticks([*ticks, edge], [*names, "∞"])
        unsolved = np.isinf(times[label]).sum()
        axis.set_label_text(drawing.wrap(f"{label} (s); {unsolved} of {len(times)} unsolved (∞)", 46))
    return figure


@drawing.figure_of_runs
def plot_time_against_optimum(runs: pd.DataFrame) -> Figure:
    """Each solved instance's time against its optimum: the optimal size, unless the objective is another."""
    best = bounds(runs).set_index("instance")
    optima = best.loc[best["proven"], "upper"].dropna()
    times = solving_times(runs)
    times = times if times.dropna().empty else times.dropna()
    title, is_whole = runs[["title", "is_whole"]].iloc[0]
    figure, axes = drawing.new_axes()
    legend = []
    for place, (label, number) in enumerate(per_label(runs, "look").items()):
        solved = times[label][np.isfinite(times[label]) & times.index.isin(optima.index)]
        shift = 0.7 * ((place + 0.5) / times.shape[1] - 0.5) if is_whole else 0
        _draw_points(axes, optima[solved.index] + shift, solved, look_of(number))
        legend.append((label, look_of(number) | drawing.HOLLOW))
    start, limit = _time_span(runs, times)
    axes.set(yscale="log", ylim=(start / 1.3, limit * 1.3), ylabel="Time (s)")
    axes.set_xlabel(title)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=is_whole, steps=[1, 2, 5, 10], min_n_ticks=1))
    drawing.log_ticks(axes.yaxis)
    drawing.add_legend(figure, legend)
    return figure


@drawing.figure_of_runs
def plot_option_effects(runs: pd.DataFrame) -> Figure:
    """For each label such as `witness:subset_cache=off`, its costs and solved count against `witness`."""
    if (effects := option_effects(runs)).empty:
        raise NothingToShow("no label changes one option of a solver that also ran with its defaults")
    options = [drawing.wrap(option, 30) for option in effects["option"]]
    lines = max(option.count("\n") + 1 for option in options)
    figure, axes = drawing.new_axes(height=0.85 + 0.14 * max(7, lines * len(effects)))
    looks, legend = per_label(runs, "look"), []
    for solver, group in effects.groupby("solver", sort=False):
        look: dict[str, Any] = look_of(looks[solver]) | {"linestyle": "none"}
        axes.hlines(group.index, group["slowdown_low"], group["slowdown_high"], color=look["color"], lw=0.9)
        axes.plot(group["slowdown"], group.index, **look)
        legend.append((f"time of {solver}", look))
    for column, name, marker in _OTHER_COSTS:
        if effects[column].notna().any():
            look = {"linestyle": "none", "marker": marker, "color": "black", "markeredgewidth": 0.7}
            axes.plot(effects[column], effects.index, **look)
            legend.append((name, look))
    reach = effects.filter(regex="slowdown|ratio").stack()
    axes.set(xscale="log", xlim=(min(0.7, reach.min() / 1.2), max(2.2, reach.max() * 1.2)))
    axes.set(ylim=(len(effects) - 0.4, -0.6), xlabel="Relative to the default")
    axes.axvline(1, **drawing.GUIDE)
    drawing.log_ticks(axes.xaxis, most=5)
    axes.set_yticks(effects.index, options)
    counts = axes.secondary_yaxis("right")
    changes = effects["gained"] - effects["lost"]
    counts.set_yticks(effects.index, [f"{change:+d}" if change else "0" for change in changes])
    counts.set_ylabel("Change in solved")
    counts.tick_params(length=0)
    drawing.add_legend(figure, legend)
    return figure


def _time_span(runs: pd.DataFrame, times: pd.DataFrame) -> tuple[float, float]:
    """The ends of a time axis that holds every solved instance and every finite limit."""
    values = np.append(times.to_numpy(), runs["time_limit"].unique())
    finite = values[np.isfinite(values)]
    limit = finite.max() if finite.size else 1.0
    return drawing.decade_below(finite.min(initial=limit / 10)), limit


def _draw_points(axes: Axes, x: pd.Series, y: pd.Series, look: dict[str, Any]) -> None:
    axes.plot(x, y, **look | drawing.HOLLOW, alpha=0.75, clip_on=False, in_layout=False)
