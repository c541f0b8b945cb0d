"""Creates the axes of a figure in the paper's style, and draws their ticks and lines."""

import math
import textwrap
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from mintree.analysis.runs.names import with_shown_labels
from mintree.analysis.runs.outcomes import NothingToShow, per_label, supported
from mintree.paper_style import WIDTH, look_of, paper_style

_P = ParamSpec("_P")
HOLLOW: dict[str, Any] = {"linestyle": "none", "markerfacecolor": "none", "mew": 0.6, "markersize": 3}
VIRTUAL_BEST = {"color": "#cccccc", "linewidth": 3.5, "zorder": 1.5}
PUBLISHED = {"color": "#444444", "linewidth": 0.9, "dashes": (3, 2), "marker": "x"}
GUIDE: dict[str, Any] = {"color": "#666666", "linewidth": 0.6, "zorder": 1}
STEPS = 400  # of a curve across a figure; finer ones would only swell its file
_MARKERS_PER_CURVE = 6  # on a curve
_MARKER_SHIFT = 25  # steps from the markers of one curve to those of the next


def styled_plot(
    plot: Callable[Concatenate[pd.DataFrame, _P], Figure],
) -> Callable[Concatenate[pd.DataFrame, _P], Figure]:
    """Decorates a plot, which then has the paper's style, marked labels and no unsupported runs."""

    @wraps(plot)
    def styled(runs: pd.DataFrame, *arguments: _P.args, **keywords: _P.kwargs) -> Figure:
        if supported(runs).empty:
            raise NothingToShow("there are no runs of a solver that supports the goal")
        with paper_style():
            return plot(with_shown_labels(supported(runs)), *arguments, **keywords)

    return styled


def new_axes(height: float = 2.3, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def looks_of(runs: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each label's colour, dashes and marker."""
    return per_label(runs, "look").map(look_of).to_dict()


def wrap(text: str, width: int = 44) -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def longest_line(texts: Sequence[str]) -> int:
    return max(len(line) for text in texts for line in text.split("\n"))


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
    gap = len(grid) // _MARKERS_PER_CURVE
    marked[_MARKER_SHIFT * (len(axes.lines) + 1) % gap :: gap] = True
    kept = marked | (np.diff(heights, prepend=-1) != 0)
    kept[-1] = True
    axes.plot(grid[kept], heights[kept], ds="steps-post", markevery=marked[kept].tolist(), mew=0.6, **look)


def decade_below(value: float) -> float:
    """The largest power of ten that is at most `value`."""
    return 10.0 ** math.floor(math.log10(value))
