"""The tables for perfect trees, their certificates and ensembles."""

from collections.abc import Iterator

import pandas as pd
from scipy.stats import gmean
from studies import RESULTS, Row, memory, of, proven, proven_of_all, rounded, slowest, study, times

from mintree.analysis.runs.witty import WITTY_TIME_LIMIT, witty_results
from mintree.analysis.tables.ensembles import ensembles_table

_MOMENTS = {"1 s": 1, "10 s": 10, "60 s": 60, "1 hour": 3600}
_FORMS = {
    "cores": "our search",
    "witness": "the thesis's search",
    "cpsat": "our model",
    "ilp": "our model",
    "aghaei": "as published, without Benders",
}


def witty() -> pd.DataFrame:
    """Return Witty's published results, with the columns of runs."""
    published = witty_results(study("thesis"))
    return published.assign(solved=published["size"].notna(), time_limit=WITTY_TIME_LIMIT)


def _proven_over_time(runs: pd.DataFrame) -> Row:
    return {
        title: proven(runs, seconds)
        for title, seconds in _MOMENTS.items()
        if seconds <= runs["time_limit"].max()
    }


def thesis() -> Iterator[Row]:
    solvers = {
        "`cores`": study("thesis"),
        "`witness`": study("witness"),
        "Witty, on another machine": witty(),
    }
    for solver, runs in solvers.items():
        yield {"Proven within": solver} | _proven_over_time(runs)


def head_to_head() -> list[Row]:
    by_label = study("head-to-head").groupby("label")
    rows = []
    for label, runs in sorted(by_label, key=lambda pair: -proven(pair[1])):
        solver = runs["solver_name"].iloc[0]
        form = _FORMS.get(solver) or ("as published" if label.endswith("published") else "with our additions")
        most_cuts = int(runs.loc[runs["solved"], "size"].max())
        rows.append(
            {"Proven within": f"`{solver}`, {form}"} | _proven_over_time(runs) | {"Most cuts": most_cuts}
        )
    return rows


def suites() -> Iterator[Row]:
    groups = {"The 700 instances": study("thesis"), "`openml`": study("openml")}
    groups |= {f"Generated, {rows:,} rows": runs for rows, runs in study("tall").groupby("n")}
    for title, runs in groups.items():
        yield {
            "Tables": title,
            "Proven": proven_of_all(runs),
            "Slowest proof": slowest(runs),
            "Memory": memory(runs),
        }


def large() -> Iterator[Row]:
    ours, greedy = of(study("large"), "cores"), of(study("large"), "cart")
    for instance, run in ours.iterrows():
        yield {
            "Table": run["dataset"],
            "Rows": run["n"],
            "scikit-learn's cuts": int(greedy.loc[instance, "size"]),
            "Our cuts": int(run["size"]),
            "Lower bound": int(run["lower_bound"]),
        }
    yield {"Table": "Over scikit-learn's", "Our cuts": f"{gmean(ours['size'] / greedy['size']):.2f}"}


def threads() -> Iterator[Row]:
    for goal, name in (("Perfect tree", "perfect-threads"), ("Fewest errors at depth 4", "threads")):
        seconds = study(name).pivot_table("seconds", "instance", "threads", "median")
        ratios = seconds[1] / seconds[2]
        yield {
            "Goal": goal,
            "Instances": len(ratios),
            "Speed-up": times(gmean(ratios)),
            "Range": f"{rounded(ratios.min())} to {rounded(ratios.max())}",
        }


def certificates() -> Iterator[Row]:
    runs = study("certified")
    long = runs[runs["seconds"] >= 1]
    megabytes_per_second = gmean(long["certificate_bytes"] / long["seconds"]) / 1e6
    yield {
        "Verified": f"{(runs['certificate'] == 'verified').sum()} of {len(runs)}",
        "Time to check, over time to search": rounded(gmean(long["check_seconds"] / long["seconds"])),
        "Size for a second of search": f"{rounded(megabytes_per_second)} MB",
        "Largest": f"{rounded(runs['certificate_bytes'].max() / 1e9)} GB",
    }


def ensembles() -> Iterator[Row]:
    runs = study("ensembles").query("label == 'default'")
    for vote in ensembles_table(runs).itertuples():
        own = runs[runs["trees"] == vote.trees]
        yield {
            "Trees": vote.trees,
            "Proven": proven_of_all(own),
            "Smaller than one tree": vote.smaller,
            "Mean cuts (one tree)": f"{vote.size:.2f} ({vote.single_size:.2f})",
            "Mean accuracy (one tree)": f"{vote.accuracy:.1f}% ({vote.single_accuracy:.1f}%)",
        }


def best_known() -> Iterator[Row]:
    bounds = pd.read_csv(RESULTS / "bounds.csv", index_col="instance").loc[witty().index]
    gaps = (bounds["upper"] - bounds["lower"])[~bounds["proven"]]
    yield {
        "Of the 700, proven": bounds["proven"].sum(),
        "With a verified certificate": (bounds["proven"] & bounds["verified"]).sum(),
        "New against Witty's": bounds["new"].sum(),
        "Gaps of the rest": f"{gaps.min():.0f} to {gaps.max():.0f} cuts",
    }
