"""The command to run instead, when a perfect tree fits noise."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path

from mintree.cli.data_options import notify
from mintree.problem.goal import Goal
from mintree.problem.result import Result
from mintree.reading.options import DEFAULTS, ReadOptions
from mintree.solving.advice import sign_of_noise
from mintree.wording import flags


def advise(result: Result, goal: Goal, source: str, reading: ReadOptions, out: Path | None) -> None:
    if not (sign := sign_of_noise(result, goal)):
        return
    reading = replace(reading, conflicts=DEFAULTS.conflicts)  # only a perfect tree needs rows overruled
    settings = {name: value for name, value in asdict(reading).items() if value != getattr(DEFAULTS, name)}
    settings |= {
        name: getattr(goal, name) for name in ("max_depth", "min_leaf", "min_leaf_share", "class_weight")
    }
    words = ["mintree", "frontier", f"./{source}" if source.startswith("-") and source != "-" else source]
    words += flags(settings | goal.rules | {"folds": 5, "out": out or "tree.json"})
    notify(f"warning: {sign}. To choose its size by cross-validation:\n  {shlex.join(words)}")
