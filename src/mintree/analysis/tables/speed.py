"""Computes solved counts, PAR2 scores and speed-ups, with bootstrap intervals."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from mintree.analysis.runs.outcomes import medians, per_instance, per_label, solving_times, with_labels
from mintree.analysis.tables.estimates import capped_times, estimate, log_ratios

Pair = tuple[str, str]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Count the instances that each solver solved, and give its PAR2 score.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    DataFrame
        One row for each label, on the instances that it ran. An unsupported run does not count.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.summary(runs)[["solver", "instances", "solved"]]
       solver  instances  solved
    0   cores         23      23
    1  streed         23      21
    2    dl85         23      20
    """
    times, datasets = solving_times(runs), per_instance(runs, "dataset")
    rows = []
    for label, limit in per_label(runs, "time_limit").items():
        own = times[label].dropna()
        solved = np.isfinite(own)
        rows.append(
            {"solver": label, "time_limit": limit, "instances": len(own)}
            | estimate("solved", len(own) * solved, datasets, np.round)
            | estimate("PAR2", own.where(solved, 2 * limit), datasets)
        )
    return pd.DataFrame(rows).fillna({"solved": 0}).astype({"solved": int})


def pairwise(runs: pd.DataFrame, pairs: Iterable[Pair] | None = None) -> pd.DataFrame:
    """Compare pairs of solvers A and B, on the instances that both ran.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.
    pairs : list of (str, str), optional
        The labels to compare. The default is all pairs.

    Returns
    -------
    DataFrame
        One row for each pair. `speedup` is the geometric mean of A's time over B's, on the instances that
        both solved. `with_timeouts` adds those that only one solved, and `with_timeouts_is` says whether that
        makes it a bound. The change in nodes from A to B is in percent: its mean, and that of the total.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.pairwise(runs, [("streed", "cores")])[["both", "only_B", "with_timeouts_is"]]
       both  only_B with_timeouts_is
    0    21       2         at least
    """
    if pairs is not None:
        pairs = list(pairs)
        with_labels(runs, *(label for pair in pairs for label in pair))
    times, nodes = solving_times(runs), medians(runs, runs["nodes"].where(runs["solved"]))
    datasets, solvers = per_instance(runs, "dataset"), per_label(runs, "solver_name")
    capped, rows = capped_times(runs), []
    for a, b in combinations(times.columns, 2) if pairs is None else pairs:
        common = times[a].notna() & times[b].notna()
        by_a, by_b = np.isfinite(times[a]) & common, np.isfinite(times[b]) & common
        both = by_a & by_b
        time_a, time_b = times[a][both], times[b][both]
        logs, relation = log_ratios(capped, times, a, b)
        alike = both & (solvers[a] == solvers[b])  # different solvers count different things as nodes
        rows.append(
            {"A": a, "B": b, "instances": common.sum(), "both": both.sum()}
            | {"only_A": (by_a & ~by_b).sum(), "only_B": (by_b & ~by_a).sum()}
            | {"A_1s_faster": (time_b - time_a > 1).sum(), "B_1s_faster": (time_a - time_b > 1).sum()}
            | estimate("speedup", np.log(time_a / time_b), datasets, np.exp)
            | {"with_timeouts": np.exp(logs.mean()), "with_timeouts_is": relation}
            | _change_in_nodes(nodes[a][alike], nodes[b][alike])
        )
    return pd.DataFrame(rows)


def _change_in_nodes(before: pd.Series, after: pd.Series) -> dict[str, float]:
    counted = (before > 0) & after.notna()
    before, after = before[counted], after[counted]
    return {
        "mean_nodes_%": 100 * ((after / before).mean() - 1),
        "total_nodes_%": 100 * (after.sum() / before.sum() - 1) if counted.any() else np.nan,
    }
