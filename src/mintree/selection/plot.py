"""Draws a frontier: the training loss by size, and below it the cross-validated score if there is one."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mintree import paper_style as style
from mintree.errors import InputError
from mintree.selection.frontier import Frontier
from mintree.selection.sweep import Point

_LEGEND_ABOVE: dict[str, Any] = {
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "ncols": 2,
    "borderaxespad": 0,
}


def check_suffix(path: Path) -> None:
    """Refuse an unknown format before the search starts."""
    if path.suffix.lower().removeprefix(".") not in style.FORMATS:
        raise InputError(f"cannot draw to {path}: its suffix must be one of {', '.join(style.FORMATS)}")


def save_plot(found: Frontier, path: str | Path) -> None:
    panels = 2 if found.scores else 1
    with style.paper_style():
        figure = Figure(figsize=(style.WIDTH, 0.4 + 1.9 * panels), layout="constrained")
        axes = figure.subplots(panels, sharex=True, squeeze=False)[:, 0]
        _draw_errors(axes[0], found.curve)
        errors = "Weight of the errors" if found.goal.has_weights else f"Errors in {found.rows} rows"
        quantity = found.goal.quantity
        axes[0].set_ylabel(errors if found.goal.has_default_loss else quantity[0].upper() + quantity[1:])
        if found.scores:
            _draw_scores(axes[1], found)
        axes[-1].set_xlabel("Size (cuts)")
        axes[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    style.save_figure(figure, path)


def _draw_errors(axes: Axes, points: list[Point]) -> None:
    colour = style.COLOURS["blue"]
    axes.plot([point.size for point in points], [point.objective for point in points], color=colour)
    for proven, label, fill in ((True, "proven optimal", colour), (False, "best found", "white")):
        if chosen := [point for point in points if point.proven == proven]:
            sizes, errors = [point.size for point in chosen], [point.objective for point in chosen]
            axes.plot(sizes, errors, "o", color=colour, markerfacecolor=fill, label=label, clip_on=False)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(integer=isinstance(points[0].objective, int), min_n_ticks=1))
    axes.legend(**_LEGEND_ABOVE)


def _draw_scores(axes: Axes, found: Frontier) -> None:
    facts = [found.facts_of(point) for point in found.curve if point.goal in found.scores]
    means, errors = np.array([(fact["score"], fact["standard_error"] or 0) for fact in facts]).T
    axes.fill_between(
        range(len(means)), means - errors, means + errors, color=style.COLOURS["blue"], alpha=0.15, lw=0
    )
    axes.plot(means, label="best tree, ± 1 s.e.", **style.look_of(0))
    if found.cart_scores:
        greedy = np.array([fact["sklearn_score"] for fact in facts], dtype=float)
        axes.plot(greedy, label="scikit-learn", **style.look_of(1))
    if found.chosen is not None:
        axes.axvline(found.chosen.size, color="0.3", linestyle=":", label="chosen size")
    axes.set_ylabel(f"Held-out {found.score_title}")
    if found.metric.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(**_LEGEND_ABOVE)
