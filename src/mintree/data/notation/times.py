"""Times of day and durations: 7:50, 1:05:30 PM, 36:00:00, or 2 days, 3:00:00 as Python and pandas write."""

import re

_TIME = re.compile(
    r"(?:(?P<days>-?\d+) days?,? \+?|(?P<minus>-))?(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?\s?(?:(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)


def is_time(cell: str) -> bool:
    return _TIME.fullmatch(cell) is not None


def parse_time(cell: str, has_minutes_first: bool) -> float | None:
    """In seconds. `has_minutes_first` is for times of two parts."""
    if has_minutes_first and re.fullmatch(r"-?\d+:[0-5]\d", cell):
        return (parse_time(cell, False) or 0) / 60
    if not (parts := _TIME.fullmatch(cell)):
        return None
    hours = int(parts["hours"])
    if parts["half"]:
        hours = hours % 12 + (12 if parts["half"].lower() == "p" else 0)
    minutes = (int(parts["days"] or 0) * 24 + hours) * 60 + int(parts["minutes"])
    return (minutes * 60 + float((parts["seconds"] or "0").replace(",", "."))) * (-1 if parts["minus"] else 1)
