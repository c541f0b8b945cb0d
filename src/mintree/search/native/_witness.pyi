from collections.abc import Mapping
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

class Engine:
    def decide(self, max_size: int, max_depth: int | None, seconds: float) -> list[tuple[int, int]] | None:
        """A perfect tree in preorder, or None if there is none."""
    def decide_ensemble(
        self, max_size: int, trees: int, seconds: float
    ) -> list[list[tuple[int, int]]] | None:
        """Likewise, trees whose vote on two classes is perfect."""
    def counters(self) -> dict[str, int]: ...

@type_check_only
class Module(Protocol):
    def start(
        self,
        ranks: NDArray[np.int32],
        labels: NDArray[np.int32],
        switches: Mapping[str, bool],
        memory_bytes: int,
        seconds: float,
    ) -> Engine: ...
