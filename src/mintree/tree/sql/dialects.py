"""How each database reads a cell, whatever the column's type and collation and the session's time zone.

Every cell is judged by its text, since an expression must be valid for any type of column. sqlglot quotes the
user's names and values. It cannot translate the rest, whose purpose is to undo each database's own habits.
"""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

from sqlglot import exp

from mintree.data.dataset import Kind, Label
from mintree.errors import InputError
from mintree.wording import Keyword

_NUMBER = "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?([0-2]?[0-9]?[0-9]|30[0-8]))?"
_DAY = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_MINUTES = ":[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?"  # databases keep microseconds
_CLOCK = f"([01][0-9]|2[0-3]){_MINUTES}"
_ZONE = "(Z|[-+][0-9]{2}(:[0-9]{2}){0,2})"
_NO_LETTERS = " -@[-`{-~"  # as ranges of a character class


class Dialect(ABC):
    """Each method returns SQL. A `column` is a quoted name, and a `text` is an expression."""

    name: ClassVar[str]  # sqlglot's
    code_point: ClassVar[str] = r"\x{{{:x}}}"  # the format of a character in a regular expression
    shapes: ClassVar[dict[Kind, str]] = {  # regular expressions for the text that `value` reads
        "number": _NUMBER,
        "date": f"{_DAY}([ T]{_CLOCK}{_ZONE}?)?",
        "time": f"-?[0-9]{{1,6}}{_MINUTES}|[0-9]+ days?( {_CLOCK})?",
    }

    def identifier(self, name: str) -> str:
        return exp.to_identifier(_without_nul(name), quoted=True).sql(self.name)

    def identity(self, name: str) -> str | bytes:
        """What the database tells columns apart by."""
        return name.encode().lower()

    def literal(self, value: Label) -> str:
        if isinstance(value, str):
            return self.string(_without_nul(value))
        return self.double(value) if isinstance(value, float) else exp.convert(value).sql(self.name)

    def string(self, value: str) -> str:
        return exp.Literal.string(value).sql(self.name)

    def double(self, value: float) -> str:
        """Without an exponent it would be a DECIMAL, whose conversion may round otherwise."""
        return repr(value) if "e" in repr(value) else f"{value!r}e0"

    def moment(self, text: str) -> str:
        """The literal for a time in UTC, to compare with the `value` of a date."""
        return f"TIMESTAMP '{text}'"

    def text(self, column: str) -> str:
        """The cell as text that compares by its characters."""
        return f'CAST({column} AS TEXT) COLLATE "C"'

    def exact(self, text: str) -> str:
        """The text in a form whose trailing spaces count in a comparison."""
        return text

    def is_readable(self, column: str, kind: Kind) -> str:
        """Whether `value` reads the cell as `predict` does."""
        return self.matches(f"TRIM({self.text(column)})", f"^({self.shapes[kind]})$")

    def contains(self, text: str, ranges: list[tuple[int, int]]) -> str:
        """Whether the text has a character from one of these ranges of code points."""
        spans = ("-".join(map(self.code_point.format, sorted(set(ends)))) for ends in ranges)
        return self.matches(text, f"[{''.join(spans)}]")

    def consists_of(self, text: str, letters: str) -> str:
        """Whether the text has only these letters, and ASCII characters that are not letters."""
        return self.matches(text, f"^[{_NO_LETTERS}{letters}]*$")

    def checks(self, column: str, kind: Kind) -> list[tuple[str, str]]:
        """Further conditions under which a cell must not be read, each with its message."""
        return []

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.string(pattern)}"

    @abstractmethod
    def is_text(self, column: str) -> str:
        """Whether the cell is stored as text."""

    @abstractmethod
    def value(self, column: str, kind: Kind) -> str:
        """A readable cell as a double, a time in UTC, or seconds."""

    @abstractmethod
    def error(self, column: str, message: str) -> str:
        """A condition that stops the query. It uses the column, so that no planner evaluates it ahead."""


class Postgres(Dialect):
    name = "postgres"
    code_point = r"\x{:x}"
    _NAME_BYTES = 63  # longer names are cut off

    def identity(self, name: str) -> str:
        return name.encode()[: self._NAME_BYTES].decode(errors="ignore")

    def double(self, value: float) -> str:
        return f"FLOAT8 '{value!r}'"

    def is_text(self, column: str) -> str:
        return f"CAST(PG_TYPEOF({column}) AS TEXT) !~ 'int|numeric|real|double|bool|date|time'"

    def value(self, column: str, kind: Kind) -> str:
        text = f"TRIM(CAST({column} AS TEXT))"  # by way of its text, the REAL 0.3 becomes the double 0.3
        if kind == "number":
            return f"CAST({text} AS FLOAT8)"
        if kind == "time":
            return f"CAST(EXTRACT(EPOCH FROM CAST({text} AS INTERVAL)) AS DECIMAL(18, 6))"
        return (
            f"CASE WHEN {self.matches(text, ':.*[-+Z]')} THEN CAST({text} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
            f"ELSE CAST({text} AS TIMESTAMP) END"
        )

    def error(self, column: str, message: str) -> str:
        return f"CAST(CONCAT({self.literal(message)}, {column}) AS BOOLEAN)"


class DuckDB(Dialect):
    name = "duckdb"
    value = Postgres.value

    def matches(self, text: str, pattern: str) -> str:
        return f"REGEXP_MATCHES({text}, {self.string(pattern)})"

    def is_text(self, column: str) -> str:
        return f"NOT REGEXP_MATCHES(TYPEOF({column}), '^([A-Z]*INT|DECIMAL|FLOAT|DOUBLE|BOOL|DATE|TIME)')"

    def error(self, column: str, message: str) -> str:
        return f"ERROR(CONCAT({self.literal(message)}, {column}))"


class MySQL(Dialect):
    """Its casts give 0 or NULL for what they cannot read, and know neither zones nor over 838 hours."""

    name = "mysql"
    _UTC = "(Z|[+]00(:00)?)"
    shapes: ClassVar[dict[Kind, str]] = {
        "number": _NUMBER,
        "date": f"{_DAY}([ T]{_CLOCK}{_UTC}?)?",
        "time": f"-?([0-7]?[0-9]?[0-9]|8[0-2][0-9]|83[0-8]){_MINUTES}",
    }

    def identity(self, name: str) -> str:
        return name.lower()

    def string(self, value: str) -> str:
        """The prefix overrides the client's character set, which may be Latin-1."""
        return super().string(value) if value.isascii() else f"_utf8mb4{super().string(value)}"

    def text(self, column: str) -> str:
        return f"CONVERT({column} USING utf8mb4) COLLATE utf8mb4_bin"

    def exact(self, text: str) -> str:
        return f"CAST({text} AS BINARY)"

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} REGEXP {self.string(pattern)}"

    def is_text(self, column: str) -> str:
        return f"CHARSET({column}) <> 'binary'"

    def is_readable(self, column: str, kind: Kind) -> str:
        readable = super().is_readable(column, kind)
        return f"{readable} AND {self.value(column, kind)} IS NOT NULL" if kind == "date" else readable

    def checks(self, column: str, kind: Kind) -> list[tuple[str, str]]:
        if kind != "date":
            return []
        # A TIMESTAMP shows in the session's zone, and no expression can tell it from a DATETIME.
        instant = f"FLOOR(NULLIF(UNIX_TIMESTAMP({column}), 0))"
        is_shifted = f"{instant} <> TIMESTAMPDIFF(SECOND, '1970-01-01', {column})"
        has_clock = f"NOT ({self.is_text(column)}) AND LENGTH({column}) > 10"
        return [(f"{has_clock} AND {is_shifted}", 'needs SET time_zone = "+00:00"')]

    def value(self, column: str, kind: Kind) -> str:
        text = f"TRIM({column})"
        if kind == "number":  # the text of a FLOAT has only six digits, so it serves only if they suffice
            shown, stored = f"CAST({text} AS DOUBLE)", f"CAST({column} AS DOUBLE)"
            return f"IF({self.is_text(column)} OR CAST({text} AS FLOAT) = {column}, {shown}, {stored})"
        if kind == "time":
            return f"TIMESTAMPDIFF(MICROSECOND, '2000-01-01', TIMESTAMP('2000-01-01', {text})) * 0.000001"
        return f"CAST(REGEXP_REPLACE({text}, '{self._UTC}$', '') AS DATETIME(6))"

    def error(self, column: str, message: str) -> str:
        """The overflow's message quotes the expression."""
        return f"EXP(999 + LENGTH(CONCAT_WS('', {self.literal(message)}, {column})))"


class SQLite(Dialect):
    """It has no regular expressions, and no types for dates and times. Other databases reject this SQL."""

    name = "sqlite"
    _MAX_SPANS = 40  # in one call: each is three arguments, and a function takes at most 127

    def identifier(self, name: str) -> str:
        """In double quotes, an unknown name would be a string. Backticks are kept for harmless names."""
        return f"`{name}`" if re.fullmatch(r"[\w ]+", name) else super().identifier(name)

    def literal(self, value: Label) -> str:
        if isinstance(value, int) and abs(value) >= 2**63:
            raise InputError(f"SQLite cannot hold a whole number as large as {value}")
        return super().literal(int(value) if isinstance(value, bool) else value)  # TRUE may name a column

    def string(self, value: str) -> str:
        """A backslash is spelled out, so that the text stays text if it is given to MySQL after all."""
        pieces = map(super().string, value.split("\\"))
        return f"CAST({' || CHAR(92) || '.join(pieces)} AS TEXT)" if "\\" in value else next(pieces)

    def double(self, value: float) -> str:
        return repr(value)

    def moment(self, text: str) -> str:
        return f"'{text}'"

    def text(self, column: str) -> str:
        return f"CAST({column} AS TEXT)"

    def exact(self, text: str) -> str:
        return f"{text} COLLATE BINARY"

    def is_text(self, column: str) -> str:
        return f"TYPEOF({column}) = 'text'"

    def contains(self, text: str, ranges: list[tuple[int, int]]) -> str:
        spans = [f"{low},{ord('-')},{high}" if low < high else str(low) for low, high in ranges]
        calls = (",".join(spans[n : n + self._MAX_SPANS]) for n in range(0, len(spans), self._MAX_SPANS))
        return f"{text} GLOB '*[' || CHAR({') || CHAR('.join(calls)}) || ']*'"

    def consists_of(self, text: str, letters: str) -> str:
        return f"{text} NOT GLOB {self.string(f'*[^{_NO_LETTERS}{letters}]*')}"

    def checks(self, column: str, kind: Kind) -> list[tuple[str, str]]:
        if column.startswith("`"):
            return []
        return [(f"{column} = {self.string(column[1:-1].replace(2 * column[0], column[0]))}", "is unknown")]

    def is_readable(self, column: str, kind: Kind) -> str:
        if kind == "number":  # the comparison converts the text only if all of it is a number
            return f"{column} = CAST({column} AS NUMERIC) AND ABS(CAST({column} AS REAL)) < 9e999"
        text = f"TRIM({column})"
        if kind == "date":
            is_day = f"DATE(SUBSTR({text}, 1, 10), '+0 days') = SUBSTR({text}, 1, 10)"
            has_shape = f"{is_day} AND (LENGTH({text}) = 10 OR SUBSTR({text}, 11) GLOB '[ T]??:??*')"
            is_valid = f"SUBSTR({text}, 12, 2) < '24' AND {self.value(column, kind)} IS NOT NULL"
        else:
            hours, rest = f"SUBSTR({text}, 1, INSTR({text}, ':'))", self._after_hours(text)
            has_shape = f"{hours} GLOB '*[0-9]:' AND LTRIM({hours}, '-') NOT GLOB '*[^0-9:]*'"
            is_valid = f"{rest} NOT GLOB '*[^0-9:.]*' AND TIME('00:' || {rest}) IS NOT NULL"
        beyond_microseconds = f"LTRIM(SUBSTR({text}, INSTR({text} || '.', '.') + 7), '0') GLOB '[1-9]*'"
        is_too_fine = f"{text} GLOB '*.{'[0-9]' * 7}*' AND {beyond_microseconds}"
        return f"{has_shape} AND {is_valid} AND NOT ({is_too_fine})"

    def value(self, column: str, kind: Kind) -> str:
        text = f"TRIM({column})"
        if kind == "number":
            return f"CAST({column} AS REAL)"
        if kind == "time":
            rest = self._after_hours(text)
            seconds = f"ABS(CAST({text} AS INTEGER)) * 3600 + SUBSTR({rest}, 1, 2) * 60 + SUBSTR({rest}, 4)"
            return f"ROUND({seconds}, 6) * (CASE WHEN {text} GLOB '-*' THEN -1 ELSE 1 END)"
        # DATETIME would round the fraction of a second, and takes the zone +02 only as +02:00.
        whole = f"SUBSTR({text}, 1, 19) || LTRIM(SUBSTR({text}, 20), '.0123456789')"
        minutes = f"CASE WHEN {text} GLOB '*:*[-+]??' THEN ':00' ELSE '' END"
        fraction = f"SUBSTR(PRINTF('%.6f', '0' || SUBSTR({text}, 20)), 2)"
        return f"DATETIME({whole} || {minutes}) || {fraction}"

    @staticmethod
    def _after_hours(text: str) -> str:
        return f"SUBSTR({text}, INSTR({text}, ':') + 1)"

    def error(self, column: str, message: str) -> str:
        """The message of a bad JSON path quotes the path."""
        return f"JSON_EXTRACT('{{}}', {self.literal(message)} || QUOTE({column}))"


DIALECTS: dict[str, Dialect] = {
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgres": Postgres(),
    "postgresql": Postgres(),
    "mysql": MySQL(),
    "mariadb": MySQL(),
}


def dialect_named(name: str) -> Dialect:
    if name.lower() not in DIALECTS:
        raise InputError(Keyword("dialect"), f" must be one of {', '.join(DIALECTS)}, not {name!r}")
    return DIALECTS[name.lower()]


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}")
    return text
