"""Lists the figures and tables that take in all goals of a report."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from mintree.analysis.figures.critical_difference import LEVEL, plot_critical_difference, significance
from mintree.analysis.figures.scaling import without_depth
from mintree.analysis.report.one_goal import Exhibit, scaling_exhibits
from mintree.analysis.runs.names import file_name, in_natural_order
from mintree.analysis.runs.outcomes import principals, supported
from mintree.analysis.tables.ensembles import ensembles_table
from mintree.analysis.tables.results import results_table

_RULES = (
    "A row has the instances that all of its solvers ran. The best is bold. Brackets count the instances "
    "with an answer, if not all have one. An empty cell was not run, or is not supported."
)
_RESULTS = (
    ("time", "Time to a proof", "Median seconds; a dash means that at most half were solved."),
    ("objective", "Objective of the best tree", "Means; a dash means that a run found no tree."),
    (
        "accuracy",
        "Held-out accuracy",
        "In percent: the mean over the folds or samples, and their standard deviation.",
    ),
)
_ENSEMBLES = (
    "On the instances where both optima are proven: how many ensembles are smaller than the single tree, and "
    "the means of the total size and of the held-out accuracy, in percent."
)
_TESTED = {"time": "the geometric mean, with an unsolved instance at twice the limit", "accuracy": "the mean"}


def exhibits_across_goals(runs: pd.DataFrame) -> Iterator[Exhibit]:
    yield Exhibit("ensembles", "Several trees against one", _ENSEMBLES, ensembles_table, runs)
    if (runs := principals(supported(runs))).empty:
        return
    for measure, title, caption in _RESULTS:
        table = partial(results_table, measure=measure)
        yield Exhibit(f"results_{measure}", title, f"{caption} {_RULES}", table, runs)
    yield from _tests(runs)
    yield from _depths(runs)


def _tests(runs: pd.DataFrame) -> Iterator[Exhibit]:
    for measure, average in _TESTED.items():
        caption = (
            f"Rank 1 is the best. A bar joins solvers whose differences are not significant at {LEVEL:.0%}."
        )
        plot = partial(plot_critical_difference, measure=measure)
        yield Exhibit(f"critical_difference_{measure}", f"Ranks by {measure}", caption, plot, runs)
        caption = (
            "Two-sided Wilcoxon signed-rank tests, with Holm's correction. Each data set counts once: "
            f"{average}, over the folds, samples and goals that all solvers ran. With fewer than six data "
            f"sets, no difference can be significant at {LEVEL:.0%}."
        )
        table = partial(significance, measure=measure)
        yield Exhibit(f"significance_{measure}", f"Tests of {measure}", caption, table, runs)


def _depths(runs: pd.DataFrame) -> Iterator[Exhibit]:
    """One plot for each set of goals that differ only in depth."""
    limited, taken = without_depth(runs), set[str]()
    varied = limited[limited.groupby("goal")["max_depth"].transform("nunique") > 1]
    for goal in in_natural_order(varied["goal"]):
        name = file_name(f"scaling depth {goal if taken else ''}", taken)
        yield from scaling_exhibits(name, "depth", varied[varied["goal"] == goal], f" ({goal})")
