from collections.abc import Callable
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

# `size` is the exact number of cuts, and `depth` the greatest depth. ANY_SIZE leaves either open.
# A number of 128 bits is the pair of its high and its low half.

class Listing:
    def next(self, seconds: float, /) -> tuple[int, list[tuple[int, int]]] | None:
        """The next tree's cost and nodes."""

class Graph:
    def __init__(
        self,
        ranks: NDArray[np.int32],
        labels: NDArray[np.int32],
        weights: NDArray[np.int64],
        counts: NDArray[np.int32],
        min_leaf: tuple[int, int],
        error_cost: int,
        cut_cost: int,
        loss: int,
        loss_cost: float,
        targets: NDArray[np.float64],
        groups: list[int],
        own_loss: Callable[[list[int]], float],
        memory_bytes: int,
        vectors: bool,
        /,
    ) -> None: ...
    def count(self, size: int, depth: int, bound: int, seconds: float, /) -> None: ...
    def counted(self) -> tuple[int, int]:
        """What the last `count` reached, even if a limit ended it."""
    def trees(
        self, size: int, depth: int, bound: int, numbers: list[tuple[int, int]], seconds: float, /
    ) -> list[list[tuple[int, int]]]: ...
    def listing(self, size: int, depth: int, bound: int, is_distinct: bool, seconds: float, /) -> Listing: ...

@type_check_only
class Module(Protocol):
    Graph: type[Graph]
