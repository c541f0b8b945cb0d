"""Groups runs by their goals, and finds sweeps: goals that differ in one numeric field, such as lambda."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from mintree.analysis.runs.names import in_natural_order
from mintree.errors import InputError


class Sweep(NamedTuple):
    field: str  # a column of the runs
    common_goal: str  # the goal without that field
    runs: pd.DataFrame


def goal_of(runs: pd.DataFrame) -> str:
    """The one goal of `runs`. Answers to different questions are never pooled."""
    goals = in_natural_order(runs["goal"].unique())
    if not goals:
        raise InputError("there are no runs to analyse")
    if len(goals) > 1:
        raise InputError(
            f"the runs have {len(goals)} goals ({'; '.join(goals)}); select one, as in runs[runs.goal == ...]"
        )
    return goals[0]


def short_goals(runs: pd.DataFrame) -> dict[str, str]:
    """Maps each goal, in natural order, to its text without the parts that all goals share."""
    parts = {goal: goal.split(", ") for goal in in_natural_order(runs["goal"])}
    shared = set.intersection(*map(set, parts.values()))
    return {
        goal: ", ".join(part for part in own if part not in shared) or goal for goal, own in parts.items()
    }


def numeric_fields(runs: pd.DataFrame) -> list[str]:
    """The fields to which some goal gives a number, with the depth limit first."""
    fields = {field for own in set(runs["numeric_goal_fields"]) for field in own}
    return sorted(fields, key=lambda field: (field != "max_depth", field))


def axis_name(field: str) -> str:
    """What files, headings and the argument `against` call a field."""
    return "depth" if field == "max_depth" else field


def field_title(field: str) -> str:
    """The field as the title of an axis."""
    return {"max_depth": "Depth limit", "max_size": "Size limit"}.get(
        field, field.replace("_", " ").capitalize()
    )


def field_of(runs: pd.DataFrame, against: str) -> str:
    """The field of the goal that the user named."""
    fields = numeric_fields(runs)
    for field in fields:
        if against in (field, axis_name(field)):
            return field
    raise InputError(f"no goal gives a number for {against!r}; there are {', '.join(fields) or 'none'}")


def goals_without(runs: pd.DataFrame, field: str) -> pd.Series:
    """Each run's goal as text, with `field` left out."""
    return runs["goal"].str.replace(rf", {field.replace('_', '-')} [^,]+", "", regex=True)


def merge_goals(runs: pd.DataFrame, field: str) -> pd.DataFrame:
    """The runs that set `field`, with `field` removed from their goal's text, so that a sweep is one goal."""
    runs = runs[runs[field].notna()]
    return runs.assign(goal=goals_without(runs, field))


def sweeps(runs: pd.DataFrame) -> Iterator[Sweep]:
    """The sweeps in `runs`. A suite that gives each instance a value of its own has none."""
    for field in numeric_fields(runs):
        merged = merge_goals(runs, field)
        values = merged.groupby(["goal", "instance"])[field].transform("nunique")
        for goal in in_natural_order(merged.loc[values > 1, "goal"]):
            yield Sweep(field, goal, runs.loc[merged.index[merged["goal"] == goal]])
