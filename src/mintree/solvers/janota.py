"""The solver on the encoding by explicit paths."""

from mintree.encodings.paths import Paths
from mintree.solvers.sat import SatSolver


class JanotaSolver(SatSolver):
    """SAT: explicit paths, a reconstruction after Janota and Morgado (2020)."""

    def encoding(self) -> type[Paths]:
        return Paths
