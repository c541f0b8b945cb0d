"""Writes a table as LaTeX that fits a given width.

Long texts are wrapped. If the table is still too wide, its headings are turned upright, and if that is not
enough, it is cut into blocks that repeat the key columns. A long table is cut into blocks of rows too, as
`longtable` does not work in two columns. Widths are estimates, so LaTeX shrinks any block that overflows.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from pylatexenc.latexencode import unicode_to_latex

from mintree.analysis.runs.names import OUR_VARIANT
from mintree.analysis.tables.table import PROVEN_MARK, Column, Table

COLUMN_WIDTH = 239.0  # points, of a paper in two columns

# Widths in points, for Computer Modern at 8 points. Times is narrower.
_NARROW, _NORMAL, _WIDE = 2.6, 4.3, 6.5
_NARROW_CHARACTERS, _WIDE_CHARACTERS = " ijlft.,:;()[]'-_|", "mw%±≥≤<>=+~@&"
_BOLD = 1.15  # times as wide
_LINE_HEIGHT = 9.5
_PADDING = 3.0  # on each side of a cell
_MAX_SHRINKING = 7 / 8  # that is accepted to save a block: down to a font of 7 points

_HEADING_CHARACTERS, _UPRIGHT_CHARACTERS, _WORD_CHARACTERS = 9, 16, 18  # the most on a line
_BLOCK_LINES = 50  # with the headings and a caption, they fill a column


class _Style(NamedTuple):
    cell_characters: int  # the most on a line of text
    upright: bool  # whether the headings are turned by 90 degrees


# The most readable come first.
_STYLES = (_Style(26, False), _Style(16, False), _Style(26, True), _Style(16, True), _Style(10, True))


def to_latex(table: Table, width: float = COLUMN_WIDTH) -> str:
    """One or more tabulars of at most `width` points, for the packages booktabs and graphicx."""
    layouts = {style: _column_blocks(table, width / _MAX_SHRINKING, style) for style in _STYLES}
    style = min(layouts, key=lambda style: len(layouts[style]))
    tabulars = [
        _tabular(columns, rows, style, table.row_count - table.mean_rows)
        for columns in layouts[style]
        for rows in _row_blocks(columns, style)
    ]
    opening = rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{_PADDING:g}pt}}"
    return "\n".join([opening, "\\par\\medskip\n".join(tabulars) + r"\par\endgroup", ""])


def _column_blocks(table: Table, width: float, style: _Style) -> list[list[Column]]:
    """Fills each block from the left, and keeps a group of columns together if it fits a block."""
    keys = table.columns[: table.key_columns]
    blocks: list[list[Column]] = [[]]
    for group in _groups(table.columns[table.key_columns :]):
        is_whole = group[0].group and _width(keys + group, style) <= width
        for part in [group] if is_whole else [[column] for column in group]:
            if blocks[-1] and _width(keys + blocks[-1] + part, style) > width:
                blocks.append([])
            blocks[-1] += part
    return [keys + block for block in blocks]


def _row_blocks(columns: list[Column], style: _Style) -> Iterator[range]:
    start = lines = 0
    for row in range(len(columns[0].texts)):
        height = max(len(_cell_lines(column, row, style)) for column in columns)
        if lines and lines + height > _BLOCK_LINES:
            yield range(start, row)
            start, lines = row, 0
        lines += height
    yield range(start, len(columns[0].texts))


def _groups(columns: list[Column]) -> list[list[Column]]:
    return [list(group) for _, group in groupby(columns, key=lambda column: column.group)]


def _width(columns: list[Column], style: _Style) -> float:
    return sum(
        max(
            sum(_column_width(column, style) for column in group),
            _text_width(group[0].group) + 2 * _PADDING,
        )
        for group in _groups(columns)
    )


def _column_width(column: Column, style: _Style) -> float:
    heading = _heading_lines(column, style)
    widths = [_LINE_HEIGHT * len(heading)] if _is_turned(column, style) else list(map(_text_width, heading))
    for row, is_bold in enumerate(column.bold):
        widths += [_text_width(line) * (_BOLD if is_bold else 1) for line in _cell_lines(column, row, style)]
    return max(widths) + 2 * _PADDING


@lru_cache(maxsize=2**14)
def _text_width(text: str) -> float:
    narrow = sum(character in _NARROW_CHARACTERS for character in text)
    wide = sum(character in _WIDE_CHARACTERS or character.isupper() for character in text)
    return narrow * _NARROW + wide * _WIDE + (len(text) - narrow - wide) * _NORMAL


def _is_turned(column: Column, style: _Style) -> bool:
    """The headings of text, and those as short as `n`, stay level."""
    return style.upright and column.side == "right" and len(column.heading) > 2


def _heading_lines(column: Column, style: _Style) -> tuple[str, ...]:
    return _wrapped(column.heading, _UPRIGHT_CHARACTERS if _is_turned(column, style) else _HEADING_CHARACTERS)


def _cell_lines(column: Column, row: int, style: _Style) -> tuple[str, ...]:
    text = column.texts[row]
    return (
        _wrapped(text, style.cell_characters) if column.side == "left" else (text.removesuffix(PROVEN_MARK),)
    )


@lru_cache(maxsize=2**14)
def _wrapped(text: str, characters: int) -> tuple[str, ...]:
    """Breaks after a space or after the punctuation within a label, and inside a word only if it is long."""
    lines = [""]
    for word in re.findall(
        rf"{re.escape(OUR_VARIANT.strip())}|[^ :_/=-]{{0,{_WORD_CHARACTERS}}}[ :_/=-]?", text
    ):
        if lines[-1] and word.strip() and len(lines[-1] + word.rstrip()) > characters:
            lines.append("")
        lines[-1] += word
    return tuple(line.strip() for line in lines)


def _tabular(columns: list[Column], rows: range, style: _Style, first_mean: int) -> str:
    lines = [
        r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(column.side[0] for column in columns)}}}",
        r"\toprule",
        *_group_headings(columns),
        " & ".join(_heading(column, style) for column in columns) + r" \\",
    ]
    for row in rows:
        if row in (rows.start, first_mean):
            lines.append(r"\midrule")
        lines.append(" & ".join(_cell(column, row, style) for column in columns) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", ""])


def _group_headings(columns: list[Column]) -> list[str]:
    cells, rules, first = [], [], 1
    for group in _groups(columns):
        cells.append(rf"\multicolumn{{{len(group)}}}{{c}}{{{_escape(group[0].group)}}}")
        if group[0].group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + len(group) - 1}}}")
        first += len(group)
    return [" & ".join(cells) + r" \\", " ".join(rules)] if rules else []


def _heading(column: Column, style: _Style) -> str:
    lines = _heading_lines(column, style)
    if _is_turned(column, style):
        return rf"\rotatebox{{90}}{{{_stacked(lines, 'b', 'l')}}}"
    return _stacked(lines, "b", column.side[0])


def _cell(column: Column, row: int, style: _Style) -> str:
    text = _stacked(_cell_lines(column, row, style), "t", "l")
    if column.bold[row]:
        text = rf"\textbf{{{text}}}"
    if column.side == "right" and column.texts[row].endswith(PROVEN_MARK):
        text += r"\rlap{$^*$}"  # it takes no width, so the digits stay aligned
    return text


def _stacked(lines: tuple[str, ...], anchor: str, side: str) -> str:
    text = r"\\".join(map(_escape, lines))
    return (
        rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text
    )


@lru_cache(maxsize=2**12)
def _escape(text: str) -> str:
    # The library leaves these: a row's `\\` would swallow `[` or `*`, and old fonts print `|` as a dash.
    escaped = re.sub(r"^[\[*]", r"{\g<0>}", unicode_to_latex(text, unknown_char_warning=False))
    return escaped.replace("|", r"\textbar{}")
