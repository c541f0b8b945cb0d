"""A column of dates, or of times of day or durations. Both are held as seconds."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from statistics import median_low

from mintree.data.dataset import DateOrder, Feature, Notation
from mintree.data.notation.dates import USUAL_YEARS_FROM, has_short_year, likely_orders, parse_date
from mintree.data.notation.times import parse_time
from mintree.data.notation.words import is_filler
from mintree.errors import Doubt
from mintree.reading.column import Column
from mintree.reading.columns.reader import ColumnReader, Typed, give
from mintree.reading.options import LEAVE_OUT

_Moments = dict[str, datetime]
_EPOCH, _DAY = datetime(1970, 1, 1, tzinfo=UTC), 86_400
_YEARS_AHEAD = 10  # a two-digit year that lies further in the future may well belong to the last century


def read_dates(reader: ColumnReader, column: Column, known: Feature | None = None) -> Typed:
    """A tree's `known` feature settles the origin."""
    years_from = reader.options.years_from or reader.notation.years_from
    moments, order = _moments(reader, column, years_from or USUAL_YEARS_FROM)
    if not years_from and moments:
        _check_century(reader, column, moments)
        first, last = min(moments.values()).year, max(moments.values()).year
        if 100 < first < USUAL_YEARS_FROM and last - first < 100:  # new dates will lie near these
            years_from = (first + last) // 2 - 49
    origin = known.origin if known else None
    seconds = _seconds(moments, origin)
    if not known and (twins := _merged(moments, seconds)):
        # Floats are finest near zero, so it moves to where that is needed.
        origin = int(median_low(seconds[cell] for cell, _ in twins) // _DAY * _DAY)
        if twins := _merged(moments, seconds := _seconds(moments, origin)):
            fault = f"is too close to {twins[0][1]!r} to be told from it; round the times, or "
            reader.refuse_unfit(column, twins[0][0], fault, LEAVE_OUT)
    notation = Notation(dates=order, years_from=years_from)
    return Typed(column, "date", column.looked_up(seconds), notation=notation, origin=origin)


def _moments(reader: ColumnReader, column: Column, years_from: int) -> tuple[_Moments, DateOrder | None]:
    """With the order of their parts, if they needed one."""
    filled = [cell for cell in column.spellings if not is_filler(cell)]
    orders = sorted({order for cell in filled for order in likely_orders(cell)})
    given = reader.options.dates or reader.notation.dates
    tried: list[DateOrder] = [given] if given else orders or ["dmy"]
    readings = {x: {c: moment for c in filled if (moment := parse_date(c, x, years_from))} for x in tried}
    if not (whole := [order for order in tried if len(readings[order]) == len(filled)]):
        best = max(readings.values(), key=len)
        strays = [cell for cell in filled if cell not in best]
        reader.refuse_stray(column, strays, "a date", give("dates") if likely_orders(strays[0]) else "")
    if unclear := next((c for c in filled if len({readings[order][c] for order in whole}) > 1), None):
        # Days that are taken for years scatter over decades, so the narrowest reading is the likeliest.
        likeliest = min(whole, key=lambda x: max(readings[x].values()) - min(readings[x].values()))
        fault = f"{reader.place(column, unclear)} does not show which part is the day; "
        if reader.options.is_current or whole[1:] != ["ymd"]:  # the older rules took the year to be last
            raise Doubt(fault, give("dates", *whole), dates=likeliest)
    return readings[whole[0]], given or (whole[0] if orders and len(whole) == 1 else None)


def _check_century(reader: ColumnReader, column: Column, moments: _Moments) -> None:
    today, latest = datetime.now(UTC).year, max(moments, key=moments.__getitem__)
    year, spans_centuries = moments[latest].year, min(moments.values()).year < 2000
    if year > today + (0 if spans_centuries else _YEARS_AHEAD) and has_short_year(latest):
        fault = f"{reader.place(column, latest)} could be in {year - 100} or {year}; "
        way = "to name the earliest year that two digits can mean, "
        reader.options.doubt(fault, way, give("years_from", today - 99), years_from=today - 99)


def _seconds(moments: _Moments, origin: int | None) -> dict[str, float]:
    if origin is None:
        return {cell: moment.timestamp() for cell, moment in moments.items()}
    micros = {
        cell: (moment - _EPOCH) // timedelta.resolution - origin * 10**6 for cell, moment in moments.items()
    }
    return {cell: float((n + Decimal(f"0.{_finest(cell)}")) / 10**6) for cell, n in micros.items()}


def _merged(moments: _Moments, seconds: dict[str, float]) -> list[tuple[str, str]]:
    first: dict[float, str] = {}
    pairs = ((cell, first.setdefault(value, cell)) for cell, value in seconds.items())
    return [(a, b) for a, b in pairs if a != b and (moments[a] != moments[b] or _finest(a) != _finest(b))]


def _finest(cell: str) -> str:
    """The digits beyond the microseconds."""
    return found[1].rstrip("0") if (found := re.search(r"[.,][0-9]{6}([0-9]+)", cell)) else ""


def read_times(reader: ColumnReader, column: Column) -> Typed:
    """3:45 may be hours or minutes. That matters only beside times in full, here or in training."""
    if not column.is_written and column.numbers is not None and (column.declared or column.is_empty):
        return Typed(column, "time", column.numbers, notation=Notation(time_parts=3))
    times = reader.options.times or reader.notation.times
    seconds = {cell: parse_time(cell, times == "ms") for cell in column.spellings if not is_filler(cell)}
    if strays := [cell for cell, value in seconds.items() if value is None]:
        reader.refuse_stray(column, strays, "a time")
    if not times and any(cell[-1] in "mM." for cell in seconds):  # AM and PM show that these are hours
        times = "hm"
    examples = {cell.count(":") + 1: cell for cell in seconds}
    if not times and len({*examples, reader.notation.time_parts} - {None}) > 1:
        fault = f"{reader.place(column, examples[min(examples)])} is not written like the other times, and "
        way = "3:45 could be hours or minutes; write each time in full, or "
        reader.options.doubt(fault, way, give("times", "ms", "hm"), times="ms")
    notation = Notation(times=times, time_parts=None if times else max(examples, default=None))
    return Typed(column, "time", column.looked_up(seconds), notation=notation)
