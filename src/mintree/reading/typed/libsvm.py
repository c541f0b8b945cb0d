"""Reads LIBSVM's format: on each line the class, then INDEX:VALUE for each value that is not 0."""

import io
import re
from collections.abc import Collection
from itertools import islice

import numpy as np

from mintree.data.limits import check_shape
from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.table import Cells
from mintree.reading.text import lines_of

_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_ROW = re.compile(rf"{_NUMBER}(?:\s++qid:[0-9]++)?(?:\s++(?:0|[1-9][0-9]*+):(?:{_NUMBER}|nan))*+")


def is_libsvm(utf8: bytes) -> bool:
    sample = [row for line in islice(lines_of(utf8), 100) if (row := line.partition("#")[0].strip())]
    one_class = (re.sub(r"^(?:[0-9]+,)+(?=[0-9]+ )", "", row) for row in sample)  # more are refused below
    fits = [bool(_ROW.fullmatch(row)) for row in one_class]
    return any(":" in row for row in sample) and fits[0] and 2 * sum(fits) > len(fits)


def read_libsvm(utf8: bytes, expected: Collection[str]) -> Cells:
    """Index 3 is the column x3. One that is `expected` is all zeros if the file never mentions it."""
    from sklearn.datasets import load_svmlight_file

    rows = {n: row for n, line in enumerate(lines_of(utf8), 1) if (row := line.partition("#")[0].strip())}
    check_shape(len(rows), 1)
    if line := next((n for n, row in rows.items() if not _ROW.fullmatch(row)), None):
        raise InputError(f"line {line} is not one class and then pairs such as 3:0.5, as in LIBSVM's format")
    try:
        values, classes = load_svmlight_file(io.BytesIO("\n".join(rows.values()).encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"the file is not in LIBSVM's format ({error})") from error
    wanted = [int(name[1:]) for name in expected if re.fullmatch("x[0-9]+", name)]
    first = 0 if 0 in wanted or 0 in values.indices else 1
    width = max(values.shape[1] - 1, *wanted, 1) + 1
    check_shape(len(rows), width - first)
    values.resize(len(rows), width)
    columns = (Column(f"x{n}", cells) for n, cells in enumerate(values.toarray(order="F").T[first:], first))
    return Cells((*columns, Column("target", classes)), len(rows), np.array(list(rows)))
