"""Figures of single instances, data sets and options."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mintree.analysis import drawing
from mintree.analysis.inventory import bounds
from mintree.analysis.outcomes import NothingToShow, only, per_instance, per_label, solving_times
from mintree.analysis.statistics import option_effects
from mintree.paper_style import WIDTH, look_of, paper_style

_HOLLOW: dict[str, Any] = {"linestyle": "none", "markerfacecolor": "none", "mew": 0.6, "markersize": 3}
_MOST_ANNOTATIONS = 600
_OTHER_COSTS = (("CPU_ratio", "CPU time", "|"), ("nodes_ratio", "search nodes", "x"))


@paper_style()
def plot_scatter(runs: pd.DataFrame, x: str, y: str) -> Figure:
    """The times of two labels on each instance that both ran. Unsolved ones lie on the edges."""
    runs = only(runs, x, y)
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


@paper_style()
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
        legend.append((label, look_of(number) | _HOLLOW))
    start, limit = _time_span(runs, times)
    axes.set(yscale="log", ylim=(start / 1.3, limit * 1.3), ylabel="Time (s)")
    axes.set_xlabel(title)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=is_whole, steps=[1, 2, 5, 10], min_n_ticks=1))
    drawing.log_ticks(axes.yaxis)
    drawing.add_legend(figure, legend)
    return figure


@paper_style()
def plot_heat_map(runs: pd.DataFrame) -> Figure:
    """The share of its instances that each label solved, by data set."""
    times, datasets = solving_times(runs), per_instance(runs, "dataset")
    solved, tried = np.isfinite(times).groupby(datasets).sum(), times.notna().groupby(datasets).sum()
    rows, columns = ([drawing.wrap(name, 28) for name in names] for names in solved.axes)
    lines = max(name.count("\n") + 1 for name in rows)
    figure, axes = drawing.new_axes(
        height=min(60, 0.9 + 0.04 * drawing.longest_line(columns) + 0.125 * lines * len(rows)),
        width=max(WIDTH, 0.25 + 0.052 * drawing.longest_line(rows) + 0.33 * len(columns)),
    )
    bar = {"location": "bottom", "label": "Instances solved (%)", "aspect": 35, "pad": 0.3 / len(rows)}
    sns.heatmap(
        100 * solved / tried.where(tried > 0),
        ax=axes,
        annot=solved.astype(str) + "/" + tried.astype(str) if solved.size <= _MOST_ANNOTATIONS else None,
        fmt="",
        annot_kws={"fontsize": 6, "color": "black"},
        cmap=sns.blend_palette(["#f0f5fa", "#3f9bd6"], as_cmap=True),
        vmin=0,
        vmax=100,
        xticklabels=False,
        yticklabels=False,
        cbar_kws=bar,
    )
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, fontsize=6.5)
    axes.set(xlabel="", ylabel="")
    axes.tick_params(length=0)
    axes.grid(visible=False)
    return figure


@paper_style()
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
    axes.plot(x, y, **look | _HOLLOW, alpha=0.75, clip_on=False, in_layout=False)
