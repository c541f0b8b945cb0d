"""Makes tables and figures from the records of studies. It runs no solver.

docs/reports.md is the guide. The examples read the studies in the repository's folder `results`.
"""

from mintree.analysis.checks import disagreements
from mintree.analysis.fairness import caveats
from mintree.analysis.figures.ablation import plot_option_effects
from mintree.analysis.figures.anytime import plot_anytime
from mintree.analysis.figures.critical_difference import plot_critical_difference
from mintree.analysis.figures.heat_maps import plot_heat_map, plot_time_map
from mintree.analysis.figures.scaling import plot_accuracy_against_size, plot_scaling, plot_sweep
from mintree.analysis.figures.scatter import plot_scatter, plot_time_against_optimum
from mintree.analysis.figures.solved import plot_performance_profile, plot_solved_over_time
from mintree.analysis.report.write import Report, write_report
from mintree.analysis.runs.load import load_runs
from mintree.analysis.runs.select import select_solvers
from mintree.analysis.tables.ablation import option_effects
from mintree.analysis.tables.anytime import primal_integrals
from mintree.analysis.tables.bounds import bounds
from mintree.analysis.tables.datasets import data_table, reduction_table
from mintree.analysis.tables.results import results
from mintree.analysis.tables.scaling import scaling, sweep
from mintree.analysis.tables.significance import significance
from mintree.analysis.tables.speed import pairwise, summary
from mintree.paper_style import save_figure

__all__ = [
    "Report",
    "bounds",
    "caveats",
    "data_table",
    "disagreements",
    "load_runs",
    "option_effects",
    "pairwise",
    "plot_accuracy_against_size",
    "plot_anytime",
    "plot_critical_difference",
    "plot_heat_map",
    "plot_option_effects",
    "plot_performance_profile",
    "plot_scaling",
    "plot_scatter",
    "plot_solved_over_time",
    "plot_sweep",
    "plot_time_against_optimum",
    "plot_time_map",
    "primal_integrals",
    "reduction_table",
    "results",
    "save_figure",
    "scaling",
    "select_solvers",
    "significance",
    "summary",
    "sweep",
    "write_report",
]
