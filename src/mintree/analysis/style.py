"""How figures look: one column wide, and readable without colour."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from PIL import Image

from mintree.errors import InputError
from mintree.files import atomic_path

WIDTH = 3.4  # inches
FORMATS = ("pdf", "svg", "png")

# Okabe and Ito's palette, with Tol's indigo and wine in place of its yellow and black. The three lists
# have coprime lengths, so looks differ in two ways or more long after the colours have run out.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
_DASHES = ((), (4, 1.5), (1, 1), (5, 1.2, 1, 1.2), (2, 2), (4, 1, 1, 1, 1, 1), (8, 1.5))
_MARKERS = "os^vDPX*<>h"
PATTERNS = len(_DASHES) * len(_MARKERS)  # the looks that differ in grey
VIRTUAL_BEST = {"color": "#cccccc", "linewidth": 3.5, "zorder": 1.5}
PUBLISHED = {"color": "#444444", "linewidth": 0.9, "dashes": (3, 2), "marker": "x"}
GUIDE: dict[str, Any] = {"color": "#666666", "linewidth": 0.6, "zorder": 1}

_PAPER = {
    **sns.axes_style("ticks", {"axes.grid": True, "grid.color": "#e4e4e4"}),
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize", "figure.titlesize"], 8),
    **dict.fromkeys(["legend.fontsize", "xtick.labelsize", "ytick.labelsize"], 7),
    **dict.fromkeys(["axes.linewidth", "grid.linewidth", "xtick.major.width", "ytick.major.width"], 0.5),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    # The first comes with matplotlib, so every machine draws the same. A viewer of SVG may need the others.
    "font.sans-serif": ["DejaVu Sans", "Verdana", "sans-serif"],
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "savefig.dpi": 220,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "mintree",
}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_LEGEND_CHARACTERS = 56  # that fit across a figure, a handle counting as seven
_LINE = 0.14  # inches, for a line of the legend


@contextmanager
def paper_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _PAPER]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the text itself is kept
        yield


def look(number: int) -> dict[str, Any]:
    """The colour, dashes and marker of the solver whose `look` is `number`."""
    dashes = _DASHES[number % len(_DASHES)]
    return {
        "color": COLOURS[number % len(COLOURS)],
        "linestyle": (0, dashes) if dashes else "-",
        "marker": _MARKERS[number % len(_MARKERS)],
    }


def new_axes(height: float = 2.3, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def wrap(text: str, width: int = 44) -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def longest_line(texts: Sequence[str]) -> int:
    return max(len(line) for text in texts for line in text.split("\n"))


def add_legend(figure: Figure, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
    """Put the legend under the axes, where it hides nothing, and grow the figure to hold it."""
    names = [wrap(name) for name, _ in entries]
    columns = next((count for count in (3, 2) if _legend_width(names, count) <= _LEGEND_CHARACTERS), 1)
    handles = [Line2D([], [], **style) for _, style in entries]
    legend = figure.legend(
        handles, [""] * len(names), loc="outside lower center", ncols=columns, handlelength=3, columnspacing=1
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # given to `legend`, a name with a leading underscore may be dropped
    lines = math.ceil(sum(name.count("\n") + 1 for name in names) / columns)
    figure.set_figheight(figure.get_figheight() + _LINE * lines)


def _legend_width(names: list[str], columns: int) -> int:
    """matplotlib deals four entries into three columns as 2, 1 and 1."""
    widths = [longest_line([name]) for name in names]
    return sum(int(column.max()) + 7 for column in np.array_split(widths, columns) if len(column))


def log_ticks(axis: Axis, most: int = 8) -> None:
    """Plain numbers on a logarithmic axis whose limits are set."""
    low, high = axis.get_view_interval()
    steps = (1.0, 2.0, 5.0) if 3 * math.log10(high / low) < most - 1 else (1.0,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=most + 1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def decade_below(value: float) -> float:
    return 10.0 ** math.floor(math.log10(value))


def render(figure: Figure, extension: str) -> bytes:
    """The figure as a file's content, the same on every call."""
    content = io.BytesIO()
    with paper_style():
        if figure.get_constrained_layout():
            # Laying out is half of the work, and once is enough for all formats.
            figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
            figure.set_layout_engine(None)
        figure.savefig(content, format=extension, metadata=_NO_DATE[extension])
    return _with_palette(content) if extension == "png" else content.getvalue()


def _with_palette(png: io.BytesIO) -> bytes:
    """A plot has few colours, and a palette makes its file less than half the size."""
    content = io.BytesIO()
    with Image.open(png) as image:
        image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
            content, "png", dpi=image.info["dpi"]
        )
    return content.getvalue()


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a PDF, SVG or PNG file as a report does, with its labels as text."""
    if (extension := Path(path).suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"cannot write {path}: a figure's suffix is one of {', '.join(FORMATS)}")
    with atomic_path(path) as scratch:
        scratch.write_bytes(render(figure, extension))
