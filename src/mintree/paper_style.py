"""Styles and saves every figure for a paper: one column wide, and readable without colour."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import matplotlib.style
import seaborn as sns
from matplotlib.figure import Figure
from PIL import Image

from mintree.errors import InputError
from mintree.files import write_bytes

WIDTH = 3.4  # inches
FORMATS = ("pdf", "svg", "png")

# Six of Okabe and Ito's colours, then Tol's indigo, wine and olive, and seven more for users' solvers.
COLOURS = {
    "blue": "#0072B2",
    "vermilion": "#D55E00",
    "green": "#009E73",
    "pink": "#CC79A7",
    "orange": "#E69F00",
    "sky blue": "#56B4E9",
    "indigo": "#332288",
    "wine": "#882255",
    "olive": "#999933",
    "black": "#000000",
    "violet": "#9A3FD0",
    "teal": "#17A2B0",
    "brown": "#8C510A",
    "magenta": "#EE3377",
    "forest": "#1B6B1B",
    "slate": "#708090",
}
_DASHES = {
    "solid": (),
    "dashed": (4, 1.5),
    "dotted": (1, 1),
    "dash-dot": (5, 1.2, 1, 1.2),
    "short dashes": (2, 2),
    "dash-dot-dot": (4, 1, 1, 1, 1, 1),
    "long dashes": (8, 1.5),
}
_MARKERS = "os^vDPX*<>h"

# A look is a colour, a dash pattern and a marker. Neighbours in this list differ in all three, and it has
# every combination once, because 16, 7 and 11 are coprime.
_COMBINATIONS = len(COLOURS) * len(_DASHES) * len(_MARKERS)
LOOKS = list(islice(zip(cycle(COLOURS), cycle(_DASHES), cycle(_MARKERS)), _COMBINATIONS))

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


@contextmanager
def paper_style() -> Iterator[None]:
    """Within this context, matplotlib uses the fonts and sizes of a paper."""
    with matplotlib.style.context(["default", _PAPER]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the text itself is kept
        yield


def look_of(number: int) -> dict[str, Any]:
    """The colour, dashes and marker of the solver whose `look` is `number`."""
    colour, dashes, marker = LOOKS[number]
    pattern = _DASHES[dashes]
    return {"color": COLOURS[colour], "linestyle": (0, pattern) if pattern else "-", "marker": marker}


def render(figure: Figure, extension: str) -> bytes:
    """The figure as the bytes of a file, which are the same on every call."""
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
    """Write a PDF, SVG or PNG file as a report does, with its labels as text.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
    path : str or Path
        Its suffix chooses the format.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.save_figure(analysis.plot_solved_over_time(runs), "solved.pdf")
    """
    if (extension := Path(path).suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"cannot write {path}: a figure's suffix is one of {', '.join(FORMATS)}")
    write_bytes(path, render(figure, extension))
