"""Finds the labels that change one option of another label, or that only copy its runs."""

import pandas as pd

from mintree.analysis.runs.names import OUR_VARIANT
from mintree.analysis.runs.outcomes import per_label

MAX_CURVES = 10  # the most solvers that one figure can tell apart


def variants(runs: pd.DataFrame) -> dict[str, str]:
    """Maps each label such as `witness:subset_cache=off` to that of its solver's default, if that ran."""
    given_labels, found = per_label(runs, "given_label"), {}
    for label, given in given_labels.items():
        name, _, options = given.partition(":")
        defaults = list(given_labels.index[given_labels == name])
        if len(defaults) > 1:  # the default was split, so take the part with the same limits or machine
            suffix = label.removesuffix(OUR_VARIANT).partition(" (")[2]
            defaults = [one for one in defaults if one.removesuffix(OUR_VARIANT).partition(" (")[2] == suffix]
        if options.count("=") == 1 and defaults:
            found[label] = defaults[0]
    return found


def grouped_variants(runs: pd.DataFrame) -> dict[str, str]:
    """The variants that share one legend entry, because there are too many labels."""
    return variants(runs) if runs["label"].nunique() > MAX_CURVES else {}


def without_grouped_variants(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the labels that figures show one by one."""
    return runs[~runs["label"].isin(grouped_variants(runs))]


def copied_labels(runs: pd.DataFrame) -> dict[str, str]:
    """Maps each label whose runs are all copies of another label's to that other label."""
    ids = {label: set(own) for label, own in runs.groupby("label", sort=False)["run"]}
    originals: list[str] = []
    copies = {}
    for label in sorted(ids, key=lambda label: -len(ids[label])):
        if original := next((other for other in originals if ids[label] <= ids[other]), None):
            copies[label] = original
        else:
            originals.append(label)
    return copies
