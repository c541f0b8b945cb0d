"""Computes means with bootstrap intervals, and mean ratios that timeouts turn into bounds."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mintree.analysis.runs.outcomes import finite_limits, medians, solving_times

RESAMPLES = 2000
# How a measured value relates to the one that runs without a time limit would give.
EXACT, AT_LEAST, AT_MOST, NO_BOUND = "exact", "at least", "at most", "no bound"
SIGNS = {EXACT: "", AT_LEAST: "≥", AT_MOST: "≤", NO_BOUND: "~"}


def estimate(name: str, values: pd.Series, datasets: pd.Series, shown: Callable = float) -> dict[str, float]:
    """Three columns: the mean over instances, and the ends of its 95% percentile bootstrap interval.

    Samples of one data set are alike, so whole data sets are resampled. One alone gives no interval.
    `shown` converts each of the three, as `np.exp` does for a mean of logarithms.
    """
    groups = values.astype(float).groupby(datasets[values.index])
    sums, counts = groups.sum().to_numpy(), groups.size().to_numpy()
    low = high = np.nan
    if len(sums) > 1 and np.isfinite(values.astype(float)).all():
        draws = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
        low, high = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    return {name: shown(values.mean()), f"{name}_low": shown(low), f"{name}_high": shown(high)}


def capped_times(runs: pd.DataFrame) -> pd.DataFrame:
    """Seconds by instance and label, with an unsolved instance at its time limit."""
    times = solving_times(runs)
    return times.mask(np.isinf(times), medians(runs, finite_limits(runs)))


def log_ratios(costs: pd.DataFrame, times: pd.DataFrame, a: str, b: str) -> tuple[pd.Series, str]:
    """The logarithm of a's cost over b's on each instance that both ran and either solved.

    Also says how their mean relates to the true one. A run that did not finish would have needed more than
    it used. So the mean is a lower bound if only `a` left instances unsolved, and an upper bound if only `b`
    did. It is neither if both did, or if such a run has no cost on record. `times` is `solving_times`.
    """
    by_a, by_b = np.isfinite(times[a]), np.isfinite(times[b])
    only_a, only_b = by_a & np.isinf(times[b]), by_b & np.isinf(times[a])
    is_known = (costs[a] > 0) & (costs[b] > 0)
    if (only_a.any() and only_b.any()) or ((only_a | only_b) & ~is_known).any():
        relation = NO_BOUND
    elif only_b.any():
        relation = AT_LEAST
    elif only_a.any():
        relation = AT_MOST
    else:
        relation = EXACT
    return np.log((costs[a] / costs[b])[is_known & ((by_a & by_b) | only_a | only_b)]), relation
