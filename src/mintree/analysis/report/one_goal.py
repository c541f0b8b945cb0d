"""Lists the figures and tables of one goal. To add one, write a function of the runs and yield it here."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from mintree.analysis.figures.ablation import plot_option_effects
from mintree.analysis.figures.anytime import plot_anytime
from mintree.analysis.figures.heat_maps import plot_heat_map, plot_time_map, solved_and_tried
from mintree.analysis.figures.scaling import plot_scaling
from mintree.analysis.figures.scatter import plot_scatter, plot_time_against_optimum
from mintree.analysis.figures.solved import plot_performance_profile, plot_solved_over_time
from mintree.analysis.report.pages import Exhibit
from mintree.analysis.report.thesis import describe, thesis_figures
from mintree.analysis.runs.names import file_name
from mintree.analysis.runs.outcomes import (
    labels_of,
    larger_instance_sets,
    on_common_instances,
    supported,
    with_labels,
)
from mintree.analysis.runs.variants import MAX_CURVES, variants, without_grouped_variants
from mintree.analysis.tables.ablation import option_effects
from mintree.analysis.tables.anytime import primal_integrals
from mintree.analysis.tables.bounds import bounds
from mintree.analysis.tables.datasets import data_table, reducing_label, reduction_table
from mintree.analysis.tables.results import unfinished_table
from mintree.analysis.tables.scaling import RUN_AXES, scaling
from mintree.analysis.tables.speed import pairwise, summary

_INTERVALS = "Brackets hold 95% bootstrap intervals over data sets."
_TIMEOUTS = (
    "A timeout counts with what it had used, so ≥ and ≤ mark bounds on the true ratio. "
    "~ marks a ratio with timeouts on both sides."
)
_MAX_INSTANCE_SETS = 3  # that get a figure of their own


def main_exhibits(runs: pd.DataFrame, witty: bool, *, brief: bool, is_first: bool) -> Iterator[Exhibit]:
    """The exhibits that answer the study's question. If `brief`, only those that a sweep's figures lack."""
    if (runs := supported(runs)).empty:
        return
    main = without_grouped_variants(runs)
    yield from _ablations(runs, witty)
    for against, axis in RUN_AXES.items():
        if main.groupby("dataset")[axis.level].nunique(dropna=False).max() > 1:
            yield from scaling_exhibits(f"scaling_{against}", against, main)
    if is_first or not brief:
        scope = "that each solver ran" if on_common_instances(runs).empty else "common to all solvers"
        caption = (
            f"On the instances {scope}. The legend gives the number solved within the limit. "
            "A virtual best is the fastest solver on each instance."
        )
        plot = partial(plot_solved_over_time, witty=witty)
        yield Exhibit("solved_over_time", "Solved over time", caption, plot, runs)
    yield from _summaries(runs)
    if not brief or (main["anytime"] & ~main["solved"]).any():
        yield from _anytime(main, brief)


def further_exhibits(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    """The exhibits that follow the main ones: pairs of solvers, overviews and the data sets."""
    if (raced := supported(runs))["solved"].any():  # else there are no times to compare
        main = without_grouped_variants(raced)
        yield from _curves_on_larger_sets(raced, witty)
        if main["label"].nunique() > 1:
            yield from _pairs(main)
        yield from _overviews(raced)
        for against in ("rows", "columns"):
            if main.groupby("dataset")[RUN_AXES[against].level].nunique(dropna=False).max() == 1:
                yield from scaling_exhibits(f"scaling_{against}", against, main)
    yield from _datasets(runs)


def bounds_exhibit(runs: pd.DataFrame) -> Exhibit:
    caption = (
        "The best bounds on the objective from all runs; a lower bound of inf means that there is no tree. "
        "An optimum is verified if the checker accepted its certificate, and new if it is proven here but "
        "was not by Witty. Published results do not enter the bounds."
    )
    return Exhibit("bounds", "Best known bounds", caption, bounds, runs)


def scaling_exhibits(name: str, against: str, runs: pd.DataFrame, scope: str = "") -> Iterator[Exhibit]:
    title = f"Time against {against}{scope}"
    caption = (
        "Geometric means over the instances that all solvers ran at every point. An unsolved one counts at "
        "its limit, so the true time is higher where a marker is hollow or a cell has ≥."
    )
    if against in ("rows", "columns"):
        caption += " A point lies at the mean size of its instances. Without lines, each is a data set."
    yield Exhibit(name, title, caption, partial(plot_scaling, against=against), runs)
    yield Exhibit(name, f"{title}, in numbers", caption, partial(scaling, against=against), runs)


def _summaries(runs: pd.DataFrame) -> Iterator[Exhibit]:
    caption = (
        "Each solver on the instances that it ran. PAR2 is the mean time in seconds, with an unsolved "
        f"instance at twice the limit. {_INTERVALS}"
    )
    yield Exhibit("summary", "Solved counts and PAR2", caption, summary, runs)
    if 0 < len(common := on_common_instances(runs)) < len(runs):
        title = f"Solved counts and PAR2 on the common instances ({common['instance'].nunique()})"
        yield Exhibit("summary_common", title, _INTERVALS, summary, common)
    caption = "Each solver's objective and lower bound. The best is bold; a dash means no tree."
    title = "Trees and bounds where nobody finished"
    yield Exhibit("unfinished", title, caption, unfinished_table, without_grouped_variants(runs))


def _curves_on_larger_sets(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    plot, taken = partial(plot_solved_over_time, witty=witty), set[str]()
    for subset in larger_instance_sets(runs)[:_MAX_INSTANCE_SETS]:
        size = subset["instance"].nunique()
        name = file_name(f"solved_over_time_{size}", taken)
        title = f"Solved over time, on a larger set of instances ({size})"
        yield Exhibit(name, title, "Only the solvers that ran all of these.", plot, subset)


def _ablations(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    if not (effects := option_effects(runs)).empty:
        yield from _option_effects(runs, effects)
    plot = partial(plot_solved_over_time, virtual_best=False, witty=witty)
    for number, topic, labels in thesis_figures(runs):
        title = f"The thesis's Figure {number}: {topic}"
        yield Exhibit(
            f"thesis_figure_{number}", title, describe(runs, labels), plot, with_labels(runs, *labels)
        )


def _option_effects(runs: pd.DataFrame, effects: pd.DataFrame) -> Iterator[Exhibit]:
    title = "Effect of each option"
    caption = (
        "Each option against its own solver's default: geometric means of the ratios of time, CPU time and "
        f"search nodes, on the instances that either solved. {_TIMEOUTS}"
    )
    if effects["slowdown"].notna().any():
        yield Exhibit("option_effects", title, caption, plot_option_effects, runs)
    caption += f" Lost: solved only by the default. Gained: solved only with the option. {_INTERVALS}"
    ratios = effects.loc[:, :"nodes_ratio_is"]
    yield Exhibit("option_effects", f"{title}, in numbers", caption, lambda _: ratios, runs)
    caption = (
        "The instances that neither the option nor the default solved, and on how many of them the option "
        "has the better or the worse tree and lower bound."
    )
    unfinished = effects[["solver", "option"]].join(effects.loc[:, "neither":])[effects["neither"] > 0]
    yield Exhibit(
        "option_effects_unfinished", f"{title}, without a proof", caption, lambda _: unfinished, runs
    )


def _anytime(runs: pd.DataFrame, brief: bool) -> Iterator[Exhibit]:
    rules = (
        "It is 100% without a tree. The legend gives the gap at the end. "
        "A solver that cannot report as it goes is a point, at its mean time."
    )
    caption = f"The gap is (tree - best known tree) / tree, as a mean over the common instances. {rules}"
    yield Exhibit("tree_over_time", "Best tree against time", caption, plot_anytime, runs)
    if not brief:
        caption = f"The gap is (tree - the solver's own lower bound) / tree, and 0 with a proof. {rules}"
        yield Exhibit(
            "gap_over_time", "Proven gap against time", caption, partial(plot_anytime, proven=True), runs
        )
    caption = (
        "The areas under the gaps to the best known tree and to the solver's own bound, in seconds, up to "
        "the shortest time limit. They are means over the common instances, and less is better. "
        f"A solver that cannot report as it goes has only its final gap to the best known tree. {_INTERVALS}"
    )
    yield Exhibit("primal_integral", "Primal integral", caption, primal_integrals, runs)


def _overviews(runs: pd.DataFrame) -> Iterator[Exhibit]:
    main = without_grouped_variants(runs)
    if (main["solved"] & main["objective"].notna()).any():
        caption = "One point for each solver and solved instance, of the common instances if there are any."
        title = "Time against the optimum"
        yield Exhibit("time_against_optimum", title, caption, plot_time_against_optimum, main)
    solved, tried = solved_and_tried(main)
    all_solve_all = (solved == tried).all(axis=None) and runs["label"].nunique() > 1
    if not all_solve_all:
        caption = "Instances solved, of those that the solver ran."
        yield Exhibit("heat_map", "Solved by data set", caption, plot_heat_map, main)
    if all_solve_all or variants(runs):
        caption = f"Geometric means of the ratio of times, on the instances that either solved. {_TIMEOUTS}"
        name = "heat_map" if all_solve_all else "time_map"
        yield Exhibit(name, "Relative time by data set", caption, plot_time_map, runs)


def _pairs(runs: pd.DataFrame) -> Iterator[Exhibit]:
    labels, common = labels_of(runs), on_common_instances(runs)
    ranking = summary(runs if common.empty else common)
    best = ranking.sort_values(["solved", "PAR2"], ascending=[False, True])["solver"].iloc[0]
    against_best = [(label, best) for label in labels if label != best]
    pairs = pairwise(runs, against_best if len(labels) > MAX_CURVES else None)
    caption = (
        "On the instances that A and B both ran: how many both solve, only one solves, and one solves over a "
        "second sooner. Between versions of one solver, the change in search nodes from A to B where both "
        "solve: the mean change, and the change of the total."
    )
    counts = pairs.filter(regex="^(?!speedup|with_timeouts)").dropna(axis=1, how="all")
    yield Exhibit("pairwise", "Solver against solver", caption, lambda _: counts, runs)
    caption = (
        "The geometric mean of A's time over B's: on the instances that both solve, and on those that either "
        f"solves. {_TIMEOUTS} {_INTERVALS}"
    )
    faster_last = [(row.B, row.A) if row.with_timeouts < 1 else (row.A, row.B) for row in pairs.itertuples()]
    speedups = pairwise(runs, faster_last).filter(regex="^(A|B|both|speedup.*|with_timeouts.*)$")
    yield Exhibit("speedups", "Speed-up of the faster solver B over A", caption, lambda _: speedups, runs)
    caption = "The share of the common instances solved within a factor of the fastest solver's time."
    yield Exhibit("performance_profile", "Performance profile", caption, plot_performance_profile, runs)
    caption = f"Each point is an instance. Above the diagonal, {best} is faster. Unsolved ones lie at ∞."
    taken: set[str] = set()
    for label, _ in against_best[:MAX_CURVES]:
        if not on_common_instances(with_labels(runs, best, label)).empty:
            plot = partial(plot_scatter, x=best, y=label)
            name = file_name(f"scatter {best} {label}", taken)
            yield Exhibit(name, f"{label} against {best}", caption, plot, runs)


def _datasets(runs: pd.DataFrame) -> Iterator[Exhibit]:
    caption = (
        "Rows n, columns d, cuts c, the most columns in which two rows differ δ, and the most values in a "
        "column D, as means over the samples. The thesis describes whole sets, which are samples of 100%."
    )
    yield Exhibit("thesis_table_1", "The thesis's Table 1: the data", caption, data_table, runs)
    if (label := reducing_label(runs)) is not None:
        caption = f"Primed columns are the measures after the reductions of {label}."
        title = "The thesis's Table 5: the data after reduction"
        yield Exhibit("thesis_table_5", title, caption, partial(reduction_table, label=label), runs)
