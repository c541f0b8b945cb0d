"""Measures how good each solver's tree and bound are while it runs, from the traces of its records."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import goal_of
from mintree.analysis.runs.outcomes import (
    NothingToShow,
    finite_limits,
    measured_here,
    on_common_instances,
    per_instance,
    supported,
)
from mintree.analysis.tables.bounds import trusted_bounds
from mintree.analysis.tables.estimates import estimate


class History(NamedTuple):
    """A run's two gaps as step functions: each holds from its entry of `seconds` to the next."""

    seconds: np.ndarray
    to_best_tree: np.ndarray
    to_own_bound: np.ndarray


def primal_integrals(runs: pd.DataFrame) -> pd.DataFrame:
    """Integrate each solver's gaps to the best known tree and to its own bound, over time.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    DataFrame
        One row for each label, with means over the common instances, in seconds. A solver that cannot
        report its trees as it finds them has no integrals, only its `final_gap_%` to the best known tree.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.primal_integrals(runs).dropna(subset="primal_integral")["solver"].tolist()
    ['cores']
    """
    runs, horizon = with_histories(runs)
    datasets, rows = per_instance(runs, "dataset"), []
    for label, own in runs.groupby("label", sort=False):
        areas = pd.DataFrame([_areas(history, horizon) for history in own["history"]], index=own["instance"])
        means = areas.groupby("instance").mean()
        if not own["anytime"].all():
            means[["primal", "proven"]] = np.nan
        rows.append(
            {"solver": label, "instances": len(means), "until_s": horizon}
            | estimate("primal_integral", means["primal"], datasets)
            | estimate("gap_integral", means["proven"], datasets)
            | {"final_gap_%": 100 * means["final"].mean()}
        )
    return pd.DataFrame(rows)


def with_histories(runs: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """The runs that can be compared, with a column `history`, and the time until which all could run."""
    goal_of(runs)
    runs = measured_here(supported(runs))
    best = runs.groupby("instance")["objective"].min().dropna()
    runs = on_common_instances(runs)
    runs = runs[runs["instance"].isin(best.index)]
    # One run that improved its tree shows that a program reports as it goes. Old records lack traces.
    lacks_trace = runs["objective"].notna() & (runs["trace"].map(len) == 0)
    labels = runs.assign(lacks_trace=lacks_trace).groupby("label")
    runs = runs.assign(anytime=labels["anytime"].transform("any") & ~labels["lacks_trace"].transform("any"))
    if not any(runs.loc[runs["anytime"], "trace"]):
        raise NothingToShow("the runs have no traces on common instances with a known tree")
    facts = runs[["instance", "trace", "seconds", "objective", "time_limit"]].assign(
        bound=trusted_bounds(runs)
    )
    histories = [_history(run, best[run.instance]) for run in facts.itertuples()]
    return runs.assign(history=pd.Series(histories, runs.index)), finite_limits(runs).min()


def _history(run: Any, best: float) -> History:
    # A run that returned no tree has none at any time.
    trace = () if np.isnan(run.objective) else run.trace
    points = [(0, None, None), *trace, (run.seconds, run.objective, run.bound)]
    seconds, upper, lower = np.array(points, dtype=float).T
    # A solver that is stopped at its limit hands in its last tree a moment later.
    seconds = np.maximum.accumulate(np.minimum(seconds, run.time_limit))
    upper = np.fmin.accumulate(upper)
    lower = np.fmax.accumulate(np.nan_to_num(lower)).clip(max=run.bound)
    return History(seconds, _gap(upper, best), _gap(upper, np.minimum(lower, upper)))


def _areas(history: History, horizon: float) -> dict[str, float]:
    widths = np.diff(np.minimum(history.seconds, horizon), append=horizon)
    return {
        "primal": widths @ history.to_best_tree,
        "proven": widths @ history.to_own_bound,
        "final": history.to_best_tree[-1],
    }


def _gap(upper: np.ndarray, lower: np.ndarray | float) -> np.ndarray:
    """The relative gap, which is 0 where both meet and 1 without a tree."""
    scale = np.maximum(np.abs(upper), np.abs(lower))
    gaps = np.divide(upper - lower, scale, out=np.zeros_like(upper), where=scale > 0)
    return np.where(np.isnan(upper), 1, gaps.clip(0, 1))
