"""Selects the runs that can be compared, and tabulates their times by instance and solver."""

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import goal_of
from mintree.analysis.runs.names import in_natural_order
from mintree.errors import InputError

MIN_SECONDS = 1e-4  # seconds; ratios of shorter times would measure noise


class NothingToShow(InputError):
    """These runs do not call for the figure or table. A report leaves it out."""


def is_above(high: pd.Series, low: pd.Series) -> pd.Series:
    """Whether `high` exceeds `low` by more than adding up weights in another order could explain."""
    return (high > low) & ~np.isclose(high, low, rtol=1e-9, atol=1e-12)


def supported(runs: pd.DataFrame) -> pd.DataFrame:
    """Leaves out the runs whose solver does not support the goal, which are no failures."""
    return runs[runs["ended"] != "unsupported"]


def measured_here(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["measured_elsewhere"] == ""]


def labels_of(runs: pd.DataFrame) -> list[str]:
    """The labels, in the order of tables."""
    return list(runs["label"].unique())


def with_labels(runs: pd.DataFrame, *labels: str) -> pd.DataFrame:
    """The runs of these labels."""
    if unknown := set(labels) - set(known := labels_of(runs)):
        raise InputError(f"no run has the label {min(unknown)!r}; there are {', '.join(known)}")
    return runs[runs["label"].isin(labels)]


def run_times(runs: pd.DataFrame) -> pd.Series:
    """The seconds of each run: infinite if unsolved, NaN if unsupported."""
    times = runs["seconds"].clip(lower=MIN_SECONDS).where(runs["solved"], np.inf)
    return times.mask(runs["ended"] == "unsupported")


def finite_limits(runs: pd.DataFrame) -> pd.Series:
    """Each run's time limit. Without one, the longest run stands in."""
    return runs["time_limit"].replace(np.inf, max(MIN_SECONDS, runs["seconds"].max()))


def solving_times(runs: pd.DataFrame) -> pd.DataFrame:
    """Seconds by instance and label: infinite if unsolved, NaN if not run or unsupported.

    Of repetitions the median counts, so an instance is solved if more than half of them solved it.
    """
    return medians(runs, run_times(runs))


def medians(runs: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """The median of `values` over repetitions, by instance and label."""
    goal_of(runs)
    table = values.groupby([runs["instance"], runs["label"]]).median().unstack()
    return table.reindex(index=in_natural_order(table.index), columns=labels_of(runs))


def per_label(runs: pd.DataFrame, column: str) -> pd.Series:
    return runs.groupby("label", sort=False)[column].first()


def per_instance(runs: pd.DataFrame, column: str) -> pd.Series:
    return runs.groupby("instance")[column].first()


def on_common_instances(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs on the instances that every label ran."""
    return runs[runs.groupby("instance")["label"].transform("nunique") == runs["label"].nunique()]


def larger_instance_sets(runs: pd.DataFrame) -> list[pd.DataFrame]:
    """For each set of instances that several labels ran, but not all: their runs on it, largest first."""
    sets = {label: frozenset(group) for label, group in runs.groupby("label", sort=False)["instance"]}
    subsets = []
    for instances in sorted(dict.fromkeys(sets.values()), key=len, reverse=True):
        labels = [label for label, own in sets.items() if own >= instances]
        if 1 < len(labels) < len(sets):
            subsets.append(runs[runs["label"].isin(labels) & runs["instance"].isin(instances)])
    return subsets
