"""Dates as people write them. The shapes are strict, as dateutil would take `May` or `1.2.3` for one too."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser

from mintree.reading.options import DateOrder

_MONTH = "(?:" + "|".join(name for names in parser.parserinfo.MONTHS for name in names) + r")\.?"
_DAY, _YEAR = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?", r"(?:\d{4}|\d\d)"
_SHAPE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?P<day>\d{4}(?P<sign>[-/.])\d\d?(?P=sign)\d\d?|[12]\d{3}-(?:0[1-9]|1[0-2])"
    # With points, a short year needs the leading zeros, or version numbers would be dates.
    r"|(?!.\..{1,2}\...\b|..\..\...\b)"
    rf"(?P<first>\d\d?)(?P<gap>[-/.]) ?(?P<second>\d\d?)(?P=gap) ?(?P<third>{_YEAR})"
    rf"|{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?{_YEAR}|{_MONTH}[-/ ](?:{_DAY},?[-/ ]{_YEAR}|\d{{4}}))"
    r"(?:(?:T|,? +)(?P<time>\d\d?:\d\d[\d:.,]*\s?(?:[ap]m)? ?(?:Z|UTC|GMT|[+-][\d:]{2,5})?))?",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]+(?:Z|[+-][\d:]+)?)?")  # far quicker to read


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """From 1969 to 2068, where dateutil's own century would move with today's date."""
        return year if century_specified or year > 99 else 1969 + (year - 69) % 100


_PARSER, _JANUARY = parser.parser(_Calendar()), datetime(2000, 1, 1)


def is_date(cell: str) -> bool:
    """Whether the cell has the shape of a date. It may still name no day of the calendar."""
    return _SHAPE.fullmatch(cell) is not None


def likely_orders(cell: str) -> tuple[DateOrder, ...]:
    """The orders in which people write dates of this shape; none if the shape itself tells."""
    if not (parts := _SHAPE.fullmatch(cell)) or not parts["gap"]:
        return ()
    if parts["gap"] == ".":
        return ("dmy",)
    may_begin_with_year = len(parts["first"]) == len(parts["third"]) == 2
    return ("dmy", "mdy", "ymd") if may_begin_with_year else ("dmy", "mdy")


def parse_date(cell: str, order: DateOrder) -> datetime | None:
    """A time without a zone counts as UTC."""
    with suppress(ValueError, OverflowError):
        if moment := datetime.fromisoformat(cell) if _ISO.fullmatch(cell) else _written(cell, order):
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def _written(cell: str, order: DateOrder) -> datetime | None:
    if not (parts := _SHAPE.fullmatch(cell)):
        return None
    if parts["gap"]:  # dateutil takes an order as a mere hint, and would swap the parts of 13/01
        named = dict(zip(order, map(int, parts.group("first", "second", "third")), strict=True))
        day = datetime(_PARSER.info.convertyear(named["y"]), named["m"], named["d"])
    else:
        day = _parsed(parts["day"])
    return datetime.combine(day, _parsed(parts["time"] or "0:00").timetz())


@lru_cache(2**17)  # days and times recur, and dateutil is slow
def _parsed(text: str) -> datetime:
    return _PARSER.parse(re.sub(r"(?i)^((?:1[3-9]|2\d):[\d:]+) ?pm", r"\1", text), _JANUARY)  # 13:05 PM
