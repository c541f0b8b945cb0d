from collections.abc import Mapping, Sequence
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

class Engine:
    def decide(self, budgets: Sequence[int], seconds: float, /) -> list[list[tuple[int, int]]] | None:
        """For an odd number of trees from 3 up, each with its most cuts: a perfect vote, or None."""
    def counters(self) -> dict[str, int]: ...

@type_check_only
class Module(Protocol):
    most_narrow_rows: int  # more are much slower
    def start(
        self,
        ranks: NDArray[np.int32],
        labels: NDArray[np.int32],
        switches: Mapping[str, bool],
        memory_bytes: int,
        seconds: float,
        /,
    ) -> Engine: ...
