"""A column of categories, with an order or without."""

from collections import Counter

from mintree.reading.column import Column
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.notation.numerals import is_number
from mintree.reading.notation.words import MISSING, code, loose, visible
from mintree.reading.options import Doubt
from mintree.reading.table import count_of, listing


def read_categories(reader: ColumnReader, column: Column) -> Typed:
    is_coded = all(is_number(cell) or cell in MISSING for cell in column.spellings)
    present = set(column.spellings) - _absent(reader, column, is_coded)
    if is_coded:  # 3.0 is called 3, unless that is there too
        uses = Counter(map(code, present))
        names = {
            cell: code(cell) if uses[code(cell)] == 1 or reader.options.old_kinds else cell
            for cell in present
        }
    else:
        names = {cell: cell if column.declared == "text" else visible(cell) for cell in present}
    categories = sorted(set(names.values()))
    positions = {name: position for position, name in enumerate(categories)}
    values = column.looked_up({cell: positions[name] for cell, name in names.items()})
    return Typed(column, "category", values, tuple(categories))


def _absent(reader: ColumnReader, column: Column, is_coded: bool) -> frozenset[str]:
    if not column.is_written:
        return frozenset({"", "inf", "-inf"})
    if column.declared != "text":
        return MISSING if is_coded or not column.categorical else frozenset({""})
    if reader.options.missing == "drop" and not column.categorical:
        return MISSING
    if not column.categorical and (words := sorted(MISSING.intersection(column.spellings) - {""})):
        fault = f"column {column.name!r} holds {listing(map(repr, words))} as text, and so as a category"
        reader.notify(Doubt(f"{fault}; if that stands for a missing value, store it as one"))
    return frozenset({""})


def read_known(reader: ColumnReader, column: Column, known: tuple[str, ...], is_ordered: bool) -> Typed:
    """Each cell's position among the `known` categories. An unknown one comes after them all."""
    exact = {name: position for position, name in enumerate(known)}
    alike = {loose(name): position for name, position in exact.items()}
    absent = MISSING | ({"inf", "-inf"} if not column.is_written else set())
    present = [cell for cell in column.spellings if cell and (cell in exact or cell.strip() not in absent)]
    positions = {cell: exact.get(cell, alike.get(loose(cell), len(known))) for cell in present}
    values = column.looked_up(positions)
    if unseen := sorted(cell for cell in present if positions[cell] == len(known)):
        if is_ordered:
            reader.refuse_stray(
                column, unseen[0], f"one of the ordered categories {listing(map(repr, known))}"
            )
        rows = count_of(int((values == len(known)).sum()), "row")
        fault = f"{column.name!r} holds {listing(map(repr, unseen), 5)}, which the tree has not seen ({rows})"
        reader.notify(Doubt(f"column {fault}; an unseen category answers no to each '{column.name} is ...'"))
    return Typed(column, "ordered" if is_ordered else "category", values, known)
