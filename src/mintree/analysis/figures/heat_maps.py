"""Draws heat maps with one cell for each data set and solver."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from mintree.analysis.figures import plotting
from mintree.analysis.runs.outcomes import NothingToShow, per_instance, solving_times
from mintree.analysis.runs.variants import variants
from mintree.analysis.tables.estimates import SIGNS, capped_times, log_ratios
from mintree.paper_style import WIDTH

_MAX_ANNOTATIONS = 600  # cells; more would be slow to draw
_BLUES = sns.blend_palette(["#f0f5fa", "#3f9bd6"], as_cmap=True)
_ORANGES = sns.blend_palette(["#f7f7f7", "#e8822e"], as_cmap=True)
_BLUE_TO_ORANGE = sns.blend_palette(["#3f9bd6", "#f7f7f7", "#e8822e"], as_cmap=True)


def solved_and_tried(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Numbers of instances, by data set and label."""
    times = solving_times(runs)
    datasets = per_instance(runs, "dataset")[times.index]
    return np.isfinite(times).groupby(datasets, sort=False).sum(), times.groupby(datasets, sort=False).count()


@plotting.styled_plot
def plot_heat_map(runs: pd.DataFrame) -> Figure:
    """Draw the share of its instances that each solver solved, by data set.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.plot_heat_map(runs).axes[0].texts[0].get_text()
    '1/1'
    """
    solved, tried = solved_and_tried(runs)
    texts = solved.astype(str) + "/" + tried.astype(str)
    return _draw(
        100 * solved / tried.where(tried > 0), texts, "Instances solved (%)", cmap=_BLUES, vmin=0, vmax=100
    )


@plotting.styled_plot
def plot_time_map(runs: pd.DataFrame) -> Figure:
    """Draw each option's time over its default's, or else each solver's over the fastest's, by data set.

    A ratio that timeouts make a bound is marked as one. A cell is empty if neither solved an instance.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`, of one goal.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im").query("max_depth == 4")
    >>> analysis.plot_time_map(runs).axes[1].get_xlabel()
    'Time relative to the fastest'
    """
    times, capped = solving_times(runs), capped_times(runs)
    defaults, cells = variants(runs), {}
    for dataset, own in times.groupby(per_instance(runs, "dataset"), sort=False):
        pairs = defaults
        if not defaults:  # compare with the fastest solver, on the instances that all ran
            own = own.dropna()
            pairs = dict.fromkeys(times, np.log(capped.loc[own.index]).sum().idxmin())
        for label, reference in pairs.items():
            logs, relation = log_ratios(capped.loc[own.index], own, label, reference)
            cells[dataset, label] = np.exp(logs.mean()), SIGNS[relation]
    table = pd.DataFrame(cells, index=["ratio", "sign"]).T
    ratios, signs = (table[column].unstack(sort=False) for column in table)
    if (ratios := ratios.astype(float).dropna(how="all")).empty:
        raise NothingToShow("no common instance was solved")
    reach = max(2, ratios.max(axis=None), 1 / ratios.min(axis=None))
    texts = signs.loc[ratios.index] + ratios.map(
        lambda ratio: f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.2g}"
    )
    title = f"Time relative to the {'default' if defaults else 'fastest'}"
    colours, least = (_BLUE_TO_ORANGE, 1 / reach) if defaults else (_ORANGES, 1)
    figure = _draw(ratios, texts, title, cmap=colours, norm=LogNorm(least, reach, clip=True))
    plotting.log_ticks(figure.axes[1].xaxis)
    return figure


def _draw(values: pd.DataFrame, texts: pd.DataFrame, title: str, **colouring: Any) -> Figure:
    rows, columns = ([plotting.wrap(name, 34) for name in names] for names in values.axes)
    lines = max(name.count("\n") + 1 for name in rows)
    # In inches: a margin, room for the longest name, and room for each row or column.
    figure, axes = plotting.new_axes(
        height=min(60, 0.9 + 0.05 * plotting.longest_line(columns) + 0.135 * lines * len(rows)),
        width=max(WIDTH, 0.25 + 0.052 * plotting.longest_line(rows) + 0.3 * len(columns)),
    )
    mesh = axes.pcolormesh(values, **colouring)
    if values.size <= _MAX_ANNOTATIONS:
        for row, column in np.argwhere(values.notna()):
            text = texts.iat[row, column]
            axes.text(column + 0.5, row + 0.5, text, size=6, ha="center", va="center", in_layout=False)
    figure.colorbar(mesh, location="bottom", label=title, aspect=35, pad=0.3 / len(rows)).outline.set(lw=0)
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, fontsize=6.5)
    axes.set(ylim=(len(rows), 0), frame_on=False)
    axes.tick_params(length=0)
    axes.grid(visible=False)
    return figure
