"""Dates as people write them, with or without a time of day."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from mintree.reading.options import DateOrder

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _YEAR = "(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?", "(?P<y>[0-9]{4}|[0-9]{2})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ZONE = "(?P<zone>Z|UTC|GMT|[+-][0-9:]{2,5})"
_TIME = rf"(?:(?:T|,? +)(?P<time>[0-9]{{1,2}}:[0-9]{{2}}[0-9:.,]*)\s?(?P<half>[ap]m)? ?{_ZONE}?)?"
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.IGNORECASE)
    for form in (
        "(?P<y>[0-9]{4})(?P<gap>[-/.])(?P<m>[0-9]{1,2})(?P=gap)(?P<d>[0-9]{1,2})",
        f"(?P<first>[0-9]{{1,2}})(?P<gap>[-/])(?P<second>[0-9]{{1,2}})(?P=gap){_YEAR}",
        # With points, a short year needs the leading zeros, or version numbers would be dates.
        rf"(?!.\..{{1,2}}\...\b|..\..\...\b)"
        rf"(?P<first>[0-9]{{1,2}})(?P<gap>\.) ?(?P<second>[0-9]{{1,2}})\. ?{_YEAR}",
        rf"{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        f"{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        f"{_MONTH}[-/ ](?P<y>[0-9]{{4}})",
        "(?P<y>[12][0-9]{3})-(?P<m>0[1-9]|1[0-2])",
    )
]


def _parts(cell: str) -> dict[str, str] | None:
    return next((match.groupdict("") for form in _FORMS if (match := form.fullmatch(cell))), None)


def is_date(cell: str) -> bool:
    """Whether the cell has the shape of a date. It may still name no day of the calendar."""
    return _parts(cell) is not None


def likely_orders(cell: str) -> tuple[DateOrder, ...]:
    """The orders in which people write dates of this shape; none if the shape itself tells."""
    parts = _parts(cell) or {}
    if "first" not in parts:
        return ()
    if parts["gap"] == ".":
        return ("dmy",)
    return ("dmy", "mdy", "ymd") if parts["gap"] == "-" and len(parts["y"]) == 2 else ("dmy", "mdy")


def parse_date(cell: str, order: DateOrder) -> float | None:
    """Seconds since 1970. A time without a zone counts as UTC."""
    if parts := _parts(cell):
        with suppress(ValueError, OverflowError):
            moment = datetime.combine(_day(parts, order), _time(parts))
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    return None


def _day(parts: dict[str, str], order: DateOrder) -> date:
    if "first" in parts:
        parts = dict(zip(order, (parts["first"], parts["second"], parts["y"]), strict=True))
    month = _MONTHS.index(parts["name"][:3].lower()) + 1 if "name" in parts else int(parts["m"])
    year = int(parts["y"])
    if len(parts["y"]) <= 2:
        year += 1900 if year >= 69 else 2000
    return date(year, month, int(parts.get("d", 1)))


def _time(parts: dict[str, str]) -> time:
    hour, _, rest = (parts["time"] or "0:00").partition(":")
    hours = int(hour) % 12 + 12 * (parts["half"].lower() == "pm") if parts["half"] else int(hour)
    zone = "Z" if parts["zone"].isalpha() else parts["zone"]
    return time.fromisoformat(f"{hours:02}:{rest}{zone}")
