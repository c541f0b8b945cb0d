"""Sorts names, shows labels to readers, and makes file names from them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count

import pandas as pd
from natsort import natsort_keygen, ns

ELSEWHERE = "measured elsewhere"
OUR_VARIANT = " (our variant)"

_by_value = natsort_keygen(alg=ns.FLOAT)


@lru_cache(maxsize=2**16)
def natural_key(name: str) -> tuple:
    """A key that puts `a/5/0` before `a/20/0`, and `lambda 0.25` before `lambda 0.5`."""
    return _by_value(name.split("/")), name


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The distinct names, sorted by `natural_key`."""
    return sorted(set(names), key=natural_key)


def shown_labels(runs: pd.DataFrame) -> dict[str, str]:
    """Maps each label to its text in figures and tables. The label is unchanged, as programs select by it."""
    shown, ours = {}, set(runs.loc[runs["our_variant"] != "", "label"])
    for run in runs[["label", "series", "limits", "threads"]].drop_duplicates("label").itertuples():
        name = run.label
        if run.limits in name and run.series != name.removesuffix(OUR_VARIANT):
            name = f"{run.series} on {run.threads} {'threads' if run.threads > 1 else 'thread'}"
        shown[run.label] = name.removesuffix(OUR_VARIANT) + OUR_VARIANT if run.label in ours else name
    return shown


def with_shown_labels(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs, with their labels as figures and tables show them."""
    return runs.assign(label=runs["label"].map(shown_labels(runs)))


def file_name(text: str, taken: set[str]) -> str:
    """A plain name for `text` that is not in `taken`, to which it is added."""
    stem = re.sub(r"[^a-z0-9]+", "_", text.replace(OUR_VARIANT, "").lower()).strip("_")[:100]
    name = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name not in taken)
    taken.add(name)
    return name
