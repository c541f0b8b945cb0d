"""Collects the best known bounds on each instance's objective."""

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import goal_of
from mintree.analysis.runs.names import in_natural_order
from mintree.analysis.runs.outcomes import is_above
from mintree.analysis.runs.witty import witty_results
from mintree.records.record import PROVEN


def bounds(runs: pd.DataFrame) -> pd.DataFrame:
    """Collect the best bounds of all runs, even late ones.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    DataFrame
        One row for each instance. `lower` and `upper` bound its optimum, and it is `proven` if they meet. An
        infinite `lower` means that there is no tree. Published results do not count, nor does the lower bound
        of a run that ended in an error or whose certificate was rejected.

        `verified` says that the checker accepted a certificate of the optimum, and `verified_lower` is the
        best lower bound with an accepted certificate. `witty_size` is Witty's published optimum. `new` marks
        an instance of the thesis that is proven here, and that Witty did not solve within its hour.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.bounds(runs)[["instance", "lower", "upper", "proven"]].head(2)
              instance  lower  upper  proven
    0     anneal/100/0   91.0   91.0    True
    1  audiology/100/0    1.0    1.0    True
    """
    goal_of(runs)
    trusted = _is_trusted(runs)
    proven = trusted & runs["status"].isin(PROVEN)
    verified = trusted & (runs["certificate"] == "verified")
    columns = {
        "lower": trusted_bounds(runs),
        "upper": runs["objective"].where(runs["measured_elsewhere"] == ""),
        "verified": verified & proven,
        "verified_lower": runs["lower_bound"].where(verified),
    }
    best = pd.DataFrame(columns).groupby(runs["instance"])
    table = best.agg({"lower": "max", "upper": "min", "verified": "any", "verified_lower": "max"})
    lower, upper = table["lower"], table["upper"].fillna(np.inf)
    table.insert(2, "proven", ~is_above(upper, lower) & ~is_above(lower, upper))
    table["verified"] &= table["proven"]
    witty = witty_results(runs)
    table["witty_size"] = witty["size"]
    table["new"] = table["proven"] & table.index.isin(witty.index) & table["witty_size"].isna()
    return table.loc[in_natural_order(table.index)].reset_index()


def trusted_bounds(runs: pd.DataFrame) -> pd.Series:
    """Each run's lower bound, or 0 if it cannot be trusted."""
    return runs["lower_bound"].where(_is_trusted(runs), 0)


def _is_trusted(runs: pd.DataFrame) -> pd.Series:
    """An error may be a failed check, and an imported result was not checked at all."""
    return (
        (runs["measured_elsewhere"] == "") & (runs["ended"] != "error") & (runs["certificate"] != "rejected")
    )
