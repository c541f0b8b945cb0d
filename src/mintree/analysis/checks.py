"""What a reader must know before any figure: results that cannot all be true, and unequal conditions."""

import math
from collections.abc import Iterator

import pandas as pd

from mintree.analysis.outcomes import goal_of, labels_of, on_common_instances
from mintree.analysis.published import GOAL, witty_results
from mintree.records.record import FAILED, PROVEN

_TOLERANCE = 1e-12  # the regularised objective is a rounded fraction
_STARVED = 0.8  # of CPU time to wall time, below which runs have waited for a core
_ENOUGH_SECONDS = 5  # of wall time, for that ratio to be more than the cost of starting processes
_ENDINGS = {"memory": "ran out of memory", "crash": "crashed", "error": "failed"}


def disagreements(runs: pd.DataFrame) -> list[str]:
    """One sentence for each rejected certificate, and for each problem on which claims conflict."""
    claims = pd.concat([runs, _published_claims(runs)], ignore_index=True)
    rejected = runs[runs["certificate"] == "rejected"].drop_duplicates("run")
    return [
        *_bounds_above_trees(claims),
        *_ties_above_trees(runs[runs["breaks_ties_by_size"]]),
        *(
            f"{run.instance} ({run.goal}): the checker rejected the certificate of {run.label}"
            for run in rejected.itertuples()
        ),
    ]


def _published_claims(runs: pd.DataFrame) -> pd.DataFrame:
    sizes = witty_results(runs)["size"].dropna()
    known = runs[runs["instance"].isin(sizes.index) & (runs["goal"] == GOAL)]
    claims = known.drop_duplicates("instance")
    size = claims["instance"].map(sizes)
    return claims.assign(label="Witty (published)", status="optimal", objective=size, lower_bound=size)


def _conflicts(claims: pd.DataFrame, problem: list[str], bound: str, value: str) -> Iterator[tuple]:
    """For each problem whose highest `bound` is above its least `value`, the two claims."""
    problems = claims.groupby(problem)
    broken = problems[bound].transform("max") > problems[value].transform("min") + _TOLERANCE
    for _, group in claims[broken].groupby(problem, sort=False):
        yield group.loc[group[bound].idxmax()], group.loc[group[value].idxmin()]


def _bounds_above_trees(claims: pd.DataFrame) -> Iterator[str]:
    for high, low in _conflicts(claims, ["goal", "sha256"], "lower_bound", "objective"):
        claim = f"the {'optimum' if high.status == 'optimal' else 'lower bound'} {high.lower_bound:.10g}"
        yield (
            f"{high.instance} ({high.goal}): {high.label} claims "
            f"{'that there is no tree' if high.lower_bound == math.inf else claim}, "
            f"but {low.label} has a tree with {low.objective:.10g}"
        )


def _ties_above_trees(runs: pd.DataFrame) -> Iterator[str]:
    """Such an optimum also claims the fewest cuts among the trees of its value."""
    claims = runs.assign(fewest=runs["size"].where(runs["status"] == "optimal")).reset_index(drop=True)
    for high, low in _conflicts(claims, ["goal", "sha256", "objective"], "fewest", "size"):
        yield (
            f"{high.instance} ({high.goal}): {high.label} claims that {high.quantity} {high.objective:g} "
            f"needs {high['size']:g} cuts, but {low.label} has such a tree with {low['size']:g}"
        )


def caveats(runs: pd.DataFrame) -> list[str]:
    """The ways in which the runs of one goal are not an even race."""
    goal_of(runs)
    checks = (_failures, _unequal_conditions, _unequal_instances, _renamed, _repeated, _starved)
    return [caveat for check in checks for caveat in check(runs)]


def _failures(runs: pd.DataFrame) -> Iterator[str]:
    for ending, verb in _ENDINGS.items():
        if counts := _counts(runs[(runs["ended"] == ending) & ~runs["solved"]]):
            yield f"Runs that {verb}, and count as unsolved: {counts}."
    if counts := _counts(runs[runs["ended"] == "unsupported"]):
        yield f"Runs whose solver does not support this goal, and is left out of comparisons: {counts}."
    late = runs["status"].isin(PROVEN) & ~runs["solved"] & ~runs["ended"].isin(FAILED)
    if counts := _counts(runs[late]):
        yield f"Proofs that came after the time limit, and count as unsolved: {counts}."
    if counts := _counts(runs[runs["certificate"] == "unchecked"]):
        yield f"Certificates whose check did not finish: {counts}."


def _unequal_conditions(runs: pd.DataFrame) -> Iterator[str]:
    for column, name in (("limits", "limits"), ("machine", "machines")):
        if runs[column].nunique() > 1:
            yield f"Unequal {name}: {_who_has(runs, column)}."
    versions = runs.groupby("label", sort=False)["versions"].nunique()
    if mixed := ", ".join(versions.index[versions > 1]):
        yield f"Unequal software versions among the runs of: {mixed}."


def _unequal_instances(runs: pd.DataFrame) -> Iterator[str]:
    common = on_common_instances(runs)["instance"].nunique()
    if common < runs["instance"].nunique():
        counts = runs.assign(count=runs.groupby("label")["instance"].transform("nunique"))
        yield (
            f"Unequal instance sets: {_who_has(counts, 'count')}. Instances common to all: {common}. "
            "Each comparison uses the instances that all of its solvers ran."
        )


def _renamed(runs: pd.DataFrame) -> Iterator[str]:
    for column, what in (("label", "Labels"), ("instance", "Instance names")):
        if names := ", ".join(runs.loc[runs[column] != runs[f"given_{column}"], f"given_{column}"].unique()):
            yield f"{what} that stood for several things, and were split: {names}."


def _repeated(runs: pd.DataFrame) -> Iterator[str]:
    copies = runs[runs.groupby("run")["label"].transform("nunique") > 1]
    for labels, count in copies.groupby("run")["label"].agg(" = ".join).value_counts().sort_index().items():
        yield f"Runs that appear under several labels, and are not independent: {labels} ({count})."
    if (most := runs.groupby(["label", "instance"]).size().max()) > 1:
        yield (
            f"Runs were repeated up to {most} times. An instance counts once, at the median time, "
            "and is solved if more than half of its runs solved it."
        )


def _starved(runs: pd.DataFrame) -> Iterator[str]:
    wall = runs.groupby("label", sort=False)["wall_seconds"].sum()
    ratios = cpu_to_wall(runs)[wall >= _ENOUGH_SECONDS]
    if not (low := ratios[ratios < _STARVED]).empty:
        yield (
            f"The machine was loaded, so times are too high: CPU time is as little as {low.min():.0%} of "
            f"wall time ({low.idxmin()}), and under {_STARVED:.0%} for {len(low)} of {len(wall)} solvers."
        )


def cpu_to_wall(runs: pd.DataFrame) -> pd.Series:
    """By label, total CPU time over total wall time."""
    timed = runs.dropna(subset=["cpu_seconds", "wall_seconds"])
    totals = timed.groupby("label")[["cpu_seconds", "wall_seconds"]].sum().reindex(labels_of(runs))
    return totals["cpu_seconds"] / totals["wall_seconds"]


def _counts(runs: pd.DataFrame) -> str:
    return ", ".join(
        f"{count} of {label}" for label, count in runs.groupby("label", sort=False).size().items()
    )


def _who_has(runs: pd.DataFrame, column: str) -> str:
    groups = runs.groupby(column, sort=False)
    return "; ".join(f"{value} for {', '.join(labels_of(group))}" for value, group in groups)
