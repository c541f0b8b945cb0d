"""Compares each label that changes one option with its solver's default."""

import numpy as np
import pandas as pd

from mintree.analysis.runs.outcomes import is_above, medians, per_instance, per_label, solving_times
from mintree.analysis.runs.variants import variants
from mintree.analysis.tables.bounds import trusted_bounds
from mintree.analysis.tables.estimates import capped_times, estimate, log_ratios


def option_effects(runs: pd.DataFrame) -> pd.DataFrame:
    """Measure what changing one option does, against the default of the same solver.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    DataFrame
        One row for each label such as ``witness:subset_cache=off``. `slowdown`, `CPU_ratio` and
        `nodes_ratio` are geometric means over the instances that either solved. A timeout counts with what it
        had used, so `slowdown_is` and its like say "exact", "at least", "at most" or "no bound". On the
        instances that `neither` solved, the last four columns count where the option has the better or
        worse tree and lower bound.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/leave-one-out")
    >>> analysis.option_effects(runs)[["option", "slowdown_is"]].head(1)
                   option slowdown_is
    0  dirty_priority=off    at least
    """
    times, datasets = solving_times(runs), per_instance(runs, "dataset")
    given = per_label(runs, "given_label")
    capped, trees = capped_times(runs), medians(runs, runs["objective"].fillna(np.inf))
    lower_bounds = medians(runs, trusted_bounds(runs))
    costs = {"CPU_ratio": medians(runs, runs["cpu_seconds"]), "nodes_ratio": medians(runs, runs["nodes"])}
    solved, unsolved, rows = np.isfinite(times), np.isinf(times), []
    for label, default in variants(runs).items():
        logs, relation = log_ratios(capped, times, label, default)
        is_renamed = not label.startswith(given[label])
        row = {
            "solver": default,
            "option": label if is_renamed else given[label].partition(":")[2],
            "instances": (times[label].notna() & times[default].notna()).sum(),
            "both": (solved[label] & solved[default]).sum(),
            "lost": (unsolved[label] & solved[default]).sum(),
            "gained": (solved[label] & unsolved[default]).sum(),
            **estimate("slowdown", logs, datasets, np.exp),
            "slowdown_is": relation,
        }
        for name, cost in costs.items():
            logs, relation = log_ratios(cost, times, label, default)
            row |= {name: np.exp(logs.mean()), f"{name}_is": relation}
        neither = unsolved[label] & unsolved[default]
        row["neither"] = neither.sum()
        for name, loss in (("tree", trees[neither]), ("bound", -lower_bounds[neither])):
            row[f"{name}_better"] = is_above(loss[default], loss[label]).sum()
            row[f"{name}_worse"] = is_above(loss[label], loss[default]).sum()
        rows.append(row)
    if not rows:
        return pd.DataFrame()
    return pd.DataFrame(rows).sort_values(["solver", "slowdown"], ascending=[True, False], ignore_index=True)
