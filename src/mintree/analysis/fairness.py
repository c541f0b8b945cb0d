"""Writes the notes on what makes a comparison unfair: load, failures, and unequal limits or instances."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from mintree.analysis.runs.goals import goal_of
from mintree.analysis.runs.outcomes import labels_of, measured_here, on_common_instances
from mintree.records.record import FAILED, LONG_WAIT, PROVEN

_STARVED_SHARE = 0.1  # the share of a label's runs that must be starved for a note
_LOW_CPU = 0.8  # of CPU time to wall time, for records that do not say how long they waited
_ENOUGH_SECONDS = 5  # of wall time, for that ratio to be more than the cost of starting processes


def caveats(runs: pd.DataFrame) -> list[str]:
    """List the ways in which the runs are not a fair comparison.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    list of str
        One sentence for each, such as on a loaded machine, failed runs or unequal limits.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> unequal = runs.query("label == 'cores' or dataset == 'anneal'")
    >>> analysis.caveats(unequal)[-1].partition(". ")[0]
    'Unequal instance sets: 23 for cores; 1 for streed, dl85'
    """
    goal_of(runs)
    checks = (starvation, origins, _failures, _unequal_setups, _unequal_instances, _split_names, _repeats)
    return [caveat for check in checks for caveat in check(runs)]


def starvation(runs: pd.DataFrame) -> Iterator[str]:
    """Notes on runs that had to wait for a core."""
    starved = runs["starved"][runs["waited_seconds"].notna()]
    if (shares := starved.groupby(runs["label"]).mean()).max() >= _STARVED_SHARE:
        yield (
            f"The machine was loaded, so times are too high: {starved.sum()} of {len(starved)} runs were "
            f"starved, that is, waited for a core over {LONG_WAIT:.0%} of their time. The worst hit "
            f"is {shares.idxmax()}, with {shares.max():.0%} of its runs."
        )
    older = runs[runs["waited_seconds"].isna()]
    wall = older.groupby("label", sort=False)["wall_seconds"].sum()
    ratios = cpu_to_wall(older)[wall >= _ENOUGH_SECONDS]
    if not (low := ratios[ratios < _LOW_CPU]).empty:
        yield (
            f"The machine was loaded, so times are too high: CPU time is as little as {low.min():.0%} of "
            f"wall time ({low.idxmin()}), and under {_LOW_CPU:.0%} for {len(low)} of {len(wall)} solvers."
        )


def origins(runs: pd.DataFrame) -> Iterator[str]:
    """Notes on imported results, and on our variants of published methods."""
    if sources := _labels_by(runs[runs["measured_elsewhere"] != ""], "measured_elsewhere"):
        yield f"Imported results, whose times are another machine's and whose trees are unchecked: {sources}."
    if changes := _labels_by(runs[runs["our_variant"] != ""], "our_variant", "{labels} ran {value}"):
        yield f"Variants of mintree's own, and not the published methods: {changes}."


def _failures(runs: pd.DataFrame) -> Iterator[str]:
    ended, unsolved, unsupported = runs["ended"], ~runs["solved"], runs["ended"] == "unsupported"
    treeless = runs["objective"].isna() & (runs["status"] != "infeasible") & runs["measured_elsewhere"].eq("")
    late = runs["status"].isin(PROVEN) & unsolved
    kinds = {
        "Runs that ran out of memory, and count as unsolved": (ended == "memory") & unsolved,
        "Runs that crashed, and count as unsolved": ended == "crash",
        "Runs that failed, and count as unsolved": ended == "error",
        "Runs that returned no tree, and score nothing": treeless & ended.isin(["finished", "timeout"]),
        "Runs whose solver does not support this goal, and is left out of comparisons": unsupported,
        "Proofs that came after the time limit, and count as unsolved": late & ~ended.isin(FAILED),
        "Certificates whose check did not finish": runs["certificate"] == "unchecked",
    }
    for kind, applies in kinds.items():
        if counts := Counter(runs["label"][applies]):
            yield f"{kind}: {', '.join(f'{count} of {label}' for label, count in counts.items())}."


def _unequal_setups(runs: pd.DataFrame) -> Iterator[str]:
    if runs["limits"].nunique() > 1:
        yield f"Unequal limits: {_labels_by(runs, 'limits')}."
    if (runs := measured_here(runs))["machine"].nunique() > 1:
        yield f"Unequal machines: {_labels_by(runs, 'machine')}."
    versions = runs.groupby("label", sort=False)["versions"].nunique()
    if mixed := ", ".join(versions.index[versions > 1]):
        yield f"Unequal software versions among the runs of: {mixed}."


def _unequal_instances(runs: pd.DataFrame) -> Iterator[str]:
    common = on_common_instances(runs)["instance"].nunique()
    if common < runs["instance"].nunique():
        counts = runs.assign(count=runs.groupby("label")["instance"].transform("nunique"))
        yield (
            f"Unequal instance sets: {_labels_by(counts, 'count')}. Instances common to all: {common}. "
            "Each comparison uses the instances that all of its solvers ran."
        )


def _split_names(runs: pd.DataFrame) -> Iterator[str]:
    split = {
        "Labels": runs["given_label"][runs.groupby("given_label")["series"].transform("nunique") > 1],
        "Instance names": runs["given_instance"][runs["instance"] != runs["given_instance"]],
    }
    for what, names in split.items():
        if not names.empty:
            yield f"{what} that stood for several things, and were split: {', '.join(names.unique())}."


def _repeats(runs: pd.DataFrame) -> Iterator[str]:
    copies = runs[runs.groupby("run")["label"].transform("nunique") > 1]
    for labels, count in copies.groupby("run")["label"].agg(" = ".join).value_counts().sort_index().items():
        yield f"Runs that appear under several labels, and are not independent: {labels} ({count})."
    if (most := runs.groupby(["label", "instance"]).size().max()) > 1:
        yield (
            f"Runs were repeated up to {most} times. An instance counts once, at the median time, "
            "and is solved if more than half of its runs solved it."
        )


def cpu_to_wall(runs: pd.DataFrame) -> pd.Series:
    """By label, total CPU time over total wall time."""
    timed = runs.dropna(subset=["cpu_seconds", "wall_seconds"])
    totals = timed.groupby("label")[["cpu_seconds", "wall_seconds"]].sum().reindex(labels_of(runs))
    return totals["cpu_seconds"] / totals["wall_seconds"]


def _labels_by(runs: pd.DataFrame, column: str, phrase: str = "{value} for {labels}") -> str:
    groups = runs.groupby(column, sort=False)
    return "; ".join(
        phrase.format(value=value, labels=", ".join(labels_of(group))) for value, group in groups
    )
