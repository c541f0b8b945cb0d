"""Whether differences between solvers are more than chance.

Folds, samples, seeds and depths of one data set are not independent. So each data set gives one figure for
each solver, and only data sets count as observations.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.stats import wilcoxon
from statsmodels.stats.multitest import multipletests

from mintree.analysis.figures import axes as drawing
from mintree.analysis.runs.measures import MEASURES, PROBLEM, by_problem
from mintree.analysis.runs.outcomes import NothingToShow, finite_limits, measured_here, per_label
from mintree.paper_style import look_of

LEVEL = 0.05
_DECIMALS = 12  # so that equal means tie, in whatever order they were added up


def significance(runs: pd.DataFrame, measure: str = "time") -> pd.DataFrame:
    """Two-sided Wilcoxon signed-rank tests of all pairs of labels, with Holm's correction."""
    return _tests(_losses(runs, measure))


@drawing.figure_of_runs
def plot_critical_difference(runs: pd.DataFrame, measure: str = "time") -> Figure:
    """Each label's mean rank over the data sets. A bar joins labels that the tests cannot tell apart."""
    losses = _losses(runs, measure)
    from scikit_posthocs import critical_difference_diagram  # slow to import, and most reports need none

    labels = losses.columns
    chances = pd.DataFrame(1.0, labels, labels)
    for test in _tests(losses).itertuples():
        chances.loc[test.A, test.B] = chances.loc[test.B, test.A] = test.p_Holm
    ranks, names = losses.rank(axis=1).mean(), []
    figure, axes = drawing.new_axes()
    # The library keeps labels in sets, whose order changes from process to process. That of numbers does not.
    drawn = critical_difference_diagram(
        ranks.reset_index(drop=True),
        pd.DataFrame(chances.to_numpy()),
        alpha=LEVEL,
        ax=axes,
        left_only=True,
        text_h_margin=ranks.min() - 0.97,
        label_fmt_left="{label}",
        color_palette=dict(enumerate(look_of(number)["color"] for number in per_label(runs, "look")[labels])),
        elbow_props={"linewidth": 0.8},
        marker_props={"s": 10, "clip_on": False},
        crossbar_props={"linewidth": 1.6, "marker": "o", "markersize": 2.5},
    )
    for text in drawn["labels"]:
        label = labels[int(text.get_text())]
        names.append(drawing.wrap(f"{label} ({ranks[label]:.2f})", 36))
        text.set(text=f"{names[-1]}\N{NO-BREAK SPACE}", color="black", size=7)
    lines = max(name.count("\n") + 1 for name in names)
    figure.set_figheight(0.6 + (0.03 + 0.11 * lines) * -axes.dataLim.ymin)
    axes.set(xlim=(0.97, len(labels) + 0.03), ylim=(axes.dataLim.ymin - 0.5, 0))
    axes.set_xlabel(f"Mean rank by {measure} ({len(losses)} data sets)", loc="right")
    axes.xaxis.set(label_position="top", major_locator=MaxNLocator(8, integer=True))
    axes.spines["top"].set_visible(True)
    axes.grid(visible=False)
    return figure


def _losses(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """By data set and label, a mean of which less is better, over the problems that all labels ran."""
    runs = measured_here(runs)  # another machine's times prove nothing, and often cover few instances
    values = by_problem(runs, measure).dropna()
    if measure == "time":  # all are held to the shortest limit, so that a longer one wins nothing
        limits = finite_limits(runs).groupby([runs[name] for name in PROBLEM]).min().reindex(values.index)
        values = np.log(values.mask(values.gt(limits, axis=0), 2 * limits, axis=0))
    values = MEASURES[measure].sign * values[np.isfinite(values).all(axis=1)]
    losses = values.groupby("dataset").mean().round(_DECIMALS)
    if min(losses.shape) < 2:
        raise NothingToShow("a test needs two solvers, and two data sets on which all have a result")
    return losses


def _tests(losses: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for a, b in combinations(losses.columns, 2):
        leads = (losses[b] - losses[a]).round(_DECIMALS)
        leads = leads[leads != 0]
        rows.append(
            {"A": a, "B": b, "datasets": len(losses), "A_better": (leads > 0).sum()}
            | {"B_better": (leads < 0).sum(), "p": wilcoxon(leads).pvalue if len(leads) > 1 else 1.0}
        )
    tests = pd.DataFrame(rows)
    tests["p_Holm"] = multipletests(tests["p"], method="holm")[1]
    return tests.assign(significant=tests["p_Holm"] < LEVEL)
