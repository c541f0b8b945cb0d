"""The tables of a paper: a column for each solver, and the best of each row in bold."""

import re

import numpy as np
import pandas as pd

from mintree.analysis.runs.measures import MEASURES, PROBLEM, by_problem
from mintree.analysis.runs.names import in_natural_order, natural
from mintree.analysis.runs.outcomes import NothingToShow, goal_of
from mintree.analysis.tables.diagnostics import bounds
from mintree.analysis.tables.table import Table, number

NO_ANSWER = "\N{EN DASH}"
_ROW = PROBLEM[:3]
_DEPTH = re.compile(r", max-depth (\d+)")


def results(runs: pd.DataFrame, measure: str = "time") -> pd.DataFrame:
    """The `time`, `objective` or `accuracy` of each label (columns), by data set, sample and goal (rows)."""
    return _averages(_on_equal_terms(by_problem(runs, measure)), measure)


def results_table(runs: pd.DataFrame, measure: str) -> Table:
    values = _on_equal_terms(by_problem(runs, measure))
    averages = _averages(values, measure)
    sizes = values.groupby(_ROW).size().reindex(averages.index)
    answered = np.isfinite(values).groupby(_ROW).sum().reindex(averages.index)
    if measure == "accuracy":
        spreads = values.where(np.isfinite(values)).groupby(_ROW).std().reindex(averages.index)
        figures = averages.map(lambda share: f"{100 * share:.1f}")
        details = spreads.map(lambda spread: "" if np.isnan(spread) else f" ± {100 * spread:.1f}")
    else:
        figures = averages.map(number, digits=3 if measure == "time" else 5)
        details = figures.map(lambda _: "")
    counts = answered.astype(str).add("/" + sizes.astype(str), axis=0)
    is_partial = answered.gt(0) & answered.lt(sizes, axis=0)
    details = details.where(np.isfinite(averages), "").mask(is_partial, " (" + counts + ")")
    keys = _keys(averages.index).assign(instances=sizes.to_numpy())
    return _with_best(keys, averages, MEASURES[measure].sign, figures, details)


def unfinished_table(runs: pd.DataFrame) -> Table:
    """Each label's best tree, on the instances that no run solved."""
    goal_of(runs)
    open_runs = runs[~runs.groupby("instance")["solved"].transform("any")]
    values = by_problem(open_runs, "objective").droplevel(_ROW)
    values = values.loc[in_natural_order(values.index)]
    lower = bounds(open_runs).set_index("instance").loc[values.index, ["lower"]].reset_index()
    return _with_best(lower, values, 1, values.map(number, digits=7), "")


def _on_equal_terms(values: pd.DataFrame) -> pd.DataFrame:
    """Of each row's instances, those that all of its labels ran."""
    ran = values.notna()
    if (common := values[(ran == ran.groupby(_ROW).transform("any")).all(axis=1)]).empty:
        raise NothingToShow("the solvers ran no instance in common")
    return common


def _averages(values: pd.DataFrame, measure: str) -> pd.DataFrame:
    table = values.groupby(_ROW).agg(MEASURES[measure].average)
    return table.loc[sorted(table.index, key=lambda names: tuple(map(natural, names)))]


def _keys(rows: pd.MultiIndex) -> pd.DataFrame:
    """What tells the rows apart, with the depth as a number of its own."""
    keys = rows.to_frame(index=False)
    keys["depth"] = keys["goal"].str.extract(_DEPTH)[0].astype(float)
    keys["goal"] = keys["goal"].str.replace(_DEPTH, "", regex=True).str.removeprefix("objective ")
    alike = [name for name in ("sample", "goal") if keys[name].nunique() == 1]
    return keys.drop(columns=alike).dropna(axis=1, how="all")


def _with_best(
    keys: pd.DataFrame, values: pd.DataFrame, sign: int, figures: pd.DataFrame, details: pd.DataFrame | str
) -> Table:
    """A figure that reads the same as the best is as good."""
    is_finite = np.isfinite(values)
    best = (sign * values).fillna(np.inf).to_numpy().argmin(axis=1)
    is_best = is_finite & figures.eq(figures.to_numpy()[np.arange(len(best)), best], axis=0)
    texts = (figures.where(is_finite, NO_ANSWER) + details).where(values.notna(), "")
    return Table.of(keys).beside(values, texts, is_best & (values.shape[1] > 1))
