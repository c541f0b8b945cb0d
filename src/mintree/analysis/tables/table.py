"""Tables as CSV, Markdown and LaTeX. Whatever a label holds, it stays text."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from pylatexenc.latexencode import unicode_to_latex
from tabulate import tabulate

from mintree.analysis.runs.names import in_natural_order

_LONG = 45  # rows that no longer fit a page
_WIDE = 36  # characters, above which a cell of LaTeX is wrapped
_WIDE_HEADING = 12
_EXACT = ("lower", "upper", "verified_lower")  # rounding would make unequal bounds look equal


@dataclass(frozen=True)
class Column:
    heading: str
    values: pd.Series
    texts: list[str]
    bold: list[bool]

    @cached_property
    def side(self) -> str:
        return "right" if self.values.dtype.kind in "iuf" else "left"

    @property
    def ranks(self) -> list[int]:
        """Each cell's place in the column's order; 0 if it is empty."""
        values = self.values
        if self.side == "left":
            values = pd.Series(self.texts).map(
                {text: n for n, text in enumerate(in_natural_order(self.texts))}
            )
        return values.rank(method="dense").fillna(0).astype(int).tolist()


class Table(NamedTuple):
    data: pd.DataFrame  # for programs
    columns: list[Column]  # for readers

    @classmethod
    def of(cls, data: pd.DataFrame) -> "Table":
        """Readers see each interval beside its estimate."""
        shown = {name: [_cell(value, 10 if name in _EXACT else 3) for value in data[name]] for name in data}
        for name in [name for name in data if f"{name}_low" in data]:
            cells = zip(shown[name], shown.pop(f"{name}_low"), shown.pop(f"{name}_high"), strict=True)
            shown[name] = [f"{cell} [{low}, {high}]" if low else cell for cell, low, high in cells]
        return cls(
            data, [Column(_heading(name), data[name], shown[name], [False] * len(data)) for name in shown]
        )

    def beside(self, values: pd.DataFrame, texts: pd.DataFrame, bold: pd.DataFrame) -> "Table":
        """With more columns, whose headings are users' text."""
        columns = [Column(name, values[name], list(texts[name]), list(bold[name])) for name in values]
        return Table(pd.concat([self.data, values.set_axis(self.data.index)], axis=1), self.columns + columns)

    def to_text(self) -> str:
        return self._tabulated("plain", str, "{}")

    def to_csv(self) -> str:
        inert = self.data.map(_inert).rename(columns=_inert)
        return inert.to_csv(index=False, float_format="%.10g", lineterminator="\n")

    def to_markdown(self) -> str:
        return self._tabulated("pipe", escape_markdown, "**{}**") + "\n"

    def to_latex(self) -> str:
        """A bare tabular for booktabs, or a longtable if it cannot fit a page."""
        headings = [_latex_heading(column) for column in self.columns]
        shown = pd.DataFrame(self._rows(_latex_cell, r"\textbf{{{}}}"), columns=headings)
        sides = "".join(column.side[0] for column in self.columns)
        return shown.to_latex(index=False, column_format=sides, longtable=len(shown) > _LONG)

    def _tabulated(self, form: str, escape: Callable[[str], str], bold: str) -> str:
        headings, sides = zip(
            *((escape(column.heading), column.side) for column in self.columns), strict=True
        )
        return tabulate(self._rows(escape, bold), headings, form, colalign=sides, disable_numparse=True)

    def _rows(self, escape: Callable[[str], str], bold: str) -> list[tuple[str, ...]]:
        cells = (zip(map(escape, column.texts), column.bold, strict=True) for column in self.columns)
        marked = ([bold.format(text) if is_bold else text for text, is_bold in column] for column in cells)
        return list(zip(*marked, strict=True))


def number(value: float, digits: int = 3) -> str:
    """With so many significant digits, or all those before the point."""
    if np.isnan(value):
        return ""
    return f"{value:.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"


def escape_markdown(text: str) -> str:
    # An underscore inside a word is never emphasis, and option names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _heading(name: str) -> str:
    return re.sub(r"^reduced_(.*)", r"\1'", name).replace("delta", "δ").replace("_", " ")


def _cell(value: object, digits: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value, digits) if isinstance(value, float) else str(value)


def _inert(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


@lru_cache(maxsize=2**12)
def _latex(text: str) -> str:
    # The library leaves these: a row's `\\` would swallow `[` or `*`, and old fonts print `|` as a dash.
    escaped = re.sub(r"^[\[*]", r"{\g<0>}", unicode_to_latex(text, unknown_char_warning=False))
    return escaped.replace("|", r"\textbar{}")


def _latex_heading(column: Column) -> str:
    """A long one is stacked, so that it does not widen its column."""
    lines = textwrap.wrap(column.heading, _WIDE_HEADING, break_long_words=False, break_on_hyphens=False)
    text = r"\\".join(map(_latex, lines))
    return rf"\shortstack[{column.side[0]}]{{{text}}}" if len(lines) > 1 else text


def _latex_cell(cell: str) -> str:
    if len(cell) <= _WIDE or " " not in cell:
        return _latex(cell)
    ems = max(12, max(map(len, cell.split(" "))) // 2 + 1)  # a letter is about half an em
    return rf"\parbox[t]{{{ems}em}}{{\raggedright {_latex(cell)}\strut}}"
