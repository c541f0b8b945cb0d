"""Builds the main tables of a paper: a row for each data set, and a column for each depth and solver."""

import numpy as np
import pandas as pd

from mintree.analysis.runs.goals import axis_name, goal_of, goals_without, sweeps
from mintree.analysis.runs.measures import MEASURES, PROBLEM, by_problem
from mintree.analysis.runs.names import in_natural_order, natural_key
from mintree.analysis.runs.outcomes import NothingToShow, finite_limits, medians, supported
from mintree.analysis.tables.bounds import trusted_bounds
from mintree.analysis.tables.table import PROVEN_MARK, Column, Table, decimals_for, fixed_point

NO_ANSWER = "\N{EN DASH}"
_CELL = ["dataset", "sample", "goal"]  # with a label, these determine a cell


def results(runs: pd.DataFrame, measure: str = "time") -> pd.DataFrame:
    """Average a measure over the folds and samples of each data set.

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
        A row for each data set, sample and goal, and a column for each label. Time is a median, the rest are
        means. A value is infinite if there are too few answers, and NaN if the solver did not run.

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.results(runs, "objective").loc["anneal", "cores"].tolist()
    [91.0, 70.0]
    """
    return _averages(_on_common_instances(by_problem(runs, measure)), measure)


def results_table(runs: pd.DataFrame, measure: str) -> Table:
    """`results` for readers: the values of a sweep side by side, and a row of means for each goal."""
    runs = supported(runs)
    values = _on_common_instances(by_problem(runs, measure))
    averages = _averages(values, measure)
    field = next((sweep.field for sweep in sweeps(runs)), None)
    keys = _keys(runs, values, field).loc[averages.index]
    shown = 100 * averages if MEASURES[measure].is_share else averages
    decimals = _decimals(shown, measure)
    texts, bold = _with_best_in_bold(shown, MEASURES[measure].sign, decimals)
    texts += _details(runs, values, measure).loc[averages.index]

    rows = keys.drop_duplicates(_CELL).set_index(_CELL, drop=False)
    rows = rows.loc[
        sorted(rows.index, key=lambda row: (natural_key(row[2]), natural_key(row[0]), natural_key(row[1])))
    ]
    goals_with_means = [goal for goal in rows["goal"].unique() if (rows["goal"] == goal).sum() > 1]
    columns = _key_columns(rows, goals_with_means, "geom. mean" if measure == "time" else "mean")
    key_count = sum(column.side == "left" for column in columns)
    for value, own in keys.groupby("swept", dropna=False):  # one group of columns for each, such as a depth
        in_rows = pd.MultiIndex.from_frame(own[_CELL])
        own_values, own_texts, own_bold, own_keys = (
            table.loc[own.index].set_axis(in_rows).reindex(rows.index) for table in (shown, texts, bold, keys)
        )
        own_values = own_values.dropna(axis=1, how="all")
        means = [
            _mean_row(own_values[rows["goal"] == goal], own_keys["limit"], measure, decimals)
            for goal in goals_with_means
        ]
        for label in own_values:
            cells = [*own_texts[label].fillna(""), *(mean_texts[label] for mean_texts, _ in means)]
            is_bold = [*own_bold[label].eq(True), *(mean_bold[label] for _, mean_bold in means)]
            columns.append(Column(label, own_values[label], cells, is_bold, _group_heading(field, value)))
    return Table(_csv_data(keys, averages, field), columns, key_count, len(goals_with_means))


def unfinished_table(runs: pd.DataFrame) -> Table:
    """Each label's best tree and lower bound, on the instances that no run solved."""
    goal_of(runs)
    runs = runs[~runs.groupby("instance")["solved"].transform("any")]
    trees = by_problem(runs, "objective").droplevel(_CELL)
    trees = trees.loc[in_natural_order(trees.index)]
    lower = medians(runs, trusted_bounds(runs)).loc[trees.index, trees.columns]
    decimals = _decimals(trees, "objective")
    columns = Table.of(trees.index.to_frame(index=False)).columns
    for group, values, sign in (("tree", trees, 1), ("lower bound", lower, -1)):
        texts, bold = _with_best_in_bold(values, sign, decimals)
        columns += [
            Column(label, values[label], list(texts[label]), list(bold[label]), group) for label in values
        ]
    data = pd.concat([lower.max(axis=1).rename("lower"), trees, lower.add_suffix(" lower")], axis=1)
    return Table(data.reset_index(allow_duplicates=True), columns)


def _on_common_instances(values: pd.DataFrame) -> pd.DataFrame:
    """Of the instances of each data set and goal, those that all of its labels ran."""
    ran = values.notna()
    if (common := values[(ran == ran.groupby(_CELL).transform("any")).all(axis=1)]).empty:
        raise NothingToShow("the solvers ran no instance in common")
    return common


def _averages(values: pd.DataFrame, measure: str) -> pd.DataFrame:
    table = values.groupby(_CELL).agg(MEASURES[measure].average)
    return table.loc[sorted(table.index, key=lambda names: tuple(map(natural_key, names)))]


def _keys(runs: pd.DataFrame, values: pd.DataFrame, field: str | None) -> pd.DataFrame:
    """What describes each row of `results`. The value of `field` is `swept`, and not in the `goal`."""
    runs = runs.assign(
        limit=finite_limits(runs),
        swept=runs[field] if field else np.nan,
        rest=(goals_without(runs, field) if field else runs["goal"]).str.removeprefix("objective "),
    )
    constant = dict.fromkeys(["dataset", "sample", "rest", "swept"], "first")
    keys = runs.groupby(_CELL).agg(constant | {"n": "mean", "d": "mean", "limit": "min"})
    keys = keys.rename(columns={"rest": "goal"}).assign(instances=values.groupby(_CELL).size())
    return keys.rename_axis([None] * len(_CELL))


def _key_columns(rows: pd.DataFrame, goals_with_means: list[str], mean: str) -> list[Column]:
    """The data set, its sample if it has several, the goal if there are several, and n and d."""
    blanks = [""] * len(goals_with_means)
    footers = {"dataset": [mean] * len(blanks), "sample": blanks, "goal": goals_with_means}
    names = ["dataset"]
    if rows.reset_index(drop=True).groupby("dataset")["sample"].nunique().max() > 1:  # else n tells the size
        names.append("sample")
    if rows["goal"].nunique() > 1:
        names.append("goal")
    texts = {name: [*rows[name], *footers[name]] for name in names}
    texts |= {name: [*(f"{size:.0f}" for size in rows[name]), *blanks] for name in ("n", "d")}
    return [Column(name, rows[name], own, [False] * len(own)) for name, own in texts.items()]


def _group_heading(field: str | None, value: float) -> str:
    if field is None:
        return ""
    name = axis_name(field).replace("_", " ")
    return f"no {name} given" if np.isnan(value) else f"{name} {value:g}"


def _csv_data(keys: pd.DataFrame, averages: pd.DataFrame, field: str | None) -> pd.DataFrame:
    """One row for each data set, sample and goal, which is the shape that programs read best."""
    varied = [name for name in ("sample", "goal") if keys[name].nunique() > 1]
    keys = keys[["dataset", *varied, "swept", "instances"]].dropna(axis=1, how="all")
    return pd.concat([keys.rename(columns={"swept": axis_name(field or "")}), averages], axis=1)


def _decimals(values: pd.DataFrame, measure: str) -> int:
    if measure == "time":
        seconds = values.where(np.isfinite(values)).stack().dropna()
        return 3 if seconds.median() < 0.1 else 2
    return MEASURES[measure].decimals or decimals_for(values, most=6)


def _with_best_in_bold(values: pd.DataFrame, sign: int, decimals: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The texts, and which are bold: the best of each row that has several, and any that reads the same."""
    is_finite = np.isfinite(values)
    texts = values.map(fixed_point, decimals=decimals).mask(np.isinf(values), NO_ANSWER)
    best = (sign * values).fillna(np.inf).to_numpy().argmin(axis=1)
    is_best = is_finite & texts.eq(texts.to_numpy()[np.arange(len(best)), best], axis=0)
    has_rival = values.notna().sum(axis=1) > 1
    return texts, is_best.where(has_rival, False, axis=0)


def _details(runs: pd.DataFrame, values: pd.DataFrame, measure: str) -> pd.DataFrame:
    """What follows the number in each cell: its spread or a count of answers, and the mark of a proof."""
    sizes, answered = values.groupby(_CELL).size(), np.isfinite(values).groupby(_CELL).sum()
    is_complete = answered.eq(sizes, axis=0)
    counts = " (" + answered.astype(str).add("/" + sizes.astype(str), axis=0) + ")"
    details = counts.where(answered.gt(0) & ~is_complete, "")
    if measure == "accuracy":
        spreads = 100 * values.where(np.isfinite(values)).groupby(_CELL).std()
        details = details.mask(is_complete & spreads.notna(), spreads.map(" ± {:.1f}".format))
    elif measure != "time":
        proven = runs.groupby([*PROBLEM, "label"])["solved"].all().unstack(fill_value=False)
        is_proven = proven.loc[values.index, values.columns].groupby(_CELL).all()
        details = details.mask(is_complete & is_proven, PROVEN_MARK)
    return details


def _mean_row(
    values: pd.DataFrame, limits: pd.Series, measure: str, decimals: int
) -> tuple[pd.Series, pd.Series]:
    """The texts and boldness of the means, over the rows that all of the solvers ran."""
    common = values.dropna(axis=1, how="all").dropna().reindex(columns=values.columns)
    is_bound = pd.Series(False, values.columns)
    if measure == "time":
        is_bound = np.isinf(common).any() & np.isfinite(common).any()
        capped = common.mask(np.isinf(common) & is_bound, limits.loc[common.index], axis=0)
        means = np.exp(np.log(capped).mean())
    else:
        means = common.mean()
    # A mean of whole numbers needs a decimal.
    texts, bold = _with_best_in_bold(means.to_frame().T, MEASURES[measure].sign, max(decimals, 1))
    return texts.iloc[0].mask(is_bound, "≥" + texts.iloc[0]), bold.iloc[0] & ~is_bound
