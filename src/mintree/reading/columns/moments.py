"""A column of dates, or of times of day or durations. Both are held as seconds."""

import re

from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.columns.reader import ColumnReader, Typed, give
from mintree.reading.notation.dates import is_date, likely_orders, parse_date
from mintree.reading.notation.times import parse_time
from mintree.reading.notation.words import is_filler
from mintree.reading.options import LEAVE_OUT, DateOrder, Doubt


def read_dates(reader: ColumnReader, column: Column) -> Typed:
    filled = [cell for cell in column.spellings if not is_filler(cell)]
    orders = sorted({order for cell in filled for order in likely_orders(cell)})
    tried: list[DateOrder] = [reader.options.dates] if reader.options.dates else orders or ["dmy"]
    readings = {order: {cell: parse_date(cell, order) for cell in filled} for order in tried}
    whole = [order for order in tried if None not in readings[order].values()]
    if not whole:
        best = min(readings.values(), key=lambda reading: list(reading.values()).count(None))
        stray = next(cell for cell in filled if best[cell] is None)
        reader.refuse_stray(column, stray, "a date", give("dates") if is_date(stray) else None)
    if unclear := next((c for c in filled if len({readings[order][c] for order in whole}) > 1), None):
        fault = "does not show which part is the day; "
        if not (reader.is_for_tree and whole[1:] == ["ymd"] and "/" in unclear):
            reader.refuse(column, unclear, fault, give("dates", *whole), kind=InputError)
        # Trees that keep no order have always been applied to such dates with the year last.
        reader.notify(
            Doubt(f"{unclear!r} is read with the year last; if it is first, ", give("dates", "ymd"))
        )
    moments = readings[whole[0]]
    seconds = {cell: moment.timestamp() for cell, moment in moments.items() if moment}
    first: dict[float, str] = {}
    for cell, value in seconds.items():
        twin = first.setdefault(value, cell)
        if twin != cell and (moments[twin] != moments[cell] or _finest(twin) != _finest(cell)):
            fault = f"is too close to {twin!r} to be told from it; round the times, or "
            reader.refuse(column, cell, fault, LEAVE_OUT)
    is_settled = bool(orders) and len(whole) == 1
    return Typed(column, "date", column.looked_up(seconds), date_order=whole[0] if is_settled else None)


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
