"""Describes one figure or table of a report, which is made only if the runs call for it."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from mintree.analysis.tables.table import Table


class Exhibit(NamedTuple):
    """Stands for `make(runs)`. It is left out if that gives an empty table or raises NothingToShow."""

    name: str  # of its files
    title: str
    caption: str
    make: Callable[[pd.DataFrame], pd.DataFrame | Table | Figure]
    runs: pd.DataFrame
