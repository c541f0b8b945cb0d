"""The tables that say what each improvement of a search is worth."""

from collections.abc import Iterator

import pandas as pd
from studies import Row, as_one_goal, bound_share, of, proven, speed_up_with_timeouts, study, times

from mintree import analysis

# What each preset of `witness` adds, and how many of the 700 instances it solved in the thesis (Staus, 2024).
_PRESETS = {
    "basic": ("", 219),
    "imp1": (": dirty priority", 247),
    "imp2": (": reductions", 260),
    "imp3": (": lower bounds", 320),
    "imp4": (": subset constraints", 372),
    "final": (": subset cache", 399),
}
_STRATEGIES = {"ascending": 399, "binary": 377, "descending": 366}
_LEAST_TIMED_SECONDS = 0.1  # a quicker run mostly measures the set-up
_LEAST_EFFECT = 1.1  # smaller ratios of time are noise


def _beside_thesis(title: str, runs: pd.DataFrame, in_thesis: int) -> Row:
    return {
        "`witness`": title,
        "Proven here": f"{proven(runs)} ({proven(runs) / len(runs):.0%})",
        "In the thesis": f"{in_thesis} ({in_thesis / 700:.0%})",
    }


def thesis() -> Iterator[Row]:
    for preset, (addition, in_thesis) in _PRESETS.items():
        yield _beside_thesis(f"`{preset}`{addition}", of(study("ablation"), preset), in_thesis)
    for strategy, in_thesis in _STRATEGIES.items():
        yield _beside_thesis(f"`strategy={strategy}`", of(study("strategies"), strategy), in_thesis)


def _without_each(runs: pd.DataFrame, default: str) -> Iterator[Row]:
    """Yield the switches that save time, on the instances that the default proves, though not at once."""
    base = of(runs, default)
    timed = base.index[base["solved"] & (base["seconds"] > _LEAST_TIMED_SECONDS)]
    effects = analysis.option_effects(runs[runs["instance"].isin(timed)]).query(f"solver == '{default}'")
    yield {"Without": "Nothing", "Proven": proven(base)}
    for effect in effects.query(f"slowdown >= {_LEAST_EFFECT}").itertuples():
        yield {
            "Without": f"`{effect.option.removesuffix('=off')}`",
            "Proven": proven(of(runs, f"{default}:{effect.option}")),
            "Time": times(effect.slowdown, effect.slowdown_is),
            "Nodes": times(effect.nodes_ratio, effect.nodes_ratio_is),
        }


def witness() -> Iterator[Row]:
    yield from _without_each(study("leave-one-out"), "witness")


def perfect() -> Iterator[Row]:
    yield from _without_each(study("switches"), "cores")


def ensembles() -> Iterator[Row]:
    yield from _without_each(study("ensembles").query("trees == 3 and solver_name == 'cores'"), "default")


def ensemble_presets() -> Iterator[Row]:
    runs = study("ensembles").query("trees == 3")
    titles = {
        preset: f"`{preset}`{addition}" for preset, (addition, _) in _PRESETS.items() if preset != "final"
    }
    for label, title in (titles | {"default": "`cores`"}).items():
        faster = "" if label == "basic" else speed_up_with_timeouts(runs, "basic", label)
        yield {"Solver": title, "Proven": proven(of(runs, label)), "Speed-up over `basic`": faster}


def _switch(label: str) -> str:
    return "Nothing" if label == "cores" else f"`{label.removeprefix('cores:').removesuffix('=off')}`"


def _at_the_limit(runs: pd.DataFrame, label: str) -> Row:
    """Return a label's trees and bounds on the instances that the default leaves open."""
    base = of(runs, "cores").query("not solved")
    own = of(runs, label).loc[base.index]
    return {
        "Objective": f"{(own['objective'] / base['objective']).mean():.2f}",
        "Bound over objective": bound_share(own),
    }


def errors() -> Iterator[Row]:
    runs = as_one_goal(study("error-switches"))
    timed = runs[runs["instance"].isin(of(runs, "cores").query("solved").index)]
    for label in runs["label"].unique():
        time = "" if label == "cores" else speed_up_with_timeouts(timed, label, "cores")
        yield {"Without": _switch(label), "Time": time, **_at_the_limit(runs, label)}


def depths() -> Iterator[Row]:
    runs = as_one_goal(study("depth-switches"))
    for label in runs["label"].unique():
        yield {"Without": _switch(label), **_at_the_limit(runs, label)}
