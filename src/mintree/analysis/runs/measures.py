"""What solvers are compared by, across goals."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from mintree.analysis.runs.outcomes import NothingToShow, labels_of, measured_here, run_times, supported
from mintree.errors import InputError

PROBLEM = ["dataset", "sample", "goal", "instance"]


class Measure(NamedTuple):
    of_runs: Callable[[pd.DataFrame], pd.Series]  # infinitely bad where a run has no answer
    average: str  # over repetitions, folds and samples
    sign: int  # 1 if less is better


def _accuracies(runs: pd.DataFrame) -> pd.Series:
    """An imported result has no tree to score."""
    return measured_here(runs[runs["fold"].notna()])["accuracy"].fillna(-float("inf"))


MEASURES = {
    "time": Measure(run_times, "median", 1),
    "objective": Measure(lambda runs: runs["objective"].fillna(float("inf")), "mean", 1),
    "accuracy": Measure(_accuracies, "mean", -1),
}


def by_problem(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The measure with a row for each instance and goal, and a column for each label. NaN if not run."""
    if measure not in MEASURES:
        raise InputError(f"the measure is one of {', '.join(MEASURES)}, not {measure!r}")
    runs = supported(runs)
    if (values := MEASURES[measure].of_runs(runs)).empty:
        raise NothingToShow(f"no run has measured the {measure}")
    runs = runs.loc[values.index]
    groups = values.groupby([runs[name] for name in (*PROBLEM, "label")])
    return groups.agg(MEASURES[measure].average).unstack()[labels_of(runs)]
