"""Numbers as people write them: 1,234.5 or 1.234,5 or 1 234, with a currency or a percent sign."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import DecimalMark
from mintree.data.notation.words import is_filler

EXACT_INTEGERS = 2**53  # from here on, float64 skips whole numbers
SEPARATOR = "\0"  # between the cells of a column, when they are joined into one string
SIGNS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
_GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\\-\N{MINUS SIGN}\N{EN DASH}"
_CURRENCY = "[$€£¥₹₩₽₺]|(?:R|US)[$]|USD|EUR|GBP|CHF"
_PLAIN = f"0123456789.,eE+-{SEPARATOR}".encode()


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    grouped = f"[1-9][0-9]{{0,2}}(?:,[0-9]{{2}})*(?:[{group}{_GAPS}][0-9]{{3}})+"  # 12,34,567 is India's
    if decimal == ",":
        grouped = grouped.replace("(?:,[0-9]{2})*", "")
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[+{_MINUS}])?(?:(?P<before>{_CURRENCY})\s*(?P<late_sign>[{_MINUS}])?)?"
        rf"(?=[{decimal}]?[0-9])(?P<whole>{grouped}|[0-9]*)(?:[{decimal}](?P<fraction>[0-9]*))?"
        rf"(?:[eE](?P<exponent>[+-]?[0-9]{{1,4}}))?(?:\s*(?P<after>%|{_CURRENCY}))?(?(open)\))"
    )


def _proof(decimal: str, group: str) -> re.Pattern[str]:
    """Finds a `decimal` that cannot be a thousands separator, by the digits after it or before it."""
    d = re.escape(decimal)
    return re.compile(
        rf"{d}(?:(?![0-9]{{3}}(?![0-9]|[eE][0-9+-])|[0-9]{{2}}{d})|(?<![0-9]{d})|(?<=(?<![0-9])0{d})|(?<=[0-9]{{4}}{d})"
        rf"|(?<=[0-9][{group}{_GAPS}][0-9]{{3}}{d}))"
    )


_NUMERALS = {mark: _numeral(*signs) for mark, signs in SIGNS.items()}
_PROOFS = {mark: _proof(*signs) for mark, signs in SIGNS.items()}


class Number(NamedTuple):
    value: Decimal
    unit: str


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in _NUMERALS.values())


def is_plain(cells: str) -> bool:
    """Whether these joined cells hold only digits and the signs of bare numbers."""
    return cells.isascii() and not cells.encode().translate(None, _PLAIN)


def are_numbers(cells: list[str], share: float) -> bool:
    """Whether that share of the filled cells are numbers."""
    filled = [cell for cell in cells if not is_filler(cell)]
    return bool(filled) and sum(map(is_number, filled)) >= share * len(filled)


def proven_marks(numbers: str) -> set[DecimalMark]:
    """The decimal marks that some of these joined cells must have. 1.234 and 1,234 prove neither."""
    if not is_plain(numbers) or "\0.\0" in f"\0{numbers}\0":
        numbers = SEPARATOR.join(filter(is_number, set(numbers.split(SEPARATOR))))  # "n.a." proves nothing
    return {
        mark
        for mark, (decimal, group) in SIGNS.items()
        if (decimal in numbers and _PROOFS[mark].search(numbers))
        or re.search(rf"\{group}[0-9]{{2,3}}\{group}", numbers)
    }


def looks_grouped(numbers: str) -> bool:
    """Whether these joined cells are like 950 and 1.200. A writer of decimals keeps all zeros, or none."""
    has_whole = re.search(r"(?:^|\0)[^0-9\0]*[1-9][0-9]*[^0-9\0]*(?:\0|$)", numbers)
    return bool(has_whole and re.search(r"[0-9]\.[0-9]{2}0(?![0-9])", numbers))


def may_be_months(cells: list[str]) -> bool:
    """Whether these numerals could all be months, such as 06.2023 or 2023.6, whose order is another."""
    month_first, year_first = r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d", r"(?:19|20)\d\d\.(?:[1-9]|1[0-2])"
    shapes = [month_first, year_first] if len(set(map(len, cells))) > 1 else [month_first]
    return len(cells) > 3 and any(all(re.fullmatch(shape, cell) for cell in cells) for shape in shapes)


def parse_number(cell: str, mark: DecimalMark) -> Number | None:
    """As in a spreadsheet, 12% is 0.12 and (5) is -5."""
    if not (parts := _NUMERALS[mark].fullmatch(cell)):
        return None
    negative = parts["open"] or parts["late_sign"] or parts["sign"] not in (None, "+")
    whole = re.sub("[^0-9]", "", parts["whole"])
    exponent = int(parts["exponent"] or 0) - (2 if parts["after"] == "%" else 0)
    value = Decimal(f"{'-' if negative else ''}{whole}.{parts['fraction'] or ''}e{exponent}")
    return Number(value, parts["before"] or parts["after"] or "")


def plain_numbers(cells: str, mark: DecimalMark) -> NDArray[np.float64] | None:
    """The quick way for joined cells that are all empty or bare numbers, else None."""
    decimal, group = SIGNS[mark]
    if group in cells or not is_plain(cells):
        return None
    cells = cells.replace(decimal, ".")
    try:
        return np.array([float(cell or "nan") for cell in cells.split(SEPARATOR)])
    except ValueError:
        return None
