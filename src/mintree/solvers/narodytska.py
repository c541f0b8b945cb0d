"""The solver `narodytska`: the SAT encoding DT1 of Narodytska et al. (2018)."""

from mintree.encodings.dt1 import Dt1
from mintree.solvers.models.sat import SatSolver


class NarodytskaSolver(SatSolver):
    """SAT: the encoding DT1 of Narodytska et al. (2018), with its pruning constraints."""

    def encoding(self) -> type[Dt1]:
        return Dt1
