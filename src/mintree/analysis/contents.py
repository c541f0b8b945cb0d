"""Chooses the figures and tables that the runs of one goal call for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis import curves, inventory, outcomes, plots, statistics
from mintree.analysis.checks import caveats
from mintree.analysis.outcomes import CROWD, on_common_instances, only
from mintree.analysis.published import GOAL, witty_results
from mintree.analysis.thesis_figures import describe, thesis_figures

_INTERVALS = "Brackets hold 95% bootstrap intervals over data sets."
_PAR2 = "PAR2 is the mean time in seconds, with an unsolved instance at twice the limit."
_MOST_COHORTS = 3


@dataclass(frozen=True)
class Exhibit:
    name: str  # of its files
    title: str
    caption: str
    content: pd.DataFrame | Figure


@dataclass(frozen=True)
class Chapter:
    """All that a report says about one goal."""

    goal: str
    headline: str
    caveats: list[str]
    overview: pd.DataFrame  # for the terminal
    exhibits: list[Exhibit]


def chapter(runs: pd.DataFrame, witty: bool) -> Chapter:
    summary, bounds = statistics.summary(runs), inventory.bounds(runs)
    endings, notes = inventory.endings(runs), caveats(runs)
    published = len(witty_results(runs))
    if witty and published < len(bounds):
        notes.append("Witty's times are drawn only in figures whose goal and instances are all the thesis's.")
    # A solver that does not take this goal has lost no race.
    unsupported = runs["ended"] == "unsupported"
    raced = runs if unsupported.all() else runs[~unsupported]
    exhibits = [
        *_races(raced, witty),
        *_option_effects(raced),
        *_thesis_figures(raced, witty),
        *_comparisons(raced),
        *_overviews(outcomes.principals(raced)),
        *_run_tables(runs, endings),
        *_instance_tables(runs, bounds),
    ]
    headline = (
        f"Runs: {runs['run'].nunique()}. Solvers: {len(summary)}. Instances: {len(bounds)}, of which "
        f"{bounds['proven'].sum()} proven and {bounds['verified'].sum()} verified by certificate"
        + (f"; {bounds['new'].sum()} are new against Witty's." if published else ".")
    )
    overview = summary[["solver", "time_limit", "instances", "solved", "PAR2"]].assign(
        failed=endings[["memory", "crash", "error", "unsupported"]].sum(axis=1),
        **{"CPU/wall": endings["CPU/wall"]},
    )
    filled = [item for item in exhibits if isinstance(item.content, Figure) or not item.content.empty]
    return Chapter(outcomes.goal_of(runs), headline, notes, overview, filled)


def file_name(text: str, taken: set[str]) -> str:
    """A plain name for `text` that is not in `taken`, to which it is added."""
    stem = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:100]
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def _races(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    common = on_common_instances(runs)
    scope = "that each solver ran" if common.empty else "common to all solvers"
    caption = f"On the instances {scope}. The legend gives the number solved within the limit."
    figure = curves.plot_solved_over_time(runs, witty=witty)
    yield Exhibit("solved_over_time", "Solved over time", caption, figure)
    caption = f"Each solver on the instances that it ran. {_PAR2} {_INTERVALS}"
    yield Exhibit("summary", "Solved counts and PAR2", caption, statistics.summary(runs))
    if 0 < len(common) < len(runs):
        title = f"Solved counts and PAR2 on the common instances ({common['instance'].nunique()})"
        yield Exhibit("summary_common", title, _INTERVALS, statistics.summary(common))
    taken: set[str] = set()
    for cohort in outcomes.wider_cohorts(runs)[:_MOST_COHORTS]:
        count = cohort["instance"].nunique()
        yield Exhibit(
            file_name(f"solved_over_time_{count}", taken),
            f"Solved over time, on a larger set of instances ({count})",
            "Only the solvers that ran all of these.",
            curves.plot_solved_over_time(cohort, witty=witty),
        )


def _option_effects(runs: pd.DataFrame) -> Iterator[Exhibit]:
    if (effects := statistics.option_effects(runs)).empty:
        return
    caption = (
        "Each option against its own solver's default. The slowdown is the geometric mean of the ratio of "
        "times on the instances that both solve, so it understates an option that loses instances. "
        "The ratios of CPU time and of search nodes are such means too, and suffer less from a busy machine."
    )
    yield Exhibit("option_effects", "Effect of each option", caption, plots.plot_option_effects(runs))
    caption = f"Lost: solved only by the default. Gained: solved only with the option. {_INTERVALS}"
    yield Exhibit("option_effects", "Effect of each option, in numbers", caption, effects)


def _thesis_figures(runs: pd.DataFrame, witty: bool) -> Iterator[Exhibit]:
    for number, topic, labels in thesis_figures(runs) if outcomes.goal_of(runs) == GOAL else ():
        figure = curves.plot_solved_over_time(only(runs, *labels), virtual_best=False, witty=witty)
        title = f"The thesis's Figure {number}: {topic}"
        yield Exhibit(f"thesis_figure_{number}", title, describe(runs, labels), figure)


def _comparisons(runs: pd.DataFrame) -> Iterator[Exhibit]:
    main = outcomes.principals(runs)
    if len(labels := outcomes.labels_of(main)) < 2:
        return
    common = on_common_instances(main)
    ranking = statistics.summary(main if common.empty else common)
    best = ranking.sort_values(["solved", "PAR2"], ascending=[False, True])["solver"].iloc[0]
    against_best = [(label, best) for label in labels if label != best]
    pairs = statistics.pairwise(main, against_best if len(labels) > CROWD else None)
    yield from _pair_tables(main, pairs)
    if not common.empty:
        caption = "The share of the common instances solved within a factor of the fastest solver's time."
        yield Exhibit(
            "performance_profile", "Performance profile", caption, curves.plot_performance_profile(main)
        )
    taken: set[str] = set()
    for label, _ in against_best[:CROWD]:
        if not on_common_instances(only(main, best, label)).empty:
            caption = f"One point an instance. Above the diagonal, {best} is faster."
            name, figure = file_name(f"scatter {best} {label}", taken), plots.plot_scatter(main, best, label)
            yield Exhibit(name, f"{label} against {best}", caption, figure)


def _pair_tables(runs: pd.DataFrame, pairs: pd.DataFrame) -> Iterator[Exhibit]:
    counts = ["A", "B", "instances", "both", "only_A", "only_B", "A_1s_faster", "B_1s_faster"]
    caption = (
        "On the instances that A and B both ran: how many both solve, only one solves, and one solves over a "
        "second sooner. Between versions of one solver, the change in search nodes from A to B where both "
        "solve: the mean change, and the change of the total."
    )
    nodes = pairs[["mean_nodes_%", "total_nodes_%"]].dropna(axis=1, how="all")
    yield Exhibit("pairwise", "Solver against solver", caption, pairs[counts].join(nodes))
    caption = f"The geometric mean of A's time over B's, on the instances that both solve. {_INTERVALS}"
    faster_last = [(row.B, row.A) if row.speedup < 1 else (row.A, row.B) for row in pairs.itertuples()]
    speedups = statistics.pairwise(runs, faster_last).filter(regex="^(A|B|both|speedup.*)$")
    yield Exhibit("speedups", "Speed-up of the faster solver B over A", caption, speedups)


def _overviews(runs: pd.DataFrame) -> Iterator[Exhibit]:
    if (runs["solved"] & runs["objective"].notna()).any():
        caption = "One point for each solver and solved instance, of the common instances if there are any."
        figure = plots.plot_time_against_optimum(runs)
        yield Exhibit("time_against_optimum", "Time against the optimum", caption, figure)
    caption = "Instances solved, of those that the solver ran."
    yield Exhibit("heat_map", "Solved by data set", caption, plots.plot_heat_map(runs))


def _run_tables(runs: pd.DataFrame, endings: pd.DataFrame) -> Iterator[Exhibit]:
    caption = (
        "Unproven runs ended in time without a proof. CPU/wall is total CPU time over total wall time: "
        "well under 1, the runs had to wait for a core."
    )
    yield Exhibit("endings", "How the runs ended", caption, endings)
    yield Exhibit("failures", "Failed runs", "By solver, ending and message.", inventory.failures(runs))
    caption = "A verified bound is the lower bound that an unfinished run reached."
    yield Exhibit("certificates", "Certificates", caption, inventory.certificates(runs))
    caption = "The number of runs under each combination."
    yield Exhibit("conditions", "Limits, machines and versions", caption, inventory.conditions(runs))


def _instance_tables(runs: pd.DataFrame, bounds: pd.DataFrame) -> Iterator[Exhibit]:
    caption = (
        "Rows n, columns d, cuts c, the most columns in which two rows differ δ, and the most values in a "
        "column D, as means over the samples. A sample of 100% is the whole set."
    )
    yield Exhibit("thesis_table_1", "The thesis's Table 1: the data", caption, inventory.data_table(runs))
    if (label := inventory.reducing_label(runs)) is not None:
        caption = f"Primed columns are the measures after the reductions of {label}."
        table = inventory.reduction_table(runs, label)
        yield Exhibit("thesis_table_5", "The thesis's Table 5: the data after reduction", caption, table)
    caption = (
        "The best bounds on the objective from all runs; a lower bound of inf means that there is no tree. "
        "Verified: the checker accepted a certificate of the optimum. New: proven here, and not by Witty."
    )
    yield Exhibit("bounds", "Best known bounds", caption, bounds)
