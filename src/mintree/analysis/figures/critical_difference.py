"""Draws the critical difference diagram: the solvers' mean ranks, and which of them differ significantly."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mintree.analysis.figures import plotting
from mintree.analysis.tables.significance import LEVEL, dataset_losses, datasets_needed, wilcoxon_tests


@plotting.styled_plot
def plot_critical_difference(runs: pd.DataFrame, measure: str = "time") -> Figure:
    """Draw each solver's mean rank over the data sets. A bar joins solvers that the tests cannot tell apart.

    Parameters
    ----------
    runs : DataFrame
        Rows of `load_runs`.
    measure : str, default "time"
        ``time``, ``objective``, ``size``, ``training_accuracy``; or of the held-out rows ``accuracy``,
        ``held_out_loss`` or ``skill``.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from mintree import analysis
    >>> runs = analysis.load_runs("results/cp4im")
    >>> analysis.plot_critical_difference(runs).axes[0].get_xlabel()
    'Mean rank by time (23 data sets)'
    """
    losses = dataset_losses(runs, measure)
    from scikit_posthocs import critical_difference_diagram  # slow to import, and most reports need none

    labels, looks = losses.columns, plotting.looks_of(runs)
    p_values = pd.DataFrame(1.0, labels, labels)
    for test in wilcoxon_tests(losses).itertuples():
        p_values.loc[test.A, test.B] = p_values.loc[test.B, test.A] = test.p_Holm
    ranks, names = losses.rank(axis=1).mean(), []
    figure, axes = plotting.new_axes()
    # The library keeps labels in sets, whose order changes from process to process. That of numbers does not.
    drawn = critical_difference_diagram(
        ranks.reset_index(drop=True),
        pd.DataFrame(p_values.to_numpy()),
        alpha=LEVEL,
        ax=axes,
        left_only=True,
        text_h_margin=ranks.min() - 0.97,
        label_fmt_left="{label}",
        color_palette={number: looks[label]["color"] for number, label in enumerate(labels)},
        elbow_props={"linewidth": 0.8},
        marker_props={"s": 10, "clip_on": False},
        crossbar_props={"linewidth": 1.6, "marker": "o", "markersize": 2.5},
    )
    for text in drawn["labels"]:
        label = labels[int(text.get_text())]
        names.append(plotting.wrap(f"{label} ({ranks[label]:.2f})", 36))
        text.set(text=f"{names[-1]}\N{NO-BREAK SPACE}", color="black", size=7)
    lines = max(name.count("\n") + 1 for name in names)
    figure.set_figheight(0.6 + (0.03 + 0.11 * lines) * -axes.dataLim.ymin)
    axes.set(xlim=(0.97, len(labels) + 0.03), ylim=(axes.dataLim.ymin - 0.5, 0))
    title = f"Mean rank by {measure} ({len(losses)} data sets)"
    if len(losses) < (needed := datasets_needed(len(labels))):
        title += f"\nToo few: a test needs {needed}"
        figure.set_figheight(figure.get_figheight() + 0.15)
    axes.set_xlabel(title, loc="right")
    axes.xaxis.set(label_position="top", major_locator=MaxNLocator(8, integer=True))
    axes.spines["top"].set_visible(True)
    axes.grid(visible=False)
    return figure
