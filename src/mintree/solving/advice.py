"""Words the warnings of every front end: why a search has no proof, and when a tree fits noise."""

import shlex
import warnings
from collections.abc import Iterable
from typing import NamedTuple, Self

from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.result import Ending, Result
from mintree.tree.tree import Leaf
from mintree.wording import Keyword, Message, Part

# A clean table needs only a few tiny leaves, for the rows on the borders of its classes.
_TINY_LEAF_ROWS = 5
_SUSPECT_SHARE = 1 / 4  # of the leaves
_SUSPECT_LEAVES = 20
_SUSPECT_LEAVES_WITH_WIDE_GAP = 10  # a hard proof is itself a sign of noise


class Stop(NamedTuple):
    """Why a search ended without a proof. The fields are those of its Result."""

    ended: Ending
    message: str = ""
    narrowed: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(result.ended, result.message, result.narrowed)


def explain(stops: Iterable[Stop], limits: Limits) -> Message:
    """One sentence for each distinct cause among the stops, with the setting that removes it."""
    sentences: dict[str, Part] = {}
    for stop in stops:
        if stop.narrowed:
            drops = " ".join(f"--drop {shlex.quote(column)}" for column in stop.narrowed)
            advice = Message(f"Go on with {drops}.", in_python="Leave it out of X.")
            sentences["narrowed"] = Message(f"No proof: {stop.message}. ", advice)
        if stop.ended == "timeout":
            cause = f"The time limit of {limits.seconds:g} s ran out"
            sentences["timeout"] = Message(cause, "; raise ", Keyword("time_limit"), ".")
        elif stop.ended == "memory":
            detail = f" ({stop.message})" if stop.message and not stop.narrowed else ""
            cause = f"The memory limit of {limits.memory_mb:g} MB stopped the search{detail}"
            sentences["memory"] = Message(cause, "; raise ", Keyword("memory_limit"), ".")
        elif stop.ended == "interrupted":
            sentences["interrupted"] = "Stopped by Ctrl-C or SIGTERM."
        elif not stop.narrowed:
            sentences["finished"] = stop.message or "This solver stops without a proof."
    spaced = [part for sentence in sentences.values() for part in (" ", sentence)]
    return Message(*spaced[1:])


def sign_of_noise(result: Result, goal: Goal) -> str:
    """Say why a perfect tree seems to fit noise, or return an empty string."""
    if not goal.is_perfect or goal.certify or result.model is None:
        return ""
    nodes = [node for tree in result.trees if tree.size for node in tree.nodes]
    rows = [sum(node.counts) for node in nodes if isinstance(node, Leaf)]
    tiny = sum(count <= _TINY_LEAF_ROWS for count in rows)
    has_wide_gap = 2 * (result.lower_bound or 0) <= (result.objective or 0)
    suspect = _SUSPECT_LEAVES_WITH_WIDE_GAP if has_wide_gap else _SUSPECT_LEAVES
    if tiny < max(suspect, _SUSPECT_SHARE * len(rows)):
        return ""
    return (
        f"this {goal.model_noun} probably fits noise: {tiny:,} of its {len(rows):,} leaves hold "
        f"{_TINY_LEAF_ROWS} rows or fewer, so a smaller tree may well do better on new rows"
    )


def warn_of_noise(result: Result, goal: Goal) -> None:
    if sign := sign_of_noise(result, goal):
        warnings.warn(f"{sign}; MinTreeClassifierCV chooses a size by cross-validation", stacklevel=3)
