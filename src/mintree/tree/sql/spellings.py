"""The spellings that the SQL lists for a column, and the patterns that detect one that it does not list.

No two databases fold letter case or Unicode alike, so the SQL compares a cell with a list. What each entry
means is asked of `predict`'s own reader, so that the two cannot drift apart.
"""

import math
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import cache

import pandas as pd

from mintree.data.dataset import EDGE, Feature
from mintree.data.notation.names import TRUTHS, without_style
from mintree.data.notation.numerals import EXACT_INTEGERS
from mintree.errors import InputError
from mintree.tree import new_rows
from mintree.tree.nodes import FlatTree

Cell = str | float
Unread = Enum("Unread", "UNSEEN REFUSED")  # a new category, or a cell at which `predict` stops
_BOOLEANS = {"true": "1", "false": "0", "1": "true", "0": "false"}
_LAST_FOLDED = 0xE007F  # no later character is changed by folding
_MOST_ZEROS = 8  # that a code is padded with
_GAP = 32  # ranges of characters that lie this close are joined, which keeps the SQL short


def meaning(tree: FlatTree, features: Sequence[Feature], cell: Cell) -> Cell | Unread:
    """What `predict` reads in a cell of these features' column: a category, a value, or "" if missing."""
    first = features[0]
    if first.kind == "category":
        probes = (*(feature for feature in features if feature.category), replace(first, category=""))
    else:
        probes = (replace(first, missing="left"),)
    probe = replace(tree, nodes=(), features=probes)
    with warnings.catch_warnings(action="ignore"):
        try:
            values = new_rows.values_of(probe, pd.DataFrame({first.column: [cell]}))[0]
        except InputError:
            return Unread.REFUSED
    if first.kind == "category":
        return (probes[values.argmax()].category or "") if values.any() else Unread.UNSEEN
    if values[0] == -EDGE:
        return ""
    return first.levels[int(values[0])] if first.levels else float(values[0])


def variants(name: str) -> list[Cell]:
    """The name, and the ways in which people and programs often write it."""
    word = name.strip()
    words = [word]
    numbers = [] if (number := number_in(word)) is None else [number]
    if numbers and numbers[0].is_integer():
        words += [f"{numbers[0]:.{digits}f}" for digits in range(3)]
    words += [_BOOLEANS[each.lower()] for each in words if each.lower() in _BOOLEANS]
    cased = (spelling for each in words for spelling in (each, each.lower(), each.upper(), each.title()))
    return list(dict.fromkeys([name, *cased, word.capitalize(), *numbers]))


def number_in(name: str) -> float | None:
    """The number that a numeral or a boolean stands for."""
    word = name.strip().lower()
    if word in ("true", "false"):
        return float(_BOOLEANS[word])
    try:
        number = float(word.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) and abs(number) < EXACT_INTEGERS else None


def ascii_keys(name: str) -> set[str]:
    """Each ASCII cell that could mean the name is one of these, once it is in lower case without spaces."""
    words = {_folded(cell).removesuffix(".") for cell in variants(name) if isinstance(cell, str)}
    words |= {word for word in TRUTHS if without_style(word) == without_style(name)}
    words |= {"0" * zeros + name.lower().lstrip("0") for zeros in range(_MOST_ZEROS) if name[:1].isdigit()}
    if number_in(name) is not None:
        words |= {word.replace(".", ",") for word in words}
    return {word + end for word in words if word.isascii() for end in ("", ".")}


@cache
def folding_to_ascii() -> list[tuple[int, int]]:
    """Ranges that hold every other character that folds to ASCII or to nothing, as ligatures and tabs do."""
    ranges: list[tuple[int, int]] = []
    for point in (ord(c) for c, parts in _foldings().items() if parts.isascii()):
        is_close = bool(ranges) and point - ranges[-1][1] <= _GAP
        ranges.append((ranges.pop()[0] if is_close else point, point))
    return ranges


def possible_letters(name: str) -> str:
    """The letters and non-ASCII characters that a spelling could have, apart from `folding_to_ascii`."""
    own = set(_folded(name))
    found = {c for c, parts in _foldings().items() if own.issuperset(parts) and not parts.isascii()}
    ascii_letters = {case for c in own if c.isascii() and c.isalpha() for case in (c, c.upper())}
    return "".join(sorted(found | ascii_letters | {c for c in own if not c.isascii()}))


def _folded(text: str) -> str:
    """Spellings that `predict` takes for one word fold alike here, and some others do too."""
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


@cache
def _foldings() -> dict[str, str]:
    """The characters that folding changes, apart from those of printable ASCII."""
    assigned = (c for c in map(chr, range(_LAST_FOLDED + 1)) if unicodedata.category(c) != "Cn")
    return {c: parts for c in assigned if not " " <= c <= "~" and (parts := _folded(c)) != c}
