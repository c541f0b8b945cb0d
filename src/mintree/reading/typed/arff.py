"""Reads ARFF, the format of Weka and OpenML.

liac-arff decodes the rows, dense or sparse, and checks them against the header. It knows neither dates nor
weights, and only the strictest spelling, so each line reaches it in that spelling.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from mintree.errors import InputError
from mintree.reading.column import Column, exact_text, joined_columns
from mintree.reading.limits import check_shape
from mintree.reading.notation.lines import lines_of
from mintree.reading.options import LEAVE_OUT
from mintree.reading.table import Cells
from mintree.wording import Message

_QUOTED = r"""(?<![^\s,{])(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")"""
_COMMENT = re.compile(rf"({_QUOTED})|(?<![\w.])%.*")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_CELL = re.compile(rf",\s*+({_QUOTED}(?=\s*(?:,|$))|[^,]*)")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*([^\s{},]+)\s*\}$")
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "H": "%H", "h": "%I"}
_JAVA_DATE |= {"m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z", "z": "%z", "D": "%j"}
_JAVA_DATE |= {"EEEE": "%A", "E": "%a", "y": "%Y"}
_KINDS = ("numeric", "real", "integer", "string", "date", "relational")
WEIGHTS = "instance weight"


class _Attribute(NamedTuple):
    name: str
    kind: str  # one of _KINDS, or the nominal values in braces
    date_format: str


def is_arff(utf8: bytes) -> bool:
    return bool(re.match(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", utf8, re.IGNORECASE))


def read_arff(utf8: bytes) -> Cells:
    import arff

    bare = (_COMMENT.sub(r"\1", line) if "%" in line else line for line in lines_of(utf8))
    lines = ((number, line.strip()) for number, line in enumerate(bare, 1) if line.strip())
    attributes = list(_attributes(lines))
    numbers: list[int] = []
    weights: list[str] = []

    def rows() -> Iterator[str]:
        for number, line in lines:
            weight = _WEIGHT.search(line) if line.endswith("}") else None
            numbers.append(number)
            weights.append(weight[1] if weight else "1")
            check_shape(len(numbers), len(attributes))
            yield _strict_row(line[: weight.start()] if weight else line, len(attributes))

    header = (f"@attribute a{n} {_strict_type(attribute.kind)}" for n, attribute in enumerate(attributes))
    try:
        found = arff.load(chain(["@relation r"], header, ["@data"], rows()), return_type=arff.DENSE_GEN)
        contents = joined_columns((list(map(exact_text, row)) for row in found["data"]), len(attributes))
    except (arff.ArffException, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"line {numbers[-1]}" if numbers else "the header", _fault(error, attributes)
        ) from error
    if not numbers:
        raise InputError("there are no rows below @data")
    columns = [
        _column(attribute, content, numbers) for attribute, content in zip(attributes, contents, strict=True)
    ]
    if set(weights) == {"1"}:
        return Cells(tuple(columns), len(numbers), np.array(numbers))
    weighted = (Column(WEIGHTS, "\0".join(weights), declared="number"), *columns)
    return Cells(weighted, len(numbers), np.array(numbers), weights=WEIGHTS)


def _attributes(lines: Iterator[tuple[int, str]]) -> Iterator[_Attribute]:
    """Takes the lines up to @data. A declaration may go on over several of them."""
    declarations: list[tuple[int, str]] = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        start, before = (number, "") if line.startswith("@") else declarations.pop()
        declarations.append((start, f"{before} {line}".strip()))
    else:
        raise InputError("the ARFF file has no line @data")
    depth = count = 0  # the attributes up to an @end describe the inside of a relational one
    for number, line in declarations:
        depth -= line.lower().startswith("@end")
        if line.lower().startswith("@attribute"):
            parts = _ATTRIBUTE.match(line)
            if not parts or not (parts[2].startswith("{") or parts[2].lower() in _KINDS):
                raise InputError(
                    f"line {number}: {line[:80]!r} needs a name, then {{values}} or a type such as numeric"
                )
            kind = parts[2] if parts[2].startswith("{") else parts[2].lower()
            if not depth:
                check_shape(1, count := count + 1)
                yield _Attribute(_unquoted(parts[1]), kind, _unquoted(parts[3]))
            depth += kind == "relational"
    if not count:
        raise InputError("the ARFF file has no @attribute")


def _unquoted(word: str) -> str:
    return re.sub(r"\\([\\'\"%])", r"\1", word[1:-1]) if re.fullmatch(_QUOTED, word) else word


@lru_cache(2**12)
def _strict(word: str) -> str:
    if word in ("?", ""):
        return "?"
    if re.fullmatch(_QUOTED, word):  # liac-arff refuses the escapes that it does not know
        return re.sub(r"\\(.)", lambda sign: sign[0] if sign[1] in "\\'\"%tnr" else "\\" + sign[0], word)
    return "'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'"


def _strict_type(kind: str) -> str:
    """Numbers stay text for now, as liac-arff would cut 1.5 down to an integer, and round long ones."""
    if not kind.startswith("{"):
        return "string"
    words = _cells(kind[1:-1]) + _WORD.findall(kind[1:-1])
    return "{" + ",".join(map(_strict, dict.fromkeys(words if "," in kind else words[1:] + words[:1]))) + "}"


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall("," + line)]


def _strict_row(line: str, width: int) -> str:
    """Commas part the cells or, as in Weka, any run of commas and spaces does."""
    if line.startswith("{") and line.endswith("}"):
        words = _WORD.findall(line[1:-1])
        return "{" + ",".join(f"{n} {_strict(x)}" for n, x in zip(words[::2], words[1::2], strict=True)) + "}"
    if line.count(",") == width - 1 and not re.search(r"""[\s'"{}]""", tight := line.replace(", ", ",")):
        return tight
    return ",".join(map(_strict, cells if len(cells := _cells(line)) == width else _WORD.findall(line)))


def _fault(error: Exception, attributes: list[_Attribute]) -> str:
    if value := re.match(r"Data value (.*) not found in nominal", getattr(error, "message", "")):
        return f": {value[1][:80]!r} is not among the values that its @attribute declares"
    return f" does not hold one value for each of the {len(attributes)} attributes"


def _column(attribute: _Attribute, content: str, lines: list[int]) -> Column:
    name, kind, date_format = attribute
    if kind in ("numeric", "real", "integer"):
        return Column(name, content, declared="number")
    if kind != "date":
        return Column(name, content, categorical=True, declared="aside" if kind == "relational" else "text")
    moments: list[datetime | time | None] = []
    # Java's formats repeat a letter for each digit, and quote the text between them.
    pattern = re.sub(
        r"'([^']*)'|([a-zA-Z])\2*",
        lambda part: _JAVA_DATE.get(part[0]) or _JAVA_DATE.get(part[2]) or part[1] or part[0],
        date_format,
    )
    for line, cell in zip(lines, Column(name, content).cells(), strict=True):
        try:
            zoned = (
                re.sub("(?:UTC|GMT)([+-]?)", lambda zone: zone[1] or "Z", cell) if "%z" in pattern else cell
            )
            is_iso = pattern in ("", "%Y-%m-%d") and (not pattern or ":" in cell)  # Java lets a time follow
            moment = cell and (datetime.fromisoformat(cell) if is_iso else datetime.strptime(zoned, pattern))
        except (ValueError, re.error):
            fault = f"on line {line}, {cell[:80]!r} is no date of the form {date_format or 'ISO 8601'}"
            return Column(name, content, fault=Message(f"{fault}; correct it, or ", LEAVE_OUT))
        has_day = not pattern or re.search("%[YymbBdj]", pattern)
        moments.append((moment if has_day else moment.time()) if moment else None)
    return Column.from_values(name, moments)
