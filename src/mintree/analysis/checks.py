"""Finds results that cannot all be true."""

import math
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd

from mintree.analysis.runs.goals import goals_without
from mintree.analysis.runs.outcomes import is_above
from mintree.analysis.runs.witty import THESIS_GOAL, witty_results


def disagreements(runs: pd.DataFrame) -> list[str]:
    """Find results that cannot all be true.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`.

    Returns
    -------
    list of str
        One sentence for each problem on which claims conflict, and for each rejected certificate.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.disagreements(runs)
    []
    """
    claims = pd.concat([runs, _published_claims(runs)], ignore_index=True)
    claims = pd.concat([claims, *_with_fewer_trees(claims)], ignore_index=True)
    rejected = runs[runs["certificate"] == "rejected"].drop_duplicates("run")
    return [
        *_bounds_above_trees(claims),
        *_ties_above_trees(runs[runs["breaks_ties_by_size"] & (runs["measured_elsewhere"] == "")]),
        *(
            f"{run.instance} ({run.goal}): the checker rejected the certificate of {run.label}"
            for run in rejected.itertuples()
        ),
    ]


def _published_claims(runs: pd.DataFrame) -> pd.DataFrame:
    sizes = witty_results(runs)["size"].dropna()
    known = runs[runs["instance"].isin(sizes.index) & (runs["goal"] == THESIS_GOAL)]
    claims = known.drop_duplicates("instance")
    size = claims["instance"].map(sizes).astype(float)
    return claims.assign(label="Witty (published)", status="optimal", objective=size, lower_bound=size)


def _with_fewer_trees(claims: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Counts each ensemble as an answer for larger numbers of trees too, but without its lower bound.

    Two more trees that are single leaves, one of each class, change neither the vote nor the size.
    """
    counted = claims.assign(single_goal=goals_without(claims, "trees"))
    for asked in counted[counted["trees"] > 1].drop_duplicates("goal").itertuples():
        fewer = counted[(counted["single_goal"] == asked.single_goal) & (counted["trees"] < asked.trees)]
        labels = [f"{run.label} (trees {run.trees})" for run in fewer.itertuples()]
        yield claims.loc[fewer.index].assign(goal=asked.goal, label=labels, lower_bound=0.0)


def _conflicts(claims: pd.DataFrame, problem: list[str], bound: str, value: str) -> Iterator[tuple]:
    """For each problem whose highest `bound` is above its least `value`, the two claims."""
    rounded = claims[(claims["measured_elsewhere"] != "") & ~claims["is_whole"]]
    slack = rounded[[bound, value]].map(_rounding).reindex(claims.index, fill_value=0).astype(float)
    claims = claims.assign(at_least=claims[bound] - slack[bound], at_most=claims[value] + slack[value])
    problems = claims.groupby(problem)
    broken = is_above(problems["at_least"].transform("max"), problems["at_most"].transform("min"))
    for _, group in claims[broken].groupby(problem, sort=False):
        yield group.loc[group["at_least"].idxmax()], group.loc[group["at_most"].idxmin()]


def _rounding(printed: float) -> float:
    """How far a figure from a paper may be off: half a unit of its last digit."""
    exponent = Decimal(str(printed)).normalize().as_tuple().exponent
    return 0.5 * 10.0 ** min(exponent, 0) if isinstance(exponent, int) else 0


def _bounds_above_trees(claims: pd.DataFrame) -> Iterator[str]:
    for high, low in _conflicts(claims, ["goal", "sha256"], "lower_bound", "objective"):
        claim = f"the {'optimum' if high.status == 'optimal' else 'lower bound'} {high.lower_bound:.10g}"
        yield (
            f"{high.instance} ({high.goal}): {high.label} claims "
            f"{'that there is no tree' if high.lower_bound == math.inf else claim}, "
            f"but {low.label} has a tree with {low.objective:.10g}"
        )


def _ties_above_trees(runs: pd.DataFrame) -> Iterator[str]:
    """If ties are broken by size, an optimum also claims the fewest cuts among the trees of its value."""
    claims = runs.assign(fewest=runs["size"].where(runs["status"] == "optimal")).reset_index(drop=True)
    for high, low in _conflicts(claims, ["goal", "sha256", "objective"], "fewest", "size"):
        yield (
            f"{high.instance} ({high.goal}): {high.label} claims that {high.quantity} {high.objective:g} "
            f"needs {high['size']:g} cuts, but {low.label} has such a tree with {low['size']:g}"
        )
