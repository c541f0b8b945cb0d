"""Finds which figures of Staus's thesis can be drawn from the runs, and writes their captions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import goal_of
from mintree.analysis.runs.outcomes import on_common_instances, per_label, solving_times, with_labels
from mintree.analysis.runs.witty import THESIS_GOAL
from mintree.analysis.tables.speed import pairwise

# For each of the thesis's versions, the labels and solver specs that can stand for it, the closest first.
_FINAL = ("witness", "final", "ascending", "witness:preset=final", "witness:strategy=ascending")
_ACCEPTED_LABELS: dict[str, tuple[str, ...]] = {
    **{name: (name, f"witness:preset={name}") for name in ("basic", "imp1", "imp2", "imp3", "imp4")},
    **{name: (name, f"witness:strategy={name}") for name in ("descending", "binary")},
    **{name: (name, *_FINAL) for name in ("final", "ascending", "witness")},
    **{name: (f"{name}-published", name) for name in ("narodytska", "janota")},
}
_FIGURES = (
    (2, "dirty example priority", ("basic", "imp1")),
    (3, "data reduction", ("imp1", "imp2")),
    (5, "lower bounds", ("imp2", "imp3")),
    (6, "subset constraints", ("imp3", "imp4")),
    (7, "subset caching", ("imp4", "final")),
    (8, "the three strategies", ("ascending", "descending", "binary")),
    (9, "the witness search and the SAT encodings", ("witness", "narodytska", "janota")),
)


def thesis_figures(runs: pd.DataFrame) -> Iterator[tuple[int, str, list[str]]]:
    """Number, topic and labels of each figure whose first solver and another ran on common instances."""
    for number, topic, versions in _FIGURES if goal_of(runs) == THESIS_GOAL else ():
        first, *others = (_labels_for(runs, version) for version in versions)
        labels = list(dict.fromkeys(label for found in (first, *others) for label in found))
        if first and len(labels) > len(first) and not on_common_instances(with_labels(runs, *labels)).empty:
            yield number, topic, labels


def _labels_for(runs: pd.DataFrame, version: str) -> list[str]:
    for column in ("given_label", "solver"):
        names = per_label(runs, column)
        for accepted in _ACCEPTED_LABELS[version]:
            if labels := list(names.index[names == accepted]):
                return labels
    return []


def describe(runs: pd.DataFrame, labels: list[str]) -> str:
    """A caption with the numbers that the thesis gives in its text for such a comparison."""
    common = on_common_instances(with_labels(runs, *labels))
    return _describe_step(common, *labels) if len(labels) == 2 else _describe_race(common, labels[0])


def _describe_step(runs: pd.DataFrame, before: str, after: str) -> str:
    pair = pairwise(runs, [(before, after)]).iloc[0]
    text = (
        f"Of {pair.instances} instances both solve {pair.both}, only {before} {pair.only_A}, and only "
        f"{after} {pair.only_B}. Of those that both solve, {after} takes over a second longer on "
        f"{pair.A_1s_faster}."
    )
    if np.isnan(pair["mean_nodes_%"]):
        return text
    return (
        f"{text} Its search nodes change by {pair['mean_nodes_%']:+z.0f}% on average, and by "
        f"{pair['total_nodes_%']:+z.0f}% in total."
    )


def _describe_race(runs: pd.DataFrame, first: str) -> str:
    times = solving_times(runs)
    solved = np.isfinite(times)
    by_all = times[solved.all(axis=1)]
    lag = by_all[first] - by_all.min(axis=1)
    return (
        f"Of {len(times)} instances {first} solves {solved[first].sum()}, and misses "
        f"{(solved.any(axis=1) & ~solved[first]).sum()} that another solves. Of the {len(by_all)} that all "
        f"solve, it is not the fastest on {(lag > 0).sum()}, and over 10 s behind on {(lag > 10).sum()}."
    )
