"""Lists the figures and tables that cover all goals of a report."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from mintree.analysis.figures.critical_difference import plot_critical_difference
from mintree.analysis.figures.scaling import plot_accuracy_against_size, plot_sweep
from mintree.analysis.report.one_goal import scaling_exhibits
from mintree.analysis.report.pages import Exhibit
from mintree.analysis.runs.goals import axis_name, sweeps
from mintree.analysis.runs.measures import MEASURES
from mintree.analysis.runs.names import file_name
from mintree.analysis.runs.outcomes import supported
from mintree.analysis.runs.variants import without_grouped_variants
from mintree.analysis.tables import diagnostics
from mintree.analysis.tables.ensembles import ensembles_table
from mintree.analysis.tables.results import results_table
from mintree.analysis.tables.scaling import sweep
from mintree.analysis.tables.significance import LEVEL, notes_on_tests, significance

_RULES = (
    "n and d are the training rows and columns. The best is bold. Brackets count the instances with an "
    "answer, if not all have one. An empty cell was not run, or is not supported. A row of means covers the "
    "data sets that all solvers ran."
)
_OF_TREES = "A dash means that a run found no tree, and a star that every tree is proven optimal."
_RESULTS = {
    "time": (
        "The median seconds to a proof. A dash means that at most half were solved. It counts at the limit "
        "in the geometric mean, which is then marked ≥."
    ),
    "objective": f"The mean objective of the best tree, proven or not. {_OF_TREES}",
    "size": f"The mean number of cuts. {_OF_TREES}",
    "training_accuracy": f"The mean share of the training rows that are right, in percent. {_OF_TREES}",
    "accuracy": "The mean over the folds or samples, and their standard deviation, in percent.",
    "held_out_loss": f"What a held-out row costs under the goal's loss, on average. {_OF_TREES}",
    "skill": f"The share of a single leaf's held-out loss that the tree saves, on average. {_OF_TREES}",
}
_TESTED = {
    "time": "the geometric mean, with an unsolved instance at twice the limit",
    "accuracy": "the mean",
    "skill": "the mean",
}


def comparisons(runs: pd.DataFrame) -> Iterator[Exhibit]:
    """The exhibits that compare solvers across goals: the sweeps, the main tables and the tests."""
    caption = (
        "On the instances where both optima are proven: how many ensembles are smaller than the single tree, "
        "and the means of the total size and of the held-out accuracy, in percent."
    )
    yield Exhibit("ensembles", "Several trees against one", caption, ensembles_table, runs)
    if (runs := without_grouped_variants(supported(runs))).empty:
        return
    yield from _sweeps(runs)
    for measure, caption in _RESULTS.items():
        if not _is_redundant(runs, measure):
            table = partial(results_table, measure=measure)
            yield Exhibit(f"results_{measure}", MEASURES[measure].title, f"{caption} {_RULES}", table, runs)
    yield from _tests(runs)


def notes_on_comparisons(runs: pd.DataFrame) -> list[str]:
    runs = without_grouped_variants(supported(runs))
    return [note for measure in _TESTED for note in notes_on_tests(runs, measure)]


def diagnostic_exhibits(runs: pd.DataFrame) -> Iterator[Exhibit]:
    """The tables of how the runs went."""
    caption = (
        "Unproven runs ended in time without a proof. CPU/wall is total CPU time over total wall time: "
        "well under 1, the runs had to wait for a core. Where measured: how many runs were starved, and the "
        "share of the machine that other processes used."
    )
    yield Exhibit("endings", "How the runs ended", caption, diagnostics.endings, runs)
    caption = "What the solvers counted. Each has its own units."
    yield Exhibit("counters", "Counters", caption, diagnostics.counters, runs)
    yield Exhibit("failures", "Failed runs", "By solver, ending and message.", diagnostics.failures, runs)
    caption = "A verified bound is the lower bound that an unfinished run reached."
    yield Exhibit("certificates", "Certificates", caption, diagnostics.certificates, runs)
    caption = "The number of runs under each combination."
    yield Exhibit("conditions", "Limits, machines and versions", caption, diagnostics.conditions, runs)


def _is_redundant(runs: pd.DataFrame, measure: str) -> bool:
    """Whether the size is the objective, or every tree is perfect."""
    if measure == "size":
        return runs["size"].equals(runs["objective"])
    return measure == "training_accuracy" and not (runs["errors"] > 0).any()


def _tests(runs: pd.DataFrame) -> Iterator[Exhibit]:
    for measure, average in _TESTED.items():
        caption = (
            f"Rank 1 is the best. A bar joins solvers whose differences are not significant at {LEVEL:.0%}."
        )
        plot = partial(plot_critical_difference, measure=measure)
        yield Exhibit(f"critical_difference_{measure}", f"Ranks by {measure}", caption, plot, runs)
        caption = (
            "Two-sided Wilcoxon signed-rank tests, with Holm's correction. Each data set counts once: "
            f"{average}, over the folds, samples and goals that all solvers ran."
        )
        table = partial(_tests_table, measure=measure)
        yield Exhibit(f"significance_{measure}", f"Tests of {measure}", caption, table, runs)


def _tests_table(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    return significance(runs, measure).drop(columns="datasets_needed")  # a note says if there are too few


def _sweeps(runs: pd.DataFrame) -> Iterator[Exhibit]:
    """The first sweep of each field has plain file names. The others add the rest of their goal."""
    taken: set[str] = set()
    caption = (
        "Means over the instances that were run at every point. A point is missing if a run found no tree."
    )
    for field, common_goal, own in sweeps(runs):
        against, scope = axis_name(field), f" ({common_goal})"
        name = file_name(f"{against} {common_goal}" if against in taken else against, taken)
        quality = "skill" if own["skill"].notna().any() else "accuracy"
        title = f"Size and {quality} against {against}{scope}"
        yield Exhibit(f"sweep_{name}", title, caption, partial(plot_sweep, against=against), own)
        yield Exhibit(f"sweep_{name}", f"{title}, in numbers", caption, partial(sweep, against=against), own)
        title = f"{quality.title()} against size, by {against}{scope}"
        plot = partial(plot_accuracy_against_size, against=against)
        yield Exhibit(f"{quality}_against_size_{name}", title, caption, plot, own)
        yield from scaling_exhibits(f"scaling_{name}", against, own, scope)
