"""Tables as CSV, Markdown and LaTeX. Whatever a label holds, it stays text."""

import math
import re

import numpy as np
import pandas as pd

_LONG = 45  # rows that no longer fit a page
_WIDE = 36  # characters, above which a cell of LaTeX is wrapped
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {"[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "δ": r"$\delta$"}
_EXACT = ("lower", "upper", "verified_lower")  # rounding would make unequal bounds look equal


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with each interval beside its estimate."""
    shown = {}
    for name in table.columns:
        if name.endswith(("_low", "_high")):
            continue
        cells = [_cell(value, 10 if name in _EXACT else 3) for value in table[name]]
        if f"{name}_low" in table:
            ends = zip(cells, table[f"{name}_low"], table[f"{name}_high"], strict=True)
            cells = [
                cell if pd.isna(low) else f"{cell} [{_cell(low)}, {_cell(high)}]" for cell, low, high in ends
            ]
        shown[_heading(name)] = cells
    return pd.DataFrame(shown)


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    """For each column of `for_reading(table)`, whether it is aligned right."""
    numeric = {_heading(name) for name in table.select_dtypes("number")}
    return [heading in numeric for heading in for_reading(table.head(0))]


def _heading(name: str) -> str:
    return re.sub(r"^reduced_(.*)", r"\1'", name).replace("delta", "δ").replace("_", " ")


def _cell(value: object, digits: int = 3) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    if abs(value) >= 10**digits:
        return f"{value:.0f}"
    return np.format_float_positional(value, precision=digits, fractional=False, trim="-")


def to_csv(table: pd.DataFrame) -> str:
    def inert(value: object) -> object:
        """A spreadsheet would run a cell that starts like a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value

    return table.map(inert).to_csv(index=False, float_format="%.10g", lineterminator="\n")


def escape_markdown(text: str) -> str:
    # An underscore inside a word is never emphasis, and option names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def to_markdown(table: pd.DataFrame) -> str:
    heading, *body = ([escape_markdown(cell) for cell in row] for row in _rows(table))
    rule = ["--:" if numeric else ":--" for numeric in numeric_columns(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *body))


def to_latex(table: pd.DataFrame) -> str:
    """A bare tabular for booktabs, or a longtable if it cannot fit a page."""
    heading, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in _rows(table))
    kind, repeat = ("longtable", r"\endhead") if len(table) > _LONG else ("tabular", "")
    columns = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    lines = [rf"\begin{{{kind}}}{{{columns}}}", r"\toprule", heading, rf"\midrule{repeat}", *body]
    return "\n".join([*lines, r"\bottomrule", rf"\end{{{kind}}}", ""])


def _latex_cell(cell: str) -> str:
    text = "".join(_LATEX.get(char, char) for char in cell)
    if len(cell) <= _WIDE or " " not in cell:
        return text
    ems = max(12, max(map(len, cell.split(" "))) // 2 + 1)  # a letter is about half an em
    return rf"\parbox[t]{{{ems}em}}{{\raggedright {text}\strut}}"


def _rows(table: pd.DataFrame) -> list[list[str]]:
    shown = for_reading(table)
    return [list(shown.columns), *shown.to_numpy().tolist()]
