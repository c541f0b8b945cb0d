"""Tables of plain facts: about the instances, their best known bounds, and how the runs went."""

import numpy as np
import pandas as pd

from mintree.analysis.fairness import cpu_to_wall
from mintree.analysis.runs.flatten import SHAPE
from mintree.analysis.runs.names import in_natural_order, natural
from mintree.analysis.runs.outcomes import goal_of, is_above, only, per_label, variants
from mintree.analysis.runs.witty import witty_results
from mintree.records.record import FAILED, PROVEN


def bounds(runs: pd.DataFrame) -> pd.DataFrame:
    """For each instance the best bounds of all runs, even late ones. An infinite `lower` means no tree."""
    goal_of(runs)
    # An error may be a failed check, so its run vouches for no bound. Its tree was checked on its own.
    # An imported result was not checked at all.
    here = runs["measured_elsewhere"] == ""
    trusted = here & (runs["ended"] != "error") & (runs["certificate"] != "rejected")
    proven = trusted & runs["status"].isin(PROVEN)
    verified = trusted & (runs["certificate"] == "verified")
    columns = {
        "lower": runs["lower_bound"].where(trusted, 0),
        "upper": runs["objective"].where(here),
        "verified": verified & proven,
        "verified_lower": runs["lower_bound"].where(verified),
    }
    best = pd.DataFrame(columns).groupby(runs["instance"])
    table = best.agg({"lower": "max", "upper": "min", "verified": "any", "verified_lower": "max"})
    lower, upper = table["lower"], table["upper"].fillna(np.inf)
    table.insert(2, "proven", ~is_above(upper, lower) & ~is_above(lower, upper))
    table["verified"] &= table["proven"]
    witty = witty_results(runs)
    table["witty_size"] = witty["size"]
    table["new"] = table["proven"] & table.index.isin(witty.index) & table["witty_size"].isna()
    return table.loc[in_natural_order(table.index)].reset_index()


def data_table(runs: pd.DataFrame) -> pd.DataFrame:
    """The thesis's Table 1: n, d, c, delta and D, as means over the samples of a data set and size."""
    return _mean_by_sample(runs, list(SHAPE))


def reduction_table(runs: pd.DataFrame, label: str) -> pd.DataFrame:
    """The thesis's Table 5: the same measures, before and after the reductions that `label` ran."""
    columns = [name for measure in SHAPE for name in (measure, f"reduced_{measure}")]
    return _mean_by_sample(only(runs, label).dropna(subset="reduced_n"), columns)


def reducing_label(runs: pd.DataFrame) -> str | None:
    """The label to take Table 5 from: the thesis's solver with all of its rules on, if that ran."""
    reduced = runs.dropna(subset="reduced_n")
    if reduced.empty:
        return None
    solvers, settings = per_label(reduced, "solver_name"), per_label(reduced, "settings")
    counts, changed = reduced.groupby("label")["instance"].nunique(), variants(runs)

    def merit(label: str) -> tuple[bool, bool, int, int]:
        switches_on = sum(value is True for _, value in settings[label])
        return solvers[label] == "witness", label not in changed, switches_on, counts[label]

    return max(solvers.index, key=merit)


def _mean_by_sample(runs: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    goal_of(runs)
    groups = runs.drop_duplicates("instance").groupby(["dataset", "sample"])
    table = groups[columns].mean().round(1)
    table.insert(0, "instances", groups.size())
    return table.loc[sorted(table.index, key=lambda names: tuple(map(natural, names)))].reset_index()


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
    """What each label's solver counted, over the runs that report it."""
    counts = [(run.label, *pair) for run in runs[["label", "counters"]].itertuples() for pair in run.counters]
    table = pd.DataFrame(counts, columns=["solver", "counter", "count"]).astype({"count": float})
    groups = table.groupby(["solver", "counter"], sort=False)["count"]
    return groups.agg(runs="size", median="median", largest="max", total="sum").reset_index()


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    failed = runs[runs["ended"].isin(["memory", *FAILED]) & ~runs["solved"]]
    groups = failed.groupby(["label", "ended", "message"], sort=False)["instance"]
    return groups.agg(runs="size", first_instance="first").reset_index().rename(columns={"label": "solver"})


def conditions(runs: pd.DataFrame) -> pd.DataFrame:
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
