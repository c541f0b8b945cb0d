"""Says what a leaf means, for text, rules and pictures: its prediction, its training rows and its colour."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from mintree.tree.conditions import quote
from mintree.tree.nodes import FlatTree, Leaf
from mintree.tree.shares import shares_of
from mintree.tree.tally import nonzero

Colour = tuple[int, int, int]
# All are light enough for black text.
_CLASS_COLOURS: tuple[Colour, ...] = (
    *((251, 180, 174), (179, 205, 227), (204, 235, 197), (222, 203, 228), (254, 217, 166), (255, 255, 179)),
    *((229, 216, 189), (253, 218, 236), (141, 211, 199), (217, 217, 217), (179, 222, 105), (190, 186, 218)),
)
_RATE_COLOUR, _MEAN_COLOUR = (247, 135, 100), (107, 174, 214)


class LeafLabel(NamedTuple):
    outcome: str  # such as "yes", "11% yes" or "13.29"
    rows: str  # such as "9 rows, 2 wrong"; empty for a tree that was read without its counts
    details: list[str]  # such as "11% yes" and "2.5% overall", or "sd 0.4"
    colour: str  # as #rrggbb
    rank: float  # rules are listed by this, from the lowest up


def rows_text(rows: int) -> str:
    return f"{rows} row{'' if rows == 1 else 's'}" if rows else ""


def leaf_labels(tree: FlatTree, is_voter: bool = False) -> dict[int, LeafLabel]:
    """By position. A tree that votes in an ensemble gets no rates, since its leaves predict nothing alone."""
    leaves = {position: node for position, node in enumerate(tree.nodes) if isinstance(node, Leaf)}
    if not tree.classes:
        return _number_labels(leaves)
    counts = [nonzero(leaf.counts) for leaf in leaves.values()]
    is_perfect = all(own.keys() <= {leaf.label} for own, leaf in zip(counts, leaves.values(), strict=True))
    if is_voter or (is_perfect and not tree.is_probability_tree):
        return {position: _class_label(tree, leaf, 1) for position, leaf in leaves.items()}
    table = Counter[int]()
    for own in counts:
        table.update(own)
    return _rate_labels(tree, leaves, table)


def _class_label(tree: FlatTree, leaf: Leaf, strength: float) -> LeafLabel:
    rows = sum(nonzero(leaf.counts).values())
    wrong = rows - nonzero(leaf.counts).get(leaf.label, 0)
    colour = _tint(_CLASS_COLOURS[leaf.label % len(_CLASS_COLOURS)], strength)
    counted = rows_text(rows) + (f", {wrong} wrong" if wrong else "")
    return LeafLabel(quote(tree.classes[leaf.label]), counted, [], colour, leaf.label)


def _rate_labels(tree: FlatTree, leaves: dict[int, Leaf], table: Counter[int]) -> dict[int, LeafLabel]:
    """Of two classes, every leaf gives the rate of the rarer, so that they compare; else that of its own."""
    rarer = int(table[1] <= table[0]) if len(tree.classes) == 2 else None
    labels, rates, total = {}, {}, table.total()
    for position, leaf in leaves.items():
        shown, counts = leaf.label if rarer is None else rarer, nonzero(leaf.counts)
        name, rows = quote(tree.classes[shown]), sum(counts.values())
        name = f"class {name}" if name.lstrip("-")[:1].isdigit() else name  # "96% 2" would read as one number
        share = float(shares_of(leaf, len(tree.classes))[shown])
        rates[position] = counts.get(shown, 0) / rows if rows else share  # whatever the rows' weights
        rate = f"{_percent(rates[position])} {name}"
        details = [rate, f"{_percent(table[shown] / total)} overall"] if rows else []
        label = _class_label(tree, leaf, rates[position])
        if tree.is_probability_tree:
            outcome = f"{_percent(share)} {name}"
            if outcome == rate:
                details = details[1:]
            else:
                outcome += " by weight"
            rank = leaf.label if rarer is None else -share
            label = label._replace(outcome=outcome, rows=rows_text(rows), rank=rank)
        labels[position] = label._replace(details=details)
    if rarer is None:
        return labels
    highest = max(rates.values()) or 1
    return {at: one._replace(colour=_tint(_RATE_COLOUR, rates[at] / highest)) for at, one in labels.items()}


def _number_labels(leaves: dict[int, Leaf]) -> dict[int, LeafLabel]:
    values = [leaf.value or 0.0 for leaf in leaves.values()]
    low, span = min(values), max(values) - min(values)
    labels = {}
    for (position, leaf), value in zip(leaves.items(), values, strict=True):
        rows, step = sum(leaf.counts), min(filter(None, (leaf.spread, span)), default=0)
        # Enough digits to tell the leaves apart, even after a large offset.
        digits = _magnitude(value) - _magnitude(step) + 2 if leaf.spread else 15
        details = [f"sd {_rounded(leaf.spread, 3)}"] if leaf.spread is not None and rows > 1 else []
        colour = _tint(_MEAN_COLOUR, (value - low) / (span or 1))
        labels[position] = LeafLabel(
            _rounded(value, max(digits, 4)), rows_text(rows), details, colour, -value
        )
    return labels


def _magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number))) if number else 0


def _rounded(number: float, digits: int) -> str:
    """At least the whole part is written out, unless it is longer than a float is exact."""
    whole_digits = _magnitude(number) + 1
    return f"{number:.{min(max(digits, whole_digits if whole_digits <= 15 else 0), 17)}g}"


def _percent(share: float) -> str:
    """Two digits of a small share. Only none is 0%, and only all is 100%."""
    if 0 < share < 0.0995:
        return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"
    return f"{share:.{-_magnitude(100 - 100 * share) if 0.995 <= share < 1 else 0}%}"


def _tint(colour: Colour, strength: float) -> str:
    """From nearly white at strength 0 to the colour itself at 1."""
    return "#" + "".join(f"{round(255 - (255 - part) * (0.08 + 0.92 * strength)):02x}" for part in colour)
