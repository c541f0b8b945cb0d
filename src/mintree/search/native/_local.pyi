from collections.abc import Sequence
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

_Node = tuple[int, int]

class Search:
    def __init__(
        self,
        ranks: NDArray[np.int32],
        labels: NDArray[np.int32],
        weights: NDArray[np.int64],
        counts: NDArray[np.int32],
        min_leaf: tuple[int, int],
        error_cost: int,
        cut_cost: int,
        /,
        *moments: object,
    ) -> None: ...
    def grow(
        self, seed: Sequence[_Node], size: int, depth: int, enough: int, most_cuts: int, seconds: float, /
    ) -> tuple[list[_Node], int]:
        """A tree in preorder, and the work that was counted."""
    def improve(
        self, tree: Sequence[_Node], size: int, depth: int, enough: int, moves: int, seconds: float, /
    ) -> tuple[list[_Node], int]:
        """A tree in preorder, and the work that was counted."""

@type_check_only
class Module(Protocol):
    Search: type[Search]
