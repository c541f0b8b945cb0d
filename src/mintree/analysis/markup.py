"""Tables as CSV, Markdown and LaTeX. Whatever a label holds, it stays text."""

import re

import numpy as np
import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

_LONG = 45  # rows that no longer fit a page
_WIDE = 36  # characters, above which a cell of LaTeX is wrapped
_EXACT = ("lower", "upper", "verified_lower")  # rounding would make unequal bounds look equal


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with each interval beside its estimate."""
    shown = table.apply(lambda column: column.map(_cell, digits=10 if column.name in _EXACT else 3))
    for name in (name for name in table if f"{name}_low" in table):
        interval = " [" + shown.pop(f"{name}_low") + ", " + shown.pop(f"{name}_high") + "]"
        shown[name] += interval.where(table[f"{name}_low"].notna(), "")
    return shown.rename(columns=_heading)


def alignments(table: pd.DataFrame) -> list[str]:
    numeric = set(map(_heading, table.select_dtypes("number")))
    return ["right" if heading in numeric else "left" for heading in for_reading(table.head(1))]


def _heading(name: str) -> str:
    return re.sub(r"^reduced_(.*)", r"\1'", name).replace("delta", "δ").replace("_", " ")


def _cell(value: object, digits: int) -> str:
    if not isinstance(value, float):
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)
    if abs(value) >= 10**digits:
        return f"{value:.0f}"
    return "" if np.isnan(value) else np.format_float_positional(value, digits, fractional=False, trim="-")


def to_csv(table: pd.DataFrame) -> str:
    inert = table.replace(r"^[=+@-]", r"'\g<0>", regex=True)  # a spreadsheet would run it as a formula
    return inert.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def escape_markdown(text: str) -> str:
    # An underscore inside a word is never emphasis, and option names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def to_markdown(table: pd.DataFrame) -> str:
    shown = for_reading(table).map(escape_markdown).rename(columns=escape_markdown)
    return shown.to_markdown(index=False, colalign=alignments(table), disable_numparse=True) + "\n"


def to_latex(table: pd.DataFrame) -> str:
    """A bare tabular for booktabs, or a longtable if it cannot fit a page."""
    shown = for_reading(table).map(_latex_cell).rename(columns=_latex_cell)
    columns = "".join(side[0] for side in alignments(table))
    return shown.to_latex(index=False, column_format=columns, longtable=len(table) > _LONG)


def _latex_cell(cell: str) -> str:
    # The library leaves these: a row's `\\` would swallow `[` or `*`, and old fonts print `|` as a dash.
    text = re.sub(r"^[\[*]", r"{\g<0>}", unicode_to_latex(cell, unknown_char_warning=False))
    text = text.replace("|", r"\textbar{}")
    if len(cell) <= _WIDE or " " not in cell:
        return text
    ems = max(12, max(map(len, cell.split(" "))) // 2 + 1)  # a letter is about half an em
    return rf"\parbox[t]{{{ems}em}}{{\raggedright {text}\strut}}"
