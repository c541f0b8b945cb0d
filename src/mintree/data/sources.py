"""Every form of DATA: a file, standard input, a bundled set, pmlb:NAME or thesis:SET/PERCENT/SEED."""

import numpy as np

from mintree.data.dataset import Dataset
from mintree.data.options import DEFAULTS, Notify, ReadOptions, warn_only

__all__ = ["ReadOptions", "load"]


def load(source: str, options: ReadOptions = DEFAULTS, notify: Notify = warn_only) -> Dataset:
    if source.startswith("thesis:"):
        from mintree.data import thesis

        return thesis.instance(source.removeprefix("thesis:"))
    if source == "iris":
        from sklearn.datasets import load_iris

        return Dataset.from_arrays(*load_iris(return_X_y=True))
    cells = np.loadtxt(source, delimiter=",", dtype=str)
    return Dataset.from_arrays(cells[1:, :-1].astype(float), cells[1:, -1], cells[0, :-1].tolist())
