"""Tabulates the sizes of the data sets before and after data reduction, as in the thesis's Tables 1 and 5."""

import pandas as pd

from mintree.analysis.runs.flatten import SHAPE
from mintree.analysis.runs.goals import goal_of
from mintree.analysis.runs.names import natural_key
from mintree.analysis.runs.outcomes import per_label, with_labels
from mintree.analysis.runs.variants import variants


def data_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Describe the data, as the thesis's Table 1 does.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    DataFrame
        The means of n, d, c, delta and D, for each data set and sample size.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.data_table(runs)[["dataset", "n", "d"]].head(1)
      dataset      n     d
    0  anneal  812.0  93.0
    """
    return _mean_by_sample(runs, list(SHAPE))


def reduction_table(runs: pd.DataFrame, label: str) -> pd.DataFrame:
    """Describe the data before and after reduction, as the thesis's Table 5 does.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.
    label : str
        The solver whose reductions are shown.

    Returns
    -------
    DataFrame
        The columns of `data_table`, each followed by its ``reduced_`` counterpart.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/strategies")
    >>> analysis.reduction_table(runs, "ascending")[["dataset", "sample", "d", "reduced_d"]].head(1)
            dataset sample    d  reduced_d
    0  appendicitis    20%  7.0        7.0
    """
    columns = [name for measure in SHAPE for name in (measure, f"reduced_{measure}")]
    return _mean_by_sample(with_labels(runs, label).dropna(subset="reduced_n"), columns)


def reducing_label(runs: pd.DataFrame) -> str | None:
    """The label to take Table 5 from: the thesis's solver with all of its rules on, if that ran."""
    reduced = runs.dropna(subset="reduced_n")
    if reduced.empty:
        return None
    solvers, settings = per_label(reduced, "solver_name"), per_label(reduced, "settings")
    counts, changed = reduced.groupby("label")["instance"].nunique(), variants(runs)

    def preference(label: str) -> tuple[bool, bool, int, int]:
        switches_on = sum(value is True for _, value in settings[label])
        return solvers[label] == "witness", label not in changed, switches_on, counts[label]

    return max(solvers.index, key=preference)


def _mean_by_sample(runs: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    goal_of(runs)
    groups = runs.drop_duplicates("instance").groupby(["dataset", "sample"])
    table = groups[columns].mean().round(1)
    table.insert(0, "instances", groups.size())
    return table.loc[sorted(table.index, key=lambda names: tuple(map(natural_key, names)))].reset_index()
