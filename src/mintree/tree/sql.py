"""A tree as one CASE expression in standard SQL."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mintree.data.dataset import EDGE, Feature, Label
from mintree.errors import InputError
from mintree.tree.conditions import BELOW_EDGE, moment_text
from mintree.tree.tree import Cut, Leaf, Tree

_MOST_NESTED = 14  # SQLite's parser, before version 3.46, overflows soon after
_DAY = 86_400
_TRUTHS = {"true": "1", "false": "0"}


def to_sql(tree: Tree) -> str:
    """One side of a cut goes on in the same CASE, so even a tree of great depth nests few of them."""
    columns, nesting = _columns(tree), _nesting(tree)
    if nesting[0] > _MOST_NESTED:
        warnings.warn(f"this SQL nests CASE {nesting[0]} deep, which SQLite may refuse", stacklevel=3)
    if isinstance(root := tree.nodes[0], Leaf):
        return _literal(tree.classes[root.label])
    lines = [
        "CASE",
        *(f"  WHEN {test} THEN NULL" for column in columns.values() for test in column.refusals()),
    ]
    waiting = [(0, "  ")]
    while waiting:
        position, indent = waiting.pop()
        node = tree.nodes[position]
        if isinstance(node, Leaf):
            lines += [f"{indent}ELSE {_literal(tree.classes[node.label])}", f"{indent[2:]}END"]
            continue
        feature = tree.features[node.feature]
        sides = [(node.left, True), (node.right, False)]
        if feature.kind == "category":
            sides.reverse()  # to name a category rather than deny it
        (inner, is_left), (rest, _) = sorted(sides, key=lambda side: nesting[side[0]])
        when = f"{indent}WHEN {columns[feature.column].test(feature, node.threshold, is_left)} THEN"
        waiting.append((rest, indent))
        if isinstance(leaf := tree.nodes[inner], Leaf):
            lines.append(f"{when} {_literal(tree.classes[leaf.label])}")
        else:
            lines.append(f"{when} CASE")
            waiting.append((inner, indent + "  "))
    return "\n".join(lines)


def vote_to_sql(trees: Sequence[Tree]) -> str:
    """Each tree gives 0 or 1, and their sum names the class. A tree's NULL makes the sum NULL too."""
    classes = trees[0].classes
    votes = (to_sql(replace(tree, classes=(0, 1))) for tree in trees)
    winners = (classes[-1 if 2 * count > len(trees) else 0] for count in range(len(trees) + 1))
    outcomes = [f"  WHEN {count} THEN {_literal(winner)}" for count, winner in enumerate(winners)]
    return "\n".join(["CASE (", "\n+\n".join(votes), ")", *outcomes, "END"])


def _nesting(tree: Tree) -> list[int]:
    """The CASEs within one another that each node needs: its Strahler number, at most log2 of its leaves."""
    nesting = [0] * len(tree.nodes)
    for position, node in reversed(list(enumerate(tree.nodes))):
        if isinstance(node, Cut):
            inner, rest = sorted((nesting[node.left], nesting[node.right]))
            nesting[position] = max(inner + 1, rest)
    return nesting


class _Column:
    """The tests on one of the user's columns."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.name = _quoted(features[0].column, '"')
        self.levels = features[0].levels
        self.is_text = features[0].kind in ("category", "ordered")
        self.takes_missing = any(feature.missing or feature.category == "" for feature in features)
        names = self.levels or [feature.category for feature in features if feature.category]
        # A database may hold a code as 3 or 3.0, and a truth as true or 1.
        self.is_coded = all(re.fullmatch(r"-?[0-9.]+|true|false", name.lower()) for name in names)
        self.is_coded &= max(Counter(map(_code, names)).values(), default=0) == 1

    @property
    def missing(self) -> str:
        if self.is_text:
            return f"COALESCE(CAST({self.name} AS VARCHAR), '') = ''"
        return f"{self.name} IS NULL"

    def refusals(self) -> list[str]:
        """The values for which `predict` would stop."""
        unknown = [f"NOT ({self.missing} OR {self._among(self.levels)})"] if self.levels else []
        return unknown + [self.missing] * (not self.takes_missing)

    def test(self, feature: Feature, threshold: float, is_left: bool) -> str:
        """True for the rows that go to this side. For the others it may be NULL, which CASE passes over."""
        if feature.category == "" or (feature.missing and threshold in (-EDGE, BELOW_EDGE)):
            is_for_missing = is_left == (feature.missing == "left")
            return self.missing if is_for_missing else f"NOT ({self.missing})"
        if feature.category is not None:
            test = self._among([feature.category])
            if not is_left:
                return test
            return f"NOT ({test}) OR {self.name} IS NULL" if self.takes_missing else f"NOT ({test})"
        if self.levels:
            cut = int(threshold) + 1
            test = self._among(self.levels[:cut] if is_left else self.levels[cut:])
        else:
            test = f"{self.name} {'<=' if is_left else '>'} {_bound(feature, threshold)}"
        return f"{test} OR {self.missing}" if feature.missing == ("left" if is_left else "right") else test

    def _among(self, names: Sequence[str]) -> str:
        cell = self.name
        if self.is_coded:
            cell = f"LOWER(CAST({cell} AS VARCHAR))"
            names = [spelling for name in names for spelling in _spellings(name)]
        listed = ", ".join(map(_literal, names))
        return f"{cell} = {listed}" if len(names) == 1 else f"{cell} IN ({listed})"


def _columns(tree: Tree) -> dict[str, _Column]:
    features = defaultdict(list)
    for feature in tree.features:
        features[feature.column].append(feature)
    used = {tree.features[place].column for place in tree.used_features}
    return {column: _Column(own) for column, own in features.items() if column in used}


def _code(name: str) -> str:
    return _TRUTHS.get(name.lower(), name.removesuffix(".0"))


def _spellings(name: str) -> list[str]:
    code = _code(name)
    truths = [truth for truth, digit in _TRUTHS.items() if digit == code]
    return [code, *[f"{code}.0"] * ("." not in code), *truths]


def _bound(feature: Feature, threshold: float) -> str:
    """Times have every digit, so that as text they sort after each shorter spelling of the same moment."""
    if feature.kind == "number":
        return repr(threshold)
    if feature.kind == "time" and not 0 <= threshold < _DAY:
        raise InputError(
            f"column {feature.column!r} holds durations beyond a day or below zero, which databases have no "
            "common way to write; make the tree from a column of seconds"
        )
    text = moment_text(threshold, feature.origin)
    return _literal(text if feature.kind == "date" else text.partition(" ")[2])


def _literal(value: Label) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    return str(value).upper() if isinstance(value, bool) else repr(value)


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}")
    return mark + text.replace(mark, 2 * mark) + mark
