"""What the branches of a tree ask of the user's columns, and how that is put in words."""

import json
import math
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from mintree.data.dataset import EDGE, Feature, Label
from mintree.tree.nodes import Cut, FlatTree
from mintree.wording import listing

BELOW_EDGE = math.nextafter(EDGE, 0)  # a cut here, or at -EDGE, separates missing values from all others
_EPOCH = datetime(1970, 1, 1)
# Words and signs of the exports themselves. A name with one of them is quoted.
_RESERVED = re.compile(r'(^| )(and|or|not|is|if|then|missing|always)( |$)|[<>={}",:]|^[ (]| $|^$')


def quote(name: Label) -> str:
    """The name itself, or a JSON string where it could be taken for anything but a name."""
    text = str(name)
    if not text.isprintable():
        return "".join(
            c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(text, ensure_ascii=False)
        )
    return json.dumps(text, ensure_ascii=False) if _RESERVED.search(text) else text


def moment_text(seconds: float, origin: int | None = None) -> str:
    """A date and time with microseconds, or with the finer digits that an origin allows."""
    if origin is None:
        return (_EPOCH + timedelta(seconds=seconds)).isoformat(" ", "microseconds")
    fraction = f"{Decimal(repr(seconds)) - math.floor(seconds):f}".partition(".")[2]
    return f"{_EPOCH + timedelta(seconds=origin + math.floor(seconds))}.{fraction:0<6}"


def threshold_text(threshold: float, feature: Feature) -> str:
    """Every digit is shown, so that the words classify as the tree does."""
    if feature.kind == "date":
        return moment_text(threshold, feature.origin).removesuffix(".000000").removesuffix(" 00:00:00")
    if feature.kind == "time":
        minutes, seconds = divmod(Decimal(repr(abs(threshold))), 60)
        rest = f":{'0' if seconds < 10 else ''}{seconds.normalize():f}" if seconds else ""
        return f"{'-' if threshold < 0 else ''}{int(minutes) // 60}:{int(minutes) % 60:02}{rest}"
    if feature.kind == "ordered":
        return quote(feature.levels[int(threshold)])
    return repr(threshold).removesuffix(".0")


@dataclass(frozen=True)
class Range:
    """Values above `low` and up to `high`. `missing` is None for a column that was always filled."""

    feature: Feature
    low: float = -math.inf
    high: float = math.inf
    missing: bool | None = None

    @property
    def column(self) -> str:
        return self.feature.column

    def __and__(self, other: "Condition") -> "Range":
        assert isinstance(other, Range)
        missing = self.missing and other.missing
        return replace(self, low=max(self.low, other.low), high=min(self.high, other.high), missing=missing)

    def __str__(self) -> str:
        name = quote(self.column)
        has_low, has_high = self.low > -EDGE, self.high < BELOW_EDGE
        if self.missing and max(self.low, -EDGE) >= min(self.high, BELOW_EDGE):
            return f"{name} is missing"
        if self.missing is False and not has_low and not has_high:
            return f"{name} is not missing"
        if has_low and has_high:
            text = f"{self._text(self.low)} < {name} <= {self._text(self.high)}"
        elif has_low or self.high == math.inf:
            text = f"{name} > {self._text(self.low)}"
        else:
            text = f"{name} <= {self._text(self.high)}"
        return f"({text} or missing)" if self.missing else text

    def _text(self, threshold: float) -> str:
        return threshold_text(threshold, self.feature)


@dataclass(frozen=True)
class Choice:
    """A category `among` these; or without them, any but those in `others`."""

    column: str
    among: tuple[str, ...] | None = None
    others: tuple[str, ...] = ()

    def __and__(self, other: "Condition") -> "Choice":
        assert isinstance(other, Choice)
        others = dict.fromkeys(self.others + other.others)
        if not (lists := [one.among for one in (self, other) if one.among is not None]):
            return Choice(self.column, others=tuple(others))
        return Choice(self.column, tuple(sorted(set(lists[0]).intersection(lists[-1]).difference(others))))

    def __str__(self) -> str:
        return self.worded()

    def worded(self, most: int | None = None) -> str:
        """With at most this many categories named."""
        chosen = self.others if self.among is None else self.among
        words = [quote(category) if category else "missing" for category in chosen]
        test = words[0] if len(words) == 1 else f"in {{{listing(words, most or len(words))}}}"
        return f"{quote(self.column)} is {'not ' if self.among is None else ''}{test}"


Condition = Range | Choice


def categories_of(tree: FlatTree, cut: Cut) -> tuple[str, ...]:
    """Those that a cut on categories sends right. A missing value is the empty one."""
    return tuple(tree.features[place].category or "" for place in cut.features)


def branches(feature: Feature, threshold: float, group: tuple[str, ...] = ()) -> tuple[Condition, Condition]:
    """What holds to the left of a cut, and what to its right."""
    if feature.category is not None:
        named = group or (feature.category,)
        return Choice(feature.column, others=named), Choice(feature.column, named)
    left, right = (feature.missing and feature.missing == side for side in ("left", "right"))
    whole = Range(feature)
    return replace(whole, high=threshold, missing=left), replace(whole, low=threshold, missing=right)
