from collections.abc import Mapping
from typing import Protocol, type_check_only

import numpy as np
from numpy.typing import NDArray

class Proof:
    def trim(self) -> TrimmedProof: ...

class TrimmedProof:
    def next_batch(self) -> tuple[int, int, bytes, bytes, bytes]:
        """The size and the depth, then slots, rows and hints as uint32. After the last, it has no slots."""
    @property
    def lemmas(self) -> int: ...
    @property
    def slots(self) -> int: ...

class Prover:
    def decide(
        self, size: int, depth: int, work: int, seconds: float, most_side: int = ..., /
    ) -> tuple[list[tuple[int, int]] | None, bool]:
        """A perfect tree in preorder, and whether the budget is refuted. Neither if the work ran out."""
    def proof(self, size: int, depth: int, /) -> Proof:
        """For a budget that is refuted."""
    @property
    def row_order(self) -> list[int]: ...
    @property
    def others_are_idle(self) -> bool: ...
    @property
    def work(self) -> int: ...
    @property
    def counters(self) -> dict[str, int]: ...

class Annealing:
    def __init__(
        self, ranks: NDArray[np.int32], labels: NDArray[np.int32], whole: Prover | None, seconds: float, /
    ) -> None: ...
    def start(self, perfect: list[tuple[int, int]], /) -> None: ...
    def improve(self, work: int, enough: int, seconds: float, /) -> None: ...
    @property
    def best(self) -> list[tuple[int, int]]: ...
    @property
    def size(self) -> int: ...
    @property
    def moves(self) -> int: ...
    def limit_depth(self, depth: int, /) -> None: ...
    @property
    def improvements(self) -> int: ...

class Squeeze:
    most_rows: int
    def __init__(self, ranks: NDArray[np.int32], labels: NDArray[np.int32], /) -> None: ...
    def start(self, perfect: list[tuple[int, int]], /) -> None: ...
    def improve(self, work: int, enough: int, seconds: float, /) -> None: ...
    @property
    def best(self) -> list[tuple[int, int]]: ...
    @property
    def size(self) -> int: ...
    @property
    def moves(self) -> int: ...

@type_check_only
class Module(Protocol):
    Annealing: type[Annealing]
    Squeeze: type[Squeeze]
    def prover(
        self,
        ranks: NDArray[np.int32],
        labels: NDArray[np.int32],
        switches: Mapping[str, bool],
        threads: int,
        memory_bytes: int,
        /,
    ) -> Prover: ...
