"""A column of dates, or of times of day or durations. Both are held as seconds."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from statistics import median_low

from mintree.data.dataset import Feature
from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.columns.reader import ColumnReader, Typed, give
from mintree.reading.notation.dates import is_date, likely_orders, parse_date
from mintree.reading.notation.times import parse_time
from mintree.reading.notation.words import is_filler
from mintree.reading.options import LEAVE_OUT, DateOrder, Doubt

_Moments = dict[str, datetime]
_EPOCH, _DAY = datetime(1970, 1, 1, tzinfo=UTC), 86_400


def read_dates(reader: ColumnReader, column: Column, known: Feature | None = None) -> Typed:
    """A tree's `known` feature settles the origin."""
    moments, order = _moments(reader, column)
    origin = known.origin if known else None
    seconds = _seconds(moments, origin)
    if not known and (twins := _merged(moments, seconds)):
        # Floats are finest near zero, so it moves to where that is needed.
        origin = int(median_low(seconds[cell] for cell, _ in twins) // _DAY * _DAY)
        if twins := _merged(moments, seconds := _seconds(moments, origin)):
            fault = f"is too close to {twins[0][1]!r} to be told from it; round the times, or "
            reader.refuse(column, twins[0][0], fault, LEAVE_OUT)
    return Typed(column, "date", column.looked_up(seconds), date_order=order, origin=origin)


def _moments(reader: ColumnReader, column: Column) -> tuple[_Moments, DateOrder | None]:
    """With the order of their parts, if they needed one."""
    filled = [cell for cell in column.spellings if not is_filler(cell)]
    orders = sorted({order for cell in filled for order in likely_orders(cell)})
    tried: list[DateOrder] = [reader.options.dates] if reader.options.dates else orders or ["dmy"]
    readings = {order: {c: moment for c in filled if (moment := parse_date(c, order))} for order in tried}
    whole = [order for order in tried if len(readings[order]) == len(filled)]
    if not whole:
        best = max(readings.values(), key=len)
        stray = next(cell for cell in filled if cell not in best)
        reader.refuse_stray(column, stray, "a date", give("dates") if is_date(stray) else None)
    moments = readings[whole[0]]
    if unclear := next((c for c in filled if len({readings[order][c] for order in whole}) > 1), None):
        # Release 0.1.0 read slashes with the year last, and its trees keep no order.
        is_usual = whole[1:] == ["ymd"] and "/" in unclear
        is_old = reader.is_for_tree or reader.options.old_kinds
        if not (is_usual and (is_old or _is_far_likelier(moments, readings["ymd"]))):
            fault = "does not show which part is the day; "
            reader.refuse(column, unclear, fault, give("dates", *whole), kind=InputError)
        said = f"column {column.name!r}: {unclear!r} is read with the year last; if it is first, "
        reader.notify(Doubt(said, give("dates", "ymd")))
        return moments, whole[0]
    return moments, whole[0] if orders and len(whole) == 1 else None


def _is_far_likelier(year_last: _Moments, year_first: _Moments) -> bool:
    """Days that are taken for years scatter over decades, unless they are each month's first or last."""
    near, far = (max(each.values()) - min(each.values()) for each in (year_last, year_first))
    return 2 * near + timedelta(days=3 * 365) < far and any(
        1 < moment.day < 28 for moment in year_first.values()
    )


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
    if not column.is_written and column.numbers is not None and (column.declared or column.is_empty):
        return Typed(column, "time", column.numbers)
    seconds = {cell: parse_time(cell) for cell in column.spellings if not is_filler(cell)}
    if stray := next((cell for cell, value in seconds.items() if value is None), None):
        reader.refuse_stray(column, stray, "a time")
    short = [cell for cell in seconds if re.fullmatch(r"(2[4-9]|[3-5]\d):\d\d", cell)]
    if short and (full := next((cell for cell in seconds if cell.count(":") == 2), None)):
        reader.refuse(column, short[0], f"could be hours or minutes; write each time in full, like {full!r}")
    return Typed(column, "time", column.looked_up(seconds))
