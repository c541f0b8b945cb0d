"""Puts a legend under a figure, with its entries in the order of the curves."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mintree.analysis.figures.plotting import longest_line, wrap

_LEGEND_CHARACTERS = 56  # that fit across a figure
_HANDLE_CHARACTERS = 7  # the width of a legend's sample line
_LINE_HEIGHT = 0.14  # inches, for a line of the legend


class LegendEntry(NamedTuple):
    text: str
    style: dict[str, Any]
    heights: np.ndarray | None = None  # of its curve, from left to right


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
    figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * lines)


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
