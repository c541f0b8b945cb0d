"""Lists the figures and tables of one goal. To add one, write a function of the runs and yield it here."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis.figures import anytime, heat_maps
from mintree.analysis.figures import scaling as growth
from mintree.analysis.figures import scatter as plots
from mintree.analysis.figures import solved as curves
from mintree.analysis.report.thesis import describe, thesis_figures
from mintree.analysis.runs import outcomes
from mintree.analysis.runs.names import file_name
from mintree.analysis.runs.outcomes import CROWD, on_common_instances, only
from mintree.analysis.tables import diagnostics as inventory
from mintree.analysis.tables import results as grids
from mintree.analysis.tables import speed as statistics
from mintree.analysis.tables.table import Table

_INTERVALS = "Brackets hold 95% bootstrap intervals over data sets."
_PAR2 = "PAR2 is the mean time in seconds, with an unsolved instance at twice the limit."
_MOST_COHORTS = 3


class Exhibit(NamedTuple):
    """`make(runs)`, unless that gives an empty table or raises NothingToShow."""

    name: str  # of its files
    title: str
    caption: str
    make: Callable[[pd.DataFrame], pd.DataFrame | Table | Figure]
    runs: pd.DataFrame


def exhibits(runs: pd.DataFrame, witty: bool, *, brief: bool = False) -> Iterator[Exhibit]:
    """`brief` leaves out the figures that compare instances."""
    if not (raced := outcomes.supported(runs)).empty:
        main = outcomes.principals(raced)
        yield from _races(raced, witty)
        yield from _ablations(raced, witty)
        if main["label"].nunique() > 1:
            yield from _pairs(main, brief)
        yield from _anytime(main)
        if not brief:
            yield from _overviews(raced)
        for against in ("rows", "columns", "threads"):
            if main[growth.AXES[against].position].nunique() > 1:
                yield from scaling_exhibits(f"scaling_{against}", against, main)
    yield from _inventory(runs)


def scaling_exhibits(name: str, against: str, runs: pd.DataFrame, scope: str = "") -> Iterator[Exhibit]:
    title = f"Time against {against}{scope}"
    caption = "Geometric means over the instances that all solvers ran, with an unsolved one at its limit."
    if against in ("rows", "columns"):
        caption += " A point lies at the mean size of its instances. Without lines, each is a data set."
    yield Exhibit(name, title, caption, partial(growth.plot_scaling, against=against), runs)
    yield Exhibit(name, f"{title}, in numbers", caption, partial(growth.scaling, against=against), runs)


def _races(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    common, plot = on_common_instances(runs), partial(curves.plot_solved_over_time, witty=witty)
    scope = "that each solver ran" if common.empty else "common to all solvers"
    caption = f"On the instances {scope}. The legend gives the number solved within the limit."
    yield Exhibit("solved_over_time", "Solved over time", caption, plot, runs)
    caption = f"Each solver on the instances that it ran. {_PAR2} {_INTERVALS}"
    yield Exhibit("summary", "Solved counts and PAR2", caption, statistics.summary, runs)
    if 0 < len(common) < len(runs):
        title = f"Solved counts and PAR2 on the common instances ({common['instance'].nunique()})"
        yield Exhibit("summary_common", title, _INTERVALS, statistics.summary, common)
    taken: set[str] = set()
    for cohort in outcomes.wider_cohorts(runs)[:_MOST_COHORTS]:
        size = cohort["instance"].nunique()
        name = file_name(f"solved_over_time_{size}", taken)
        title = f"Solved over time, on a larger set of instances ({size})"
        yield Exhibit(name, title, "Only the solvers that ran all of these.", plot, cohort)


def _ablations(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    caption = (
        "Each option against its own solver's default. The slowdown is the geometric mean of the ratio of "
        "times on the instances that both solve, so it understates an option that loses instances. "
        "The ratios of CPU time and of search nodes are such means too, and suffer less from a busy machine."
    )
    title = "Effect of each option"
    yield Exhibit("option_effects", title, caption, plots.plot_option_effects, runs)
    caption = f"Lost: solved only by the default. Gained: solved only with the option. {_INTERVALS}"
    yield Exhibit("option_effects", f"{title}, in numbers", caption, statistics.option_effects, runs)
    plot = partial(curves.plot_solved_over_time, virtual_best=False, witty=witty)
    for number, topic, labels in thesis_figures(runs):
        title = f"The thesis's Figure {number}: {topic}"
        yield Exhibit(f"thesis_figure_{number}", title, describe(runs, labels), plot, only(runs, *labels))


def _anytime(runs: pd.DataFrame) -> Iterator[Exhibit]:
    caption = "The best lower bound, and each solver's objective. The best is bold; a dash means no tree."
    yield Exhibit("unfinished", "Trees where nobody finished", caption, grids.unfinished_table, runs)
    if not any(runs["trace"]):
        return
    rule = "It is 100% without a tree. The legend gives the gap at the end."
    caption = f"The gap is (tree - best known tree) / tree, as a mean over the common instances. {rule}"
    yield Exhibit("tree_over_time", "Best tree against time", caption, anytime.plot_anytime, runs)
    caption = f"The gap is (tree - the solver's own lower bound) / tree, and 0 once it has a proof. {rule}"
    plot = partial(anytime.plot_anytime, proven=True)
    yield Exhibit("gap_over_time", "Proven gap against time", caption, plot, runs)
    caption = (
        "The areas under the gaps to the best known tree and to the own bound, in seconds. Less is better. "
        f"A solver that reports its tree only at the end has none until then. {_INTERVALS}"
    )
    yield Exhibit("primal_integral", "Primal integral", caption, anytime.primal_integrals, runs)


def _overviews(runs: pd.DataFrame) -> Iterator[Exhibit]:
    main = outcomes.principals(runs)
    if (main["solved"] & main["objective"].notna()).any():
        caption = "One point for each solver and solved instance, of the common instances if there are any."
        plot = plots.plot_time_against_optimum
        yield Exhibit("time_against_optimum", "Time against the optimum", caption, plot, main)
    solved, tried = heat_maps.solved_and_tried(main)
    is_one_colour = (solved == tried).all(axis=None) and runs["label"].nunique() > 1
    if not is_one_colour:
        caption = "Instances solved, of those that the solver ran."
        yield Exhibit("heat_map", "Solved by data set", caption, heat_maps.plot_heat_map, main)
    if is_one_colour or outcomes.variants(runs):
        caption = "Geometric means of the ratio of times, with an unsolved instance at the limit."
        name = "heat_map" if is_one_colour else "time_map"
        yield Exhibit(name, "Relative time by data set", caption, heat_maps.plot_time_map, runs)


def _pairs(runs: pd.DataFrame, brief: bool) -> Iterator[Exhibit]:
    labels, common = outcomes.labels_of(runs), on_common_instances(runs)
    ranking = statistics.summary(runs if common.empty else common)
    best = ranking.sort_values(["solved", "PAR2"], ascending=[False, True])["solver"].iloc[0]
    against_best = [(label, best) for label in labels if label != best]
    pairs = statistics.pairwise(runs, against_best if len(labels) > CROWD else None)
    caption = (
        "On the instances that A and B both ran: how many both solve, only one solves, and one solves over a "
        "second sooner. Between versions of one solver, the change in search nodes from A to B where both "
        "solve: the mean change, and the change of the total."
    )
    counts = pairs.filter(regex="^(?!speedup)").dropna(axis=1, how="all")
    yield Exhibit("pairwise", "Solver against solver", caption, lambda _: counts, runs)
    caption = f"The geometric mean of A's time over B's, on the instances that both solve. {_INTERVALS}"
    faster_last = [(row.B, row.A) if row.speedup < 1 else (row.A, row.B) for row in pairs.itertuples()]
    speedups = statistics.pairwise(runs, faster_last).filter(regex="^(A|B|both|speedup.*)$")
    yield Exhibit("speedups", "Speed-up of the faster solver B over A", caption, lambda _: speedups, runs)
    if brief:
        return
    caption = "The share of the common instances solved within a factor of the fastest solver's time."
    profile = curves.plot_performance_profile
    yield Exhibit("performance_profile", "Performance profile", caption, profile, runs)
    caption, taken = f"One point an instance. Above the diagonal, {best} is faster.", set[str]()
    for label, _ in against_best[:CROWD]:
        if not on_common_instances(only(runs, best, label)).empty:
            plot = partial(plots.plot_scatter, x=best, y=label)
            name = file_name(f"scatter {best} {label}", taken)
            yield Exhibit(name, f"{label} against {best}", caption, plot, runs)


def _inventory(runs: pd.DataFrame) -> Iterator[Exhibit]:
    caption = (
        "Unproven runs ended in time without a proof. CPU/wall is total CPU time over total wall time: "
        "well under 1, the runs had to wait for a core. Where measured: how many runs were starved, and the "
        "share of the machine that other processes used."
    )
    yield Exhibit("endings", "How the runs ended", caption, inventory.endings, runs)
    caption = "What the solvers counted. Each has its own units."
    yield Exhibit("counters", "Counters", caption, inventory.counters, runs)
    yield Exhibit("failures", "Failed runs", "By solver, ending and message.", inventory.failures, runs)
    caption = "A verified bound is the lower bound that an unfinished run reached."
    yield Exhibit("certificates", "Certificates", caption, inventory.certificates, runs)
    caption = "The number of runs under each combination."
    yield Exhibit("conditions", "Limits, machines and versions", caption, inventory.conditions, runs)
    caption = (
        "Rows n, columns d, cuts c, the most columns in which two rows differ δ, and the most values in a "
        "column D, as means over the samples. A sample of 100% is the whole set."
    )
    yield Exhibit("thesis_table_1", "The thesis's Table 1: the data", caption, inventory.data_table, runs)
    if (label := inventory.reducing_label(runs)) is not None:
        caption = f"Primed columns are the measures after the reductions of {label}."
        title = "The thesis's Table 5: the data after reduction"
        yield Exhibit("thesis_table_5", title, caption, partial(inventory.reduction_table, label=label), runs)
    caption = (
        "The best bounds on the objective from all runs; a lower bound of inf means that there is no tree. "
        "Verified: the checker accepted a certificate of the optimum. New: proven here, and not by Witty."
    )
    yield Exhibit("bounds", "Best known bounds", caption, inventory.bounds, runs)
