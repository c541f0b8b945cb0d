"""Tests whether the differences between solvers are more than chance.

Folds, samples, seeds and depths of one data set are not independent. So each data set gives one figure for
each solver, and only data sets count as observations.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from mintree.analysis.runs.measures import MEASURES, PROBLEM, by_problem
from mintree.analysis.runs.outcomes import NothingToShow, finite_limits, measured_here
from mintree.analysis.runs.variants import copied_labels

LEVEL = 0.05
_DECIMALS = 12  # so that equal means tie, in whatever order they were added up


def significance(runs: pd.DataFrame, measure: str = "time") -> pd.DataFrame:
    """Test all pairs of solvers by Wilcoxon's two-sided signed-rank test, with Holm's correction.

    A label that only copies the runs of another takes no part. Nor does one that never returned a tree,
    unless the measure is time.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`.
    measure : str, default "time"
        ``time``, ``objective``, ``size``, ``training_accuracy``; or of the held-out rows ``accuracy``,
        ``held_out_loss`` or ``skill``.

    Returns
    -------
    DataFrame
        One row for each pair. With fewer `datasets` than `datasets_needed`, no test can succeed.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.significance(runs)[["A", "B", "datasets", "significant"]].head(1)
           A       B  datasets  significant
    0  cores  streed        23         True
    """
    return wilcoxon_tests(dataset_losses(runs, measure))


def datasets_needed(solvers: int) -> int:
    """The fewest data sets with which any pair of so many solvers can differ significantly.

    Winning on all of N data sets gives p = 2 / 2^N. Holm's method multiplies that by the number of pairs.
    """
    return math.floor(math.log2(2 * math.comb(solvers, 2) / LEVEL)) + 1


def notes_on_tests(runs: pd.DataFrame, measure: str) -> Iterator[str]:
    """Says which labels the tests leave out, and whether there are too few data sets."""
    try:
        losses, reasons = _losses_and_exclusions(runs, measure)
    except NothingToShow:
        return
    for label, reason in reasons.items():
        yield f"The tests of {measure} leave out {label}, which {reason}."
    datasets, solvers = losses.shape
    if solvers > 1 and datasets < (needed := datasets_needed(solvers)):
        yield (
            f"Too few data sets for any test of {measure} to succeed: {solvers} solvers need {needed}, "
            f"and have {datasets} in common."
        )


def dataset_losses(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """By data set and label, a mean of which less is better, over the problems that all labels ran."""
    losses, _ = _losses_and_exclusions(runs, measure)
    if min(losses.shape) < 2:
        raise NothingToShow("a test needs two solvers, and two data sets on which all have a result")
    return losses


def _losses_and_exclusions(runs: pd.DataFrame, measure: str) -> tuple[pd.DataFrame, dict[str, str]]:
    runs = measured_here(runs)  # another machine's times prove nothing, and often cover few instances
    values = by_problem(runs, measure)
    reasons = {label: f"copies the runs of {other}" for label, other in copied_labels(runs).items()}
    if measure != "time":
        reasons |= dict.fromkeys(values.columns[~np.isfinite(values).any()], "returned no tree")
    values = values.drop(columns=list(reasons), errors="ignore").dropna()
    if measure == "time":  # all are held to the shortest limit, so that a longer one wins nothing
        limits = finite_limits(runs).groupby([runs[name] for name in PROBLEM]).min().reindex(values.index)
        values = np.log(values.mask(values.gt(limits, axis=0), 2 * limits, axis=0))
    values = MEASURES[measure].sign * values[np.isfinite(values).all(axis=1)]
    return values.groupby("dataset").mean().round(_DECIMALS), reasons


def wilcoxon_tests(losses: pd.DataFrame) -> pd.DataFrame:
    """The table of `significance`, from that of `dataset_losses`."""
    rows = []
    for a, b in combinations(losses.columns, 2):
        leads = (losses[b] - losses[a]).round(_DECIMALS)
        leads = leads[leads != 0]
        rows.append(
            {"A": a, "B": b, "datasets": len(losses), "A_better": (leads > 0).sum()}
            | {"B_better": (leads < 0).sum(), "p": wilcoxon(leads).pvalue if len(leads) > 1 else 1.0}
        )
    tests = pd.DataFrame(rows)
    # Holm's method: of n chances, the least counts n times, the next n - 1 times, and none overtakes another.
    tests["p_Holm"] = (tests["p"].sort_values() * np.arange(len(tests), 0, -1)).cummax().clip(upper=1)
    return tests.assign(significant=tests["p_Holm"] < LEVEL, datasets_needed=datasets_needed(losses.shape[1]))
