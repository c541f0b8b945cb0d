"""Computes how the size and the accuracy of the trees change along a field of the goal."""

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import field_of
from mintree.analysis.runs.measures import run_values
from mintree.analysis.runs.outcomes import NothingToShow, labels_of, supported
from mintree.analysis.tables.scaling import on_every_point, runs_along_axis

_TREE_MEASURES = ("size", "training_accuracy", "accuracy", "skill")


def sweep(runs: pd.DataFrame, against: str) -> pd.DataFrame:
    """Compute the mean size and accuracy of each solver's trees at each value of `against`.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, whose goals differ at most in `against`.
    against : str
        ``depth``, or a numeric field of the goal, such as ``lambda`` or ``max_size``.

    Returns
    -------
    DataFrame
        One row for each solver and value, over the instances that were run at every value. `solved` counts
        those with a proof. The means are `size`, `training_accuracy` and the held-out `accuracy`, as far as
        they were measured. They are NaN if a run returned no tree.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.sweep(runs, "depth")[["solver", "depth", "training_accuracy"]].head(2).round(2)
      solver  depth  training_accuracy
    0  cores    4.0               0.94
    1  cores    5.0               0.96
    """
    field = field_of(runs, against)
    runs = runs_along_axis(supported(runs), field)
    runs = on_every_point(runs.assign(case=runs["instance"], level=runs[field]))
    measures = {name: values for name in _TREE_MEASURES if not (values := run_values(runs, name)).empty}
    if "size" not in measures:
        raise NothingToShow("no run returned a tree")
    labels = pd.Categorical(runs["label"], labels_of(runs))
    values = runs[["instance", "solved"]].assign(solver=labels, **{against: runs[field]}, **measures)
    instances = values.groupby(["solver", against, "instance"], observed=True).mean()
    instances["solved"] = instances["solved"] == 1
    points = instances.groupby(["solver", against], observed=True)
    table = points["solved"].agg(instances="size", solved="sum").join(points[list(measures)].mean())
    return table.replace([np.inf, -np.inf], np.nan).reset_index().astype({"solver": str})
