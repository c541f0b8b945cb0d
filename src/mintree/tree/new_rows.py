"""How a tree gets values for new rows, although this package imports no reader.

`mintree/__init__.py` supplies the reader, so it is there however a tree came about, even from a pickle.
That makes this module part of `import mintree`, so it must import nothing heavy.
"""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from mintree.tree.nodes import FlatTree

read: Callable[..., "NDArray"] | None = None  # becomes `mintree.reading.frames.encode`


def values_of(tree: "FlatTree", X: Any, needed: Collection[int] | None = None) -> "NDArray":
    """X as a matrix with a column for each of the tree's features. Those that are not `needed` are 0."""
    assert read is not None
    # A tree without counts came from the nested form, which does not tell the order of the columns.
    by_name = not any(any(getattr(node, "counts", ())) for node in tree.nodes)
    return read(X, tree.features, needed=needed, by_name=by_name, reading=tree.reading)
