"""Signs that a table, though it can be read, is not what the user meant to learn from."""

import re

import numpy as np
from numpy.typing import NDArray

from mintree.reading.column import Column
from mintree.reading.columns.classes import warn_of_twins
from mintree.reading.columns.reader import Typed
from mintree.reading.notation.words import fold
from mintree.reading.options import LEAVE_OUT, TARGET, Doubt, Notify
from mintree.reading.table import Cells, count_of
from mintree.wording import Keyword, Message

_CLASS_NAME = re.compile(r"[\W_]*(?:class(?:es|[-_]?(?:label|att|name))?|labels?|outcome|binaryclass)[\W_]*")
_AMOUNT = re.compile(r"\D{0,4}[0-9][0-9.,: ]*\D{0,8}")
_IDENTIFIER = re.compile(
    r"(?i:(?:^|[\W_])(?:id|idx|g?uu?id|index|key|no|nr|row|serial)\W*$|^id[\W_])|[a-z]I[dD]$|^Unnamed: 0"
)


def remark_on_guess(table: Cells, target: Column, notify: Notify) -> None:
    """The last column holds the classes for want of a better sign."""
    named = [column.name for column in table.columns if _CLASS_NAME.fullmatch(fold(column.name))]
    taken = f"the last column, {target.name!r}, is taken for the classes"
    if named and target.name not in named:
        notify(
            Doubt(f"{taken}, but one is named {named[0]!r}; for that one, give ", Keyword("target", named[0]))
        )
    elif target.declared == "number" and (first := table.columns[0]).categorical and not named:
        notify(Doubt(f"{taken}, though it is numeric; for the first, give ", Keyword("target", first.name)))
    elif not table.has_header:
        kind = Doubt if table.delimiter == " " else Message
        advice = "if they come first, as for DL8.5, MurTree and ConTree, give "
        notify(kind(f"{taken}; {advice}", Keyword("target", "x0")))


def warn_of_class_count(name: str, classes: int, rows: int, is_guess: bool, notify: Notify) -> None:
    if classes > min(max(10, rows / 2), max(30, rows**0.5)) or (is_guess and classes == 1):
        fault = f"the class column {name!r} has {count_of(classes, 'value')} in {count_of(rows, 'row')}"
        advice = Message("if another one holds the classes, give ", TARGET, in_python="check what y holds")
        notify(Doubt(f"{fault}, and may be the wrong one; ", advice))


def warn_of_totals(table: Cells, first: Column, notify: Notify) -> None:
    if first.numbers is not None or not re.fullmatch("(?i)(grand )?totals?:?|sum:?", last := first.cell(-1)):
        return
    if first.cells().count(last) == 1:
        place = table.place(table.row_count - 1, first)
        notify(Doubt(f"{place}: {last!r} looks like a row of totals; if it is one, remove it"))


def warn_of_column(typed: Typed, is_file: bool, notify: Notify) -> None:
    name, categories = typed.column.name, typed.categories
    warn_of_twins(name, categories, notify)
    amounts = [cell for cell in categories if _AMOUNT.fullmatch(cell) and not cell[0].isalpha()]
    if (
        len(amounts) > max(4, len(categories) / 2)
        and typed.kind == "category"
        and not typed.column.categorical
    ):
        advice = f"if cells such as {amounts[0]!r} are amounts, write them as bare numbers"
        notify(Doubt(f"column {name!r} is read as categories, which have no order; {advice}"))
    elif _is_identifier(typed, is_file):
        fault = "looks like an identifier, which says nothing about new rows"
        notify(Doubt(f"column {name!r} {fault}; ", LEAVE_OUT))


def possible_identifiers(matrix: NDArray[np.float64]) -> list[int]:
    """The columns with room for as many whole numbers as `_is_identifier` asks."""
    return np.flatnonzero(np.ptp(matrix, axis=0) + 1 >= 0.9 * len(matrix)).tolist()


def _is_identifier(typed: Typed, is_file: bool) -> bool:
    values, is_named = typed.values, bool(_IDENTIFIER.search(typed.column.name))
    if len(values) < (3 if is_named else 10) or typed.kind not in ("number", "category"):
        return False
    if not is_named and typed.kind == "number":
        # Measures are often whole and distinct too, but seldom count the rows, or rise with each of a file's.
        is_run = float(values.max()) - float(values.min()) + 1 == len(values)
        if not (is_run or (is_file and len(values) >= 20 and (values[1:] > values[:-1]).all())):
            return False
        return len(np.unique(values[values == np.floor(values)])) == len(values)
    return len(np.unique(values[(values == np.floor(values)) & ~typed.missing])) >= 0.9 * len(values)
