"""Reads ARFF, the format of Weka and OpenML.

The libraries for it know neither dates nor weights, and refuse many files that Weka reads.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mintree.data.limits import check_shape
from mintree.errors import InputError
from mintree.reading.column import Column, exact_text, joined_columns
from mintree.reading.options import LEAVE_OUT
from mintree.reading.table import Cells
from mintree.reading.text import lines_of
from mintree.wording import Message

_QUOTED = r"""(?<![^\s,{])(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")"""
_COMMENT = re.compile(rf"({_QUOTED})|(?<![\w.])%.*")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_CELL = re.compile(rf",\s*+({_QUOTED}(?=\s*(?:,|$))|[^,]*)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*([^\s{},]+)\s*\}$")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "H": "%H", "h": "%I"}
_JAVA_DATE |= {"m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%z", "D": "%j"}
_JAVA_DATE |= {"EEEE": "%A", "E": "%a", "y": "%Y"}
_KINDS = ("numeric", "real", "integer", "string", "date", "relational")
WEIGHTS = "instance weight"


class _Attribute(NamedTuple):
    name: str
    kind: str  # one of _KINDS, or the nominal values in braces
    date_format: str

    @property
    def values(self) -> list[str]:
        """The nominal values, parted by commas or by spaces. A sparse row leaves out the first."""
        parts = [_cells(self.kind[1:-1]), _WORD.findall(self.kind[1:-1])][:: 1 if "," in self.kind else -1]
        return list(map(_value, parts[0] + parts[1])) if self.kind.startswith("{") else []


def is_arff(utf8: bytes) -> bool:
    return bool(re.match(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", utf8, re.IGNORECASE))


def read_arff(utf8: bytes) -> Cells:
    bare = (_COMMENT.sub(r"\1", line) if "%" in line else line for line in lines_of(utf8))
    lines = ((number, line.strip()) for number, line in enumerate(bare, 1) if line.strip())
    attributes = list(_attributes(lines))
    zeros = [next(iter(attribute.values), "0") for attribute in attributes]
    numbers: list[int] = []

    def rows() -> Iterator[list[str]]:
        for number, line in lines:
            weight = _WEIGHT.search(line) if line.endswith("}") else None
            numbers.append(number)
            check_shape(len(numbers), len(zeros))
            if len(cells := _row(line[: weight.start()] if weight else line, zeros)) != len(zeros):
                raise InputError(f"line {number} does not hold one value for each of {len(zeros)} attributes")
            yield [weight[1] if weight else "1", *cells]

    weights, *contents = joined_columns(rows(), 1 + len(zeros))
    if not numbers:
        raise InputError("there are no rows below @data")
    columns = [_column(*pair, numbers) for pair in zip(attributes, contents, strict=True)]
    if (weighted := Column(WEIGHTS, weights, declared="number")).spellings == ["1"]:
        return Cells(tuple(columns), len(numbers), np.array(numbers))
    return Cells((weighted, *columns), len(numbers), np.array(numbers), weights=WEIGHTS)


def _attributes(lines: Iterator[tuple[int, str]]) -> Iterator[_Attribute]:
    """Takes the lines up to @data. A declaration may go on over several of them."""
    declarations: list[tuple[int, str]] = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        start, before = (number, "") if line.startswith("@") or not declarations else declarations.pop()
        declarations.append((start, f"{before} {line}".strip()))
    else:
        raise InputError("the ARFF file has no line @data")
    depth = count = 0  # the attributes up to an @end describe the inside of a relational one
    for number, line in declarations:
        depth -= line.lower().startswith("@end")
        if line.lower().startswith("@attribute"):
            parts = _ATTRIBUTE.match(line)
            if not parts or not (parts[2].startswith("{") or parts[2].lower() in _KINDS):
                raise InputError(f"line {number}: {line[:80]!r} needs a name, then {{values}} or a type")
            kind = parts[2] if parts[2].startswith("{") else parts[2].lower()
            if not depth:
                check_shape(1, count := count + 1)
                yield _Attribute(_value(parts[1]), kind, _value(parts[3]))
            depth += kind == "relational"
    if not count:
        raise InputError("the ARFF file has no @attribute")


@lru_cache(2**12)
def _value(word: str) -> str:
    if word.startswith(("'", '"')) and re.fullmatch(_QUOTED, word):
        return exact_text(re.sub(r"""\\([\\'"%tnr])""", lambda x: _ESCAPES.get(x[1], x[1]), word[1:-1]))
    return "" if word == "?" else exact_text(word)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall("," + line)]


def _row(line: str, zeros: list[str]) -> list[str]:
    """Commas part the cells or, as in Weka, any run of commas and spaces does. Empty for a broken row."""
    if line.startswith("{") and line.endswith("}"):
        words, row = _WORD.findall(line[1:-1]), list(zeros)
        for place, word in zip(words[::2], words[1::2], strict=False):
            if len(words) % 2 or not place.isdecimal() or int(place[:9]) >= len(row):
                return []
            row[int(place)] = _value(word)
        return row
    cells = _cells(line) if re.search(r"""[\s'"]""", line) else line.split(",")
    return list(map(_value, cells if len(cells) == len(zeros) else _WORD.findall(line)))


def _column(attribute: _Attribute, content: str, lines: list[int]) -> Column:
    name, kind, date_format = attribute
    if kind in ("numeric", "real", "integer"):
        return Column(name, content, declared="number")
    if kind != "date":
        column = Column(name, content, categorical=True, declared="aside" if kind == "relational" else "text")
        declared = {"", *attribute.values}
        if attribute.values and (stray := next((x for x in column.spellings if x not in declared), None)):
            line = lines[column.cells().index(stray)]
            raise InputError(f"line {line}: {stray[:80]!r} is not among the values of its @attribute")
        return column
    moments: list[datetime | time | None] = []
    # Java's formats repeat a letter for each digit, and quote the text between them.
    pattern = re.sub(
        r"'([^']*)'|([a-zA-Z])\2*",
        lambda part: _JAVA_DATE.get(part[0]) or _JAVA_DATE.get(part[2]) or part[1] or part[0],
        date_format,
    )
    for line, cell in zip(lines, Column(name, content).cells(), strict=True):
        try:
            zoned = re.sub("(?:UTC|GMT)([+-]?)", lambda x: x[1] or "Z", cell) if "%z" in pattern else cell
            is_iso = pattern in ("", "%Y-%m-%d") and (not pattern or ":" in cell)  # Java lets a time follow
            moment = cell and (datetime.fromisoformat(cell) if is_iso else datetime.strptime(zoned, pattern))
        except (ValueError, re.error):
            fault = f"on line {line}, {cell[:80]!r} is no date of the form {date_format or 'ISO 8601'}"
            return Column(name, content, fault=Message(f"{fault}; correct it, or ", LEAVE_OUT))
        has_day = not pattern or re.search("%[YymbBdj]", pattern)
        moments.append((moment if has_day else moment.time()) if moment else None)
    return Column.from_values(name, moments)
