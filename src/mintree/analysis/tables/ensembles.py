"""Compares goals that differ only in the number of trees."""

import pandas as pd

from mintree.analysis.runs.goals import goals_without
from mintree.analysis.runs.outcomes import NothingToShow


def ensembles_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Each number of trees beside a single tree, on the instances where both optima are proven."""
    proven = runs.assign(single_goal=goals_without(runs, "trees"))[runs["status"] == "optimal"]
    problem = ["single_goal", "instance"]
    optima = proven.groupby([*problem, "trees"], as_index=False)[["objective", "accuracy"]].mean()
    is_single = optima["trees"] == 1
    if (pairs := optima[~is_single].merge(optima[is_single], on=problem, suffixes=("", "_1"))).empty:
        raise NothingToShow("no instance is solved both for one tree and for several")
    pairs["smaller"] = pairs["objective"] < pairs["objective_1"]
    is_scored = pairs[["accuracy", "accuracy_1"]].notna().all(axis=1)
    pairs[["accuracy", "accuracy_1"]] = 100 * pairs.loc[is_scored, ["accuracy", "accuracy_1"]]
    table = pairs.groupby(["single_goal", "trees"], as_index=False).agg(
        instances=("instance", "size"),
        smaller=("smaller", "sum"),
        size=("objective", "mean"),
        single_size=("objective_1", "mean"),
        accuracy=("accuracy", "mean"),
        single_accuracy=("accuracy_1", "mean"),
    )
    return table.rename(columns={"single_goal": "goal"}).dropna(axis=1, how="all")
