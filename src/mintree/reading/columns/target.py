"""Finds the class column, where the user named none."""

import numpy as np

from mintree.data.notation.names import sign_of_class
from mintree.data.notation.numerals import are_numbers, is_number
from mintree.data.notation.words import code, is_filler
from mintree.errors import Doubt
from mintree.reading.column import Column
from mintree.reading.options import AS_NUMBERS
from mintree.reading.table import Cells
from mintree.wording import Keyword, Message, count_of

_MOST_NUMBERS, _MOST_WORDS = 20, 30  # that are taken for classes without a doubt
_HARDLY_REPEATS = 0.75  # values for each row
_FEW = 5  # classes, which even a tiny table may have


def guess_target(table: Cells) -> Column:
    """The column that is named like a class, else the last. A Doubt if another one is as likely."""
    first, last = table.columns[0], table.columns[-1]
    named = [column for column in table.columns if sign_of_class(column.name) == "strong"]
    guess = named[-1] if named else last
    rivals = named[:-1] if guess is not last else []
    hinted = [c for c in table.columns if sign_of_class(c.name) == "weak" and not _objection(c, strict=True)]
    hinted = [column for column in hinted if column.name.lower() != "y" or not table.find("x")]
    if guess is not last and last in hinted:
        guess, rivals = last, named
    elif not named and hinted and sign_of_class(last.name) != "weak":
        guess, rivals = hinted[0], [last]
    elif not named and first is not last:
        is_only_text = not are_numbers(last.start, 1) and are_numbers(first.start, 1)
        is_only_nominal = last.declared == "number" and first.categorical
        if is_only_nominal or not (table.has_header or is_only_text or _objection(first, strict=True)):
            rivals.append(first)
    is_aside = sign_of_class(guess.name) == "against" and "is not named like a class"
    if objection := (not guess.categorical and _objection(guess)) or is_aside:
        others = [c for c in table.columns[::-1] if c is not guess and not _objection(c, strict=True)]
        choice = (rivals or others or [guess])[0].name
        fault = f"column {guess.name!r} {objection}, so it may not hold the classes; name theirs, as with "
        if not objection.startswith("looks continuous"):
            raise Doubt(fault, Keyword("target", choice), target=choice)
        if rivals or first in others:  # where classes usually stand
            choice = (rivals or [first])[0].name
            raise Doubt(fault, Keyword("target", choice), ", or ", AS_NUMBERS, target=choice)
        ways = Message(Keyword("target", choice if others else None), ", or ", AS_NUMBERS)
        raise Doubt(fault, ways, target=guess.name, numeric_target=True)
    if rivals:
        ways = Message(Keyword("target", guess.name), " or ", Keyword("target", rivals[0].name))
        fault = f"the classes could be in column {guess.name!r} or {rivals[0].name!r}; give "
        raise Doubt(fault, ways, target=guess.name)
    return guess


def _objection(column: Column, strict: bool = False) -> str:
    """Why the column does not look like classes. If `strict`, they must recur, and be no fractions."""
    if strict and len(set(column.start)) > _MOST_WORDS:
        return "has too many values"
    counts = zip(column.spellings, np.bincount(column.factors[1]).tolist(), strict=True)
    filled = {cell: count for cell, count in counts if cell == "-" or not is_filler(cell) or cell.isalpha()}
    rows, values = len(column.factors[1]), len({code(cell.casefold()) for cell in filled})
    tally = f"{count_of(values, 'value')} in {count_of(rows, 'row')}"
    if 2 * sum(filled.values()) < rows:
        return "is mostly empty"
    is_numeric = all(map(is_number, filled))
    most = _MOST_NUMBERS if is_numeric else max(_MOST_WORDS, rows**0.5)
    if values > min(most, rows / 2 if strict else max(_FEW, _HARDLY_REPEATS * rows)):
        return f"looks continuous, with {tally}" if is_numeric else f"has {tally}"
    if strict and is_numeric and not all(code(cell).lstrip("+-").isdigit() for cell in filled):
        return "holds fractions"
    return f"has {tally}" if values == 1 < rows else ""
