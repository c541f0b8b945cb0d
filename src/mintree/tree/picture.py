"""Draws a tree with matplotlib. The figure grows with the tree, so that the font never has to shrink."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError
from mintree.files import check_writable, write_bytes
from mintree.tree.conditions import Choice, Condition, quote
from mintree.tree.leaf_labels import leaf_labels, rows_text
from mintree.tree.nodes import Cut, FlatTree, row_counts
from mintree.tree.text import question

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Text

SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")
MAX_CUTS = 500
_MAX_PREVIEW_CUTS = 50
_MOST_CATEGORIES = 12  # that a box names; the text of a tree names them all
_LINE_CHARACTERS, _LONGEST_WORD = 22, 80
_FONT_SIZE, _PADDING, _GAP, _LEVEL_GAP, _MARGIN = 10, 4, 10, 30, 10  # in points, as is every length here
_DPI, _MAX_PIXELS, _MAX_SIDE = 150, 60e6, 60_000  # a large picture gets fewer dots, to stay within these
# Names are shown as they are, never as TeX, and stay searchable in SVG and PDF.
_STYLE: Any = {"text.usetex": False, "text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42}


def check_picture_path(path: str | Path) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot draw to {path}: its name must end in one of {', '.join(SUFFIXES)}")
    check_writable(path)


def plot(trees: Sequence[FlatTree], path: str | Path | None = None) -> "Figure":
    if (size := sum(tree.size for tree in trees)) > MAX_CUTS:
        raise InputError(f"a picture holds up to {MAX_CUTS} cuts, not {size}; use the tree's text or DOT")
    suffix = Path(path or "").suffix.lower()
    with _drawing(trees) as (figure, undrawable):
        if path is not None:
            check_picture_path(path)
            write_bytes(path, _render(figure, suffix[1:]))
    if undrawable and suffix != ".svg":
        letters = "".join(sorted(undrawable)[:10])
        warnings.warn(f"no installed font has {letters}; a picture saved as .svg keeps them", stacklevel=3)
    return figure


def preview(trees: Sequence[FlatTree]) -> str | None:
    """SVG, unless the tree is too large to take in at a glance."""
    if sum(tree.size for tree in trees) > _MAX_PREVIEW_CUTS:
        return None
    with _drawing(trees) as (figure, _):
        return _render(figure, "svg").decode()


@contextmanager
def _drawing(trees: Sequence[FlatTree]) -> Iterator[tuple["Figure", set[str]]]:
    """The figure, with its style in force, and the letters that no font has."""
    import matplotlib

    labels = [list(_labels(tree, is_voter=len(trees) > 1)) for tree in trees]
    fonts, undrawable = _fonts({letter for own in labels for one in own for letter in one.text} - {"\n"})
    with matplotlib.rc_context(_STYLE | {"font.family": [*fonts, "sans-serif"]}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield _draw(labels), undrawable


def _render(figure: "Figure", extension: str) -> bytes:
    """It renders to memory, since matplotlib's PDF writer hides a failed write behind an error of its own."""
    width, height = figure.get_size_inches()
    dpi = min(_DPI, (_MAX_PIXELS / (width * height)) ** 0.5, _MAX_SIDE / max(width, height))
    figure.savefig(content := io.BytesIO(), format=extension, dpi=dpi, facecolor="white")
    return content.getvalue()


def _fonts(letters: set[str]) -> tuple[list[str], set[str]]:
    """matplotlib's own font, then installed ones for the letters that it lacks; and the letters left over."""
    from matplotlib import font_manager

    families: list[str] = []
    installed = sorted(font_manager.fontManager.ttflist, key=lambda font: font.name != "DejaVu Sans")
    for font in installed:
        if families and not letters:
            break
        is_regular = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if not (is_regular and Path(font.fname).exists()):
            continue
        covered = letters & set(map(chr, font_manager.get_font(font.fname).get_charmap()))
        if covered or not families:
            families.append(font.name)
            letters = letters - covered
    return families, letters


class _Label(NamedTuple):
    """All that the layout needs to know of a node."""

    text: str
    children: dict[str, int]  # their positions, by the word on the edge; "yes" comes first
    colour: str | None = None  # a cut has none


def _labels(tree: FlatTree, is_voter: bool) -> Iterator[_Label]:
    leaves = leaf_labels(tree, is_voter)
    for position, (node, rows) in enumerate(zip(tree.nodes, row_counts(tree), strict=True)):
        if isinstance(node, Cut):
            asked = question(tree, node)
            lines = [*_condition_lines(asked.condition), rows_text(rows)]
            yield _Label("\n".join(filter(None, lines)), {"yes": asked.yes, "no": asked.no})
        else:
            leaf = leaves[position]
            details = (line for part in leaf.details for line in _wrapped(part))
            lines = [*_wrapped(leaf.outcome), leaf.rows, *details]
            yield _Label("\n".join(filter(None, lines)), {}, leaf.colour)


def _condition_lines(condition: Condition) -> list[str]:
    text = condition.worded(_MOST_CATEGORIES) if isinstance(condition, Choice) else str(condition)
    name = quote(condition.column)
    if text.startswith("("):
        text = text[1:-1]
    if len(text) <= _LINE_CHARACTERS:
        return [text]
    test = text.removeprefix(name).strip()
    return _wrapped(name) + (_wrapped(test) if isinstance(condition, Choice) else [test])


def _wrapped(text: str) -> list[str]:
    """Lines end only after a space, a hyphen or an underscore, or within a run too long to be a word."""
    width, lines = max(_LINE_CHARACTERS, len(text) // 6), [""]
    for word in re.findall(f"[^ _-]{{1,{max(width, _LONGEST_WORD)}}}[ _-]?|.", text):
        if lines[-1] and len((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _draw(trees: list[list[_Label]]) -> "Figure":
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(dpi=_DPI)
    renderer = FigureCanvasAgg(figure).get_renderer()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    start = bottom = 0.0
    for number, labels in enumerate(trees, start=1):
        end, lowest = _draw_tree(axes, renderer, labels, start, f"tree {number}" if len(trees) > 1 else "")
        start, bottom = end + 3 * _GAP, min(bottom, lowest - _MARGIN)
    left, right, top = -_MARGIN, end + _MARGIN, _MARGIN + (2 * _FONT_SIZE if len(trees) > 1 else 0)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    figure.set_size_inches((right - left) / 72, (top - bottom) / 72)
    return figure


def _draw_tree(
    axes: "Axes", renderer: Any, labels: list[_Label], start: float, title: str
) -> tuple[float, float]:
    """Draw one tree with its left end at `start`. Return its right end and its lower end."""
    boxes = [_box(axes, label) for label in labels]
    extents = [box.get_window_extent(renderer) for box in boxes]
    widths, heights = np.array([extent.size for extent in extents]).T * 72 / _DPI + 2 * _PADDING
    xs, tops = _places(labels, widths, heights)
    xs += start - min(xs - widths / 2)
    if title:
        axes.text(xs[0], _GAP, title, ha="center", fontsize=_FONT_SIZE, color="0.25")
    for box, label, x, y in zip(boxes, labels, xs, tops - heights / 2, strict=True):
        box.set_position((x, y))
        for word, child in label.children.items():
            _edge(axes, word, (x, y), (xs[child], tops[child]))
    return max(xs + widths / 2), min(tops - heights)


def _box(axes: "Axes", label: _Label) -> "Text":
    shape = f"{'round' if label.colour else 'square'},pad={_PADDING / _FONT_SIZE}"
    style = {"boxstyle": shape, "facecolor": label.colour or "white", "edgecolor": "0.35", "linewidth": 0.8}
    return axes.text(
        0, 0, label.text, ha="center", va="center", fontsize=_FONT_SIZE, color="black", bbox=style
    )


def _edge(axes: "Axes", word: str, start: tuple[float, float], end: tuple[float, float]) -> None:
    """An edge runs down, across and down again, so that no edge can pass through a box."""
    turn = end[1] + _LEVEL_GAP * 0.6
    axes.plot(
        [start[0], start[0], end[0], end[0]], [start[1], turn, turn, end[1]], color="0.35", linewidth=0.8
    )
    side, shift = ("right", -3) if word == "yes" else ("left", 3)
    axes.text(
        end[0] + shift, (turn + end[1]) / 2, word, ha=side, va="center", fontsize=_FONT_SIZE - 2, color="0.25"
    )


def _places(labels: list[_Label], widths: NDArray, heights: NDArray) -> tuple[NDArray, NDArray]:
    """The middle of each box's top side. The boxes of one level have their tops in line."""
    offsets = _child_offsets(labels, widths)
    xs, levels = np.zeros(len(labels)), np.zeros(len(labels), int)
    for position in sorted(offsets):
        children = list(labels[position].children.values())
        xs[children] = xs[position] - offsets[position], xs[position] + offsets[position]
        levels[children] = levels[position] + 1
    steps = [heights[levels == level].max() + _LEVEL_GAP for level in range(levels.max())]
    return xs, -np.cumsum([0.0, *steps])[levels]


def _child_offsets(labels: list[_Label], widths: NDArray) -> dict[int, float]:
    """Push each pair of subtrees as close as their outlines allow (Reingold and Tilford, 1981)."""
    offsets = {}
    outlines: dict[int, list[tuple[float, float]]] = {}  # a subtree's left and right ends, level by level
    for position, label in reversed(list(enumerate(labels))):
        half = max(widths[position] / 2, 2 * _GAP)  # room for the word on the edge
        outlines[position] = [(-half, half)]
        if label.children:
            yes, no = map(outlines.pop, label.children.values())
            offsets[position] = offset = (max(a[1] - b[0] for a, b in zip(yes, no, strict=False)) + _GAP) / 2
            yes, no = [(a - offset, b - offset) for a, b in yes], [(a + offset, b + offset) for a, b in no]
            shared = [(a[0], b[1]) for a, b in zip(yes, no, strict=False)]
            outlines[position] += shared + max(yes, no, key=len)[len(shared) :]
    return offsets
