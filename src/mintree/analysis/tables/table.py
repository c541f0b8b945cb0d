"""Formats a table's cells, and writes it as CSV, Markdown or plain text."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from tabulate import tabulate

from mintree.analysis.runs.names import in_natural_order
from mintree.analysis.tables.estimates import SIGNS

PROVEN_MARK = "*"
_UNROUNDED = ("lower", "upper", "verified_lower", "lambda")  # rounding would make unequal values look equal
_MIXED_UNITS = ("median", "largest", "total")  # of counters, so each cell has its own precision
_P_VALUES = ("p", "p_Holm")


@dataclass(frozen=True)
class Column:
    heading: str
    values: pd.Series  # by which it sorts; the rows of means have none
    texts: list[str]
    bold: list[bool]
    group: str = ""  # a heading that spans neighbouring columns

    @property
    def full_heading(self) -> str:
        return f"{self.group}: {self.heading}" if self.group else self.heading

    @cached_property
    def side(self) -> str:
        return "right" if self.values.dtype.kind in "iuf" else "left"

    @property
    def ranks(self) -> list[int]:
        """Each cell's place in the column's order; 0 if it is empty or a mean."""
        values = self.values
        if self.side == "left":
            texts = self.texts[: len(values)]
            values = pd.Series(texts).map({text: n for n, text in enumerate(in_natural_order(texts))})
        return [*values.rank(method="dense").fillna(0).astype(int), *[0] * (len(self.texts) - len(values))]


class Table(NamedTuple):
    data: pd.DataFrame  # for programs
    columns: list[Column]  # for readers
    key_columns: int = 1  # how many of the first columns name a row
    mean_rows: int = 0  # how many of the last rows hold means

    @classmethod
    def of(cls, data: pd.DataFrame) -> "Table":
        """Each column gets one precision. NAME_is, NAME_low and NAME_high join the cells of NAME."""
        columns = []
        for name in data:
            stem, _, suffix = name.rpartition("_")
            if stem in data and suffix in ("is", "low", "high"):
                continue
            columns.append(Column(_heading(name), data[name], _texts(data, name), [False] * len(data)))
        is_pair = len(columns) > 2 and columns[1].side == "left"  # such as two solvers, or one and an option
        return cls(data, columns, 2 if is_pair else 1)

    @property
    def row_count(self) -> int:
        return len(self.columns[0].texts)

    def to_text(self) -> str:
        return self._tabulated("plain", str, "{}")

    def to_csv(self) -> str:
        data = self.data.map(_without_formula).rename(columns=_without_formula)
        return data.to_csv(index=False, float_format="%.10g", lineterminator="\n")

    def to_markdown(self) -> str:
        return self._tabulated("pipe", escape_markdown, "**{}**") + "\n"

    def _tabulated(self, form: str, escape: Callable[[str], str], bold: str) -> str:
        headings = [escape(column.full_heading) for column in self.columns]
        cells = (zip(map(escape, column.texts), column.bold, strict=True) for column in self.columns)
        marked = ([bold.format(text) if is_bold else text for text, is_bold in column] for column in cells)
        sides = [column.side for column in self.columns]
        return tabulate(zip(*marked, strict=True), headings, form, colalign=sides, disable_numparse=True)


def decimals_for(values: pd.DataFrame | pd.Series, most: int) -> int:
    """The decimals that give three quarters of `values` three significant digits; 0 if all are whole."""
    sizes = np.abs(values.to_numpy(dtype=float).ravel())
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if (sizes % 1 == 0).all():
        return 0
    quartile = np.quantile(sizes, 0.25, method="lower")
    return min(max(2 - math.floor(math.log10(quartile)), 0), most)


def fixed_point(value: float, decimals: int) -> str:
    """The value with so many decimals. A small positive one is not passed off as zero."""
    if np.isnan(value):
        return ""
    if value > 0 and round(value, decimals) == 0:
        return f"<{10**-decimals:.{decimals}f}"
    return f"{value:z.{decimals}f}"


def escape_markdown(text: str) -> str:
    # An underscore inside a word is never emphasis, and option names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _heading(name: str) -> str:
    return re.sub(r"^reduced_(.*)", r"\1'", name).replace("delta", "δ").replace("_", " ")


def _texts(data: pd.DataFrame, name: str) -> list[str]:
    values = data[name]
    if values.dtype.kind == "b":
        return ["yes" if value else "no" for value in values]
    if values.dtype.kind not in "if":
        return list(map(str, values))
    if name in _UNROUNDED:
        return ["" if np.isnan(value) else f"{value:.10g}" for value in values]
    if name in _MIXED_UNITS:
        return [fixed_point(value, decimals_for(pd.Series([value]), most=3)) for value in values]
    decimals = 3 if name in _P_VALUES else decimals_for(values, most=3)
    texts = values.apply(fixed_point, decimals=decimals)
    if f"{name}_is" in data:
        texts = texts.mask(values.notna(), data[f"{name}_is"].map(SIGNS) + texts)
    if f"{name}_low" in data:
        low, high = (data[f"{name}_{end}"].apply(fixed_point, decimals=decimals) for end in ("low", "high"))
        texts = texts.mask(low != "", texts + " [" + low + ", " + high + "]")
    return list(texts)


def _without_formula(value: object) -> object:
    """Quotes a text that starts like a formula, which a spreadsheet would otherwise run."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value
