"""What the report's figures share: axes, legends and ticks."""

import math
import textwrap
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from mintree.analysis.runs.names import for_readers
from mintree.analysis.runs.outcomes import NothingToShow, supported
from mintree.paper_style import WIDTH, paper_style

_P = ParamSpec("_P")
HOLLOW: dict[str, Any] = {"linestyle": "none", "markerfacecolor": "none", "mew": 0.6, "markersize": 3}
VIRTUAL_BEST = {"color": "#cccccc", "linewidth": 3.5, "zorder": 1.5}
PUBLISHED = {"color": "#444444", "linewidth": 0.9, "dashes": (3, 2), "marker": "x"}
GUIDE: dict[str, Any] = {"color": "#666666", "linewidth": 0.6, "zorder": 1}
STEPS = 400  # across a figure; finer ones would only swell its file
_LOG_SPAN = 8  # values that differ by a larger factor would crowd one end of a linear axis
_MARKERS = 6  # on a curve
_MARKER_SHIFT = 25  # steps from the markers of one curve to those of the next
_LEGEND_CHARACTERS = 56  # that fit across a figure
_HANDLE_CHARACTERS = 7  # the width of a legend's sample line
_LINE = 0.14  # inches, for a line of the legend


class LegendEntry(NamedTuple):
    text: str
    style: dict[str, Any]
    heights: np.ndarray | None = None  # of its curve, from left to right


def figure_of_runs(
    plot: Callable[Concatenate[pd.DataFrame, _P], Figure],
) -> Callable[Concatenate[pd.DataFrame, _P], Figure]:
    """Decorates a plot, which then has the paper's style, marked labels and no unsupported runs."""

    @wraps(plot)
    def styled(runs: pd.DataFrame, *arguments: _P.args, **keywords: _P.kwargs) -> Figure:
        if supported(runs).empty:
            raise NothingToShow("there are no runs of a solver that supports the goal")
        with paper_style():
            return plot(for_readers(supported(runs)), *arguments, **keywords)

    return styled


def new_axes(height: float = 2.3, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def wrap(text: str, width: int = 44) -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def longest_line(texts: Sequence[str]) -> int:
    return max(len(line) for text in texts for line in text.split("\n"))


def add_legend(figure: Figure, entries: Sequence[LegendEntry]) -> None:
    """Put the legend under the axes, where it hides nothing, and grow the figure to hold it.

    Curves are listed as they end, from top to bottom. Entries without heights follow in the order given.
    """
    entries = sorted(entries, key=_top_down)
    names = [wrap(entry.text) for entry in entries]
    columns = next((count for count in (3, 2) if _legend_width(names, count) <= _LEGEND_CHARACTERS), 1)
    handles = [Line2D([], [], **entry.style) for entry in entries]
    legend = figure.legend(
        handles, [""] * len(names), loc="outside lower center", ncols=columns, handlelength=3, columnspacing=1
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # given to `legend`, a name with a leading underscore may be dropped
    lines = math.ceil(sum(name.count("\n") + 1 for name in names) / columns)
    figure.set_figheight(figure.get_figheight() + _LINE * lines)


def _top_down(entry: LegendEntry) -> tuple[float, float]:
    if entry.heights is None or not len(entry.heights):
        return math.inf, math.inf
    return -entry.heights[-1], -entry.heights.mean()


def _legend_width(names: list[str], columns: int) -> int:
    """The width in characters. matplotlib spreads four entries over three columns as 2, 1 and 1."""
    widths = [longest_line([name]) for name in names]
    return sum(
        int(column.max()) + _HANDLE_CHARACTERS for column in np.array_split(widths, columns) if len(column)
    )


def log_ticks(axis: Axis, most: int = 8) -> None:
    """Plain numbers on a logarithmic axis whose limits are set."""
    low, high = axis.get_view_interval()
    steps = (1.0, 2.0, 5.0) if 3 * math.log10(high / low) < most - 1 else (1.0,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=most + 1))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def draw_steps(axes: Axes, grid: np.ndarray, heights: np.ndarray, look: dict[str, Any]) -> None:
    # Each curve has its markers in other places, so that curves which coincide can all be seen.
    marked = np.zeros(len(grid), dtype=bool)
    gap = len(grid) // _MARKERS
    marked[_MARKER_SHIFT * (len(axes.lines) + 1) % gap :: gap] = True
    kept = marked | (np.diff(heights, prepend=-1) != 0)
    kept[-1] = True
    axes.plot(grid[kept], heights[kept], ds="steps-post", markevery=marked[kept].tolist(), mew=0.6, **look)


def decade_below(value: float) -> float:
    """The largest power of ten that is at most `value`."""
    return 10.0 ** math.floor(math.log10(value))


def numeric_x_axis(axes: Axes, values: pd.Series, *, logarithmic: bool) -> None:
    """Tick the x axis for `values`. If allowed, it is logarithmic where they span a wide range."""
    if logarithmic and 0 < _LOG_SPAN * values.min() < values.max():
        axes.set_xscale("log")
        log_ticks(axes.xaxis, most=7)
    else:
        is_whole = bool((values % 1 == 0).all())
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=is_whole, steps=[1, 2, 5, 10], min_n_ticks=1))


def draw_marked_line(
    axes: Axes, x: pd.Series, y: pd.Series, is_filled: pd.Series, look: dict[str, Any]
) -> None:
    """Draw a line whose markers are hollow, except where `is_filled`."""
    look = {"markersize": 4.5, "markeredgewidth": 0.7} | look
    axes.plot(x, y, **look, markerfacecolor="white")
    axes.plot(x, y, **look, markevery=is_filled.tolist())[0].set_linestyle("none")


def hollow_marker_entry(meaning: str) -> LegendEntry:
    return LegendEntry(f"hollow: {meaning}", HOLLOW | {"marker": "o", "color": "black"})
