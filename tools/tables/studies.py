"""Loads the records in results/, and formats the measures that several tables share."""

from functools import cache
from pathlib import Path

import pandas as pd

from mintree import analysis

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "results"

Row = dict[str, object]  # a table's cells, by the titles of their columns

_SIGNS = {"exact": "", "at least": "≥", "at most": "≤", "no bound": "≈"}


@cache
def study(name: str) -> pd.DataFrame:
    """Return a study's runs. A starved run, or two solvers that disagree, must not reach a page."""
    runs = analysis.load_runs(RESULTS / name)
    if runs["starved"].any():
        raise SystemExit(f"results/{name} has starved runs; repeat them with `bench --retry-starved`")
    if len(analysis.disagreements(runs)):
        raise SystemExit(f"solvers disagree in results/{name}; its report says where")
    return runs


def of(runs: pd.DataFrame, label: str) -> pd.DataFrame:
    """Return the runs of one label, by instance."""
    return runs[runs["label"] == label].set_index("instance")


def as_one_goal(runs: pd.DataFrame) -> pd.DataFrame:
    """Pool the goals of a study, by making each pair of an instance and a goal an instance."""
    return runs.assign(instance=runs["instance"] + ", " + runs["goal"], goal="pooled")


def proven(runs: pd.DataFrame, within: float = float("inf")) -> int:
    return int((runs["solved"] & (runs["seconds"] <= within)).sum())


def proven_of_all(runs: pd.DataFrame) -> str:
    return f"{proven(runs)} of {len(runs)}"


def rounded(number: float) -> str:
    """Show two significant digits, or all whole ones."""
    return f"{number:,.0f}" if number >= 9.95 else f"{number:#.2g}"


def times(ratio: float, relation: str = "exact") -> str:
    return f"{_SIGNS[relation]}{rounded(ratio)}×"  # noqa: RUF001


def slowest(runs: pd.DataFrame) -> str:
    """Return the time of the slowest proof."""
    return f"{rounded(runs.loc[runs['solved'], 'seconds'].max())} s" if proven(runs) else ""


def memory(runs: pd.DataFrame) -> str:
    return f"{runs['peak_memory_mb'].max():.0f} MB"


def speed_up(runs: pd.DataFrame, slow: str, fast: str = "cores") -> str:
    """Return how many times as fast one label is as another, on the instances that both prove."""
    pair = analysis.pairwise(runs, [(slow, fast)]).iloc[0]
    return times(pair["speedup"]) if pair["both"] else ""


def speed_up_with_timeouts(runs: pd.DataFrame, slow: str, fast: str) -> str:
    """Return the same on the instances that either proves. A timeout counts at its limit."""
    pair = analysis.pairwise(runs, [(slow, fast)]).iloc[0]
    return times(pair["with_timeouts"], pair["with_timeouts_is"])


def bound_share(runs: pd.DataFrame) -> str:
    """Return the mean of the lower bound over the objective, where a proven run counts as 1."""
    return f"{(runs['lower_bound'] / runs['objective']).where(~runs['solved'], 1).mean():.2f}"
