"""The conditions on one of the user's columns: whether a cell can be read, and where a cut sends it."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import ROUND_FLOOR, Decimal

from mintree.data.dataset import EDGE, Feature
from mintree.data.notation.words import MISSING
from mintree.tree.conditions import BELOW_EDGE, moment_text
from mintree.tree.nodes import FlatTree
from mintree.tree.sql import spellings
from mintree.tree.sql.dialects import Dialect
from mintree.tree.sql.spellings import Cell, Unread

_INFINITIES = ("inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity")  # as the databases write them
_MICROSECOND = Decimal("0.000001")
_WANTED = {"number": "a plain number", "date": "an ISO date", "time": "a plain time"}


class Column:
    """Writes the conditions on one column. `cuts` are the features and thresholds that are tested in it."""

    def __init__(self, tree: FlatTree, cuts: Sequence[tuple[Feature, float]], dialect: Dialect) -> None:
        self.tree, self.dialect, self.feature = tree, dialect, cuts[0][0]
        self.features = [feature for feature in tree.features if feature.column == self.feature.column]
        self.name = dialect.identifier(self.feature.column)
        self.true, self.false = dialect.literal(True), dialect.literal(False)
        self.is_categorical = self.feature.kind in ("category", "ordered")

        known = self.feature.levels or [each.category for each in self.features if each.category]
        tested = self.feature.levels or [feature.category for feature, _ in cuts if feature.category]
        self.names = list(dict.fromkeys([*tested, *self.feature.notation.missing]))
        text = dialect.text(self.name)
        # Spaces count if a category has them, or is a word such as NA, which with spaces is a missing value.
        spaces_count = any(name != name.strip(" ") or name in MISSING for name in known)
        self.text = dialect.exact(text) if spaces_count else f"TRIM({text})"
        cells = [cell for name in self.names for cell in spellings.variants(name)]
        cells += [*sorted(MISSING), *(() if self.is_categorical else _INFINITIES)]
        self.meanings: dict[Cell, Cell | Unread] = {name: name for name in known}
        self.meanings |= {cell: self._meaning(cell) for cell in cells if cell not in self.meanings}
        self.missing = f"{self.name} IS NULL OR {self._has_meaning([''])}"

    def guard(self) -> str:
        """True where `predict` would stop for a missing value or an unknown level. It stops the query at a
        cell that the other conditions might read otherwise than `predict` does."""
        takes_missing = any(feature.missing or feature.category == "" for feature in self.features)
        branches = [
            (condition, self._error(fault))
            for condition, fault in self.dialect.checks(self.name, self.feature.kind)
        ]
        branches.append((self.missing, self.false if takes_missing else self.true))
        if self.is_categorical:
            branches.append((self._is_among(list(filter(self._is_settled, self.meanings))), self.false))
            branches += [
                (doubt, self._error("has an unusual spelling: ")) for doubt in self._near_spellings()
            ]
            otherwise = self.true if self.feature.levels else self.false
        else:
            otherwise = self._error(f"needs {_WANTED[self.feature.kind]}, not ")
            unlike = self._error("had another notation in training than ")
            branches += [(doubt, unlike) for doubt in self._other_notations()]
            branches.append((self.dialect.is_readable(self.name, self.feature.kind), self.false))
        lines = [f"  WHEN {condition} THEN {outcome}" for condition, outcome in branches]
        return "\n  ".join(["CASE", *lines, f"  ELSE {otherwise}", "END"])

    def category_test(self, categories: Sequence[str], is_left: bool) -> str:
        """Like `test`, for a cut that sends these categories right. A missing value is the empty one."""
        if "" in categories:
            test = f"{self.name} IS NULL OR {self._has_meaning(categories)}"
            return f"NOT ({test})" if is_left else test
        test = self._has_meaning(categories)
        return f"{self.name} IS NULL OR NOT ({test})" if is_left else test

    def test(self, feature: Feature, threshold: float, is_left: bool) -> str:
        """True for the rows that go to this side. For the others it may be NULL, which CASE passes over."""
        takes_missing = feature.missing == ("left" if is_left else "right")
        if feature.missing and threshold in (-EDGE, BELOW_EDGE):
            return self.missing if takes_missing else f"NOT ({self.missing})"
        if feature.levels:
            cut = int(threshold) + 1
            test = self._has_meaning(feature.levels[:cut] if is_left else feature.levels[cut:])
        else:
            value = self.dialect.value(self.name, feature.kind)
            test = f"{value} {'<=' if is_left else '>'} {self._bound(threshold)}"
        if not feature.missing:
            return test
        # Unlike OR, CASE promises not to cast a missing cell.
        return f"CASE WHEN {self.missing} THEN {self.dialect.literal(takes_missing)} ELSE {test} END"

    def _meaning(self, cell: Cell) -> Cell | Unread:
        return spellings.meaning(self.tree, self.features, cell)

    def _is_settled(self, cell: Cell) -> bool:
        """Whether the SQL can give a class for this listed cell."""
        if self.meanings[cell] is Unread.UNSEEN:
            return isinstance(cell, str)  # a stored number may have lost its spelling, as 007 does
        return self.meanings[cell] is not Unread.REFUSED

    def _has_meaning(self, meanings: Collection[str]) -> str:
        return self._is_among([cell for cell, meaning in self.meanings.items() if meaning in meanings])

    def _is_among(self, cells: Sequence[Cell]) -> str:
        """A stored number is compared by its value, since a DECIMAL writes 3 as 3.0000."""
        test = self._in_list(self.text, (cell for cell in cells if isinstance(cell, str)))
        if not self._codes() or all(spellings.number_in(str(cell)) is None for cell in cells):
            return test
        is_number = f"NOT ({self.dialect.is_text(self.name)}) AND {self._is_code(self._codes())}"
        numbers = [cell for cell in cells if not isinstance(cell, str)]
        by_value = self._in_list(self.dialect.value(self.name, "number"), numbers) if numbers else self.false
        return f"CASE WHEN {is_number} THEN {by_value} ELSE {test} END"

    def _codes(self) -> list[float]:
        return [cell for cell in self.meanings if not isinstance(cell, str)]

    def _is_code(self, numbers: Sequence[float]) -> str:
        return self._has_value(f"IN ({', '.join(map(self.dialect.literal, numbers))})")

    def _has_value(self, test: str) -> str:
        """Whether the cell is a number that passes the test."""
        value = self.dialect.value(self.name, "number")
        is_readable = self.dialect.is_readable(self.name, "number")
        return f"CASE WHEN {is_readable} THEN {value} {test} ELSE {self.false} END"

    def _in_list(self, expression: str, cells: Iterable[Cell]) -> str:
        return f"{expression} IN ({', '.join(map(self.dialect.literal, cells))})"

    def _near_spellings(self) -> Iterator[str]:
        """One of these holds for every cell that could mean a tested category, or a missing value."""
        names = [*self.names, *MISSING]
        ascii_keys = sorted({key for name in names for key in spellings.ascii_keys(name)})
        text = self.dialect.text(self.name)
        yield self._in_list(f"LOWER(REPLACE({text}, ' ', ''))", ascii_keys)
        yield self.dialect.contains(text, spellings.folding_to_ascii())
        if non_ascii := [name for name in self.names if not name.isascii()]:
            alike = (self.dialect.consists_of(text, spellings.possible_letters(name)) for name in non_ascii)
            yield f"NOT ({self.dialect.consists_of(text, 'A-Za-z')}) AND ({' OR '.join(alike)})"
        if self._codes():
            yield self._is_code(self._codes())

    def _other_notations(self) -> Iterator[str]:
        """Conditions for the cells that look plain, but may mean something else in this column."""
        is_text, absent = self.dialect.is_text(self.name), self.feature.notation.missing
        if self.feature.kind == "number":
            if self._meaning("7319") != 7319:  # a percentage, say
                yield is_text
            elif self._meaning("7.319") != 7.319:
                yield f"{is_text} AND {self.text} LIKE '%.%'"
            if self._meaning(7319.0) != 7319:  # among percentages, a stored number must be a fraction
                yield self._has_value("NOT BETWEEN -1 AND 1")
            if codes := [code for code in self._codes() if self.meanings[code] == ""]:
                yield self._is_code(codes)
            return
        if self.feature.kind == "time" and self._meaning("3:47") != 3 * 3600 + 47 * 60:
            yield f"{self.text} LIKE '%:%' AND {self.text} NOT LIKE '%:%:%'"
        if self.feature.kind == "time" and self._meaning("3:47:00") is Unread.REFUSED:
            yield f"{self.text} LIKE '%:%:%'"  # the training's 3:45 may have been hours or minutes
        for cell in absent:
            if self.feature.kind == "date" and len(cell) >= len("9999-12-31"):  # it may have gained a time
                yield self._in_list(f"SUBSTR({self.text}, 1, 10)", [cell[:10]])

    def _bound(self, threshold: float) -> str:
        """Dates and times are rounded down to the microsecond, as no finer cell is read."""
        if self.feature.kind == "number":
            return self.dialect.literal(float(threshold))
        if self.feature.kind == "date":
            whole, _, fraction = moment_text(threshold, self.feature.origin).partition(".")
            return self.dialect.moment(f"{whole}.{fraction[:6]}")
        seconds = Decimal(threshold + 2 * math.ulp(threshold))  # it may be a cell's value, rounded down
        return f"{seconds.quantize(_MICROSECOND, ROUND_FLOOR).normalize():f}"

    def _error(self, fault: str) -> str:
        return self.dialect.error(self.name, f"column {self.feature.column} {fault}")
