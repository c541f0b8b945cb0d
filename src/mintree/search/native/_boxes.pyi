from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

class BoxBound:
    def __init__(self, ranks: NDArray[np.int32], labels: NDArray[np.int32], /) -> None:
        """For a table that has a perfect tree."""
    def advance(self, work: int, seconds: float, /) -> int:
        """Returns the work that it took, which may be more."""
    @property
    def least_size(self) -> int: ...
    @property
    def steps(self) -> int: ...

@type_check_only
class Module(Protocol):
    BoxBound: type[BoxBound]
