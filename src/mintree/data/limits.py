"""The largest tables that are read. They are far beyond what an exact search can finish."""

from mintree.errors import InputError
from mintree.wording import Part

MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000  # a column of categories counts once for each, unless it is held as codes
MAX_CELLS = 50_000_000
MAX_BYTES = 500_000_000  # unpacked


def check_shape(rows: int, columns: int, advice: Part = "") -> None:
    sizes = {"rows": rows, "columns": columns, "cells": rows * columns}
    for (noun, count), most in zip(sizes.items(), (MAX_ROWS, MAX_COLUMNS, MAX_CELLS), strict=True):
        if count > most:
            raise InputError(f"the table is beyond the limit of {most:,} {noun}", advice)


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the file is beyond the limit of {MAX_BYTES // 10**6} MB, unpacked")
