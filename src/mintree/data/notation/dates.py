"""Dates as people write them. The shapes are strict, as dateutil would take `May` or `1.2.3` for one too."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from mintree.data.dataset import DateOrder

USUAL_YEARS_FROM = 1969  # as in POSIX; dateutil's own century would move with today's date
_MONTH = (
    r"(?:jan|january|feb|february|mar|march|apr|april|may|jun|june|jul|july|aug|august"
    r"|sep|sept|september|oct|october|nov|november|dec|december)\.?"
)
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
_JANUARY = datetime(2000, 1, 1)


def is_date(cell: str) -> bool:
    """Whether the cell has the shape of a date. It may still name no day of the calendar."""
    return _SHAPE.fullmatch(cell) is not None


def likely_orders(cell: str) -> tuple[DateOrder, ...]:
    """The orders in which people write dates of this shape; none if the shape itself tells."""
    if not (parts := _SHAPE.fullmatch(cell)) or not parts["gap"]:
        return ()
    orders: tuple[DateOrder, ...] = ("dmy",) if parts["gap"] == "." else ("dmy", "mdy")
    return (*orders, "ymd") if len(parts["first"]) == len(parts["third"]) == 2 else orders


def has_short_year(cell: str) -> bool:
    return bool((parts := _SHAPE.fullmatch(cell)) and not re.search(r"\d{4}", parts["day"]))


def parse_date(cell: str, order: DateOrder, years_from: int) -> datetime | None:
    """A time without a zone counts as UTC."""
    with suppress(ValueError, OverflowError):
        if (
            moment := datetime.fromisoformat(cell)
            if _ISO.fullmatch(cell)
            else _written(cell, order, years_from)
        ):
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def _written(cell: str, order: DateOrder, years_from: int) -> datetime | None:
    if not (parts := _SHAPE.fullmatch(cell)):
        return None
    if parts["gap"]:  # dateutil takes an order as a mere hint, and would swap the parts of 13/01
        named = dict(zip(order, map(int, parts.group("first", "second", "third")), strict=True))
        year, month, day = named["y"], named["m"], named["d"]
    else:
        year, month, day = _parsed(parts["day"]).timetuple()[:3]
    if not re.search(r"\d{4}", parts["day"]):
        year = years_from + (year - years_from) % 100
    return datetime.combine(datetime(year, month, day), _parsed(parts["time"] or "0:00").timetz())


@lru_cache(2**17)  # days and times recur, and dateutil is slow
def _parsed(text: str) -> datetime:
    from dateutil import parser

    text = re.sub(r"(?i)^((?:1[3-9]|2\d):[\d:]+) ?pm", r"\1", text)  # dateutil refuses 13:05 PM
    return parser.parse(text, default=_JANUARY)
