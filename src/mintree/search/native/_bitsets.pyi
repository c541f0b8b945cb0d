from collections.abc import Callable
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

class Engine:
    def __init__(
        self,
        ranks: NDArray[np.int32],
        labels: NDArray[np.int32],
        weights: NDArray[np.int64],
        counts: NDArray[np.int32],
        min_leaf: tuple[int, int],
        error_cost: int,
        cut_cost: int,
        memory_bytes: int,
        threads: int,
        switches: dict[str, int],
    ) -> None: ...
    def minimise(
        self,
        size: int,
        depth: int,
        below: int,
        enough: int,
        on_tree: Callable[[list[tuple[int, int]]], object],
        on_bound: Callable[[int], object] | None,
        seconds: float,
        on_work: Callable[[int], object] | None = None,
        pace: Callable[[float], int] | None = None,
    ) -> int:
        """Returns the work that it counted. `on_work` gets the count so far, at fixed steps of it."""
    def counters(self) -> dict[str, int]: ...

@type_check_only
class Module(Protocol):
    Engine: type[Engine]
