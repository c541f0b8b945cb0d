"""How good each solver's tree and bound are while it runs, from the traces of its records."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mintree.analysis.figures import axes as drawing
from mintree.analysis.runs.outcomes import (
    RESOLUTION,
    NothingToShow,
    finite_limits,
    goal_of,
    measured_here,
    on_common_instances,
    per_instance,
    per_label,
    supported,
)
from mintree.analysis.tables.speed import estimate, mean_and_interval
from mintree.paper_style import look_of

_SECONDS, _PRIMAL, _PROVEN = range(3)  # the columns of a history


def primal_integrals(runs: pd.DataFrame) -> pd.DataFrame:
    """For each label the areas under its two gaps, in seconds, as means over the common instances."""
    runs, histories, horizon = _histories(runs)
    areas = [np.diff(np.minimum(steps[:, _SECONDS], horizon), append=horizon) @ steps for steps in histories]
    runs = runs.assign(
        primal=[area[_PRIMAL] for area in areas],
        proven=[area[_PROVEN] for area in areas],
    )
    datasets, rows = per_instance(runs, "dataset"), []
    for label, own in runs.groupby("label", sort=False):
        means = own.groupby("instance")[["primal", "proven"]].mean()
        rows.append(
            {"solver": label, "instances": len(means), "until_s": horizon}
            | estimate("primal_integral", mean_and_interval(means["primal"], datasets))
            | estimate("gap_integral", mean_and_interval(means["proven"], datasets))
        )
    return pd.DataFrame(rows)


@drawing.figure_of_runs
def plot_anytime(runs: pd.DataFrame, *, proven: bool = False) -> Figure:
    """The mean gap from each label's tree to the best known one, or if `proven` to its own lower bound."""
    runs, histories, horizon = _histories(runs)
    first = min(steps[1, _SECONDS] for steps in histories)
    start = drawing.decade_below(min(max(first / 2, RESOLUTION), horizon / 10))
    grid = np.geomspace(start, horizon, drawing.STEPS)
    column = _PROVEN if proven else _PRIMAL
    gaps = [steps[np.searchsorted(steps[:, _SECONDS], grid, side="right") - 1, column] for steps in histories]
    by_instance = (
        pd.DataFrame(np.array(gaps), index=runs.index).groupby([runs["label"], runs["instance"]]).mean()
    )
    figure, axes = drawing.new_axes()
    axes.set(xscale="log", xlim=(grid[0], horizon * 1.1), ylim=(-0.03, 1.03), xlabel="Time (s)")
    axes.set_ylabel(f"Gap to {'own bound' if proven else 'best tree'} (mean of {runs['instance'].nunique()})")
    legend = []
    for label, number in per_label(runs, "look").items():
        means = by_instance.loc[label].mean().to_numpy()
        drawing.draw_steps(axes, grid, means, look_of(number))
        legend.append((f"{label}: {means[-1]:.1%}", look_of(number)))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    drawing.log_ticks(axes.xaxis)
    drawing.add_legend(figure, legend)
    return figure


def _histories(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[np.ndarray], float]:
    """The runs that can be compared, the history of each, and the time until which all of them could run."""
    goal_of(runs)
    runs = measured_here(supported(runs))
    best = runs.groupby("instance")["objective"].min().dropna()
    has_trace = runs["trace"].map(bool).astype(bool)
    # A run that found nothing has an empty trace, and must count. An older record just lacks one.
    is_older = ~has_trace & runs["objective"].notna()
    left_out = set(runs["label"][is_older]) - set(runs["label"][has_trace])
    runs = on_common_instances(runs[~is_older & ~runs["label"].isin(left_out)])
    runs = runs[runs["instance"].isin(best.index)]
    if not has_trace[runs.index].any():
        raise NothingToShow("the runs have no traces on common instances with a known tree")
    facts = runs[["instance", "trace", "seconds", "objective", "lower_bound", "time_limit", "ended"]]
    histories = [_history(run, best[run.instance]) for run in facts.itertuples()]
    return runs, histories, finite_limits(runs).min()


def _history(run: Any, best: float) -> np.ndarray:
    """A row for each change, from time 0: its seconds, and both gaps from then on."""
    points = [(0, None, None), *run.trace, (run.seconds, run.objective, run.lower_bound)]
    seconds, upper, lower = np.array(points, dtype=float).T
    # A solver that is stopped at its limit hands in its last tree a moment later.
    seconds = np.maximum.accumulate(np.minimum(seconds, run.time_limit))
    upper, lower = np.fmin.accumulate(upper), np.fmax.accumulate(np.nan_to_num(lower))
    if run.ended == "error":  # it vouches for no bound
        lower = np.zeros_like(lower)
    return np.column_stack([seconds, _gap(upper, best), _gap(upper, np.minimum(lower, upper))])


def _gap(upper: np.ndarray, lower: np.ndarray | float) -> np.ndarray:
    """From 0 where they meet, to 1 without a tree."""
    scale = np.maximum(np.abs(upper), np.abs(lower))
    gaps = np.divide(upper - lower, scale, out=np.zeros_like(upper), where=scale > 0)
    return np.where(np.isnan(upper), 1, gaps.clip(0, 1))
