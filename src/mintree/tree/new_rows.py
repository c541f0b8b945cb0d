"""Reads new rows as a tree's training rows were read. No other module of this package uses a reader."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.tree.nodes import FlatTree, Leaf


def values_of(tree: FlatTree, X: Any, needed: Collection[int] | None = None) -> NDArray[np.float64]:
    """X as a matrix with a column for each of the tree's features. Those that are not `needed` are 0."""
    from mintree.reading.frames import encode  # solvers and reports handle trees, but read no rows

    # A tree without counts came from the nested form, which does not tell the order of the columns.
    by_name = not any(isinstance(node, Leaf) and any(node.counts) for node in tree.nodes)
    return encode(X, tree.features, needed=needed, by_name=by_name, reading=tree.reading)
