"""Defines the measures that compare solvers across goals: time, objective, size, accuracy and loss."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mintree.analysis.runs.outcomes import NothingToShow, labels_of, run_times, supported
from mintree.errors import InputError

PROBLEM = ["dataset", "sample", "goal", "instance"]


class Measure(NamedTuple):
    title: str
    average: str = "mean"  # over repetitions, folds and samples
    sign: int = 1  # 1 if less is better, -1 if more is
    is_share: bool = False  # from 0 to 1, and shown in percent
    decimals: int | None = None  # in tables; None if that depends on the values


# Each but the time is a column of `load_runs`.
MEASURES = {
    "time": Measure("Time to a proof", average="median"),
    "objective": Measure("Objective of the best tree"),
    "size": Measure("Size"),
    # With two decimals, one more error shows on up to 10,000 rows.
    "training_accuracy": Measure("Training accuracy", sign=-1, is_share=True, decimals=2),
    "accuracy": Measure("Held-out accuracy", sign=-1, is_share=True, decimals=1),
    "held_out_loss": Measure("Held-out loss"),
    "skill": Measure("Held-out skill (R²)", sign=-1, decimals=3),
}


def run_values(runs: pd.DataFrame, measure: str) -> pd.Series:
    """The measure of each run to which it applies. It is infinitely bad for a run without an answer."""
    if measure not in MEASURES:
        raise InputError(f"the measure is one of {', '.join(MEASURES)}, not {measure!r}")
    runs = supported(runs)
    if measure == "time":
        return run_times(runs)
    if measure in ("accuracy", "held_out_loss", "skill"):
        runs = runs[runs["fold"].notna()]
    if measure != "objective":
        # Some goals have no such measure, and an imported result may not state it.
        is_stated = runs[measure].notna()
        runs = runs[
            is_stated.groupby(runs["goal"]).transform("any")
            & (is_stated | (runs["measured_elsewhere"] == ""))
        ]
    return runs[measure].fillna(MEASURES[measure].sign * np.inf)


def by_problem(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The measure with a row for each instance and goal, and a column for each label. NaN if not run."""
    if (values := run_values(runs, measure)).empty:
        raise NothingToShow(f"no run has measured the {measure}")
    runs = runs.loc[values.index]
    groups = values.groupby([runs[name] for name in (*PROBLEM, "label")])
    return groups.agg(MEASURES[measure].average).unstack()[labels_of(runs)]
