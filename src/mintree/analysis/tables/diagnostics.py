"""Tabulates how the runs went: their endings, counters, failures, conditions and certificates."""

import pandas as pd

from mintree.analysis.fairness import cpu_to_wall
from mintree.analysis.runs.goals import short_goals
from mintree.records.record import FAILED, PROVEN


def endings(runs: pd.DataFrame) -> pd.DataFrame:
    """What became of each label's runs. The columns from `solved` to `unsupported` add up to `runs`."""
    kinds = ["solved", "unproven", "timeout", "memory", *FAILED]
    late = runs["status"].isin(PROVEN) & (runs["ended"] == "finished")
    kind = runs["ended"].mask(late, "timeout").replace("finished", "unproven").mask(runs["solved"], "solved")
    labels = runs.groupby("label", sort=False)
    table = pd.DataFrame({name: kind == name for name in kinds}).groupby(runs["label"], sort=False).sum()
    table.insert(0, "runs", labels.size())
    table["CPU/wall"] = cpu_to_wall(runs)
    table["peak_MB"] = labels["peak_memory_mb"].max().round()
    if runs["waited_seconds"].notna().any():
        table["starved"] = runs["starved"].groupby(runs["label"]).sum()
        table["load"] = labels["load"].mean().round(2)
    return table.rename_axis("solver").reset_index()


def counters(runs: pd.DataFrame) -> pd.DataFrame:
    """What each solver counted for each goal, over the runs that report it."""
    counts = [
        (run.label, short_goal, *pair)
        for goal, short_goal in short_goals(runs).items()
        for run in runs.loc[runs["goal"] == goal, ["label", "counters"]].itertuples()
        for pair in run.counters
    ]
    table = pd.DataFrame(counts, columns=["solver", "goal", "counter", "count"]).astype({"count": float})
    keys = ["solver", "counter", "goal"] if runs["goal"].nunique() > 1 else ["solver", "counter"]
    groups = table.groupby(keys, sort=False)["count"]
    return groups.agg(runs="size", median="median", largest="max", total="sum").reset_index()


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """The failed runs, counted by label, ending and message."""
    failed = runs[runs["ended"].isin(["memory", *FAILED]) & ~runs["solved"]]
    groups = failed.groupby(["label", "ended", "message"], sort=False)["instance"]
    return groups.agg(runs="size", first_instance="first").reset_index().rename(columns={"label": "solver"})


def conditions(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs, counted by limits, machine and versions."""
    groups = runs.groupby(["limits", "machine", "versions"], sort=False)["label"]
    return groups.agg(runs="size", solvers=lambda labels: ", ".join(labels.unique())).reset_index()


def certificates(runs: pd.DataFrame) -> pd.DataFrame:
    """For each label that was asked for certificates, what the checker said and what it cost."""
    asked = runs[runs["certify"] | (runs["certificate"] != "none")]
    verified, proven = asked["certificate"] == "verified", asked["status"].isin(PROVEN)
    counts = {"proven": proven, "verified_optima": verified & proven, "verified_bounds": verified & ~proven}
    counts |= {verdict: asked["certificate"] == verdict for verdict in ("rejected", "unchecked")}
    labels = asked.assign(**counts, kB=asked["certificate_bytes"] / 1000).groupby("label", sort=False)
    sizes = labels["kB"].agg(median_kB="median", largest_kB="max")
    times = labels["check_seconds"].agg(median_check_s="median", longest_check_s="max")
    return labels[list(counts)].sum().join([sizes, times]).rename_axis("solver").reset_index()
