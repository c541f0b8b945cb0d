"""The tables for trees that make errors: under a limit, with a price for each cut, and with other losses."""

from collections.abc import Iterator

import pandas as pd
from scipy.stats import gmean
from studies import (
    Row,
    as_one_goal,
    bound_share,
    memory,
    of,
    proven,
    proven_of_all,
    rounded,
    slowest,
    speed_up,
    study,
    times,
)

from mintree.benchmarks.facts import read_facts

RIVALS = {
    "contree": "ConTree",
    "streed": "STreeD",
    "dl85": "DL8.5",
    "fastsmalltree": "FastSmallTree",
    "praxis": "PRAXIS",
    "maxsat": "`maxsat`",
    "aghaei": "`aghaei`",
}
_PUBLISHED = {"branches": "Branches", "gosdt": "GOSDT", "streed": "STreeD"}


def at_depth(name: str, depth: int) -> pd.DataFrame:
    return study(name).query(f"max_depth == {depth}")


def race(runs: pd.DataFrame, ours: str = "cores") -> Iterator[Row]:
    """Yield a row for us and for each rival, on the runs of one goal."""
    for label, own in runs.groupby("label", sort=False):
        yield {
            "Solver": RIVALS.get(label, f"`{label}`"),
            "Proven": proven_of_all(own),
            "Slowest proof": slowest(own),
            "Our speed-up": "" if label == ours else speed_up(runs, label, ours),
        }


def _races_by_depth(name: str) -> Iterator[Row]:
    for depth, runs in study(name).groupby("max_depth"):
        yield from ({"Depth": int(depth)} | row for row in race(runs))


def continuous() -> Iterator[Row]:
    yield from _races_by_depth("continuous")


def continuous_optima() -> Iterator[Row]:
    shallow, deep = (of(at_depth("continuous", depth), "cores") for depth in (3, 4))
    for instance, run in shallow.iterrows():
        row: Row = {"Table": run["dataset"], "Rows": run["n"]}
        for depth, own in ((3, run), (4, deep.loc[instance])):
            if own["solved"]:
                row[f"Errors at depth {depth}"] = f"{own['errors']:,.0f} ({rounded(own['seconds'])} s)"
        yield row


def binary() -> Iterator[Row]:
    yield from _races_by_depth("cp4im")


def scaling() -> Iterator[Row]:
    for depth, runs in study("scaling").groupby("max_depth"):
        if not runs["solved"].all():
            raise SystemExit("results/scaling has runs without a proof, whose times say nothing")
        seconds = runs.groupby("n")["seconds"].median()
        times_by_rows = {f"{rows:,} rows": f"{rounded(time)} s" for rows, time in seconds.items()}
        yield {"Depth": int(depth), **times_by_rows, "Memory": memory(runs)}


def models() -> Iterator[Row]:
    yield from race(study("error-models"))


def anytime() -> Iterator[Row]:
    for depth, runs in study("anytime").groupby("max_depth"):
        ours, rival, greedy = (of(runs, label) for label in ("cores", "contree-anytime", "cart"))
        is_open, lead = ~ours["solved"], rival["errors"] - ours["errors"]
        yield {
            "Depth": int(depth),
            "Proven by us, by ConTree": f"{proven(ours)}, {proven(rival)}",
            "Our tree is better, equal, worse": f"{sum(lead > 0)}, {sum(lead == 0)}, {sum(lead < 0)}",
            "Our errors over ConTree's": f"{(ours['errors'] / rival['errors'])[is_open].mean():.2f}",
            "Over scikit-learn's": f"{(ours['errors'] / greedy['errors'])[is_open].mean():.2f}",
        }


def bounds() -> Iterator[Row]:
    goals = {"`sparse`, lambda 0.03": study("sparse-continuous")}
    goals |= {f"{size:.0f} cuts": runs for size, runs in study("size-limit").groupby("max_size")}
    goals |= {"Depth 5": study("depth-five"), "Depth 4, wide tables": study("wide")}
    for goal, runs in goals.items():
        ours = of(runs, "cores")
        yield {"Goal": goal, "Proven": proven_of_all(ours), "Bound over objective": bound_share(ours)}


def published_sparse() -> dict[str, int]:
    """Return how many tables of the suite `sparse` each rival finishes, by Branches' authors."""
    rows = pd.DataFrame(read_facts("sparse_results.csv")).query("finished == '1'")
    return {
        title: rows.loc[rows["solver"] == solver, "name"].nunique() for solver, title in _PUBLISHED.items()
    }


def sparse() -> Iterator[Row]:
    binary_runs = study("sparse")
    yield from ({"Suite": "`sparse`"} | row for row in race(binary_runs))
    for rival, count in published_sparse().items():
        yield {
            "Suite": "`sparse`",
            "Solver": f"{rival}, published",
            "Proven": f"{count} of {len(binary_runs)}",
        }
    yield from ({"Suite": "`sparse-numeric`"} | row for row in race(as_one_goal(study("sparse-numeric"))))


def regression() -> Iterator[Row]:
    for depth, runs in study("regression").groupby("max_depth"):
        yield {
            "Depth": int(depth),
            "Proven": proven_of_all(runs),
            "Slowest proof": slowest(runs),
            "Memory": memory(runs),
        }


def costs_of_losses() -> Iterator[Row]:
    runs = study("losses")
    kinds = runs["loss"].where(runs["class_weight"].isna(), "balanced")
    seconds = runs.assign(kind=kinds).pivot_table("seconds", "instance", "kind", "median")
    for kind, flag in (("balanced", "--class-weight balanced"), ("brier", "--loss brier")):
        ratios = seconds[kind] / seconds["errors"]
        yield {
            "With": f"`{flag}`",
            "Time over plain errors": times(gmean(ratios)),
            "Worst table": times(ratios.max()),
        }


def near_optimal() -> Iterator[Row]:
    runs = as_one_goal(study("rashomon"))
    counts = runs.query("solved").groupby("instance")["stats_trees"].nunique()
    if (counts > 1).any():
        raise SystemExit(f"the counts of trees differ in results/rashomon: {list(counts[counts > 1].index)}")
    for depth, own in runs.groupby("max_depth"):
        yield from ({"Depth": int(depth)} | row for row in race(own, "alternatives"))
