"""Reads the user's rules about columns, and checks that they fit a table. See docs/rules.md.

A Goal and a record hold such a rule as text, such as `age=30:50,income=1000`, with signs escaped as in a URL.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import unquote

from mintree.data.dataset import EDGE, Feature
from mintree.errors import InputError
from mintree.wording import Keyword, listing

ColumnRule = str | Iterable[str] | Mapping[Any, Any] | None  # as a user gives it

_EXAMPLES = {"thresholds": "COLUMN=10:20:50", "monotone": "COLUMN=+ or COLUMN=-"}
_SIGNS = {"+": "+", "1": "+", "+1": "+", "-": "-", "-1": "-", "0": ""}
_NAME_ESCAPES = str.maketrans({sign: f"%{ord(sign):X}" for sign in "%,="})
_VALUE_ESCAPES = _NAME_ESCAPES | {ord(":"): "%3A"}
_WANTED = {"number": "a finite number", "date": "a date such as 2024-01-31", "time": "a time such as 8%3A30"}


def rule_text(keyword: str, given: ColumnRule) -> str | None:
    """The checked text of the rule `thresholds` or `monotone`; None if it names no column."""
    by_column: dict[str, str] = {}
    for column, values in _entries(keyword, given):
        if keyword == "monotone":
            if (text := _SIGNS.get(":".join(values))) is None:
                fault = f": the direction of {column!r} must be + or -, not {':'.join(values)!r}"
                raise InputError(Keyword(keyword), fault)
        elif not (values and all(values)):
            raise InputError(Keyword(keyword), f": a threshold of {column!r} is empty")
        else:
            text = ":".join(value.translate(_VALUE_ESCAPES) for value in dict.fromkeys(values))
        if (earlier := by_column.setdefault(column, text)) != text:
            raise InputError(Keyword(keyword), f" gives {column!r} both {earlier or 0} and {text or 0}")
    pairs = sorted(by_column.items())
    return ",".join(f"{column.translate(_NAME_ESCAPES)}={text}" for column, text in pairs if text) or None


def _entries(keyword: str, given: ColumnRule) -> list[tuple[str, list[str]]]:
    if isinstance(given, Mapping):
        return [(str(column), _words(values)) for column, values in given.items()]
    entries = []
    for text in [] if given is None else _words(given):
        start = ""  # of a name with a comma
        for part in text.split(",") if text else ():
            column, equals, values = (start + part).rpartition("=")
            start = "" if equals else f"{start}{part},"
            if equals:
                entries.append((unquote(column).strip(), [unquote(x.strip()) for x in values.split(":")]))
        if start:
            raise InputError(Keyword(keyword), f" takes {_EXAMPLES[keyword]}, not {text!r}")
    return entries


def _words(values: Any) -> list[str]:
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [x if isinstance(x, str) else str(x).removesuffix(".0") for x in several]


def directions(monotone: str | None) -> dict[str, int]:
    """For each column, 1 if the prediction must never fall as the column rises, and -1 if never rise."""
    return {column: 1 if signs == ["+"] else -1 for column, signs in _entries("monotone", monotone)}


def allowed_thresholds(thresholds: str | None, features: Sequence[Feature]) -> dict[str, list[float]]:
    """For each column, its thresholds in rising order, as values of its features."""
    allowed = {}
    for column, words in _entries("thresholds", thresholds):
        feature = ordered_feature("thresholds", column, features)
        allowed[column] = sorted({_threshold(word, feature) for word in words})
    return allowed


def ordered_feature(keyword: str, column: str, features: Sequence[Feature]) -> Feature:
    """A feature of the column that a rule names. InputError if there is none, or it has no order."""
    if (feature := next((one for one in features if one.column == column), None)) is None:
        known = listing(map(repr, dict.fromkeys(one.column for one in features)))
        raise InputError(Keyword(keyword), f": {column!r} is not among the columns to cut on: {known}")
    if feature.kind == "category":
        raise InputError(Keyword(keyword), f": {column!r} holds categories, which have no order")
    return feature


def _threshold(word: str, feature: Feature) -> float:
    try:
        if feature.kind == "ordered":
            value = float(feature.levels.index(word))
        elif feature.kind == "date":
            origin = datetime(1970, 1, 1) + timedelta(seconds=feature.origin or 0)
            value = (datetime.fromisoformat(word) - origin).total_seconds()
        elif feature.kind == "time":
            hours, minutes, seconds = map(float, f"{word}:0".split(":")[:3])
            value = math.copysign(3600 * abs(hours) + 60 * minutes + seconds, hours)
        else:
            value = float(word)
    except (ValueError, TypeError):  # the latter for a date with a time zone
        value = math.nan
    if not abs(value) < EDGE:
        wanted = _WANTED.get(feature.kind) or f"one of {listing(map(repr, feature.levels))}"
        raise InputError(Keyword("thresholds"), f": {feature.column!r} needs {wanted}, not {word!r}")
    return value
