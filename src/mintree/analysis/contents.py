"""Lists the figures and tables of one goal. To add one, write a function of the runs and yield it here."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis import curves, inventory, outcomes, plots, statistics
from mintree.analysis.outcomes import CROWD, on_common_instances, only
from mintree.analysis.thesis_figures import describe, thesis_figures

_INTERVALS = "Brackets hold 95% bootstrap intervals over data sets."
_PAR2 = "PAR2 is the mean time in seconds, with an unsolved instance at twice the limit."
_MOST_COHORTS = 3


class Exhibit(NamedTuple):
    """`make(runs)`, unless that gives an empty table or raises NothingToShow."""

    name: str  # of its files
    title: str
    caption: str
    make: Callable[[pd.DataFrame], pd.DataFrame | Figure]
    runs: pd.DataFrame


def exhibits(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    # A solver that does not take this goal has lost no race.
    unsupported = runs["ended"] == "unsupported"
    raced = runs if unsupported.all() else runs[~unsupported]
    yield from _races(raced, witty)
    yield from _ablations(raced, witty)
    yield from _comparisons(outcomes.principals(raced))
    yield from _inventory(runs)


def file_name(text: str, taken: set[str]) -> str:
    """A plain name for `text` that is not in `taken`, to which it is added."""
    stem = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:100]
    name = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name not in taken)
    taken.add(name)
    return name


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


def _comparisons(runs: pd.DataFrame) -> Iterator[Exhibit]:
    if runs["label"].nunique() > 1:
        yield from _pairs(runs)
    if (runs["solved"] & runs["objective"].notna()).any():
        caption = "One point for each solver and solved instance, of the common instances if there are any."
        plot = plots.plot_time_against_optimum
        yield Exhibit("time_against_optimum", "Time against the optimum", caption, plot, runs)
    caption = "Instances solved, of those that the solver ran."
    yield Exhibit("heat_map", "Solved by data set", caption, plots.plot_heat_map, runs)


def _pairs(runs: pd.DataFrame) -> Iterator[Exhibit]:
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
        "well under 1, the runs had to wait for a core."
    )
    yield Exhibit("endings", "How the runs ended", caption, inventory.endings, runs)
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
