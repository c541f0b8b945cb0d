"""A column of categories, with an order or without."""

import re
from collections import Counter, defaultdict

import numpy as np

from mintree.data.dataset import Notation
from mintree.data.notation.names import is_numbered_name, resembles
from mintree.data.notation.numerals import is_number
from mintree.data.notation.words import ERRORS, MISSING, are_one_word, code, fold_category, loose, visible
from mintree.errors import Doubt, InputError
from mintree.reading.column import Column
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.options import AS_CATEGORIES, LEAVE_OUT
from mintree.wording import Caution, Keyword, Message, Notice, count_of, listing

_CASE = Message("give ", Keyword("case", "fold"), " if they are one value, or else ", Keyword("case", "keep"))
_FEW = 7  # categories, which even a tiny table may have
_MOST_NUMBERED_NAMES = 28  # such as A11 or `grade 2`; more of them are likelier to be amounts
_HARDLY_REPEATS = 0.75  # categories for each row


def read_categories(reader: ColumnReader, column: Column) -> Typed:
    is_coded = all(is_number(cell) or cell in MISSING for cell in column.spellings)
    absent = _absent(reader, column, is_coded)
    present = [cell for cell in column.spellings if cell not in absent]
    notation = Notation()
    if is_coded:  # 3.0 is called 3, unless that is there too
        uses = Counter(map(code, present))
        names = {c: code(c) if uses[code(c)] == 1 or reader.options.rules == 1 else c for c in present}
    else:
        names = {cell: cell if column.declared == "text" else visible(cell) for cell in present}
        if reader.options.is_current and reader.options.case != "keep":
            notation = _fold_spellings(reader, column, names)
    categories = sorted(set(names.values()))
    positions = {name: position for position, name in enumerate(categories)}
    values = column.looked_up({cell: positions[name] for cell, name in names.items()})
    return Typed(column, "category", values, tuple(categories), notation)


def _absent(reader: ColumnReader, column: Column, is_coded: bool) -> frozenset[str]:
    if not column.is_written:
        return frozenset({"", "inf", "-inf"})
    if column.declared != "text":
        is_literal = column.categorical and not is_coded  # so that NA can be a category
        return reader.missing_words & (ERRORS | {""}) if is_literal else reader.missing_words
    if reader.options.missing == "drop" and not column.categorical:
        return reader.missing_words
    if not column.categorical and (words := sorted(MISSING.intersection(column.spellings) - {""})):
        said = f"Column {column.name!r} holds {listing(map(repr, words))} as text, and so as a category (see "
        reader.notify(Notice(said, Keyword("na_values"), ")."))
    return frozenset({""})


def _fold_spellings(reader: ColumnReader, column: Column, names: dict[str, str]) -> Notation:
    """Give the spellings of one category the commonest of their `names`."""
    counts = dict(zip(column.spellings, np.bincount(column.factors[1]).tolist(), strict=True))
    groups = defaultdict(list)
    for cell in sorted(names, key=lambda cell: -counts[cell]):
        groups[fold_category(cell)].append(cell)
    twins = [cells for cells in groups.values() if len({names[cell] for cell in cells}) > 1]
    for cells in twins if reader.options.case is None else ():
        if column.declared == "text":  # a program wrote these, so only the case of plain words is a slip
            if column.categorical or len(set(map(str.lower, cells))) > 1 or not are_one_word(cells):
                return Notation()
        elif not are_one_word(cells):
            raise Doubt(f"column {column.name!r} holds {listing(map(repr, cells))}; ", _CASE, case="fold")
    for cells in twins:
        names |= dict.fromkeys(cells, names[cells[0]])
    if twins:
        merged = listing((" = ".join(map(repr, cells)) for cells in twins), 3)
        reader.notify(Notice(f"Column {column.name!r}: took {merged} (see ", Keyword("case"), ")."))
    return Notation(case="fold", case_is_given=reader.options.case == "fold")


def check_categories(reader: ColumnReader, typed: Typed) -> None:
    """Refuse text that became categories only because it fits no other kind: it would lose its order."""
    name, cells = typed.column.name, typed.categories
    amounts = [cell for cell in cells if re.search(r"\d", cell)]
    rows = np.count_nonzero(~typed.missing)
    are_names = len(amounts) <= min(_MOST_NUMBERED_NAMES, max(4, rows / 3)) and all(
        map(is_numbered_name, amounts)
    )
    is_rare = len(cells) > max(_FEW, _HARDLY_REPEATS * rows)
    can_go = not reader.table.is_chosen and len(reader.table.columns) > 2  # the class column is among them
    ways = (AS_CATEGORIES, ", or ", LEAVE_OUT)
    settings = {"drop" if is_rare and can_go else "categorical": (name,)}
    if len(amounts) >= max(3, len(cells) / 2) and not are_names:
        fault = f"column {name!r} holds numbers within text, such as {amounts[0][:80]!r}; "
        fix = "to keep their order, write them as bare numbers or dates; or else "
        raise Doubt(fault, fix, *ways, **settings)
    if is_rare:
        fault = f"column {name!r} holds text that hardly repeats, and so says little about new rows; "
        if not reader.table.is_chosen:
            raise Doubt(fault, *ways, **settings)
        reader.notify(Caution(fault, LEAVE_OUT))


def read_known(reader: ColumnReader, column: Column, known: tuple[str, ...], is_ordered: bool) -> Typed:
    """Each cell's position among the `known` categories. An unknown one comes after them all."""
    exact = {name: position for position, name in enumerate(known)}
    alike = {loose(name): position for name, position in exact.items()}
    absent = reader.missing_words | ({"inf", "-inf"} if not column.is_written else set())
    present = [cell for cell in column.spellings if cell and (cell in exact or cell.strip() not in absent)]
    positions = {cell: exact.get(cell, alike.get(loose(cell), len(known))) for cell in present}
    unseen = sorted(cell for cell in present if positions[cell] == len(known))
    if unseen and (reader.options.case or reader.notation.case) == "fold":
        folded = {fold_category(name): name for name in known}
        is_given = reader.options.case or reader.notation.case_is_given
        for cell in unseen:
            if (name := folded.get(fold_category(cell))) and not (is_given or are_one_word([cell, name])):
                raise Doubt(reader.place(column, cell), f" resembles {name!r}; ", _CASE, case="fold")
            positions[cell] = exact.get(name or "", len(known))
    values = column.looked_up(positions)
    if unseen := [cell for cell in unseen if positions[cell] == len(known)]:
        if reader.options.is_current and not reader.options.case and (pair := resembles(unseen, known)):
            fault = f" resembles {pair[1]!r}; write it so or, if it is another value, give "
            raise InputError(reader.place(column, pair[0]), fault, Keyword("case", "keep"))
        if is_ordered:
            reader.refuse_stray(column, unseen, f"one of the ordered categories {listing(map(repr, known))}")
        rows = count_of(int((values == len(known)).sum()), "row")
        fault = f"{column.name!r} holds {listing(map(repr, unseen), 5)}, which the tree has not seen ({rows})"
        reader.notify(Caution(f"column {fault}; an unseen category answers no to each 'is ...'"))
    return Typed(column, "ordered" if is_ordered else "category", values, known)
