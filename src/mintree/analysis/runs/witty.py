"""Matches Witty's published results (Staus, Komusiewicz, Sommer and Sorge, AAAI 2025) to our instances."""

import numpy as np
import pandas as pd

from mintree.benchmarks import thesis
from mintree.problem.goal import Goal

WITTY_LABEL = "Witty, published\n(another machine)"
THESIS_GOAL = str(Goal())
WITTY_TIME_LIMIT = 3600.0  # seconds


def witty_results(runs: pd.DataFrame) -> pd.DataFrame:
    """Witty's `size` (NaN if unsolved) and `seconds` (infinite if so), for the instances that it was given.

    A name is not enough: the goal, the rows, the cuts and the number of classes must be Witty's too.
    """
    if not (is_alike := (runs["goal"] == THESIS_GOAL) & (runs["classes"] <= 2)).any():
        return pd.DataFrame(columns=["size", "seconds"], dtype=float)
    ours = runs.loc[is_alike, ["instance", "given_instance", "n", "c"]].drop_duplicates("instance")
    theirs = pd.DataFrame(thesis.published()).rename(
        columns={"instance": "given_instance", "rows": "n", "cuts": "c"}
    )
    matched = ours.merge(theirs).set_index("instance")
    return matched[["size", "seconds"]].astype(float).fillna({"seconds": np.inf})
