from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

from mintree.search.native import _bitsets

class Engine(_bitsets.Engine):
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
        sums: NDArray[np.float64],
        squares: NDArray[np.float64],
        most_costs: NDArray[np.int64],
        class_target: float,
    ) -> None: ...

@type_check_only
class Module(Protocol):
    Engine: type[Engine]
