"""The readers' advice names command-line flags. A caller in Python gets what works there instead."""

from collections.abc import Iterator
from contextlib import contextmanager

from mintree.errors import InputError
from mintree.reading.options import Notify

_INSTEAD = {
    "--missing drop": "leave out such rows",
    "--missing value": "make missing a value of its own with missing='value'",
    "--decimal": "convert the column to numbers",
    "--dates": "convert the column with pandas.to_datetime",
    "--categorical": "read the column as categories with categorical=[...]",
    "--drop": "leave the column out of X",
}


@contextmanager
def without_flags(notify: Notify) -> Iterator[Notify]:
    """Reword the block's errors, and the remarks that it gives to the yielded function."""
    try:
        yield lambda remark: notify(_reworded(remark))
    except InputError as error:
        raise InputError(_reworded(str(error))) from None


def _reworded(message: str) -> str:
    """A message is a fault and then advice, parted by semicolons."""
    fault, *advice = message.split("; ")
    ways = [", or ".join(way for flag, way in _INSTEAD.items() if flag in part) or part for part in advice]
    return "; ".join([fault, *ways])
