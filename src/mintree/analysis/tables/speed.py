"""Solved counts, PAR2 scores and speed-ups, with bootstrap intervals."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from mintree.analysis.runs.outcomes import medians, only, per_instance, per_label, solving_times, variants

RESAMPLES = 2000
Pair = tuple[str, str]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """One row a label, each on the instances that it ran. An unsupported run counts for nothing."""
    times, datasets = solving_times(runs), per_instance(runs, "dataset")
    rows = []
    for label, limit in per_label(runs, "time_limit").items():
        own = times[label].dropna()
        solved = np.isfinite(own)
        rows.append(
            {"solver": label, "time_limit": limit, "instances": len(own)}
            | estimate("solved", np.round(len(own) * mean_and_interval(solved, datasets)))
            | estimate("PAR2", mean_and_interval(own.where(solved, 2 * limit), datasets))
        )
    return pd.DataFrame(rows).fillna({"solved": 0}).astype({"solved": int})


def pairwise(runs: pd.DataFrame, pairs: Iterable[Pair] | None = None) -> pd.DataFrame:
    """One row for each pair of labels A and B (by default all), on the instances that both ran.

    `speedup` is the geometric mean of A's time over B's, on those that both solved. The change in nodes
    from A to B is in percent: as the mean over those instances, and of their total.
    """
    if pairs is not None:
        pairs = list(pairs)
        only(runs, *(label for pair in pairs for label in pair))
    times, nodes = solving_times(runs), medians(runs, runs["nodes"].where(runs["solved"]))
    datasets, solvers = per_instance(runs, "dataset"), per_label(runs, "solver_name")
    rows = []
    for a, b in combinations(times.columns, 2) if pairs is None else pairs:
        common = times[a].notna() & times[b].notna()
        by_a, by_b = np.isfinite(times[a]) & common, np.isfinite(times[b]) & common
        both = by_a & by_b
        time_a, time_b = times[a][both], times[b][both]
        alike = both & (solvers[a] == solvers[b])  # a node of one search is no unit for another
        rows.append(
            {"A": a, "B": b, "instances": common.sum(), "both": both.sum()}
            | {"only_A": (by_a & ~by_b).sum(), "only_B": (by_b & ~by_a).sum()}
            | {"A_1s_faster": (time_b - time_a > 1).sum(), "B_1s_faster": (time_a - time_b > 1).sum()}
            | estimate("speedup", np.exp(mean_and_interval(np.log(time_a / time_b), datasets)))
            | _change_in_nodes(nodes[a][alike], nodes[b][alike])
        )
    return pd.DataFrame(rows)


def option_effects(runs: pd.DataFrame) -> pd.DataFrame:
    """What changing one option does, against the default of the same solver."""
    pairs = pairwise(runs, variants(runs).items())
    if pairs.empty:
        return pairs
    names = {"B": "solver", "A": "option", "only_B": "lost", "only_A": "gained"}
    names |= {f"speedup{end}": f"slowdown{end}" for end in ("", "_low", "_high")}
    effects = pairs.rename(columns=names)
    effects["option"] = effects["option"].map(per_label(runs, "given_label")).str.partition(":")[2]
    solved, compared = np.isfinite(solving_times(runs)), list(zip(pairs["A"], pairs["B"], strict=True))
    for name, cost in (("CPU_ratio", "cpu_seconds"), ("nodes_ratio", "nodes")):
        costs = medians(runs, runs[cost].where(runs["solved"])).where(solved)
        effects[name] = [_mean_ratio(costs[variant], costs[default]) for variant, default in compared]
    effects["total_nodes_%"] = [_change_in_nodes(costs[b], costs[a])["total_nodes_%"] for a, b in compared]
    columns = ["solver", "option", "instances", "both", "lost", "gained", "slowdown", "slowdown_low"]
    effects = effects[[*columns, "slowdown_high", "CPU_ratio", "nodes_ratio", "total_nodes_%"]]
    return effects.sort_values(["solver", "slowdown"], ascending=[True, False], ignore_index=True)


def mean_and_interval(values: pd.Series, datasets: pd.Series) -> np.ndarray:
    """The mean over instances, and the ends of its 95% percentile bootstrap interval.

    Samples of one data set are alike, so whole data sets are resampled. One alone gives no interval.
    """
    groups = values.astype(float).groupby(datasets[values.index])
    sums, counts = groups.sum().to_numpy(), groups.size().to_numpy()
    if len(sums) < 2 or not np.isfinite(sums).all():
        return np.array([values.mean(), np.nan, np.nan], dtype=float)
    draws = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    means = sums[draws].sum(axis=1) / counts[draws].sum(axis=1)
    return np.array([values.mean(), *np.percentile(means, [2.5, 97.5])])


def estimate(name: str, values: np.ndarray) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _mean_ratio(above: pd.Series, below: pd.Series) -> float:
    """The geometric mean, where both are positive."""
    return float(np.exp(np.log((above / below)[(above > 0) & (below > 0)]).mean()))


def _change_in_nodes(before: pd.Series, after: pd.Series) -> dict[str, float]:
    counted = (before > 0) & after.notna()
    before, after = before[counted], after[counted]
    return {
        "mean_nodes_%": 100 * ((after / before).mean() - 1),
        "total_nodes_%": 100 * (after.sum() / before.sum() - 1) if counted.any() else np.nan,
    }
