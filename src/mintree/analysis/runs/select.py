"""Selects, renames and orders the solvers of a report."""

from collections.abc import Iterable, Mapping

import pandas as pd

from mintree.analysis.runs.flatten import printable
from mintree.analysis.runs.load import differences
from mintree.analysis.runs.names import ELSEWHERE, shown_labels
from mintree.analysis.runs.outcomes import labels_of
from mintree.errors import InputError

Solvers = str | Iterable[str] | Mapping[str, str]


def select_solvers(runs: pd.DataFrame, solvers: Solvers) -> pd.DataFrame:
    """Keep the runs of some solvers, in the order given, and optionally rename them.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`.
    solvers : list of str, or dict
        Each item is ``LABEL`` or ``LABEL=NAME``. A dict maps labels to names. Labels that get the same
        name become one solver, in which a run that was copied counts once.

    Returns
    -------
    DataFrame
        The selected rows. A renamed solver keeps its `look` and its `given_label`.

    Raises
    ------
    InputError
        If a label is unknown or given twice, or if labels with one name differ in options or limits.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> chosen = analysis.select_solvers(runs, ["streed=STreeD", "cores"])
    >>> list(chosen["label"].unique())
    ['STreeD', 'cores']
    """
    runs = runs.reset_index(drop=True)
    if isinstance(solvers, Mapping):
        choices = list(solvers.items())
    else:
        choices = [_parse(runs, item) for item in ([solvers] if isinstance(solvers, str) else solvers)]
    if not choices:
        raise InputError("select at least one solver")
    chosen = pd.concat([_renamed(runs, label, name) for label, name in choices])
    if chosen.index.has_duplicates:
        raise InputError(
            f"the solver {runs['label'][chosen.index[chosen.index.duplicated()][0]]!r} is selected twice"
        )
    solver_runs = []
    for name, own in chosen.groupby("label", sort=False):
        old_labels = labels_of(runs.loc[own.index])
        if len(old_labels) > 1 and differences(own):
            raise InputError(
                f"{' and '.join(old_labels)} cannot both be {name!r}: their runs differ in solver, options, "
                "limits, machine or version"
            )
        solver_runs.append(own.drop_duplicates(["run", "instance"]).assign(look=own["look"].iloc[0]))
    return pd.concat(solver_runs, ignore_index=True)


def _matches(runs: pd.DataFrame, label: str) -> pd.Series:
    """The runs of a label, as `load_runs` has it or a report shows it, or else all parts of a split one."""
    exact = (runs["label"] == label) | (runs["label"].map(shown_labels(runs)) == label)
    return exact if exact.any() else runs["given_label"] == label


def _parse(runs: pd.DataFrame, item: str) -> tuple[str, str | None]:
    """The label and the new name. A label may hold `=` itself, so the longest known label wins."""
    if _matches(runs, item).any():
        return item, None
    for place in reversed(range(len(item))):
        if item[place] == "=" and _matches(runs, item[:place]).any():
            return item[:place], item[place + 1 :]
    return item, None


def _renamed(runs: pd.DataFrame, label: str, name: str | None) -> pd.DataFrame:
    if (own := runs[_matches(runs, label)]).empty:
        raise InputError(f"no run has the label {label!r}; there are {', '.join(labels_of(runs))}")
    if name is None:
        return own
    if not (name := printable(name.strip())):
        raise InputError(f"the new name of {label!r} is empty")
    if own["label"].nunique() > 1:  # the parts of a split label keep the words that tell them apart
        return own.assign(
            **{column: name + own[column].str.removeprefix(label) for column in ("label", "series")}
        )
    if own["measured_elsewhere"].iloc[0] and ELSEWHERE not in name:
        name = f"{name} ({ELSEWHERE})"
    return own.assign(label=name, series=name)
