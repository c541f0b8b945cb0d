"""Small tables that have tripped up tree learners or encodings, each with the size of its smallest tree."""

from typing import NamedTuple

from mintree.data.dataset import Dataset


class Case(NamedTuple):
    data: Dataset
    size: int | None  # None if there is no perfect tree


def _digits(rows: str) -> Dataset:
    """Rows written as digits:class."""
    features, classes = zip(*(row.split(":") for row in rows.split()), strict=True)
    return Dataset.from_arrays([list(map(int, row)) for row in features], classes)


def _column(*values: float) -> Dataset:
    """One feature, with alternating classes."""
    return Dataset.from_arrays([[value] for value in values], [row % 2 for row in range(len(values))])


CASES = {
    "parity": Case(_digits("000:0 001:1 010:1 011:0 100:1 101:0 110:0 111:1"), 7),
    "stripes": Case(_column(0, 1, 2, 3, 4, 5), 5),
    "deeper than three": Case(_digits("1000:1 0100:1 0010:1 0001:1 0000:0"), 4),
    "shallowest is larger": Case(_digits("11100:1 00100:2 10011:2 01101:1 11101:2 11001:1"), 4),
    "cut within a class": Case(_digits("000:0 110:1 201:0 310:0 401:1 500:0"), 3),
    "past an idle threshold": Case(_digits("220:0 113:1 460:1 054:0 117:0 996:1 236:1"), 3),
    "no useful second cut": Case(_digits("00:0 01:0 10:1 11:1"), 1),
    "tiny gap": Case(_column(0, 1e-7), 1),
    "beyond float32": Case(_column(16777216, 16777217), 1),
    "huge values": Case(_column(1e308, 1.7e308), 1),
    "adjacent floats": Case(_column(1.0000000000000002, 1.0000000000000004), 1),
    "starts at minus one": Case(_column(-1, 0, 1), 2),
    "one class": Case(_digits("12:y 34:y"), 0),
    "contradiction": Case(_digits("12:y 34:n 12:n"), None),
    "constant columns": Case(_digits("11:y 11:n 11:n"), None),
    "class without a row": Case(_digits("0:a 1:b 2:c 3:b").take([1, 2, 3]), 2),
}
