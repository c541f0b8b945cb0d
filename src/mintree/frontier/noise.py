"""Tells when a perfect tree plainly fits noise."""

import warnings

from mintree.problem.goal import Goal
from mintree.problem.result import Result
from mintree.tree.tree import Leaf

_TINY = 5  # rows in a leaf
_MANY = 10  # such leaves, if the gap is wide; else twice as many


def sign_of_noise(result: Result, goal: Goal) -> str:
    """In words, or empty. A clean table needs a few tiny leaves at most, for the rows on its borders."""
    if not goal.is_perfect or goal.certify or result.model is None:
        return ""
    nodes = [node for tree in result.trees if tree.size for node in tree.nodes]
    rows = [sum(node.counts) for node in nodes if isinstance(node, Leaf)]
    tiny = sum(count <= _TINY for count in rows)
    has_wide_gap = 2 * (result.lower_bound or 0) <= (result.objective or 0)
    if tiny < max(_MANY * (1 if has_wide_gap else 2), len(rows) / 4):
        return ""
    return (
        f"this {goal.sought} probably fits noise: {tiny:,} of its {len(rows):,} leaves hold {_TINY} rows "
        "or fewer, so a smaller tree may well do better on new rows"
    )


def warn_of_noise(result: Result, goal: Goal) -> None:
    if sign := sign_of_noise(result, goal):
        warnings.warn(f"{sign}; MinTreeClassifierCV chooses a size by cross-validation", stacklevel=3)
