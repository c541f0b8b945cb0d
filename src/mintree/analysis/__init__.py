"""Records in, tables and figures out. It runs no solver. See docs/reports.md."""

from mintree.analysis.anytime import plot_anytime, primal_integrals
from mintree.analysis.checks import disagreements
from mintree.analysis.curves import plot_performance_profile, plot_solved_over_time
from mintree.analysis.fairness import caveats
from mintree.analysis.grids import results
from mintree.analysis.growth import plot_scaling, scaling
from mintree.analysis.heat_maps import plot_heat_map, plot_time_map
from mintree.analysis.inventory import bounds, data_table, reduction_table
from mintree.analysis.plots import plot_option_effects, plot_scatter, plot_time_against_optimum
from mintree.analysis.ranks import plot_critical_difference, significance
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
    "plot_anytime",
    "plot_critical_difference",
    "plot_heat_map",
    "plot_option_effects",
    "plot_performance_profile",
    "plot_scaling",
    "plot_scatter",
    "plot_solved_over_time",
    "plot_time_against_optimum",
    "plot_time_map",
    "primal_integrals",
    "reduction_table",
    "results",
    "save_figure",
    "scaling",
    "significance",
    "summary",
    "write_report",
]
