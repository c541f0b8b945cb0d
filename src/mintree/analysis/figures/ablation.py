"""Draws the effect of each option on time, and on the number of instances solved."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis.figures import plotting
from mintree.analysis.figures.legend import LegendEntry, add_legend
from mintree.analysis.runs.outcomes import NothingToShow
from mintree.analysis.tables.ablation import option_effects
from mintree.analysis.tables.estimates import AT_LEAST, AT_MOST, EXACT, SIGNS

_OTHER_COSTS = (("CPU_ratio", "CPU time", "|"), ("nodes_ratio", "search nodes", "x"))
_ARROW = {"arrowstyle": "<-", "lw": 0.6, "color": "black", "shrinkA": 0, "shrinkB": 2, "mutation_scale": 6}
_DIRECTIONS = {AT_LEAST: (1,), AT_MOST: (-1,)}  # of the arrows; a ratio that is no bound gets both
_ARROW_POINTS = 13
_MARGIN = 0.3  # of the ratios' range, on each side, so that an arrow has room
_BELOW = 0.28  # of a row, for the other costs


@plotting.styled_plot
def plot_option_effects(runs: pd.DataFrame) -> Figure:
    """Draw the table of `option_effects`.

    Where timeouts make a ratio a bound, an arrow points to the side on which the true ratio lies.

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
    >>> runs = analysis.load_runs("results/leave-one-out")
    >>> analysis.plot_option_effects(runs).axes[0].get_xlabel()
    'Relative to the default'
    """
    if (effects := option_effects(runs)).empty:
        raise NothingToShow("no label changes one option of a solver that also ran with its defaults")
    options = [plotting.wrap(option, 30) for option in effects["option"]]
    lines = max(option.count("\n") + 1 for option in options)
    figure, axes = plotting.new_axes(height=0.85 + 0.19 * max(5, lines * len(effects)))
    looks, legend = plotting.looks_of(runs), []
    for solver, group in effects.groupby("solver", sort=False):
        look: dict[str, Any] = looks[solver] | {"linestyle": "none"}
        axes.hlines(
            group.index, group["slowdown_low"], group["slowdown_high"], color=look["color"], lw=2.5, alpha=0.3
        )
        axes.plot(group["slowdown"], group.index, **look)
        legend.append(LegendEntry(f"time of {solver}", look))
    places = {"slowdown": 0.0}
    for column, name, marker in _OTHER_COSTS:
        if effects[column].notna().any():
            look = {"linestyle": "none", "marker": marker, "color": "black", "markeredgewidth": 0.7}
            axes.plot(effects[column], effects.index + _BELOW, **look)
            legend.append(LegendEntry(name, look))
            places[column] = _BELOW
    for column, offset in places.items():
        for row, ratio in effects.loc[effects[f"{column}_is"] != EXACT, column].dropna().items():
            for direction in _DIRECTIONS.get(effects[f"{column}_is"][row], (-1, 1)):
                tip = (direction * _ARROW_POINTS, 0)
                axes.annotate("", (ratio, row + offset), tip, textcoords="offset points", arrowprops=_ARROW)
    if axes.texts:
        legend.append(LegendEntry("→ bound, due to timeouts", {"linestyle": "none"}))
    ratios = effects[["slowdown_low", "slowdown_high", *places]].stack().dropna()
    low, high = min([0.8, *ratios]), max([2, *ratios])
    margin = (high / low) ** _MARGIN
    axes.set(xscale="log", xlim=(low / margin, high * margin))
    axes.set(ylim=(len(effects) - 0.4, -0.6), xlabel="Relative to the default")
    axes.axvline(1, **plotting.GUIDE)
    plotting.log_ticks(axes.xaxis, most=5)
    axes.set_yticks(effects.index, options)
    right = axes.secondary_yaxis("right")
    right.set_yticks(effects.index, [_outcome(effect) for _, effect in effects.iterrows()])
    right.set_ylabel("Time (instances lost, gained)")
    right.tick_params(length=0)
    add_legend(figure, legend)
    return figure


def _outcome(effect: pd.Series) -> str:
    if pd.isna(effect["slowdown"]):
        return "no proof"
    text = f"{SIGNS[effect['slowdown_is']]}{effect['slowdown']:.{0 if effect['slowdown'] >= 10 else 2}f}"
    changes = [f"{count:+d}" for count in (-effect["lost"], effect["gained"]) if count]
    return f"{text} ({', '.join(changes)})" if changes else text
