"""Records in, tables and figures out. It runs no solver. See docs/reports.md."""

from mintree.analysis.checks import caveats, disagreements
from mintree.analysis.curves import plot_performance_profile, plot_solved_over_time
from mintree.analysis.inventory import bounds, data_table, reduction_table
from mintree.analysis.plots import plot_heat_map, plot_option_effects, plot_scatter, plot_time_against_optimum
from mintree.analysis.report import Report, write_report
from mintree.analysis.runs import load_runs
from mintree.analysis.statistics import option_effects, pairwise, summary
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
    "plot_heat_map",
    "plot_option_effects",
    "plot_performance_profile",
    "plot_scatter",
    "plot_solved_over_time",
    "plot_time_against_optimum",
    "reduction_table",
    "save_figure",
    "summary",
    "write_report",
]
